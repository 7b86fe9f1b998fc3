//! Ridge regression, whose penalty is chosen by generalised cross-validation unless it is given.

use super::settings::{Allowed, Draw, ENCODING, Setting};
use super::{Boundary, Failure, Hyperparameters, Learner, PLAIN, TARGET, TableSize, Training, glm};
use crate::data::{Encoding, Loss};
use crate::numeric::Matrix;
use crate::numeric::linalg::{Axes, add_scaled, column_products, dot, row_products, solve_penalised};
use crate::numeric::statistics::argmax;
use crate::predictors::linear::Linear;
use crate::predictors::{Curve, Shape};

const PENALTY: Setting =
    Setting { name: "penalty", allowed: Allowed::Real(1e-6, 1e9), default: None, draw: Draw::Never };

/// Each degree of freedom counts this much, since the plain criterion too often takes no penalty (Kim and Gu, 2004).
const CAUTION: f64 = 1.3;

pub(super) const RIDGE: Learner = Learner {
    id: "ridge",
    encoding: Encoding::Rich,
    boundary: Boundary::Linear,
    settings: Hyperparameters::of(&[PENALTY, Setting { default: Some(1.0), ..ENCODING }, TARGET]),
    regress: Some(|training, settings, _| Ok(Shape::from(fit(training, settings, settings.get(&PENALTY))?))),
    cost: |shape, settings, _| cost(shape, settings.get(&PENALTY).is_none()),
    nearest: Some(|settings, _| match settings.get(&PENALTY) {
        Some(penalty) => format!("sklearn.linear_model.Ridge({penalty:?})"),
        None => "sklearn.linear_model.RidgeCV(numpy.logspace(-4, 6, 21))".to_owned(),
    }),
    takes_any_loss: true,
    ..PLAIN
};

pub(super) fn cost(TableSize { rows, width, .. }: TableSize, chooses_penalty: bool) -> f64 {
    const CENTRING_A_CELL: f64 = 8.0;
    const A_PRODUCT: f64 = 0.06;
    // Times the cube of the shorter side.
    const EIGENVECTORS: f64 = 0.7;
    const FACTORING: f64 = 0.02;
    let side = rows.min(width);
    rows * width * (CENTRING_A_CELL + A_PRODUCT * side)
        + side.powi(3) * if chooses_penalty { EIGENVECTORS } else { FACTORING }
}

pub(super) fn fit(
    training: &Training,
    settings: Hyperparameters,
    penalty: Option<f64>,
) -> Result<Linear, Failure> {
    if training.loss.is_some_and(|loss| loss != Loss::SquaredLog) {
        return Ok(glm::fit(training, Curve::of(settings), penalty));
    }
    let (mut x, mut y) =
        (training.x.clone(), Matrix::new(training.n_rows(), 1, training.scaled_targets(settings)));
    let mut centre = vec![0.0; x.n_columns()];
    for (row, values) in x.rows().enumerate() {
        add_scaled(&mut centre, training.weight(row) / x.n_rows() as f64, values);
    }
    for row in 0..x.n_rows() {
        add_scaled(x.row_mut(row), -1.0, &centre);
        let root = training.weight(row).sqrt();
        x.row_mut(row).iter_mut().chain(y.row_mut(row)).for_each(|value| *value *= root);
    }
    let weights = match penalty {
        None => of_best_penalty(&x, &y),
        Some(penalty) if x.n_columns() <= x.n_rows() => {
            solve_penalised(column_products(&x, &x), penalty, column_products(&x, &y).values())
        }
        Some(penalty) => solve_penalised(row_products(&x, &x), penalty, y.values())
            .map(|duals| column_products(&x, &Matrix::new(x.n_rows(), 1, duals)).values().to_vec()),
    };
    let weights = weights.ok_or("its equations have no solution")?;
    Ok(Linear { intercepts: vec![-dot(&weights, &centre)], weights: Matrix::new(1, weights.len(), weights) })
}

/// The weights of centred columns, under the penalty whose error on new rows is likely to be least.
fn of_best_penalty(x: &Matrix, y: &Matrix) -> Option<Vec<f64>> {
    let (Axes { values, vectors }, n_rows) = (Axes::of(x, 1e-9)?, x.n_rows() as f64);
    let sums = column_products(x, y);
    let along = Vec::from_iter(vectors.rows().map(|axis| dot(axis, sums.values())));
    let goodness = |&penalty: &f64| {
        let (mut left, mut free) = (dot(y.values(), y.values()), n_rows - 1.0);
        for (value, along) in values.iter().zip(&along) {
            left -= along * along * (value + 2.0 * penalty) / (value + penalty).powi(2);
            free -= CAUTION * value / (value + penalty);
        }
        if free > 0.0 { -left / (free * free) } else { f64::NEG_INFINITY }
    };
    let penalties = Vec::from_iter((-12..=18).map(|third| 10f64.powf(f64::from(third) / 3.0)));
    let (penalty, mut weights) =
        (penalties[argmax(&Vec::from_iter(penalties.iter().map(goodness)))], vec![0.0; x.n_columns()]);
    for ((axis, value), along) in vectors.rows().zip(&values).zip(&along) {
        add_scaled(&mut weights, along / (value + penalty), axis);
    }
    Some(weights)
}
