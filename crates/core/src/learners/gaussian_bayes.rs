//! Gaussian naive Bayes, as scikit-learn's `GaussianNB`.

use serde::{Deserialize, Serialize};

use super::{Boundary, Fitted, Learner, PLAIN, Predictor, Quirk, Shape, Training, load};
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::linalg::{centred, column_squares, dot, within_classes};
use crate::numeric::statistics::{extremes, softmax};

/// This share of the greatest column variance is added to every variance.
const SMOOTHING: f64 = 1e-9;

pub(super) const NAIVE_BAYES: Learner = Learner {
    id: "naive_bayes",
    revision: 1,
    scikit_learn: Some(("naive_bayes", "GaussianNB()")),
    quirks: &[Quirk::Unseeded],
    boundary: Boundary::Additive,
    fit: |training, _, _| fit(training),
    load: load::<GaussianBayes>,
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

pub(super) fn cost(shape: Shape) -> f64 {
    const MOMENTS_OF_A_CELL: f64 = 4.0;
    const SCORING_A_CELL_FOR_A_CLASS: f64 = 0.25;
    shape.rows * shape.width * (MOMENTS_OF_A_CELL + SCORING_A_CELL_FOR_A_CLASS * shape.classes)
}

#[derive(Serialize, Deserialize)]
struct GaussianBayes {
    /// Each of these has a row for each class.
    means: Matrix,
    precisions: Matrix,
    intercepts: Vec<f64>,
}

fn fit(training: &Training) -> Fitted {
    let Training { x, labels, .. } = training;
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
    Ok(Box::new(GaussianBayes { means, precisions, intercepts }))
}

impl Predictor for GaussianBayes {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.intercepts.len() == n_classes
            && [&self.means, &self.precisions].iter().all(|matrix| matrix.shape() == (n_classes, width))
    }

    fn size(&self) -> usize {
        2 * self.means.values().len()
    }

    fn outputs(&self, x: &Matrix) -> Matrix {
        let (mut shares, mut squares) =
            (Matrix::zeros(x.n_rows(), self.intercepts.len()), vec![0.0; x.n_columns()]);
        for (index, row) in x.rows().enumerate() {
            for (class, score) in shares.row_mut(index).iter_mut().enumerate() {
                for ((square, value), mean) in squares.iter_mut().zip(row).zip(self.means.row(class)) {
                    *square = (value - mean).powi(2);
                }
                *score = self.intercepts[class] - 0.5 * dot(&squares, self.precisions.row(class));
            }
            softmax(shares.row_mut(index));
        }
        shares
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let sum_of_squares = |(means, precisions): (&[f64], &[f64])| {
            let offsets = x - x.graph.vector(means.iter().copied());
            (offsets * offsets).row_products(&Matrix::new(1, precisions.len(), precisions.to_vec()))
        };
        let squares =
            x.graph.join(&Vec::from_iter(self.means.rows().zip(self.precisions.rows()).map(sum_of_squares)));
        (x.graph.vector(self.intercepts.iter().copied()) - squares * 0.5).map("Softmax")
    }
}
