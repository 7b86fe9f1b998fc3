//! What blending and searching have gained.

use serde::Serialize;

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
        }
    }
}
