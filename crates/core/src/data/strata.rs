//! The strata of a task's rows, and the folds and samples that keep them in proportion.

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::base::digits::significant;
use crate::base::random::stream;
use crate::data::classes::ByClass;
use crate::data::table::{Column, Values, renumber};
use crate::numeric::statistics::{counts, descending_order, extremes, mean_ranks};

/// A regression's rows are put in this many strata by their target.
const QUANTILE_STRATA: usize = 5;

/// The parts of a task's rows that folds and samples keep in proportion: its classes, or the fifths of its numbers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Strata {
    of_rows: Vec<u32>,
    names: Vec<String>,
}

impl Strata {
    /// Strata of these names, among which each row has a position.
    pub(crate) fn new(of_rows: Vec<u32>, names: Vec<String>) -> Self {
        Self { of_rows, names }
    }

    /// The fifths of these values. Equal values go by their middle, so there may be fewer than five.
    pub(crate) fn by_quantiles(values: &[f64]) -> Self {
        let fifth = |rank: f64| (QUANTILE_STRATA as f64 * (rank + 0.5) / values.len() as f64) as u32;
        let fifths = Vec::from_iter(mean_ranks(values).into_iter().map(fifth));
        let name = |&stratum: &usize| {
            let own = values.iter().zip(&fifths).filter(|(_, own)| **own as usize == stratum);
            let (least, greatest) = extremes(own.map(|(&value, _)| value));
            format!("fifth {}: {} to {}", stratum + 1, significant(least), significant(greatest))
        };
        let (of_rows, used) = renumber(fifths.iter().copied(), QUANTILE_STRATA);
        Self { of_rows, names: used.iter().map(name).collect() }
    }

    /// For each row, the position of its stratum.
    pub fn of_rows(&self) -> &[u32] {
        &self.of_rows
    }

    /// The name of each stratum.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of strata.
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// The number of rows in each stratum.
    pub fn sizes(&self) -> Vec<usize> {
        counts(self.of_rows.iter().copied(), self.count())
    }

    /// The strata of these rows, each of which keeps its position even if it has no row.
    pub(crate) fn subset(&self, rows: &[usize]) -> Self {
        Self::new(rows.iter().map(|&row| self.of_rows[row]).collect(), self.names.clone())
    }

    /// The strata that these rows have, in order of first appearance; and the position that each had before.
    pub(crate) fn select(&self, rows: &[usize]) -> (Self, Vec<usize>) {
        let (of_rows, used) = renumber(rows.iter().map(|&row| self.of_rows[row]), self.count());
        (Self::new(of_rows, used.iter().map(|&old| self.names[old].clone()).collect()), used)
    }

    /// The strata as a column of categories.
    pub(crate) fn column(&self, name: &str) -> Column {
        Column::new(name, Values::Categorical { codes: self.of_rows.clone(), levels: self.names.clone() })
    }
}

/// The rows that a model learns from, and those it is judged on. Both are in rising order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// The training rows.
    pub train: Vec<usize>,
    /// The test rows.
    pub test: Vec<usize>,
}

/// One repeat of stratified cross-validation: each row's fold.
///
/// Each class is shuffled and dealt out in turn, going on where the last class stopped. So folds differ in
/// size by at most one row, and a class with fewer rows than there are folds is just absent from some.
pub fn stratified_folds(
    labels: &[u32],
    n_classes: usize,
    n_folds: usize,
    seed: u64,
    repeat: usize,
) -> Vec<u32> {
    let mut random = stream(seed, "folds", repeat);
    let mut by_class = ByClass::new(labels, n_classes);
    for class in 0..n_classes {
        let places = by_class.places(class);
        by_class.order[places].shuffle(&mut random);
    }
    by_class.by_row((0..n_folds as u32).cycle())
}

impl Split {
    /// The split that tests on the rows of `fold`.
    pub fn holding_out(fold: usize, folds: &[u32]) -> Self {
        let (test, train) = (0..folds.len()).partition(|&row| folds[row] as usize == fold);
        Self { train, test }
    }

    /// Whether there are rows on both sides.
    pub(crate) fn is_usable(&self) -> bool {
        !self.train.is_empty() && !self.test.is_empty()
    }
}

/// About `size` rows in rising order, with the classes in proportion and at least one row of each.
pub fn stratified_sample(labels: &[u32], n_classes: usize, size: usize, seed: u64) -> Vec<usize> {
    let share = size.min(labels.len()) as f64 / labels.len() as f64;
    let due: Vec<f64> =
        counts(labels.iter().copied(), n_classes).into_iter().map(|size| size as f64 * share).collect();
    let mut quotas: Vec<usize> = due.iter().map(|&due| (due as usize).max(usize::from(due > 0.0))).collect();
    let owed: Vec<f64> = due.iter().zip(&quotas).map(|(due, &quota)| due - quota as f64).collect();
    let left_over = size.saturating_sub(quotas.iter().sum());
    for class in descending_order(&owed).into_iter().take(left_over).filter(|&class| owed[class] > 0.0) {
        quotas[class] += 1;
    }
    sample_of_quotas(labels, quotas, seed)
}

/// This many rows of each class, in rising order.
pub(super) fn sample_of_quotas(labels: &[u32], quotas: Vec<usize>, seed: u64) -> Vec<usize> {
    let (mut by_class, mut random) = (ByClass::new(labels, quotas.len()), stream(seed, "sample", 0));
    let mut rows = Vec::with_capacity(quotas.iter().sum());
    for (class, quota) in quotas.into_iter().enumerate() {
        let places = by_class.places(class);
        rows.extend_from_slice(by_class.order[places].partial_shuffle(&mut random, quota).0);
    }
    rows.sort_unstable();
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels() -> Vec<u32> {
        [vec![0; 70], vec![1; 28], vec![2; 2]].concat()
    }

    #[test]
    fn equal_values_share_a_stratum() {
        let strata = Strata::by_quantiles(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 7.5, 9.0]);
        assert_eq!(strata.of_rows(), [0, 0, 0, 0, 0, 0, 1, 1, 2, 2]);
        assert_eq!(strata.names(), ["fifth 2: 0 to 0", "fifth 4: 1 to 2", "fifth 5: 7.500 to 9"]);
    }

    #[test]
    fn folds_are_even_and_stratified() {
        let (labels, folds) = (labels(), stratified_folds(&labels(), 3, 10, 0, 0));
        assert_ne!(folds, stratified_folds(&labels, 3, 10, 0, 1));
        for fold in 0..10 {
            let split = Split::holding_out(fold, &folds);
            assert_eq!((split.train.len(), split.test.len()), (90, 10));
            assert_eq!(split.test.iter().filter(|&&row| labels[row] == 0).count(), 7);
        }
    }

    /// Stored scores can be compared only while a seed gives the same folds.
    #[test]
    fn folds_are_pinned() {
        assert_eq!(stratified_folds(&[0, 0, 0, 0, 0, 0, 1, 1, 1], 2, 3, 0, 0), [1, 2, 2, 0, 0, 1, 1, 2, 0]);
    }

    #[test]
    fn a_sample_keeps_proportions_and_every_class() {
        let labels = labels();
        let rows = stratified_sample(&labels, 3, 20, 0);
        assert_eq!(counts(rows.iter().map(|&row| labels[row]), 3), [14, 5, 1]);
        assert!(rows.windows(2).all(|pair| pair[0] < pair[1]));
    }
}
