//! What boosting minimises. The trees know nothing of it but its derivatives.

use crate::numeric::simd::cross_entropy;

/// Scores hold a run of rows for each output.
pub(super) trait Objective: Send + Sync {
    /// Turns the scores of the rows from `first` on into their gradients, and fills in their Hessians.
    fn derive(&self, first: usize, scores: &mut [f32], hessians: &mut [f32]);

    /// The weighted sum of all rows' losses.
    fn total(&self, scores: Vec<f32>, weights: &[f32]) -> f64;
}

/// The labels of all rows.
pub(super) struct CrossEntropy {
    pub labels: Vec<u32>,
    pub n_outputs: usize,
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
pub(super) struct SquaredError(pub Vec<f32>);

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
