//! Gaussian naive Bayes: the twin of scikit-learn's `GaussianNB`.

use super::{Classifier, Fitted, Training, softmax};
use crate::Matrix;
use crate::linalg::{centred, class_means, column_squares, dot, within_classes};
use crate::statistics::extremes;

/// This share of the greatest column variance is added to every variance.
const SMOOTHING: f64 = 1e-9;

struct GaussianBayes {
    /// Each of these has a row for each class.
    means: Matrix,
    precisions: Matrix,
    intercepts: Vec<f64>,
}

pub(super) fn fit(training: &Training, _seed: u64) -> Fitted {
    let Training { x, labels, class_counts, .. } = training;
    let floor = (SMOOTHING * extremes(column_squares(&centred(x))).1 / x.n_rows() as f64).max(1e-250);
    let means = class_means(x, labels, class_counts);
    let mut squares = within_classes(x, labels, &means);
    squares.values_mut().iter_mut().for_each(|value| *value *= *value);
    let mut precisions = class_means(&squares, labels, class_counts);
    precisions.values_mut().iter_mut().for_each(|variance| *variance = 1.0 / (*variance + floor));
    let intercept = |(prior, precisions): (f64, &[f64])| {
        prior.ln() + 0.5 * precisions.iter().map(|precision| precision.ln()).sum::<f64>()
    };
    let intercepts = training.priors().into_iter().zip(precisions.rows()).map(intercept).collect();
    Ok(Box::new(GaussianBayes { means, precisions, intercepts }))
}

impl Classifier for GaussianBayes {
    fn size(&self) -> usize {
        2 * self.means.values().len()
    }

    fn shares(&self, x: &Matrix) -> Matrix {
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
}
