//! Measures, which score predictions.

use crate::named;
use crate::numeric::statistics::{counts, weighted_mean};

named! {
    /// How predictions are scored: from 0 to 1, and higher is better.
    #[derive(Default)]
    pub enum Measure as "measure" {
        /// The share of rows predicted right.
        #[default]
        Accuracy = "accuracy",
        /// The mean recall of the classes that have test rows.
        BalancedAccuracy = "balanced-accuracy",
    }
}

/// All that the rest of the crate knows of a measure.
struct Definition {
    /// The score of predicted labels, given second, against the true ones.
    score: fn(&[u32], &[u32]) -> f64,
    /// The score of always answering the largest class, from its share of the rows and the number of classes.
    baseline: fn(f64, f64) -> f64,
    /// What one row counts for, from the rows of its class, all rows and the number of classes. The mean is 1.
    row_weight: fn(usize, usize, usize) -> f64,
}

impl Measure {
    fn definition(self) -> Definition {
        match self {
            Self::Accuracy => {
                Definition { score: accuracy, baseline: |largest, _| largest, row_weight: |_, _, _| 1.0 }
            }
            Self::BalancedAccuracy => Definition {
                score: mean_recall,
                baseline: |_, n_classes| 1.0 / n_classes,
                row_weight: |in_class, n_rows, n_classes| n_rows as f64 / (n_classes * in_class) as f64,
            },
        }
    }

    /// The score of `predicted` against `truth`; NaN for no rows.
    pub fn score(self, truth: &[u32], predicted: &[u32]) -> f64 {
        (self.definition().score)(truth, predicted)
    }

    /// The score of always answering the largest class, which has this share of the rows.
    pub(crate) fn baseline(self, largest_share: f64, n_classes: f64) -> f64 {
        (self.definition().baseline)(largest_share, n_classes)
    }

    /// As many equally weighted rows would give a score of the same variance. It is less where few carry much weight.
    pub(crate) fn effective_rows(self, class_counts: &[usize]) -> f64 {
        let (n_rows, weights) = (class_counts.iter().sum::<usize>() as f64, self.row_weights(class_counts));
        n_rows * n_rows
            / class_counts
                .iter()
                .zip(weights)
                .map(|(&count, weight)| count as f64 * weight * weight)
                .sum::<f64>()
    }

    /// For each class, what one of its rows counts for.
    pub(crate) fn row_weights(self, class_counts: &[usize]) -> Vec<f64> {
        let (weight, n_rows) = (self.definition().row_weight, class_counts.iter().sum());
        class_counts.iter().map(|&count| weight(count, n_rows, class_counts.len())).collect()
    }
}

/// The labels of the rows that are predicted right.
fn hits(truth: &[u32], predicted: &[u32]) -> impl Iterator<Item = u32> {
    truth.iter().zip(predicted).filter(|(truth, predicted)| truth == predicted).map(|(&class, _)| class)
}

fn accuracy(truth: &[u32], predicted: &[u32]) -> f64 {
    hits(truth, predicted).count() as f64 / truth.len() as f64
}

fn mean_recall(truth: &[u32], predicted: &[u32]) -> f64 {
    let n_classes = truth.iter().max().map_or(0, |&top| top as usize + 1);
    let classes =
        counts(hits(truth, predicted), n_classes).into_iter().zip(counts(truth.iter().copied(), n_classes));
    weighted_mean(classes.filter(|&(_, rows)| rows > 0).map(|(hits, rows)| (hits as f64 / rows as f64, 1.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn balanced_accuracy_weighs_present_classes_equally() {
        let (truth, predicted) = ([0, 0, 0, 0, 2], [0, 0, 0, 1, 0]);
        assert_eq!(Measure::Accuracy.score(&truth, &predicted), 0.6);
        assert_eq!(Measure::BalancedAccuracy.score(&truth, &predicted), 0.375);
    }

    #[test]
    fn every_baseline_and_weight_agrees_with_its_score() {
        let (truth, predicted) = ([0, 0, 0, 1, 1, 2], [0, 1, 0, 1, 0, 2]);
        for &measure in Measure::ALL {
            assert!((measure.baseline(0.5, 3.0) - measure.score(&truth, &[0; 6])).abs() < 1e-12, "{measure}");
            let weights = measure.row_weights(&[3, 2, 1]);
            let weighted: f64 = hits(&truth, &predicted).map(|class| weights[class as usize] / 6.0).sum();
            assert!((weighted - measure.score(&truth, &predicted)).abs() < 1e-12, "{measure}");
        }
    }
}
