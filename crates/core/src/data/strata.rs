//! Stratified folds and samples of labelled rows.

use rand::seq::SliceRandom;

use crate::base::random::stream;
use crate::data::classes::ByClass;
use crate::numeric::statistics::{counts, descending_order};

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
