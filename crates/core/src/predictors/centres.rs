//! The mean of the targets of near centres, in a space that a linear map gives.
//!
//! A centre at distance d weighs (1 + d²)⁻⁴. That is smooth, so no tie has to be broken, and it follows the density:
//! far from all centres, the nearest few still count most.

use serde::{Deserialize, Serialize};

use super::Predict;
use super::follow::{Follow, by_products};
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::linalg::{dot, row_products};
use crate::numeric::simd::inverse::inverse_weights;

/// So many rows' weights stay in cache.
const BLOCK: usize = 32;

#[derive(Serialize, Deserialize)]
pub(crate) struct NearCentres {
    /// A row of weights for each axis of the space.
    pub projection: Matrix,
    /// In that space. There is at least one.
    pub centres: Matrix,
    /// For each class or for a regression's number, a row of the centres' weights times their values; and a last row of
    /// the weights themselves.
    pub sums: Matrix,
}

impl NearCentres {
    /// The scores of so many rows, given the `points` of some of them in the space.
    fn means(&self, n_rows: usize, points: impl Fn(&[usize]) -> Matrix) -> Matrix {
        let lengths = Vec::from_iter(self.centres.rows().map(|centre| dot(centre, centre)));
        let (mut nearness, mut means, n_outputs) = (lengths.clone(), Vec::new(), self.sums.n_rows() - 1);
        for rows in Vec::from_iter(0..n_rows).chunks(BLOCK) {
            let points = points(rows);
            let mut weights = row_products(&points, &self.centres);
            for (place, point) in points.rows().enumerate() {
                let weights = weights.row_mut(place);
                inverse_weights(weights, &mut nearness, dot(point, point), &lengths);
                let total = dot(weights, self.sums.row(n_outputs));
                means.extend(self.sums.rows().take(n_outputs).map(|sums| dot(weights, sums) / total));
            }
        }
        Matrix::new(n_rows, n_outputs, means)
    }
}

impl Predict for NearCentres {
    fn is_sound(&self, width: usize, n_outputs: usize) -> bool {
        let (n_centres, n_axes) = self.centres.shape();
        let mut all = [&self.projection, &self.centres, &self.sums].into_iter().flat_map(Matrix::values);
        n_centres * n_axes > 0
            && self.projection.shape() == (n_axes, width)
            && self.sums.shape() == (n_outputs + 1, n_centres)
            && self.sums.row(n_outputs).iter().all(|&weight| weight > 0.0)
            && (n_outputs == 1 || self.sums.values().iter().all(|&sum| sum >= 0.0))
            && all.all(|value| value.abs() < 1e50)
    }

    fn size(&self) -> usize {
        self.centres.n_rows()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        self.means(x.n_rows(), |rows| row_products(&x.select_rows(rows), &self.projection))
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let means = |points: Matrix| self.means(points.n_rows(), |rows| points.select_rows(rows));
        by_products(x, &self.projection, vec![0.0; self.projection.n_rows()], means)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let softened = x.row_products(&self.projection).squared_distances(&self.centres) + 1.0;
        let (squared, n_outputs) = (|values: Tensor<'g>| values * values, self.sums.n_rows() - 1);
        let sums = squared(squared(softened.reduce("ReduceMin") / softened)).row_products(&self.sums);
        sums.columns(0..n_outputs) / sums.columns([n_outputs])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_centre_weighs_the_inverse_fourth_power_of_one_more_than_its_squared_distance() {
        // The row is at 1 after the map: at 0 from a centre with the value 3, and at 1 from one with 7 and weight 2.
        let near = NearCentres {
            projection: Matrix::new(1, 2, vec![0.5, 0.0]),
            centres: Matrix::new(2, 1, vec![1.0, 2.0]),
            sums: Matrix::new(2, 2, vec![3.0, 14.0, 1.0, 2.0]),
        };
        assert_eq!(
            near.scores(&Matrix::new(1, 2, vec![2.0, 9.0])).values(),
            [(3.0 + 14.0 / 16.0) / (1.0 + 2.0 / 16.0)]
        );
    }
}
