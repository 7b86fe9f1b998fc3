//! Gaussian naive Bayes, as scikit-learn's `GaussianNB`.

use super::{Boundary, Fitted, Learner, PLAIN, Quirk, TableSize, Training};
use crate::numeric::linalg::{centred, column_squares, within_classes};
use crate::numeric::statistics::extremes;
use crate::predictors::Shape;
use crate::predictors::bayes::GaussianBayes;

/// This share of the greatest column variance is added to every variance.
const SMOOTHING: f64 = 1e-9;

pub(super) const NAIVE_BAYES: Learner = Learner {
    id: "naive_bayes",
    revision: 1,
    scikit_learn: Some(("naive_bayes", "GaussianNB()")),
    quirks: &[Quirk::Unseeded],
    boundary: Boundary::Additive,
    classify: Some(|training, _, _| fit(training)),
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

pub(super) fn cost(shape: TableSize) -> f64 {
    const MOMENTS_OF_A_CELL: f64 = 4.0;
    const SCORING_A_CELL_FOR_A_CLASS: f64 = 0.25;
    shape.rows * shape.width * (MOMENTS_OF_A_CELL + SCORING_A_CELL_FOR_A_CLASS * shape.classes)
}

fn fit(training: &Training) -> Fitted {
    let (x, labels) = (&training.x, training.labels());
    let floor = (SMOOTHING * extremes(column_squares(&centred(x))).1 / x.n_rows() as f64).max(1e-250);
    let means = training.class_means(x);
    let mut squares = within_classes(x, labels, &means);
    squares.values_mut().iter_mut().for_each(|value| *value *= *value);
    let mut precisions = training.class_means(&squares);
    precisions.values_mut().iter_mut().for_each(|variance| *variance = 1.0 / (*variance + floor));
    let intercept = |(prior, precisions): (f64, &[f64])| {
        prior.ln() + 0.5 * precisions.iter().map(|precision| precision.ln()).sum::<f64>()
    };
    let intercepts = training.priors().into_iter().zip(precisions.rows()).map(intercept).collect();
    Ok(Shape::from(GaussianBayes { means, precisions, intercepts }))
}
