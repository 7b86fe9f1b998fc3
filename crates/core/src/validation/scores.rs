//! A learner's scores on each fold and in each repeat.

use crate::learners::Failure;
use crate::measures::Measure;
use crate::numeric::statistics::mean;

type ByMeasure = [Vec<f64>; Measure::ALL.len()];

/// One learner's scores.
#[derive(Debug, Clone, PartialEq)]
pub struct Scores {
    /// The folds of one repeat.
    pub n_folds: usize,
    /// The mean time of one fit, on one thread.
    pub fit_seconds: Option<f64>,
    of_folds: ByMeasure,
    of_repeats: ByMeasure,
}

/// A learner's scores, or why it has none.
pub type Outcome = Result<Scores, Failure>;

impl Scores {
    /// No scores yet.
    pub fn new(n_folds: usize) -> Self {
        Self { n_folds, fit_seconds: None, of_folds: Default::default(), of_repeats: Default::default() }
    }

    /// Adds the scores of folds under one measure.
    pub fn with(mut self, measure: Measure, scores: Vec<f64>) -> Self {
        self.of_folds[measure as usize] = scores;
        self
    }

    /// Adds the next fold's score.
    pub fn add_fold(&mut self, measure: Measure, score: f64) {
        self.of_folds[measure as usize].push(score);
    }

    /// Adds the next repeat's score.
    pub fn add_repeat(&mut self, measure: Measure, score: f64) {
        self.of_repeats[measure as usize].push(score);
    }

    /// Each fold's score under this measure, repeat after repeat; none if they are not known. A fold without rows has
    /// NaN.
    pub fn of(&self, measure: Measure) -> &[f64] {
        &self.of_folds[measure as usize]
    }

    /// Each repeat's score, on the rows of all its folds together; none if they are not known.
    pub fn pooled(&self, measure: Measure) -> &[f64] {
        &self.of_repeats[measure as usize]
    }

    /// The mean of the repeats' scores, or if they are not known, of the folds'; NaN if neither are.
    pub fn mean(&self, measure: Measure) -> f64 {
        let known = if self.pooled(measure).is_empty() { self.of(measure) } else { self.pooled(measure) };
        mean(&Vec::from_iter(known.iter().copied().filter(|score| !score.is_nan())))
    }
}
