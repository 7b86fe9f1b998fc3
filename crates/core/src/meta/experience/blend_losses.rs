//! The loss of every blend of some learners, in one small matrix in place of each row's result.
//!
//! With shares `w` that sum to 1, the loss is `wᵀQw`. For the squared error that is exact. For the log loss it is
//! exact for each learner alone, and to second order where the learners give a row about the same probability.

use crate::measures::Loss;
use crate::numeric::Matrix;
use crate::numeric::linalg::row_products;
use crate::numeric::statistics::mean;

/// `Q` for learners with these [results](crate::measures::results) on the same rows.
pub(crate) fn blend_losses(loss: Loss, results: &[&[f32]]) -> Matrix {
    let (n_learners, n_rows) = (results.len(), results[0].len());
    let mut roots = Matrix::from_fn(n_learners, n_rows, |learner, row| results[learner][row].into());
    let mut linear = vec![0.0; n_learners];
    if loss == Loss::Log {
        // With p = c(1 + r) for a row's centre c, −ln p = −ln c − r + s², where s has the sign of r. A blend's r is
        // the mean of its members', and its s is taken to be.
        let square = |row: usize| mean(&Vec::from_iter(roots.column(row).map(|p| p * p)));
        let centres = Vec::from_iter((0..n_rows).map(|row| square(row).sqrt()));
        for (learner, linear) in linear.iter_mut().enumerate() {
            for (cell, centre) in roots.row_mut(learner).iter_mut().zip(&centres) {
                let ratio = *cell / centre;
                *linear -= centre.ln() + ratio - 1.0;
                *cell = (ratio - 1.0 - ratio.ln()).max(0.0).sqrt().copysign(ratio - 1.0);
            }
        }
    }
    let products = row_products(&roots, &roots);
    Matrix::from_fn(n_learners, n_learners, |a, b| {
        (products.row(a)[b] + (linear[a] + linear[b]) / 2.0) / n_rows as f64
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{normal, stream};
    use crate::numeric::linalg::dot;
    use crate::validation::Blending;

    #[test]
    fn the_matrix_gives_the_loss_that_the_rows_give() {
        let random = &mut stream(0, "test", 0);
        let shared = Vec::from_iter((0..2000).map(|_| 1.5 + 1.5 * normal(random)));
        let scores = [0.3, 0.5, 0.8]
            .map(|noise| Vec::from_iter(shared.iter().map(|own| own + noise * normal(random))));
        // Blending all three lowers the log loss by 3.6%, and the second order misses a tenth of that.
        for (loss, tolerance) in [(Loss::Squared, 1e-6), (Loss::Log, 4e-3)] {
            let result =
                |&score: &f64| (if loss == Loss::Log { 1.0 / (1.0 + (-score).exp()) } else { score }) as f32;
            let results = scores.each_ref().map(|own| Vec::from_iter(own.iter().map(result)));
            let blending = Blending {
                loss,
                candidates: results.iter().map(Vec::as_slice).collect(),
                weights: None,
                numbers: &[],
            };
            let matrix = blend_losses(loss, &blending.candidates);
            for (shares, tolerance) in
                [([0.0, 0.0, 1.0], 1e-5), ([0.5, 0.5, 0.0], tolerance), ([0.2, 0.3, 0.5], tolerance)]
            {
                let found = dot(&shares, &Vec::from_iter(matrix.rows().map(|row| dot(row, &shares))));
                assert!(
                    (found / blending.loss(&shares) - 1.0).abs() < tolerance,
                    "{loss:?} {shares:?}: {found}"
                );
            }
        }
    }
}
