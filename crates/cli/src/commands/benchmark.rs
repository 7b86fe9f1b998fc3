//! `benchmark`: cross-validate every learner.

use metakin_core::Portfolio;
use metakin_core::benchmark::{Benchmark, CrossValidation};
use serde_json::Value;

use super::{About, Answered};
use crate::arguments::{Folds, Input, Judging, count, one_of};
use crate::output::{Answer, Rows, TextTable, percent, points, to_json, to_rows};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The learners to try
    #[arg(long, default_value_t, value_parser = one_of::<Portfolio>(Portfolio::NAMES))]
    portfolio: Portfolio,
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
        let folds = CrossValidation::of(self.portfolio, self.folds.folds, self.folds.repeats, session.seed);
        if self.predictions {
            return super::predictions::answer(&sample, self.portfolio, folds);
        }
        let benchmark =
            Benchmark::run(&sample, self.portfolio, folds, self.judging.measure, self.judging.t_test)?;
        Ok(Box::new(About::new(&sample, benchmark)))
    }
}

impl Answer for About<Benchmark> {
    fn text(&self) -> String {
        let benchmark = &self.result;
        let mut table = TextTable::new(&[
            "learner",
            &format!(">{}", benchmark.measure),
            ">sd, points",
            ">p against the best",
            "",
        ]);
        for (place, result) in benchmark.results.iter().enumerate() {
            let p_value =
                result.p_value.filter(|_| place > 0).map_or(String::new(), |p_value| format!("{p_value:.3}"));
            let remark = result
                .failed
                .as_ref()
                .map_or(if result.appropriate { "appropriate" } else { "" }.to_owned(), |failure| {
                    format!("failed: {failure}")
                });
            table.row([result.learner.to_owned(), percent(result.mean), points(result.sd), p_value, remark]);
        }
        let label = match benchmark.meta_label {
            _ if benchmark.portfolio != Portfolio::Paper => String::new(),
            Some(0) => "\nMeta-label 0: all three draw.".to_owned(),
            Some(label) => format!("\nMeta-label {label}. Superior: {}.", benchmark.superior.join(" and ")),
            None => "\nNo meta-label: the t-tests contradict each other.".to_owned(),
        };
        let CrossValidation { folds, repeats, .. } = benchmark.cross_validation;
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
