//! Linear classifiers, as scikit-learn's `LinearDiscriminantAnalysis` and `LogisticRegression`.

use super::settings::{Allowed, Draw, ENCODING, Setting};
use super::{
    Boundary, CutDown, Fitted, Hyperparameters, Learner, PLAIN, Quirk, TableSize, Training, TrialLevel, lbfgs,
};
use crate::numeric::Matrix;
use crate::numeric::linalg::{
    Axes, Product, add_scaled, dot, inverse_norms, narrow_product, scale_columns, within_classes,
};
use crate::numeric::simd::cross_entropy;
use crate::predictors::Shape;
use crate::predictors::linear::Linear;
use crate::predictors::n_logits;

pub(super) const LOGISTIC_REGRESSION: Learner = Learner {
    id: "logistic_regression",
    revision: 1,
    scikit_learn: Some(("linear_model", "LogisticRegression(max_iter=1000)")),
    quirks: &[Quirk::Unseeded],
    boundary: Boundary::Linear,
    classify: Some(|training, settings, _| match settings.given {
        [] => Logistic::DEFAULT.fit(training),
        _ => Logistic::with(settings.real(&C)).fit(training),
    }),
    settings: Hyperparameters::of(&[C, ENCODING]),
    nearest: Some(|settings, _| {
        format!("sklearn.linear_model.LogisticRegression(C={:?}, max_iter=1000)", settings.real(&C))
    }),
    cost: |shape, _, effort| logistic_cost(shape, effort),
    cut_down: CutDown::Shortened(|training, effort, _, _| {
        Logistic { max_iterations: effort.pick(ITERATIONS), ..Logistic::DEFAULT }.fit(training)
    }),
    ..PLAIN
};

pub(super) const LDA: Learner = Learner {
    id: "lda",
    revision: 2,
    scikit_learn: Some(("discriminant_analysis", "LinearDiscriminantAnalysis()")),
    quirks: &[Quirk::Unseeded, Quirk::Unweighted],
    boundary: Boundary::Linear,
    classify: Some(|training, _, _| fit_discriminant(training)),
    cost: |shape, _, _| discriminant_cost(shape),
    ..PLAIN
};

/// The inverse of the L2 penalty.
pub(super) const C: Setting = Setting {
    name: "c",
    allowed: Allowed::Real(1e-6, 1e6),
    default: Some(1.0),
    draw: Draw::Between(0.02, 100.0),
};

/// The most iterations of logistic regression at each level of effort.
const ITERATIONS: [usize; TrialLevel::LEVELS] = [400, 200, 100, 50, 30];

pub(super) fn logistic_cost(shape: TableSize, effort: TrialLevel) -> f64 {
    const LOSS_OF_A_ROW: f64 = 15.0;
    const MULTIPLYING_A_CELL: f64 = 0.6;
    const UPDATING_A_WEIGHT: f64 = 70.0;
    // Most fits converge well before their limit, so the work grows with its root, and not beyond this.
    const CONVERGED_BY: usize = 100;
    let TableSize { rows, width, .. } = shape;
    let step =
        shape.outputs() * (rows * (LOSS_OF_A_ROW + MULTIPLYING_A_CELL * width) + UPDATING_A_WEIGHT * width);
    (effort.pick(ITERATIONS).min(CONVERGED_BY) as f64).sqrt() * step
}

fn discriminant_cost(TableSize { rows, width, .. }: TableSize) -> f64 {
    const CENTRING_A_CELL: f64 = 15.0;
    // Times the cube of the shorter side.
    const EIGENVECTORS: f64 = 0.7;
    CENTRING_A_CELL * rows * width + EIGENVECTORS * rows.min(width).powi(3)
}

/// Directions in which the standardised rows vary less than this within classes are left out.
const SINGULAR_VALUE_FLOOR: f64 = 1e-4;

