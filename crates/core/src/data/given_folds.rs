//! Folds that the user has made.

use serde::{Deserialize, Serialize};

use super::strata::Split;

/// There are at most so many, since a model keeps a fit on each.
const MAX_FOLDS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Side {
    Neither,
    Train,
    Test,
}

/// For each fold, the side that each row is on. No row is tested twice.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct GivenFolds(Vec<Vec<Side>>);

impl GivenFolds {
    /// Each row is tested in the fold of its number, and learned from in all others.
    pub(crate) fn of_numbers(numbers: &[u32], n_folds: usize) -> Self {
        let side = |fold: usize, own: u32| if own as usize == fold { Side::Test } else { Side::Train };
        Self((0..n_folds).map(|fold| numbers.iter().map(|&own| side(fold, own)).collect()).collect())
    }

    /// A row that several of these splits test is tested in the first alone. A split that is left without any goes.
    pub(crate) fn of_splits(splits: &[Split], n_rows: usize) -> Result<Self, String> {
        let (mut is_tested, mut folds) = (vec![false; n_rows], Vec::new());
        for (index, Split { train, test }) in splits.iter().enumerate() {
            if let Some(row) = train.iter().chain(test).find(|&&row| row >= n_rows) {
                return Err(format!(
                    "split {index} has the row at position {row}, and there are {n_rows} rows"
                ));
            }
            let mut sides = vec![Side::Neither; n_rows];
            train.iter().for_each(|&row| sides[row] = Side::Train);
            for &row in test {
                if sides[row] == Side::Train {
                    return Err(format!(
                        "split {index} both learns from and tests the row at position {row}"
                    ));
                }
                if !std::mem::replace(&mut is_tested[row], true) {
                    sides[row] = Side::Test;
                }
            }
            folds.extend(sides.contains(&Side::Test).then_some(sides));
            if folds.len() > MAX_FOLDS {
                return Err(format!("there are more than {MAX_FOLDS} splits"));
            }
        }
        if folds.is_empty() { Err("no split tests a row".to_owned()) } else { Ok(Self(folds)) }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self(self.0.iter().map(|sides| rows.iter().map(|&row| sides[row]).collect()).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// One fold's rows. A fold beyond the last has none.
    pub(crate) fn split(&self, fold: usize) -> Split {
        let rows = |wanted: Side| {
            let sides = self.0.get(fold).into_iter().flatten().enumerate();
            sides.filter(|(_, side)| **side == wanted).map(|(row, _)| row).collect()
        };
        Split { train: rows(Side::Train), test: rows(Side::Test) }
    }

    /// Whether each row is tested in one fold, and learned from in all the others.
    pub(crate) fn is_partition(&self) -> bool {
        let cells = || self.0.iter().flatten();
        !cells().any(|&side| side == Side::Neither)
            && cells().filter(|&&side| side == Side::Test).count() == self.0[0].len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(train: &[usize], test: &[usize]) -> Split {
        Split { train: train.to_vec(), test: test.to_vec() }
    }

    #[test]
    fn a_row_is_tested_once_and_never_by_a_fit_that_saw_it() {
        let given = [split(&[0], &[1, 2]), split(&[0, 1], &[2, 3]), split(&[0], &[3])];
        let folds = GivenFolds::of_splits(&given, 4).unwrap();
        assert_eq!((folds.len(), folds.split(1).train, folds.split(1).test), (2, vec![0, 1], vec![3]));
        assert!(!folds.is_partition() && !folds.split(2).is_usable());
        assert!(GivenFolds::of_numbers(&[1, 0, 1], 2).is_partition());
        assert!(GivenFolds::of_splits(&[split(&[0, 1], &[1])], 4).unwrap_err().contains("position 1"));
        assert!(GivenFolds::of_splits(&[split(&[0], &[4])], 4).unwrap_err().contains("4 rows"));
    }
}
