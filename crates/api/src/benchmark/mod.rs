//! `benchmark`: cross-validate every learner.

mod predictions;

use metakin_core::data::{Task, TaskKind};
use metakin_core::learners::Portfolio;
use metakin_core::measures::Measure;
use metakin_core::meta::benchmark::Benchmarking;
use metakin_core::validation::TTest;
use serde::Serialize;

pub use metakin_core::meta::benchmark::{Benchmark, LearnerResult};
pub use predictions::{PredictedRow, Predictions};

use crate::error::{Error, Result};
use crate::estimators::Estimators;
use crate::input::{Input, Listener};
use crate::ranges;
use crate::summary::TaskSummary;
use crate::tabular::{Rows, Tabular, to_rows};

/// Cross-validates a built-in portfolio, on folds that all its learners share.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table.
    pub input: Input,
    /// The learners to try.
    pub portfolio: Portfolio,
    /// Only these learners, which may have settings; all of the portfolio's if empty.
    pub learners: Vec<String>,
    /// Estimators of the caller's own, to try beside them.
    pub estimators: Estimators,
    /// The folds of one repeat; the portfolio's if `None`.
    pub folds: Option<usize>,
    /// How often the rows are divided anew; the portfolio's if `None`.
    pub repeats: Option<usize>,
    /// How predictions are scored.
    pub measure: Measure,
    /// The test of differences between learners, from which meta-labels follow.
    pub t_test: TTest,
    /// The size of a stratified sample to use; all rows if `None`.
    pub max_rows: Option<usize>,
    /// Whether to time one fit, and the prediction of one fold.
    pub timings: bool,
    /// The seed of every random choice.
    pub seed: u64,
}

/// Each learner's scores, best first.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The task, or its sample.
    #[serde(flatten)]
    pub task: TaskSummary,
    /// The scores and the tests.
    #[serde(flatten)]
    pub benchmark: Benchmark,
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(input: Input) -> Self {
        let Benchmarking { portfolio, learners, folds, repeats, measure, t_test, timings, seed, .. } =
            Benchmarking::default();
        Self {
            input,
            portfolio,
            learners,
            estimators: Estimators::default(),
            folds,
            repeats,
            measure,
            t_test,
            max_rows: None,
            timings,
            seed,
        }
    }

    /// Reads the table and scores the learners.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        self.prepared(listener, |task, benchmarking| {
            Ok(Answer { task: TaskSummary::of(task), benchmark: benchmarking.run(task)? })
        })
    }

    /// Gives each row's fold and out-of-fold predictions in place of the scores. It cannot give timings.
    pub fn predictions(self, listener: Listener<'_>) -> Result<Predictions> {
        if self.timings {
            return Err(Error::conflict("predictions", "timings"));
        }
        self.prepared(listener, Predictions::of)
    }

    /// Checks the settings, reads the table, and gives what `work` makes of them.
    fn prepared<T>(
        mut self,
        listener: Listener<'_>,
        work: impl FnOnce(&Task, &Benchmarking<'_>) -> Result<T>,
    ) -> Result<T> {
        ranges::FOLDS.check(self.folds)?;
        ranges::REPEATS.check(self.repeats)?;
        ranges::MAX_ROWS.check(self.max_rows)?;
        for (setting, count) in [("folds", self.folds), ("repeats", self.repeats)] {
            if count.is_some() && self.input.options.preparation.has_folds() {
                return Err(Error::conflict(setting, "fold_by"));
            }
        }
        let estimators = self.estimators.all();
        let mut benchmarking = Benchmarking::default();
        (benchmarking.portfolio, benchmarking.learners) = (self.portfolio, self.learners.clone());
        (benchmarking.folds, benchmarking.repeats, benchmarking.seed) = (self.folds, self.repeats, self.seed);
        (benchmarking.measure, benchmarking.t_test, benchmarking.timings) =
            (self.measure, self.t_test, self.timings);
        benchmarking.estimators = &estimators;
        let chosen = benchmarking
            .chosen(TaskKind::Classification)
            .map_err(|error| Error::invalid("learners", self.learners.join(","), error))?;
        self.input.options.preparation.accepts_text_alone =
            estimators.is_empty() && chosen.iter().all(|learner| learner.is_rich());
        let mut task = self.input.load_for(self.measure, listener)?.prepared.task;
        if let Some(max_rows) = self.max_rows.filter(|&max_rows| max_rows < task.n_rows()) {
            let (sample, rows) = (task.sample_for_scoring(max_rows, self.seed).into_owned(), task.n_rows());
            if sample.n_rows() < rows {
                listener(&format!("used a stratified sample of {} of the {rows} rows", sample.n_rows()));
            }
            task = sample;
        }
        work(&task, &benchmarking)
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.benchmark.results)
    }
}
