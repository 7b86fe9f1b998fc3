//! `benchmark`: cross-validate every learner.

use metakin_core::Portfolio;
use metakin_core::benchmark::{Benchmark, Benchmarking};
use serde_json::Value;

use super::{About, Answered};
use crate::arguments::{Folds, Input, Judging, count, one_of};
use crate::output::{Answer, Rows, TextTable, duration, percent, points, to_json, to_rows};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The learners to try
    #[arg(long, default_value_t, value_parser = one_of::<Portfolio>(Portfolio::NAMES))]
    portfolio: Portfolio,
    /// Only these of its learners, separated by commas
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    learners: Vec<String>,
    #[command(flatten)]
    folds: Folds,
    #[command(flatten)]
    judging: Judging,
    /// Use a stratified sample of at most this many rows [default: all rows]
    #[arg(long, value_name = "N", value_parser = count(10, u64::MAX))]
    max_rows: Option<usize>,
    /// Give each row's fold and out-of-fold predictions in place of the scores
    #[arg(long)]
    predictions: bool,
    /// Show the time of one fit, and of predicting one fold
    #[arg(long, conflicts_with = "predictions")]
    timings: bool,
    #[command(flatten)]
    input: Input,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let task = session.load(&self.input)?.prepared.task;
        let sample = task.sample(self.max_rows.unwrap_or(usize::MAX), session.seed);
        if sample.n_rows() < task.n_rows() {
            session.note(&format!(
                "used a stratified sample of {} of the {} rows",
                sample.n_rows(),
                task.n_rows()
            ));
        }
        let mut request = Benchmarking::default();
        (request.portfolio, request.learners) = (self.portfolio, self.learners.clone());
        (request.folds, request.repeats, request.seed) = (self.folds.folds, self.folds.repeats, session.seed);
        (request.measure, request.t_test, request.timings) =
            (self.judging.measure, self.judging.t_test, self.timings);
        if self.predictions {
            return super::predictions::answer(&sample, &request);
        }
        Ok(Box::new(About::new(&sample, request.run(&sample)?)))
    }
}

impl Answer for About<Benchmark> {
    fn text(&self) -> String {
        let benchmark = &self.result;
        let timed = benchmark.results.iter().any(|result| result.fit_seconds.is_some());
        let measure = format!(">{}", benchmark.measure);
        let times = if timed { &[">fit", ">predict"][..] } else { &[] };
        let mut table = TextTable::new(
            &[&["learner", &measure, ">sd, points", ">p against the best"], times, &[""]].concat(),
        );
        for (place, result) in benchmark.results.iter().enumerate() {
            let p_value =
                result.p_value.filter(|_| place > 0).map_or(String::new(), |p_value| format!("{p_value:.3}"));
            let remark = result
                .failed
                .as_ref()
                .map_or(if result.appropriate { "appropriate" } else { "" }.to_owned(), |failure| {
                    format!("failed: {failure}")
                });
            let times = [result.fit_seconds, result.predict_seconds]
                .map(|seconds| seconds.map(duration).unwrap_or_default());
            let cells = [result.learner.to_owned(), percent(result.mean), points(result.sd), p_value];
            table.row(cells.into_iter().chain(times.into_iter().filter(|_| timed)).chain([remark]));
        }
        let label = match benchmark.meta_label {
            _ if benchmark.portfolio != Portfolio::Paper || benchmark.results.len() < 3 => String::new(),
            Some(0) => "\nMeta-label 0: all three draw.".to_owned(),
            Some(label) => format!("\nMeta-label {label}. Superior: {}.", benchmark.superior.join(" and ")),
            None => "\nNo meta-label: the t-tests contradict each other.".to_owned(),
        };
        let Benchmark { folds, repeats, .. } = benchmark;
        format!(
            "{}\n{repeats} × {folds}-fold cross-validation, {} t-test\n\n{table}{label}",
            self.headline, benchmark.t_test
        )
    }

    fn json(&self) -> Value {
        to_json(self)
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.result.results)
    }
}
