//! Whether one learner beats another, and the meta-labels of Chen et al. that follow.

use std::cmp::Ordering;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::named;
use crate::numeric::statistics::{mean, variance};

/// The level of the two-sided tests.
const LEVEL: f64 = 0.05;

/// Mean scores closer than this differ by rounding alone.
const ROUNDING: f64 = 1e-12;

named! {
    /// A t-test on the scores of repeated cross-validation.
    #[derive(Default)]
    pub enum TTest as "t-test" {
        /// The corrected resampled test of Nadeau and Bengio (2003), paired by fold. It allows for the overlap
        /// of training sets.
        #[default]
        Corrected = "corrected",
        /// The test of Chen et al.: unpaired, with equal variances, on each repeat's mean. It treats repeats as
        /// independent, and so finds more differences than there are.
        Paper = "paper",
    }
}

impl TTest {
    /// The two-sided p-value for the fold scores `a` and `b`, listed repeat by repeat with `n_folds` in each.
    ///
    /// Equal means give 1, and unequal means with no variance 0. `None` if there are too few scores to test.
    pub fn p_value(self, a: &[f64], b: &[f64], n_folds: usize) -> Option<f64> {
        let (variance, degrees) = match self {
            Self::Corrected => {
                let differences: Vec<f64> = a.iter().zip(b).map(|(a, b)| a - b).collect();
                let n = differences.len() as f64;
                (variance(&differences) * (1.0 / n + 1.0 / (n_folds as f64 - 1.0)), n - 1.0)
            }
            Self::Paper => {
                let [a, b] = [a, b].map(|scores| scores.chunks(n_folds).map(mean).collect::<Vec<_>>());
                ((variance(&a) + variance(&b)) / a.len() as f64, 2.0 * a.len() as f64 - 2.0)
            }
        };
        let distribution = StudentsT::new(0.0, 1.0, degrees).ok().filter(|_| variance.is_finite())?;
        Some(match (mean(a) - mean(b)).abs() {
            difference if difference < ROUNDING => 1.0,
            _ if variance == 0.0 => 0.0,
            difference => 2.0 * distribution.sf(difference / variance.sqrt()),
        })
    }

    /// Whether `a` is significantly greater or less than `b` at 5%; `Equal` is a draw.
    pub fn compare(self, a: &[f64], b: &[f64], n_folds: usize) -> Ordering {
        match self.p_value(a, b, n_folds) {
            Some(p_value) if p_value < LEVEL => mean(a).total_cmp(&mean(b)),
            _ => Ordering::Equal,
        }
    }

    /// The meta-label of the fold scores of kNN, naive Bayes and the tree; `None` if the tests contradict each other.
    pub fn meta_label(self, [knn, bayes, tree]: [&[f64]; 3], n_folds: usize) -> Option<u8> {
        label_of([(knn, bayes), (knn, tree), (bayes, tree)].map(|(a, b)| self.compare(a, b, n_folds)))
    }
}

/// For each meta-label, the superior learners among kNN (0), naive Bayes (1) and the tree (2).
pub const SUPERIOR: [&[usize]; 7] = [&[0, 1, 2], &[0], &[1], &[2], &[0, 1], &[0, 2], &[1, 2]];

/// Table 2 of the paper, with the last cell of label 5 corrected from naive Bayes to the tree.
fn label_of(outcomes: [Ordering; 3]) -> Option<u8> {
    use Ordering::{Equal, Greater, Less};
    match outcomes {
        [Equal, Equal, Equal] => Some(0),
        [Greater, Greater, _] => Some(1),
        [Less, _, Greater] => Some(2),
        [_, Less, Less] => Some(3),
        [Equal, Greater, Greater] => Some(4),
        [Greater, Equal, Less] => Some(5),
        [Less, Less, Equal] => Some(6),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labelled_outcomes_are_those_whose_winners_tie_and_beat_the_rest() {
        let mut labelled = 0;
        for code in 0..27 {
            let outcomes = [code % 3, code / 3 % 3, code / 9].map(|digit: i32| digit.cmp(&1));
            let against =
                |a: usize, b: usize| if a < b { outcomes[a + b - 1] } else { outcomes[a + b - 1].reverse() };
            let fits = |winners: &&[usize]| {
                let due = |b| if winners.contains(&b) { Ordering::Equal } else { Ordering::Greater };
                winners.iter().all(|&a| (0..3).filter(|&b| b != a).all(|b| against(a, b) == due(b)))
            };
            assert_eq!(label_of(outcomes), SUPERIOR.iter().position(fits).map(|label| label as u8));
            labelled += usize::from(label_of(outcomes).is_some());
        }
        assert_eq!(labelled, 13);
    }

    /// With two degrees of freedom, p = 1 − t / √(2 + t²).
    #[test]
    fn hand_worked_p_values() {
        let p_of = |t_squared: f64| 1.0 - (t_squared / (2.0 + t_squared)).sqrt();
        // Differences 0.1, 0.2, 0.3: variance 0.01, times 1/3 + 1/2.
        let corrected = TTest::Corrected.p_value(&[0.6, 0.7, 0.8], &[0.5; 3], 3).unwrap();
        assert!((corrected - p_of(0.04 / (0.01 * 5.0 / 6.0))).abs() < 1e-9);
        // Repeat means 0.7, 0.9 against 0.5, 0.5: variances 0.02 and 0.
        let paper = TTest::Paper.p_value(&[0.6, 0.8, 0.9, 0.9], &[0.5; 4], 2).unwrap();
        assert!((paper - p_of(0.09 / 0.01)).abs() < 1e-9);
    }

    #[test]
    fn constant_scores_draw_if_equal_and_win_if_not() {
        for &test in TTest::ALL {
            assert_eq!(test.compare(&[0.9; 4], &[0.9; 4], 2), Ordering::Equal);
            assert_eq!(test.compare(&[0.9; 4], &[0.8; 4], 2), Ordering::Greater);
        }
        assert_eq!(TTest::Paper.p_value(&[0.9, 0.8], &[0.1, 0.2], 2), None);
    }
}
