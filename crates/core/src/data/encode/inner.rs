//! The labels that a piece learns from, in inner folds.

use crate::base::random::{permutation, stream};
use crate::numeric::statistics::descending_order;

/// A row's values come from the other so many folds less one.
pub(super) const FOLDS: usize = 5;

/// The training rows' labels, weights and inner folds.
pub(crate) struct Inner {
    /// Each row's position in `priors`, or a greater number if its class gets no column.
    outputs: Vec<usize>,
    /// The shares of the classes, the largest first. Of two classes, only the second is listed.
    priors: Vec<f64>,
    pub weights: Vec<f64>,
    pub folds: Vec<usize>,
}

impl Inner {
    /// Rows of one cluster share a fold, so that a row learns nothing from its group, its copies or its moment.
    pub(crate) fn new(labels: &[u32], weights: Vec<f64>, clusters: &[u32]) -> Self {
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
        let places = permutation(labels.len(), &mut stream(0, "inner folds", 0));
        Self {
            outputs: labels.iter().map(|&label| output_of[label as usize]).collect(),
            priors: order.iter().map(|&class| shares[class]).collect(),
            weights,
            folds: clusters.iter().map(|&cluster| places[cluster as usize] % FOLDS).collect(),
        }
    }

    /// The shares of the classes that get a column, of which there are at most this many.
    pub(super) fn priors(&self, most: usize) -> &[f64] {
        &self.priors[..self.priors.len().min(most)]
    }

    /// 1 if the row is of the class of this column, and else 0.
    pub(super) fn target(&self, place: usize, output: usize) -> f64 {
        f64::from(self.outputs[place] == output)
    }
}
