//! The labels that a piece learns from, in inner folds.

use crate::base::random::{permutation, stream};
use crate::data::targets::Targets;
use crate::numeric::statistics::{centre_and_scale, descending_order};

/// The number of inner folds. A row's values come from the folds that it is not in.
pub(crate) const FOLDS: usize = 5;

/// A number counts up to this many standard deviations.
const MAX_DEVIATIONS: f64 = 8.0;

/// Keeps the log odds of a class finite when its weight is all but everything.
const EDGE: f64 = 1e-9;

/// The training rows' labels, weights and inner folds.
pub(crate) struct Inner {
    /// Each row's position in `priors`, or a greater number if its class gets no column.
    outputs: Vec<usize>,
    /// The shares of the classes, the largest first. Of two classes, only the second is listed.
    priors: Vec<f64>,
    /// For a regression, each row's target on the scale of an even class's indicator. Its one prior is 0.
    numbers: Option<Vec<f64>>,
    pub weights: Vec<f64>,
    pub folds: Vec<usize>,
}

impl Inner {
    /// Rows of one cluster share a fold, so that a row learns nothing from its group, its copies or its moment.
    pub(crate) fn new(targets: &Targets, weights: Vec<f64>, clusters: &[u32]) -> Self {
        match targets {
            Targets::Labels(labels) => Self::classification(labels, weights, clusters),
            Targets::Numbers(numbers) => Self::regression(numbers, weights, clusters),
        }
    }

    fn classification(labels: &[u32], weights: Vec<f64>, clusters: &[u32]) -> Self {
        let mut shares = vec![0.0; labels.iter().max().map_or(0, |&top| top as usize + 1)];
        let total: f64 = weights.iter().sum();
        labels.iter().zip(&weights).for_each(|(&label, weight)| shares[label as usize] += weight / total);
        let mut order = descending_order(&shares);
        order.retain(|&class| shares[class] > 0.0);
        if order.len() <= 2 {
            order.remove(0);
        }
        let mut output_of = vec![usize::MAX; shares.len()];
        order.iter().enumerate().for_each(|(output, &class)| output_of[class] = output);

        Self {
            outputs: labels.iter().map(|&label| output_of[label as usize]).collect(),
            priors: order.iter().map(|&class| shares[class]).collect(),
            weights,
            numbers: None,
            folds: folds(clusters),
        }
    }

    fn regression(numbers: &[f64], weights: Vec<f64>, clusters: &[u32]) -> Self {
        let (centre, scale) = centre_and_scale(numbers.iter().copied().zip(weights.iter().copied()));
        let scaled = |number: &f64| ((number - centre) / scale).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS) / 2.0;
        let numbers = Some(numbers.iter().map(scaled).collect());
        Self { outputs: Vec::new(), priors: vec![0.0], numbers, weights, folds: folds(clusters) }
    }

    /// The variance of the targets of a column with this prior.
    pub(super) fn variance(&self, prior: f64) -> f64 {
        if self.numbers.is_some() { 0.25 } else { prior * (1.0 - prior) }
    }

    /// A mean of targets on the scale that learners get: log odds, or standard deviations.
    pub(super) fn link(&self, mean: f64) -> f64 {
        if self.numbers.is_some() { 2.0 * mean } else { ((mean + EDGE) / (1.0 - mean + EDGE)).ln() }
    }

    /// The shares of the classes that get a column, of which there are at most this many.
    pub(super) fn priors(&self, most: usize) -> &[f64] {
        &self.priors[..self.priors.len().min(most)]
    }

    /// 1 if the row is of the class of this column, and else 0; or its number.
    pub(super) fn target(&self, place: usize, output: usize) -> f64 {
        self.numbers
            .as_ref()
            .map_or_else(|| f64::from(self.outputs[place] == output), |numbers| numbers[place])
    }
}

fn folds(clusters: &[u32]) -> Vec<usize> {
    let places = permutation(clusters.len(), &mut stream(0, "inner folds", 0));
    clusters.iter().map(|&cluster| places[cluster as usize] % FOLDS).collect()
}
