//! Logistic or ridge regression on quadratic B-splines of each column, beside the column itself.

use serde::{Deserialize, Serialize};

use super::linear::{self, Linear, Logistic, logistic_cost};
use super::ridge::{self, Ridge};
use super::settings::{Allowed, Draw, ROBUST_ENCODING, Setting};
use super::{
    Boundary, Fitted, Learner, PLAIN, Predictor, RankedColumn, Regression, Settings, Shape, TARGET, Training,
    load,
};
use crate::data::Encoding;
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;

const KNOTS: Setting = Setting {
    name: "knots",
    allowed: Allowed::Whole(3.0, 32.0),
    default: Some(5.0),
    draw: Draw::Between(3.0, 12.0),
};
const C: Setting = Setting { draw: Draw::Between(0.03, 20.0), ..linear::C };

pub(super) const SPLINES: Learner = Learner {
    id: "splines",
    encoding: Encoding::Robust,
    boundary: Boundary::Additive,
    settings: Settings::of(&[KNOTS, C, ROBUST_ENCODING, TARGET]),
    fit: |training, settings, _| fit(training, settings),
    load: load::<Splines<Linear>>,
    regression: Some(Regression {
        fit: |training, settings, _| regress(training, settings),
        load: load::<Splines<Ridge>>,
    }),
    cost: |shape, settings, effort| {
        let expanded = Shape { width: shape.width + shape.numeric * (settings.real(&KNOTS) + 1.0), ..shape };
        if shape.is_regression() {
            ridge::cost(expanded, false) + shape.preparation()
        } else {
            logistic_cost(expanded, effort) + expanded.preparation()
        }
    },
    nearest: Some(|settings, shape| {
        let linear = match shape.is_regression() {
            true => format!("Ridge({:.3})", 1.0 / settings.real(&C)),
            false => format!("LogisticRegression(C={:?}, max_iter=1000)", settings.real(&C)),
        };
        format!(
            "sklearn.pipeline.make_pipeline(sklearn.preprocessing.SplineTransformer({}, 2, knots=\"quantile\"), \
             sklearn.linear_model.{linear})",
            settings.whole(&KNOTS),
        )
    }),
    ..PLAIN
};

#[derive(Serialize, Deserialize)]
struct Splines<L> {
    /// For each column: its distinct quantiles, rising; none if it has just two values.
    knots: Vec<Vec<f64>>,
    linear: L,
}

fn knots(training: &Training, settings: Settings) -> Vec<Vec<f64>> {
    let last = settings.whole(&KNOTS) - 1;
    let of_column = |column: &RankedColumn| {
        let quantile =
            |knot: usize| column.levels[column.sorted[knot * (column.sorted.len() - 1) / last].1 as usize];
        let mut knots = Vec::from_iter((0..=last).map(quantile).filter(|_| column.levels.len() > 2));
        knots.dedup();
        knots
    };
    training.ranked().iter().map(of_column).collect()
}

fn regress(training: &Training, settings: Settings) -> Fitted {
    let knots = knots(training, settings);
    let expanded = training.with_columns(expand(&training.x, &knots));
    Ok(Box::new(Splines { knots, linear: Ridge::fit(&expanded, settings, Some(1.0 / settings.real(&C)))? }))
}

fn fit(training: &Training, settings: Settings) -> Fitted {
    let knots = knots(training, settings);
    let linear = Logistic::with(settings.real(&C)).solve(&training.with_columns(expand(&training.x, &knots)));
    Ok(Box::new(Splines { knots, linear }))
}

fn n_splines(knots: &[f64]) -> usize {
    if knots.len() < 2 { 0 } else { knots.len() + 1 }
}

fn expanded_width(knots: &[Vec<f64>]) -> usize {
    knots.iter().map(|knots| 1 + n_splines(knots)).sum()
}

/// Each value, and its splines. Those are even in the value's position among the knots, and flat beyond them.
fn expand(x: &Matrix, knots: &[Vec<f64>]) -> Matrix {
    let mut expanded = Matrix::zeros(x.n_rows(), expanded_width(knots));
    for (row, values) in x.rows().enumerate() {
        let mut out = expanded.row_mut(row);
        for (&value, knots) in values.iter().zip(knots) {
            out[0] = value;
            if let [_, inner @ .., _] = &knots[..] {
                let span = inner.partition_point(|&knot| knot <= value);
                let t = ((value - knots[span]) / (knots[span + 1] - knots[span])).clamp(0.0, 1.0);
                out[1 + span..][..3].copy_from_slice(&[
                    (1.0 - t).powi(2) / 2.0,
                    0.5 + t * (1.0 - t),
                    t * t / 2.0,
                ]);
            }
            out = &mut out[1 + n_splines(knots)..];
        }
    }
    expanded
}

impl<L: Predictor + Serialize> Predictor for Splines<L> {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.knots.len() == width && self.linear.is_sound(expanded_width(&self.knots), n_classes)
    }

    fn size(&self) -> usize {
        self.linear.size()
    }

    fn outputs(&self, x: &Matrix) -> Matrix {
        self.linear.outputs(&expand(x, &self.knots))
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
