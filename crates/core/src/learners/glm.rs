//! A linear regression on a deviance or a quantile, with an L2 penalty, by L-BFGS.

use super::objective::{Objective, RegressionLoss};
use super::{Training, lbfgs};
use crate::numeric::Matrix;
use crate::numeric::linalg::{Product, add_scaled, dot, narrow_product};
use crate::predictors::Curve;
use crate::predictors::linear::Linear;

const MAX_ITERATIONS: usize = 100;

/// The penalty unless one is given, in rows.
const PENALTY: f64 = 3.0;

pub(super) fn fit(training: &Training, curve: Curve, penalty: Option<f64>) -> Linear {
    let (n_rows, width, penalty) = (training.n_rows(), training.x.n_columns(), penalty.unwrap_or(PENALTY));
    let (loss, baseline) =
        (RegressionLoss::of(training.numbers(), training, curve), training.baselines(curve)[0]);
    let row_weights = Vec::from_iter((0..n_rows).map(|row| training.weight(row) as f32));
    // Column by column, with a last one of ones for the intercept.
    let cells = (0..width).flat_map(|column| training.x.column(column)).map(|cell| cell as f32);
    let columns = Vec::from_iter(cells.chain(std::iter::repeat_n(1.0, n_rows)));
    let (mut narrow, mut scores) = (vec![0.0; width + 1], vec![0.0; n_rows]);
    let objective = |weights: &[f64], gradient: &mut [f64]| {
        narrow.iter_mut().zip(weights).for_each(|(narrow, &weight)| *narrow = weight as f32);
        narrow[width] += baseline;
        narrow_product(&mut scores, &narrow, &columns, width + 1, Product::Plain);
        let total =
            loss.total(scores.clone(), &row_weights) + penalty * dot(&weights[..width], &weights[..width]);
        for (row, (score, weight)) in scores.iter_mut().zip(&row_weights).enumerate() {
            *score = weight * loss.derivatives(row, *score)[0];
        }
        narrow_product(&mut narrow, &scores, &columns, n_rows, Product::OfRows);
        gradient
            .iter_mut()
            .zip(&narrow)
            .for_each(|(gradient, &sum)| *gradient = f64::from(sum) / n_rows as f64);
        add_scaled(gradient, penalty / n_rows as f64, &weights[..width]);
        total / 2.0 / n_rows as f64
    };
    let found = lbfgs::minimise(objective, width + 1, 1e-4, MAX_ITERATIONS);
    Linear {
        weights: Matrix::new(1, width, found[..width].to_vec()),
        intercepts: vec![found[width] + f64::from(baseline)],
    }
}
