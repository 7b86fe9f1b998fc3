//! What blending and searching have gained.

use std::time::Instant;

use serde::Serialize;

use crate::learners::Learner;
use crate::measures::Measure;
use crate::validation::{OutOfFold, Search};

/// What blending and searching have gained. Each fold is predicted by the blend that the other folds chose.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Gains {
    /// The blend's score on the folds.
    pub blend_score: f64,
    /// The measure of the next three, by which learners were blended.
    pub loss_measure: Measure,
    /// Its loss there.
    pub loss: f64,
    /// The loss of the best single learner, which owes a little to being picked.
    pub single_loss: f64,
    /// The loss that the first half of the work had reached.
    pub half_work_loss: f64,
    /// How many learners of the portfolio did not run.
    pub learners_left: usize,
    /// The share by which the loss of the `additive` learner, which can be read in full, is higher on the same folds.
    /// `None` if the search had one learner, or no time for it.
    pub additive_excess: Option<f64>,
}

impl Gains {
    /// The gains of a blend that was chosen among these finished learners, and made these predictions.
    pub(super) fn of(
        search: &Search<'_>,
        among: &[usize],
        predictions: &OutOfFold,
        blend_score: f64,
    ) -> Self {
        let is_early = |&index: &usize| {
            index == among[0] || 2.0 * search.finished[index].work_so_far <= search.clock.work
        };
        let early = search.cross_fitted(&Vec::from_iter(among.iter().copied().filter(is_early)));
        let loss_measure = search.loss.measure();
        let loss_of = |predictions: &OutOfFold| predictions.pooled(search.folds.task, loss_measure).score;
        let alone = search.finished.iter().map(|tried| loss_of(&tried.bag.out_of_fold));
        Self {
            blend_score,
            loss_measure,
            loss: loss_of(predictions),
            single_loss: alone.fold(f64::INFINITY, f64::min),
            half_work_loss: loss_of(&early),
            learners_left: search.skipped.len(),
            additive_excess: None,
        }
    }
}

/// The share by which the additive model's loss is above that of a blend's `honest` predictions, on enough folds to tell.
pub(super) fn additive_excess(
    search: &Search<'_>,
    honest: &OutOfFold,
    deadline: Option<Instant>,
) -> Option<f64> {
    const ENOUGH_ROWS: usize = 600;
    let (task, measure, learner) = (search.folds.task, search.loss.measure(), Learner::readable());
    let (n_folds, own) = match search.finished.iter().find(|tried| tried.learner.is_readable()) {
        Some(tried) => (honest.folds.len(), tried.bag.out_of_fold.clone()),
        None => {
            let n_folds =
                honest.folds.len().min(1 + honest.folds.partition_point(|fold| fold.end < ENOUGH_ROWS));
            search
                .clock
                .allows(n_folds as f64 * learner.full_cost(search.seen.shape), deadline)
                .then_some(())?;
            (n_folds, search.on_first_folds(learner, n_folds)?)
        }
    };
    Some(own.pooled(task, measure).score / honest.first(n_folds).pooled(task, measure).score - 1.0)
        .filter(|own| own.is_finite())
}
