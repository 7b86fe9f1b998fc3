//! What a model got wrong: the confusion matrix, or the residuals.

use serde::Serialize;

use crate::measures::{TrueClasses, TrueNumbers};
use crate::numeric::statistics::{quantile, sorted, weighted_mean};

const MAX_POINTS: usize = 1500;

/// How far the true numbers are above the predictions.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Residuals {
    /// Their mean, which is 0 without a bias.
    pub mean: f64,
    /// Their quantiles at 5%, 25%, 50%, 75% and 95%.
    pub quantiles: [f64; 5],
    /// The prediction and the true number of at most 1,500 random rows. They are not part of the JSON.
    #[serde(skip)]
    pub points: Vec<[f64; 2]>,
}

impl Residuals {
    pub(super) fn of((truth, outputs): (&TrueNumbers, &[f64]), shuffled: &[usize]) -> Self {
        let residuals = truth.values.iter().zip(outputs).map(|(number, predicted)| number - predicted);
        let rising = sorted(residuals.clone());
        Self {
            mean: weighted_mean(residuals.zip(truth.weights.iter().copied())),
            quantiles: [0.05, 0.25, 0.5, 0.75, 0.95].map(|level| quantile(&rising, level)),
            points: shuffled.iter().take(MAX_POINTS).map(|&row| [outputs[row], truth.values[row]]).collect(),
        }
    }
}

pub(super) fn confusion((truth, decided): (&TrueClasses, &[u32])) -> Vec<Vec<usize>> {
    let mut counts = vec![vec![0; truth.n_classes]; truth.n_classes];
    truth.labels.iter().zip(decided).for_each(|(&label, &class)| counts[label as usize][class as usize] += 1);
    counts
}
