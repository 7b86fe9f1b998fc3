//! What predictions are judged against.

use crate::data::Task;
use crate::numeric::statistics::centre_and_scale;

/// The true classes or numbers of some rows, with the rows' weights.
#[derive(Debug, Clone)]
pub(crate) enum Truth {
    Classes(TrueClasses),
    Numbers(TrueNumbers),
}

/// Each row's class and weight.
#[derive(Debug, Clone)]
pub(crate) struct TrueClasses {
    pub labels: Vec<u32>,
    pub weights: Vec<f64>,
    pub n_classes: usize,
    /// The class of interest.
    pub positive: Option<u32>,
}

/// Each row's number and weight.
#[derive(Debug, Clone)]
pub(crate) struct TrueNumbers {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Truth {
    /// The truth about these rows of a task.
    pub(crate) fn of(task: &Task, rows: impl Iterator<Item = usize>) -> Self {
        match task.numbers() {
            Some(_) => Self::Numbers(TrueNumbers::of(task, rows)),
            None => Self::Classes(TrueClasses::of(task, rows)),
        }
    }

    pub(crate) fn weights(&self) -> &[f64] {
        let (Self::Classes(TrueClasses { weights, .. }) | Self::Numbers(TrueNumbers { weights, .. })) = self;
        weights
    }
}

impl TrueClasses {
    /// The classes of these rows of a classification.
    pub(crate) fn of(task: &Task, rows: impl Iterator<Item = usize>) -> Self {
        let all = task.labels();
        let (labels, weights) = rows.map(|row| (all[row], task.weight(row))).unzip();
        Self { labels, weights, n_classes: task.n_classes(), positive: task.positive() }
    }

    /// Each row's class and weight.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (u32, f64)> + Clone {
        self.labels.iter().copied().zip(self.weights.iter().copied())
    }

    /// The weight of each class.
    pub(crate) fn class_weights(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.n_classes];
        self.rows().for_each(|(label, weight)| sums[label as usize] += weight);
        sums
    }

    /// The classes whose scores are averaged, of those that pass `is_present`.
    pub(super) fn scored_classes(&self, is_present: impl Fn(usize) -> bool) -> Vec<usize> {
        let every = || (0..self.n_classes).filter(|&class| is_present(class)).collect();
        self.positive.map_or_else(every, |positive| vec![positive as usize])
    }
}

impl TrueNumbers {
    /// The numbers of these rows of a regression.
    pub(crate) fn of(task: &Task, rows: impl Iterator<Item = usize>) -> Self {
        let (values, weights) = rows.map(|row| (task.target_cell(row), task.weight(row))).unzip();
        Self { values, weights }
    }

    /// Each row's number and weight.
    pub(super) fn rows(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.values.iter().copied().zip(self.weights.iter().copied())
    }

    pub(super) fn mean(&self) -> f64 {
        centre_and_scale(self.rows()).0
    }
}
