//! A search on a table or a sample of it, as `fit` and the `tuned` recommendation run it.

use std::borrow::Cow;
use std::time::Instant;

use super::restricted::Restricted;
use super::{
    CrossValidation, Effort, Guide, KeptFolds, Limits, Measured, Resampling, Search, Seen, SharedFolds,
    Tried, Workers,
};
use crate::base::random::derive;
use crate::base::{Error, Result};
use crate::data::Task;
use crate::learners::{Learner, Portfolio, TableSize};
use crate::measures::{Loss, Measure};
use crate::numeric::statistics::deviation;

/// The share of its budget that a search takes on a table whose columns are screened. Its few rows cannot tell many
/// learners apart.
const FOR_SCREENED_COLUMNS: f64 = 0.18;

#[derive(Clone, Copy)]
pub(crate) struct SearchSettings {
    pub measure: Measure,
    pub max_rows: usize,
    /// `None` if only the deadline ends it.
    pub effort: Option<Effort>,
    pub deadline: Option<Instant>,
    pub seed: u64,
}

impl SearchSettings {
    /// The rows to search on: a sample of the task, or of those of its rows that are given.
    pub(crate) fn sample<'a>(&self, task: &'a Task, among: Option<&[usize]>) -> Cow<'a, Task> {
        task.sample_for_model(among, self.max_rows, derive(self.seed, "raced rows", 0))
    }

    /// The folds of such a sample.
    pub(crate) fn validation<'a>(&self, sample: &'a Task) -> Result<CrossValidation<'a>> {
        let resampling =
            Resampling::of(Portfolio::Tuned, None, None, derive(self.seed, "race", 0)).for_task(sample);
        resampling.check_some_fold(sample)?;
        Ok(CrossValidation::of_any_size(sample, resampling))
    }

    /// What `conclude` makes of the search on such a sample, in which at least one learner has finished.
    pub(crate) fn run<T>(
        &self,
        sample: &Task,
        guide: &dyn Guide,
        admits: &(dyn Fn(&Learner) -> bool + Sync),
        workers: Option<&dyn Workers>,
        conclude: impl FnOnce(Search<'_>) -> Result<T>,
    ) -> Result<T> {
        let shape = TableSize::with_text(sample);
        let (all, restricted) =
            (guide.prospects(&Seen::new(shape, 1, 1.0)), Restricted { guide, task: sample });
        all.iter().try_for_each(|own| own.learner.check(sample.kind()))?;
        if !all.iter().any(|own| own.learner.obeys(sample)) {
            let subject = if let [one] = all[..] { one.learner.id } else { "this portfolio" };
            return Err(Error::Setting(format!(
                "{subject} cannot be made monotone; leave out --learner and --portfolio, or name boosting or additive"
            )));
        }
        let guide = if sample.aim.restricts_learners() { &restricted } else { guide };
        let validation = self.validation(sample)?;
        let mut limits = Limits { deadline: self.deadline, admits, workers, ..Limits::NONE };
        if let Some(effort) = self.effort {
            let is_screened = shape.features < sample.features().len() as f64;
            let share = if is_screened { FOR_SCREENED_COLUMNS } else { 1.0 };
            (limits.budget, limits.price) = (share * effort.budget(shape), effort.price(shape));
        }
        let kept = KeptFolds::new(validation.usable_splits());
        workers.map_or(Ok(()), |own| own.share(&SharedFolds::of(validation)))?;
        let mut search = Search::run(
            validation.on(&kept),
            guide,
            limits,
            sample.aim.loss.unwrap_or(Loss::of(self.measure)),
        );
        search.breakdown.take().map_or(Ok(()), Err)?;
        match search.failures.first().filter(|_| search.finished.is_empty()) {
            Some((id, failure)) => Err(cannot_fit(id, failure)),
            None => conclude(search),
        }
    }
}

pub(crate) fn cannot_fit(id: &str, failure: &str) -> Error {
    Error::Setting(format!("{id} cannot be fitted: {failure}; name another with --learner"))
}

/// A warning for each learner that failed.
pub(crate) fn failures(search: &Search<'_>) -> Vec<String> {
    search.failures.iter().map(|(id, failure)| format!("{id} failed, and was left out: {failure}")).collect()
}

/// Each learner that ran with its score, the best first.
pub(crate) fn measured<'s>(search: &'s Search<'_>, measure: Measure) -> Vec<(&'s Tried, Measured)> {
    let task = search.folds.task;
    let of_learner = |tried: &'s Tried| {
        let decided = tried.bag.out_of_fold.decided(task, measure);
        let mean = decided.pooled(task, measure).score;
        let scores = decided.fold_scores(task, measure, mean);
        (
            tried,
            Measured {
                mean,
                sd: deviation(&scores),
                folds: scores.len(),
                dropped: scores.len() < search.folds.n_folds(),
            },
        )
    };
    let mut all = Vec::from_iter(search.finished.iter().chain(&search.dropped).map(of_learner));
    all.sort_by(|a, b| b.1.standing(measure).total_cmp(&a.1.standing(measure)));
    all
}
