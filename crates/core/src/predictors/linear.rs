//! Linear models, on the columns themselves or on their splines.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::linalg::{add_scaled, affine, dot, row_products};
use crate::numeric::statistics::{argmax, mean};
use crate::predictors::follow::{Follow, by_products, by_sums};
use crate::predictors::{Predict, n_logits};

/// A row of weights and an intercept for each logit, or for a regression's target.
#[derive(Serialize, Deserialize)]
pub(crate) struct Linear {
    pub weights: Matrix,
    pub intercepts: Vec<f64>,
}

impl Predict for Linear {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        [n_classes, n_logits(n_classes)].contains(&self.intercepts.len())
            && self.weights.shape() == (self.intercepts.len(), width)
    }

    fn n_logits(&self) -> Option<usize> {
        Some(self.intercepts.len())
    }

    fn size(&self) -> usize {
        self.weights.values().len() + self.intercepts.len()
    }

    fn choices(&self, x: &Matrix) -> Option<Vec<usize>> {
        let mut scores = row_products(x, &self.weights);
        let choose = |row: usize| {
            add_scaled(scores.row_mut(row), 1.0, &self.intercepts);
            if let [second] = scores.row(row) { usize::from(*second > 0.0) } else { argmax(scores.row(row)) }
        };
        Some((0..x.n_rows()).map(choose).collect())
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        affine(x, &self.weights, &self.intercepts)
    }

    fn shapley_values(
        &self,
        x: &Matrix,
        background: &Matrix,
        players: &[usize],
        n_players: usize,
    ) -> Option<Matrix> {
        let n_scores = self.intercepts.len();
        let mut values = Matrix::zeros(x.n_rows(), n_players * n_scores);
        for (column, player) in players.iter().enumerate() {
            let (centre, weights) = (
                mean(&Vec::from_iter(background.column(column))),
                Vec::from_iter(self.weights.column(column)),
            );
            for (row, cell) in x.column(column).enumerate() {
                add_scaled(
                    &mut values.row_mut(row)[player * n_scores..][..n_scores],
                    cell - centre,
                    &weights,
                );
            }
        }
        Some(values)
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        by_products(x, &self.weights, self.intercepts.clone(), |scores| scores)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        x.linear(&self.weights, &self.intercepts)
    }
}

/// A linear model on quadratic B-splines of each column, beside the column itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct Splines {
    /// For each column: its distinct quantiles, rising; none if it has just two values.
    pub knots: Vec<Vec<f64>>,
    pub linear: Linear,
}

fn n_splines(knots: &[f64]) -> usize {
    if knots.len() < 2 { 0 } else { knots.len() + 1 }
}

fn expanded_width(knots: &[Vec<f64>]) -> usize {
    knots.iter().map(|knots| 1 + n_splines(knots)).sum()
}

/// The first of the three splines that are not zero at a value, and their heights.
#[inline]
fn splines_at(value: f64, knots: &[f64]) -> Option<(usize, [f64; 3])> {
    let [_, inner @ .., _] = knots else { return None };
    let span = inner.partition_point(|&knot| knot <= value);
    let t = ((value - knots[span]) / (knots[span + 1] - knots[span])).clamp(0.0, 1.0);
    Some((span, [(1.0 - t).powi(2) / 2.0, 0.5 + t * (1.0 - t), t * t / 2.0]))
}

/// Each value, and its splines. Those are even in the value's position among the knots, and flat beyond them.
pub(crate) fn expand(x: &Matrix, knots: &[Vec<f64>]) -> Matrix {
    let mut expanded = Matrix::zeros(x.n_rows(), expanded_width(knots));
    for (row, values) in x.rows().enumerate() {
        let mut out = expanded.row_mut(row);
        for (&value, knots) in values.iter().zip(knots) {
            out[0] = value;
            if let Some((span, splines)) = splines_at(value, knots) {
                out[1 + span..][..3].copy_from_slice(&splines);
            }
            out = &mut out[1 + n_splines(knots)..];
        }
    }
    expanded
}

impl Predict for Splines {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.knots.len() == width && self.linear.is_sound(expanded_width(&self.knots), n_classes)
    }

    fn n_logits(&self) -> Option<usize> {
        self.linear.n_logits()
    }

    fn size(&self) -> usize {
        self.linear.size()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        self.linear.scores(&expand(x, &self.knots))
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let widths = self.knots.iter().map(|knots| 1 + n_splines(knots));
        let firsts =
            Vec::from_iter(widths.scan(0, |next, width| Some(std::mem::replace(next, *next + width))));
        let add = move |sums: &mut [f64], column: usize, cell: f64, sign: f64| {
            let splines = splines_at(cell, &self.knots[column]);
            for (sum, weights) in sums.iter_mut().zip(self.linear.weights.rows()) {
                let weights = &weights[firsts[column]..];
                let bend = splines.map_or(0.0, |(span, own)| dot(&own, &weights[1 + span..][..3]));
                *sum += sign * (cell * weights[0] + bend);
            }
        };
        by_sums(x, self.linear.intercepts.clone(), add, |scores| scores)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        // A row's position among a column's knots is the sum of how far it is through each span.
        let (mut parts, graph) = (Vec::new(), x.graph);
        for (column, knots) in self.knots.iter().enumerate() {
            parts.push(x.columns([column]));
            if n_splines(knots) > 0 {
                let (starts, lengths): (Vec<f64>, Vec<f64>) =
                    knots.windows(2).map(|ends| (ends[0], ends[1] - ends[0])).unzip();
                let through =
                    ((parts[parts.len() - 1] - graph.vector(starts)) / graph.vector(lengths)).clamp(0.0, 1.0);
                let centres = graph.vector((0..n_splines(knots)).map(|spline| spline as f64 - 0.5));
                let offsets = (through.reduce("ReduceSum") - centres).map("Abs");
                let [outer, inner] =
                    [1.5, 0.5].map(|reach| (offsets - reach).with("Min", 0.0).with("Pow", 2.0));
                parts.push((outer - inner * 3.0) / 2.0);
            }
        }
        self.linear.export(graph.join(&parts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splines_sum_to_one_and_meet_at_the_knots() {
        let expanded = expand(&Matrix::new(3, 1, vec![0.5, 1.0, 99.0]), &[vec![0.0, 1.0, 5.0]]);
        assert_eq!(expanded.row(0), [0.5, 0.125, 0.75, 0.125, 0.0]);
        assert_eq!(expanded.row(1), [1.0, 0.0, 0.5, 0.5, 0.0]);
        assert_eq!(expanded.row(2), [99.0, 0.0, 0.0, 0.5, 0.5]);
    }
}
