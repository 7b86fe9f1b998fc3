//! `near_centres`: the targets of near centres, in a space that is learned so that near rows have like targets.
//!
//! The space is a linear map, fitted as in neighbourhood components analysis (Goldberger et al., 2004): each row is
//! predicted from the others, and the map descends the squared error. The centres are the rows, or with
//! `basis=means` the means of five rows or more.

use rand::seq::IndexedRandom;

use super::centres::{self, BASIS, MIN_ROWS, uses_means};
use super::settings::{Draw, ROBUST_ENCODING, Setting, whole};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, TARGET, TableSize, Training, suffix};
use crate::base::random::{Stream, normal, stream};
use crate::data::TaskKind;
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, column_products, dot, product, row_products};
use crate::numeric::simd::deep::descend;
use crate::numeric::simd::inverse::inverse_weights;
use crate::predictors::centres::NearCentres;

const STEPS: Setting = whole("steps", 0.0, 1e5, Some(120.0), Draw::Never);

/// The space has at most so many axes, and there are at most so many means.
const MAX_AXES: usize = 24;
const MAX_CENTRES: usize = 8000;

/// A step predicts so many rows from at most so many others.
const QUERIES: usize = 96;
const REFERENCES: usize = 2048;

/// At first, two rows are typically this far apart. The rate is a share of the first map's size.
const FIRST_DISTANCE: f64 = 8.0;
const RATE: f64 = 0.06;

/// On fewer rows the rate is lower, since the map would learn their noise.
const FULL_RATE_FROM: f64 = 10_000.0;

pub(super) const NEAR_CENTRES: Learner = Learner {
    id: "near_centres",
    encoding: crate::data::Encoding::Robust,
    boundary: Boundary::Smooth,
    settings: Hyperparameters::of(&[STEPS, ROBUST_ENCODING, TARGET, BASIS]),
    classify: Some(fit),
    regress: Some(fit),
    cost: |shape, settings, _| cost(shape, settings),
    nearest: Some(|_, shape| format!("sklearn.neighbors.KNeighbors{}(weights=\"distance\")", suffix(shape))),
    ..PLAIN
};

fn cost(shape: TableSize, settings: Hyperparameters) -> f64 {
    let (references, axes) = (shape.rows.min(REFERENCES as f64), shape.width.min(MAX_AXES as f64));
    let step = references
        * (QUERIES as f64 * (3.0 + 0.15 * axes + shape.classes) + (2.0 + 0.1 * axes) * shape.width);
    let centres = if uses_means(settings) {
        (shape.rows / MIN_ROWS as f64).min(MAX_CENTRES as f64)
    } else {
        shape.rows
    };
    settings.real(&STEPS) * step
        + shape.rows * (3000.0 + 0.25 * centres * (1.0 + 0.05 * axes + 0.3 * shape.classes))
}

fn fit(training: &Training, settings: Hyperparameters, seed: u64) -> Fitted {
    let targets = match training.kind() {
        TaskKind::Regression => Matrix::new(training.n_rows(), 1, training.scaled_targets(settings)),
        TaskKind::Classification => Matrix::from_fn(training.n_rows(), training.n_classes(), |row, class| {
            training.targets.ideal_output(row, class)
        }),
    };
    let weights = Vec::from_iter((0..training.n_rows()).map(|row| training.weight(row)));
    let clusters = training.dependence.clusters(training.n_rows());
    let (rows, mut random) = (
        LabelledRows { x: &training.x, targets: &targets, weights: &weights },
        stream(seed, "near centres", 0),
    );
    let projection = rows.learn_space(&clusters, settings.whole(&STEPS), &mut random);
    let size = if uses_means(settings) { MIN_ROWS.max(training.n_rows().div_ceil(MAX_CENTRES)) } else { 1 };
    Ok(rows.in_cells(projection, size, &mut random).into())
}

/// Scaled rows, each with its targets and its weight.
struct LabelledRows<'a> {
    x: &'a Matrix,
    targets: &'a Matrix,
    weights: &'a [f64],
}

