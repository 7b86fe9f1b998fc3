//! A learner's score on the folds, as answers report it.

use serde::Serialize;

use super::Standings;
use crate::measures::Measure;
use crate::numeric::statistics::deviation;

/// A learner's result on the folds.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// Its score on the rows of its folds together, corrected for how easy the folds were that it did not see.
    pub mean: f64,
    /// The standard deviation of its fold scores.
    pub sd: f64,
    /// The folds that it lasted.
    pub folds: usize,
    /// Whether it dropped out.
    pub dropped: bool,
}

impl Measured {
    pub(crate) fn of_each(standings: &Standings<'_>, measure: Measure) -> Vec<Self> {
        let measured = |(candidate, mean)| {
            let (scores, dropped) =
                (standings.fold_scores(candidate, measure), !standings.active.contains(&candidate));
            Self { mean, sd: deviation(&scores), folds: scores.len(), dropped }
        };
        standings.estimates(measure).into_iter().enumerate().map(measured).collect()
    }

    /// Higher is better, and all that lasted come before all that dropped out.
    pub(crate) fn standing(self, measure: Measure) -> f64 {
        measure.oriented(self.mean) - if self.dropped { 1e3 } else { 0.0 }
    }
}
