//! What boosting minimises, and what networks stop by. The trees know nothing of it but its derivatives.

use super::Training;
use crate::data::Targets;
use crate::numeric::simd::{ROWS, cross_entropy};
use crate::predictors::{Curve, n_logits};

/// The values, and zeros to fill the last strip.
pub(super) fn filled<T: Clone + Default>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values = Vec::from_iter(values);
    values.resize(values.len().next_multiple_of(ROWS), T::default());
    values
}

/// The loss of rows with these targets, for a learner of this training set. The rows are [`filled`] up.
pub(super) fn loss_of(targets: &Targets, training: &Training, curve: Curve) -> Box<dyn Objective> {
    match targets {
        Targets::Labels(labels) => Box::new(CrossEntropy {
            labels: filled(labels.iter().copied()),
            n_outputs: n_logits(training.n_classes()),
        }),
        Targets::Numbers(numbers) => {
            let scaled = training.transform(curve).apply(numbers);
            Box::new(SquaredError(filled(scaled.into_iter().map(|target| target as f32))))
        }
    }
}

/// Scores hold a run of rows for each output.
pub(super) trait Objective: Send + Sync {
    /// Turns the scores of the rows from `first` on into their gradients, and fills in their Hessians.
    fn derive(&self, first: usize, scores: &mut [f32], hessians: &mut [f32]);

    /// The weighted sum of all rows' losses.
    fn total(&self, scores: Vec<f32>, weights: &[f32]) -> f64;
}

/// The labels of all rows.
struct CrossEntropy {
    labels: Vec<u32>,
    n_outputs: usize,
}

impl Objective for CrossEntropy {
    fn derive(&self, first: usize, scores: &mut [f32], hessians: &mut [f32]) {
        cross_entropy(scores, &self.labels[first..][..scores.len() / self.n_outputs], None);
        for (hessian, gradient) in hessians.iter_mut().zip(scores) {
            *hessian = (gradient.abs() * (1.0 - gradient.abs())).max(1e-9);
        }
    }

    fn total(&self, mut scores: Vec<f32>, weights: &[f32]) -> f64 {
        cross_entropy(&mut scores, &self.labels, Some(weights))
    }
}

/// The standardised targets of all rows.
struct SquaredError(Vec<f32>);

impl Objective for SquaredError {
    fn derive(&self, first: usize, scores: &mut [f32], hessians: &mut [f32]) {
        scores.iter_mut().zip(&self.0[first..]).for_each(|(score, target)| *score -= target);
        hessians.fill(1.0);
    }

    fn total(&self, scores: Vec<f32>, weights: &[f32]) -> f64 {
        let rows = scores.iter().zip(&self.0).zip(weights);
        rows.map(|((score, target), weight)| f64::from(weight * (score - target).powi(2))).sum()
    }
}
