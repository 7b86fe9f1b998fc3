//! Measures, which score predictions.

use crate::named;
use crate::statistics::{counts, weighted_mean};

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

impl Measure {
    /// The score of `predicted` against `truth`; NaN for no rows.
    pub fn score(self, truth: &[u32], predicted: &[u32]) -> f64 {
        let right = truth.iter().zip(predicted).filter(|(truth, predicted)| truth == predicted);
        match self {
            Self::Accuracy => right.count() as f64 / truth.len() as f64,
            Self::BalancedAccuracy => {
                let n_classes = truth.iter().max().map_or(0, |&top| top as usize + 1);
                let hits = counts(right.map(|(&class, _)| class), n_classes);
                let recalls = hits.into_iter().zip(counts(truth.iter().copied(), n_classes));
                weighted_mean(
                    recalls
                        .filter(|&(_, rows)| rows > 0)
                        .map(|(hits, rows)| (hits as f64 / rows as f64, 1.0)),
                )
            }
        }
    }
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
}
