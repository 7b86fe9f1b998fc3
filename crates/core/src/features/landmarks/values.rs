//! The numbers that are stored of a task's trial runs.

use super::budget::FOLDS;
use crate::learners::{Effort, Portfolio};
use crate::measures::Measure;
use crate::numeric::statistics::extremes;

/// The values of the run as a whole. Then come, for each learner, its score under each measure and its folds.
const OF_RUN: [&str; 6] = ["rows", "sampled_rows", "encoded_columns", "classes", "majority_share", "effort"];
const PER_LEARNER: usize = Measure::ALL.len() + 1;

/// The names of the stored values.
pub(crate) fn keys() -> Vec<String> {
    let of_learner = |id: &'static str| {
        Measure::NAMES.iter().chain(&["folds"]).map(move |key| format!("{id}.{}", key.replace('-', "_")))
    };
    OF_RUN
        .map(str::to_owned)
        .into_iter()
        .chain(Portfolio::Standard.ids().into_iter().flat_map(of_learner))
        .collect()
}

/// A view of the stored values. Learners are numbered as in the `standard` portfolio.
#[derive(Clone, Copy)]
pub(crate) struct Landmarks<'a>(pub &'a [f64]);

impl Landmarks<'_> {
    /// The rows at which the advice aims: all, up to the knowledge base's cap.
    pub(crate) fn rows(self) -> f64 {
        self.0[0]
    }

    /// The rows that the trial runs saw.
    pub(crate) fn sampled_rows(self) -> f64 {
        self.0[1]
    }

    /// The rows of that sample on which the best learners were tested.
    pub(crate) fn tested_rows(self) -> f64 {
        let folds = self.of_each_learner(Measure::ALL.len());
        self.sampled_rows() * (extremes(folds).1 / FOLDS as f64).min(1.0)
    }

    pub(crate) fn encoded_columns(self) -> f64 {
        self.0[2]
    }

    pub(crate) fn classes(self) -> f64 {
        self.0[3]
    }

    /// The score of always answering the largest class.
    pub(crate) fn baseline(self, measure: Measure) -> f64 {
        measure.baseline(self.0[4], self.classes())
    }

    /// How far the learners were cut down: from 0 for not at all to 1 for the least effort.
    pub(crate) fn cut_down(self) -> f64 {
        self.0[5] / Effort::LEAST.level as f64
    }

    pub(crate) fn scores(self, measure: Measure) -> Vec<f64> {
        self.of_each_learner(measure as usize)
    }

    fn of_each_learner(self, offset: usize) -> Vec<f64> {
        self.0[OF_RUN.len() + offset..].iter().copied().step_by(PER_LEARNER).collect()
    }
}

/// The stored values of unsampled trial runs in which each learner scored `score(id)` under every measure.
#[cfg(test)]
pub(crate) fn made_up(rows: f64, majority_share: f64, score: impl Fn(&str) -> f64) -> Vec<f64> {
    let of_learner = |id| vec![score(id); Measure::ALL.len()].into_iter().chain([FOLDS as f64]);
    let of_run = [rows, rows, 10.0, 2.0, majority_share, 0.0];
    of_run.into_iter().chain(Portfolio::Standard.ids().into_iter().flat_map(of_learner)).collect()
}
