//! The text of `benchmark`.

use metakin_api::benchmark::{Answer, Benchmark, Predictions};
use metakin_api::model::NewRows;
use metakin_api::{Portfolio, Tabular};

use super::pieces::{TextTable, difference, duration, headline, measure_for, warnings};
use super::rendering::Text;

impl Text for Answer {
    fn text(&self) -> String {
        let benchmark = &self.benchmark;
        let timed = benchmark.results.iter().any(|result| result.fit_seconds.is_some());
        let measure = format!(">{}", measure_for(benchmark.measure, benchmark.positive.as_ref()));
        let deviation = if benchmark.measure.is_percentage() { ">sd, points" } else { ">sd" };
        let times = if timed { &[">fit", ">predict"][..] } else { &[] };
        let mut table = TextTable::new(
            &[&["learner", &measure, deviation, ">p against the best"], times, &[""]].concat(),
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
            let score = result.mean.map_or("-".to_owned(), |score| benchmark.measure.written(score));
            let cells = [result.learner.to_owned(), score, difference(benchmark.measure, result.sd), p_value];
            table.row(cells.into_iter().chain(times.into_iter().filter(|_| timed)).chain([remark]));
        }
        let label = match benchmark.meta_label {
            _ if benchmark.portfolio != Portfolio::Paper || benchmark.results.len() < 3 => String::new(),
            Some(0) => "\nMeta-label 0: all three draw.".to_owned(),
            Some(label) => format!("\nMeta-label {label}. Superior: {}.", benchmark.superior.join(" and ")),
            None => "\nNo meta-label: the t-tests contradict each other.".to_owned(),
        };
        let Benchmark { folds, repeats, estimate_for, .. } = benchmark;
        let on_rows = match estimate_for {
            NewRows::LikeTrainingRows => String::new(),
            rows => format!(" on {}", rows.in_words()),
        };
        format!(
            "{}\n{repeats} × {folds}-fold cross-validation{on_rows}, {} t-test\n{}\n{table}{label}",
            headline(&self.task),
            benchmark.t_test,
            warnings(&benchmark.warnings),
        )
    }
}

impl Text for Predictions {
    fn text(&self) -> String {
        self.csv()
    }
}
