//! The rows that learners learn from.

use std::sync::OnceLock;

use super::RankedColumn;
use crate::data::{Encoder, Scaling, Task};
use crate::numeric::Matrix;
use crate::numeric::statistics::counts;

/// Encoded rows with their labels, and what several learners derive from them, computed once.
pub struct Training {
    pub(crate) x: Matrix,
    /// Positions in `seen_classes`: a learner never meets a class without rows.
    pub(crate) labels: Vec<u32>,
    pub(crate) class_counts: Vec<usize>,
    pub(crate) seen_classes: Vec<usize>,
    pub(super) n_task_classes: usize,
    ranked: OnceLock<Vec<RankedColumn>>,
}

impl Training {
    /// Rows of finite numbers, with labels below `n_classes`.
    ///
    /// # Panics
    /// If there is no row, or not one such label for each.
    pub fn new(x: Matrix, labels: &[u32], n_classes: usize) -> Self {
        assert!(x.n_rows() == labels.len() && !labels.is_empty(), "there are rows, and each has a label");
        let all_counts = counts(labels.iter().copied(), n_classes);
        let seen_classes: Vec<usize> = (0..n_classes).filter(|&class| all_counts[class] > 0).collect();
        let position =
            |&label: &u32| seen_classes.binary_search(&(label as usize)).expect("labels are below n_classes");
        Self {
            x,
            labels: labels.iter().map(|label| position(label) as u32).collect(),
            class_counts: seen_classes.iter().map(|&class| all_counts[class]).collect(),
            seen_classes,
            n_task_classes: n_classes,
            ranked: OnceLock::new(),
        }
    }

    /// These rows of a task, and the encoder that was fitted on them alone.
    pub(crate) fn of_rows(task: &Task, rows: &[usize], scaling: Scaling) -> (Encoder, Self) {
        let encoder = task.encoder(rows.iter().copied(), scaling);
        let training =
            Self::new(encoder.encode(task.features(), rows), &task.labels_of(rows), task.n_classes());
        (encoder, training)
    }

    pub(crate) fn n_rows(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn n_classes(&self) -> usize {
        self.class_counts.len()
    }

    pub(crate) fn priors(&self) -> Vec<f64> {
        self.class_counts.iter().map(|&count| count as f64 / self.n_rows() as f64).collect()
    }

    /// Each column, sorted.
    pub(crate) fn ranked(&self) -> &[RankedColumn] {
        // Not in parallel: a thread that waited here for others could steal work that needs this very value.
        self.ranked.get_or_init(|| RankedColumn::of_each(&self.x))
    }
}