fn fit_discriminant(training: &Training) -> Fitted {
    let (x, labels) = (&training.x, training.labels());
    let (n_rows, priors) = (x.n_rows() as f64, training.priors());
    let mut means = training.class_means(x);
    let mut within = within_classes(x, labels, &means);
    for (row, weight) in training.weights.iter().flatten().enumerate() {
        within.row_mut(row).iter_mut().for_each(|value| *value *= f64::from(*weight).sqrt());
    }
    let mut centre = vec![0.0; x.n_columns()];
    priors.iter().zip(means.rows()).for_each(|(&prior, mean)| add_scaled(&mut centre, prior, mean));
    (0..priors.len()).for_each(|class| add_scaled(means.row_mut(class), -1.0, &centre));

    // As in scikit-learn, a column that is constant within each class is left out only if no rounding remains of it.
    let factors: Vec<f64> = inverse_norms(&within).iter().map(|factor| factor * n_rows.sqrt()).collect();
    let mut scaled_means = means.clone();
    scale_columns(&mut within, &factors);
    scale_columns(&mut scaled_means, &factors);

    let axes = Axes::of(&within, SINGULAR_VALUE_FLOOR.powi(2) * n_rows)
        .ok_or("the covariance's eigenvalues did not converge")?;
    let mut weights = axes.solve(&scaled_means);
    scale_columns(&mut weights, &factors.iter().map(|factor| factor * n_rows).collect::<Vec<_>>());
    let intercept = |class: usize| {
        priors[class].ln()
            - 0.5 * dot(weights.row(class), means.row(class))
            - dot(weights.row(class), &centre)
    };
    Ok(Shape::from(Linear { intercepts: (0..priors.len()).map(intercept).collect(), weights }))
}

/// Multinomial logistic regression with an L2 penalty of 1/C on the weights, by L-BFGS.
pub(crate) struct Logistic {
    pub max_iterations: usize,
    pub c: f64,
}

impl Logistic {
    pub(crate) const DEFAULT: Self = Self { max_iterations: 1000, c: 1.0 };

    /// With a weak penalty, further iterations only sharpen the probabilities, as calibration does.
    pub(super) fn with(c: f64) -> Self {
        Self { max_iterations: 100, c }
    }

    pub(crate) fn fit(&self, training: &Training) -> Fitted {
        Ok(Shape::from(self.solve(training)))
    }

    pub(super) fn solve(&self, training: &Training) -> Linear {
        let (n_rows, width, n_outputs) =
            (training.n_rows(), training.x.n_columns() + 1, n_logits(training.n_classes()));
        // Column by column, with a last one of ones for the intercepts.
        let mut columns = vec![1.0f32; width * n_rows];
        for (row, values) in training.x.rows().enumerate() {
            columns[row..]
                .iter_mut()
                .step_by(n_rows)
                .zip(values)
                .for_each(|(cell, &value)| *cell = value as f32);
        }
        let (mut narrow, mut residuals) = (vec![0.0; n_outputs * width], vec![0.0; n_outputs * n_rows]);
        let objective = |weights: &[f64], gradient: &mut [f64]| {
            narrow.iter_mut().zip(weights).for_each(|(narrow, &weight)| *narrow = weight as f32);
            narrow_product(&mut residuals, &narrow, &columns, width, Product::Plain);
            let mut loss = cross_entropy(&mut residuals, training.labels(), training.weights.as_deref());
            narrow_product(&mut narrow, &residuals, &columns, n_rows, Product::OfRows);
            for ((gradient, sums), weights) in
                gradient.chunks_mut(width).zip(narrow.chunks(width)).zip(weights.chunks(width))
            {
                let penalised = &weights[..width - 1];
                gradient
                    .iter_mut()
                    .zip(sums)
                    .for_each(|(gradient, &sum)| *gradient = f64::from(sum) / n_rows as f64);
                add_scaled(gradient, 1.0 / self.c / n_rows as f64, penalised);
                loss += 0.5 / self.c * dot(penalised, penalised);
            }
            loss / n_rows as f64
        };
        let found = lbfgs::minimise(objective, n_outputs * width, 1e-4, self.max_iterations);
        Linear {
            weights: Matrix::from_fn(n_outputs, width - 1, |output, column| found[output * width + column]),
            intercepts: found.chunks(width).map(|weights| weights[width - 1]).collect(),
        }
    }
}
