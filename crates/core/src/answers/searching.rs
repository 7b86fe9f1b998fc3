//! A search on a table or a sample of it, as `fit` and the `tuned` recommendation run it.

use std::borrow::Cow;
use std::time::Instant;

use super::recommendation::Measured;
use crate::base::random::derive;
use crate::base::{Error, Result};
use crate::data::Task;
use crate::learners::{Learner, Portfolio, Shape};
use crate::measures::Measure;
use crate::numeric::statistics::deviation;
use crate::validation::{CrossValidation, Effort, Loss, Resampling, Search, SharedFolds, Tried};

#[derive(Clone, Copy)]
pub(super) struct Searching {
    pub measure: Measure,
    pub max_rows: usize,
    /// `None` if only the deadline ends it.
    pub effort: Option<Effort>,
    pub deadline: Option<Instant>,
    pub seed: u64,
}

impl Searching {
    /// The rows to search on: a sample of the task, or of those of its rows that are given.
    pub(super) fn sample<'a>(&self, task: &'a Task, among: Option<&[usize]>) -> Cow<'a, Task> {
        task.sample_for_model(among, self.max_rows, derive(self.seed, "raced rows", 0))
    }

    /// The folds of such a sample.
    pub(super) fn validation<'a>(&self, sample: &'a Task) -> Result<CrossValidation<'a>> {
        let resampling = Resampling::of(Portfolio::Tuned, None, None, derive(self.seed, "race", 0));
        resampling.check_some_fold(sample)?;
        Ok(CrossValidation::of_any_size(sample, resampling))
    }

    /// What `conclude` makes of the search on such a sample, in which at least one learner has finished.
    pub(super) fn run<T>(
        &self,
        sample: &Task,
        order: &[&'static Learner],
        conclude: impl FnOnce(Search<'_>) -> Result<T>,
    ) -> Result<T> {
        order.iter().try_for_each(|learner| learner.check(sample.kind()))?;
        let validation = self.validation(sample)?;
        let budget =
            self.effort.map_or(f64::INFINITY, |effort| effort.search_budget(Shape::with_text(sample)));
        let splits = validation.usable_splits();
        let search = Search::run(
            SharedFolds::new(validation, &splits),
            order,
            Loss::of(self.measure),
            budget,
            self.deadline,
        );
        match search.failures.first().filter(|_| search.finished.is_empty()) {
            Some((id, failure)) => Err(cannot_fit(id, failure)),
            None => conclude(search),
        }
    }
}

pub(super) fn cannot_fit(id: &str, failure: &str) -> Error {
    Error::Setting(format!("{id} cannot be fitted: {failure}; name another with --learner"))
}

/// A warning for each learner that failed.
pub(super) fn failures(search: &Search<'_>) -> Vec<String> {
    search.failures.iter().map(|(id, failure)| format!("{id} failed, and was left out: {failure}")).collect()
}

/// Each learner that ran with its score, the best first.
pub(super) fn measured<'s>(search: &'s Search<'_>, measure: Measure) -> Vec<(&'s Tried, Measured)> {
    let task = search.folds.task();
    let of_learner = |tried: &'s Tried| {
        let predictions = &tried.bag.predictions;
        let decided = predictions.decided(task, measure);
        let mean = predictions.pooled(task, measure, &decided).score;
        let scores = predictions.fold_scores(task, measure, &decided, mean);
        (
            tried,
            Measured {
                mean,
                sd: deviation(&scores),
                folds: scores.len(),
                dropped: scores.len() < search.folds.len(),
            },
        )
    };
    let mut all = Vec::from_iter(search.finished.iter().chain(&search.dropped).map(of_learner));
    all.sort_by(|a, b| b.1.standing(measure).total_cmp(&a.1.standing(measure)));
    all
}
