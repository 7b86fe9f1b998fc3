//! Ridge regression across known tasks, for many quantities of one new task at a time.

use crate::numeric::Matrix;
use crate::numeric::linalg::{Cholesky, add_scaled, column_products, dot};
use crate::numeric::statistics::{centre_and_scale, extremes, weighted_mean};

/// The penalty on standardised slopes, as the weight of so many tasks that say that there is none.
const PENALTY: f64 = 60.0;

/// Known tasks' features, standardised, and the new task's on the same scale.
pub(super) struct Ridge<'a> {
    weights: &'a [f64],
    rows: Matrix,
    factored: Cholesky,
    /// How far each known task's deviation from the mean moves the forecast for the new one.
    influences: Vec<f64>,
}

impl<'a> Ridge<'a> {
    /// A feature that is not finite counts as the mean, and one of the new task is held to the range of the known ones.
    pub(super) fn new(features: &[Vec<f64>], weights: &'a [f64], new: &[f64]) -> Self {
        let (mut rows, mut query) = (Matrix::zeros(features.len(), new.len()), vec![0.0; new.len()]);
        for column in 0..new.len() {
            let pairs = Vec::from_iter(
                features
                    .iter()
                    .map(|own| own[column])
                    .zip(weights.iter().copied())
                    .filter(|pair| pair.0.is_finite()),
            );
            let ((centre, scale), (least, most)) =
                (centre_and_scale(pairs.iter().copied()), extremes(pairs.iter().map(|pair| pair.0)));
            let scaled = |value: f64| {
                if value.is_finite() && least < most {
                    (value.clamp(least, most) - centre) / scale
                } else {
                    0.0
                }
            };
            features
                .iter()
                .enumerate()
                .for_each(|(row, own)| rows.row_mut(row)[column] = scaled(own[column]));
            query[column] = scaled(new[column]);
        }
        let weighted =
            Matrix::from_fn(rows.n_rows(), new.len(), |row, column| weights[row] * rows.row(row)[column]);
        let mut gram = column_products(&weighted, &rows);
        (0..new.len()).for_each(|index| gram.row_mut(index)[index] += PENALTY);
        let factored = Cholesky::of(&gram).expect("the penalty makes it positive definite");
        let direction = factored.solve(query);
        Self {
            weights,
            influences: weighted.rows().map(|row| dot(row, &direction)).collect(),
            rows,
            factored,
        }
    }

    /// The mean of a quantity, and each known task's deviation from it. Where it is NaN, that is 0.
    fn deviations(&self, values: &[f64]) -> (f64, Vec<f64>) {
        let known = values.iter().copied().zip(self.weights.iter().copied()).filter(|pair| !pair.0.is_nan());
        let centre = Some(weighted_mean(known)).filter(|own| own.is_finite()).unwrap_or(0.0);
        (centre, values.iter().map(|value| if value.is_nan() { 0.0 } else { value - centre }).collect())
    }

    /// The new task's value of a quantity that has these values on the known ones.
    pub(super) fn forecast(&self, values: &[f64]) -> f64 {
        self.forecast_and_mean(values).0
    }

    /// That forecast, and the mean of the known values.
    pub(super) fn forecast_and_mean(&self, values: &[f64]) -> (f64, f64) {
        let (centre, deviations) = self.deviations(values);
        (centre + dot(&self.influences, &deviations), centre)
    }

    /// What the regression leaves of each known value, with its task's weight.
    pub(super) fn residuals(&self, values: &[f64]) -> Vec<(f64, f64)> {
        let (deviations, mut moments) = (self.deviations(values).1, vec![0.0; self.rows.n_columns()]);
        for ((row, deviation), weight) in self.rows.rows().zip(&deviations).zip(self.weights) {
            add_scaled(&mut moments, weight * deviation, row);
        }
        let slopes = self.factored.solve(moments);
        let known = (0..values.len()).filter(|&task| !values[task].is_nan());
        known.map(|task| (deviations[task] - dot(self.rows.row(task), &slopes), self.weights[task])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slope_shrinks_by_half_where_the_tasks_weigh_as_much_as_the_penalty() {
        let (features, weights) = ([vec![1.0, f64::NAN], vec![3.0, 7.0]], [PENALTY / 2.0; 2]);
        for (new, due) in [(3.0, 17.5), (1.5, 13.75), (100.0, 17.5), (f64::NAN, 15.0)] {
            assert!(
                (Ridge::new(&features, &weights, &[new, 9.0]).forecast(&[10.0, 20.0]) - due).abs() < 1e-9
            );
        }
        let residuals = Ridge::new(&features, &weights, &[0.0; 2]).residuals(&[10.0, 20.0]);
        assert!((residuals[0].0 + 2.5).abs() < 1e-9 && (residuals[1].0 - 2.5).abs() < 1e-9);
    }
}
