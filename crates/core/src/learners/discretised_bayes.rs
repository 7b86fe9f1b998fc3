//! Naive Bayes with proportional k-interval discretisation (Yang and Webb, 2001).
//!
//! Each column is cut into ⌊√n⌋ intervals of about √n training rows. Equal values stay together, and a cut
//! lies midway between two values. Priors and interval shares are Laplace-smoothed.

use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, RankedColumn, Training};
use crate::data::{Encoding, Scaling};
use crate::numeric::Matrix;
use crate::numeric::statistics::counts;
use crate::predictors::Shape;
use crate::predictors::bayes::DiscretisedBayes;

pub(super) const DISCRETISED_BAYES: Learner = Learner {
    id: "discretised_bayes",
    revision: 1,
    encoding: Encoding::Plain(Scaling::MinMax),
    settings: Hyperparameters::of(&[]),
    boundary: Boundary::Additive,
    classify: Some(|training, _, _| training.resampled(fit)),
    cost: |shape, _, _| super::gaussian_bayes::cost(shape),
    ..PLAIN
};

fn fit(training: &Training) -> Fitted {
    let column = |column: &RankedColumn| {
        let (cuts, interval_of_rank) = intervals(column);
        let mut shares = Matrix::zeros(cuts.len() + 1, training.n_classes());
        for (&rank, &label) in column.ranks.iter().zip(training.labels()) {
            shares.row_mut(interval_of_rank[rank as usize])[label as usize] += 1.0;
        }
        for interval in 0..=cuts.len() {
            for (share, &rows) in shares.row_mut(interval).iter_mut().zip(&training.class_counts) {
                *share = ((*share + 1.0) / (rows + cuts.len() + 1) as f64).ln();
            }
        }
        (cuts, shares)
    };
    Ok(Shape::from(DiscretisedBayes {
        log_priors: training.class_counts.iter().map(|&rows| (rows as f64 + 1.0).ln()).collect(),
        columns: training.ranked().iter().map(column).collect(),
    }))
}

/// The cuts, and the interval of each distinct value.
fn intervals(column: &RankedColumn) -> (Vec<f64>, Vec<usize>) {
    let mut rows_left = column.ranks.len();
    let mut intervals_left = rows_left.isqrt();
    let (mut cuts, mut interval_of_rank, mut filled) = (Vec::new(), Vec::new(), 0);
    for (rank, count) in counts(column.ranks.iter().copied(), column.levels.len()).into_iter().enumerate() {
        // Close the interval if this value would take it further past its due size than it now falls short.
        if filled > 0 && intervals_left > 1 && (2 * filled + count) * intervals_left > 2 * rows_left {
            cuts.push(column.midpoint(rank as u32 - 1, rank as u32));
            (rows_left, intervals_left, filled) = (rows_left - filled, intervals_left - 1, 0);
        }
        filled += count;
        interval_of_rank.push(cuts.len());
    }
    (cuts, interval_of_rank)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts(values: &[f64]) -> Vec<f64> {
        intervals(&RankedColumn::of_each(&Matrix::new(values.len(), 1, values.to_vec()))[0]).0
    }

    #[test]
    fn intervals_number_the_root_of_the_rows_and_keep_equal_values_together() {
        assert_eq!(cuts(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]), [3.5, 6.5]);
        assert_eq!(cuts(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 4.0]), [0.5, 2.5]);
        assert_eq!(cuts(&[0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]), [0.5]);
    }
}