impl LabelledRows<'_> {
    /// The map into a space in which near rows have like targets. No row is predicted from its own cluster.
    fn learn_space(&self, clusters: &[u32], n_steps: usize, random: &mut Stream) -> Matrix {
        let (n_columns, all) = (self.x.n_columns(), Vec::from_iter(0..self.x.n_rows()));
        let n_axes = n_columns.min(MAX_AXES);
        let size = FIRST_DISTANCE / (2.0 * n_columns as f64).sqrt();
        let first = |axis: usize, column: usize| match n_axes == n_columns {
            true => size * f64::from(axis == column),
            false => size * normal(random) / (n_axes as f64).sqrt(),
        };
        let mut projection = Matrix::from_fn(n_axes, n_columns, first);
        let narrow = |matrix: &Matrix| Vec::from_iter(matrix.values().iter().map(|&value| value as f32));
        let (mut values, mut moments) =
            (narrow(&projection), [(); 2].map(|()| vec![0.0; n_axes * n_columns]));
        for step in 0..n_steps {
            let rows = Vec::from_iter(all.sample(random, REFERENCES).copied());
            let rate = RATE
                * size
                * (1.0 - step as f64 / n_steps as f64)
                * (all.len() as f64 / FULL_RATE_FROM).min(1.0).sqrt();
            descend(
                &mut values,
                &narrow(&self.gradient(&projection, &rows, clusters)),
                &mut moments,
                rate as f32,
            );
            projection.values_mut().iter_mut().zip(&values).for_each(|(wide, &value)| *wide = value.into());
        }
        projection
    }

    /// The gradient of the squared errors of the first of these rows, when each is predicted from the others.
    fn gradient(&self, projection: &Matrix, rows: &[usize], clusters: &[u32]) -> Matrix {
        let x = self.x.select_rows(rows);
        let points = row_products(&x, projection);
        let queries = points.select_rows(&Vec::from_iter(0..rows.len().min(QUERIES)));
        let lengths = Vec::from_iter(points.rows().map(|point| dot(point, point)));
        let targets = Matrix::from_fn(self.targets.n_columns(), rows.len(), |target, place| {
            self.targets.row(rows[place])[target]
        });
        let (own_clusters, own_weights): (Vec<u32>, Vec<f64>) =
            rows.iter().map(|&row| (clusters[row], self.weights[row])).unzip();
        // Each row of products becomes weights, and then the derivatives of its error by the squared distances.
        let (mut pulls, mut nearness, mut gaps) =
            (row_products(&queries, &points), lengths.clone(), lengths.clone());
        for query in 0..queries.n_rows() {
            let pulls = pulls.row_mut(query);
            let same =
                pulls.iter_mut().zip(&own_clusters).filter(|(_, cluster)| **cluster == own_clusters[query]);
            same.for_each(|(product, _)| *product = -1e30);
            inverse_weights(pulls, &mut nearness, lengths[query], &lengths);
            pulls.iter_mut().zip(&own_weights).for_each(|(pull, weight)| *pull *= weight);
            let (total, mut offset) = (pulls.iter().sum::<f64>(), 0.0);
            gaps.fill(0.0);
            for values in targets.rows() {
                let mean = dot(pulls, values) / total;
                add_scaled(&mut gaps, mean - values[query], values);
                offset += (mean - values[query]) * mean;
            }
            let factor = -4.0 * own_weights[query] / total;
            for ((pull, near), gap) in pulls.iter_mut().zip(&nearness).zip(&gaps) {
                *pull *= factor * near * (gap - offset);
            }
        }
        let (mut of_points, of_queries) = (column_products(&pulls, &queries), product(&pulls, &points));
        let mut sums = vec![0.0; rows.len()];
        for (query, pulls) in pulls.rows().enumerate() {
            add_scaled(&mut sums, 1.0, pulls);
            sums[query] += pulls.iter().sum::<f64>();
            add_scaled(of_points.row_mut(query), 1.0, of_queries.row(query));
        }
        for (place, point) in points.rows().enumerate() {
            of_points
                .row_mut(place)
                .iter_mut()
                .zip(point)
                .for_each(|(own, value)| *own = 4.0 * (sums[place] * value - *own));
        }
        column_products(&of_points, &x)
    }

    /// The centres of cells of `size` rows or more, in this space. Too few rows give one centre at the origin.
    fn in_cells(&self, projection: Matrix, size: usize, random: &mut Stream) -> NearCentres {
        let (points, n_targets) = (row_products(self.x, &projection), self.targets.n_columns());
        let rows = Vec::from_iter(0..points.n_rows());
        let mut cells = centres::cells(&points, &rows, size, random);
        let centres = centres::means(&points, &cells);
        cells.extend(cells.is_empty().then_some(rows));
        let sum = |target: usize, cell: usize| {
            let value = |&row: &usize| self.weights[row] * self.targets.row(row).get(target).unwrap_or(&1.0);
            cells[cell].iter().map(value).sum::<f64>()
        };
        NearCentres { projection, centres, sums: Matrix::from_fn(n_targets + 1, cells.len(), sum) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_that_of_finite_differences() {
        let mut random = stream(0, "test", 0);
        let [x, targets, projection] = [(20, 3), (20, 2), (2, 3)]
            .map(|(rows, columns)| Matrix::from_fn(rows, columns, |_, _| normal(&mut random)));
        let (weights, clusters) = (
            Vec::from_iter((0..20).map(|row| 1.0 + f64::from(row % 3))),
            Vec::from_iter((0..20).map(|row| row / 2)),
        );
        let loss = |projection: &Matrix| {
            let points = row_products(&x, projection);
            let error = |row: usize, target: usize| {
                let others = (0..20).filter(|&other| clusters[other] != clusters[row]).map(|other| {
                    let square = crate::numeric::simd::squared_distance(points.row(row), points.row(other));
                    (targets.row(other)[target], weights[other] * (1.0 + square).powi(-4))
                });
                crate::numeric::statistics::weighted_mean(others) - targets.row(row)[target]
            };
            (0..20).map(|row| weights[row] * (error(row, 0).powi(2) + error(row, 1).powi(2))).sum::<f64>()
        };
        let rows = LabelledRows { x: &x, targets: &targets, weights: &weights };
        for (place, found) in
            rows.gradient(&projection, &Vec::from_iter(0..20), &clusters).values().iter().enumerate()
        {
            let [up, down] = [1e-6, -1e-6].map(|change| {
                let mut changed = projection.clone();
                changed.values_mut()[place] += change;
                loss(&changed)
            });
            assert!((found - (up - down) / 2e-6).abs() < 1e-5, "{place}: {found}");
        }
    }
}
