//! A learner's scores on each fold.

use crate::learners::Failure;
use crate::measures::Measure;

/// One learner's scores, fold by fold within each repeat.
#[derive(Debug, Clone, PartialEq)]
pub struct Scores {
    /// The folds of one repeat.
    pub n_folds: usize,
    /// The mean time of one fit, on one thread.
    pub fit_seconds: Option<f64>,
    by_measure: [Vec<f64>; Measure::ALL.len()],
}

/// A learner's scores, or why it has none.
pub type Outcome = Result<Scores, Failure>;

impl Scores {
    /// No scores yet.
    pub fn new(n_folds: usize) -> Self {
        Self { n_folds, fit_seconds: None, by_measure: Default::default() }
    }

    /// The same, with these scores under one measure.
    pub fn with(mut self, measure: Measure, scores: Vec<f64>) -> Self {
        self.by_measure[measure as usize] = scores;
        self
    }

    /// Scores a fold's predictions under every measure.
    pub fn record(&mut self, truth: &[u32], predicted: &[u32], fit_seconds: f64) {
        for &measure in Measure::ALL {
            self.by_measure[measure as usize].push(measure.score(truth, predicted));
        }
        let so_far = self.fit_seconds.unwrap_or(0.0);
        self.fit_seconds = Some(so_far + (fit_seconds - so_far) / self.count() as f64);
    }

    /// Each fold's score under this measure; none if they are not known.
    pub fn of(&self, measure: Measure) -> &[f64] {
        &self.by_measure[measure as usize]
    }

    /// The number of folds that were scored.
    pub(crate) fn count(&self) -> usize {
        self.by_measure.iter().map(Vec::len).max().unwrap_or(0)
    }
}
