//! How one learner did on each row of one known task.

use crate::learners::{Failure, Learner, TableSize};
use crate::measures::{Loss, Measure, results};
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::validation::{Bag, CrossValidation, Tried};

/// One learner's calibrated [results](crate::measures::results) on a task.
pub(crate) struct Performance {
    pub learner: &'static Learner,
    /// The share of its usual work that it took.
    pub length: f64,
    /// Of the training rows when their fold was held out, and of the test rows by the mean of the folds' fits.
    pub out_of_fold: Vec<f32>,
    pub test: Vec<f32>,
}

impl Performance {
    /// Runs the learner, in the form that holds no rows, on these folds, and predicts the test rows.
    pub(super) fn measure(
        folds: CrossValidation<'_>,
        learner: &'static Learner,
        test: &[usize],
    ) -> Result<Self, Failure> {
        let (task, fitted) = (folds.task, learner.without_rows());
        let loss = Loss::of(Measure::of(task.kind())[0]);
        let tried = Tried::new(fitted, Bag::of(folds, fitted, None)?, task, loss, 0.0);
        let mut mean = Matrix::zeros(test.len(), task.n_outputs());
        for (fold, predictor) in tried.bag.predictors.iter().enumerate() {
            let mut own =
                predictor.outputs(&folds.encoder(fold, fitted.encoding).encode(task.inputs(), test));
            (0..test.len()).for_each(|row| tried.calibration.apply(own.row_mut(row)));
            add_scaled(mean.values_mut(), 1.0 / folds.n_folds() as f64, own.values());
        }
        Ok(Self {
            learner,
            length: tried.length(),
            out_of_fold: tried.results,
            test: results(mean.values(), task, test),
        })
    }

    /// The size of the task and the performance, from a stored result of the kind `predictions`. That holds the work of
    /// five fits, the size, a number that is unused, the count of the results out of fold, and then all results.
    pub(super) fn from_numbers(learner: &'static Learner, numbers: &[f64]) -> Option<(TableSize, Self)> {
        let (&[fits, rows, features, numeric, width, classes, _, n_folded], results) =
            numbers.split_first_chunk()?;
        let (shape, (out_of_fold, test)) = (
            TableSize { rows, features, numeric, width, classes },
            results.split_at_checked(n_folded as usize)?,
        );
        let least = if shape.is_regression() { f32::MIN } else { 1e-12 };
        let narrow = |values: &[f64]| values.iter().map(|&value| (value as f32).max(least)).collect();
        (fits > 0.0 && !out_of_fold.is_empty() && !test.is_empty()).then(|| {
            (
                shape,
                Self { learner, length: fits / 5.0, out_of_fold: narrow(out_of_fold), test: narrow(test) },
            )
        })
    }
}
