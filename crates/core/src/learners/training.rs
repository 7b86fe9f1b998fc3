//! The rows that learners learn from.

use std::sync::OnceLock;

use super::RankedColumn;
use crate::data::bins::Binned;
use crate::data::dependence::Dependence;
use crate::data::{Encoder, Encoding, Task};
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, class_means};
use crate::numeric::statistics::{counts, mean};

/// Encoded rows with their labels, and what several learners derive from them, computed once.
pub struct Training {
    /// Under the native encoding it has no columns, since the bins hold them in an eighth of the memory.
    pub(crate) x: Matrix,
    /// Positions in `seen_classes`: a learner never meets a class without rows.
    pub(crate) labels: Vec<u32>,
    pub(crate) class_counts: Vec<usize>,
    pub(crate) seen_classes: Vec<usize>,
    pub(crate) n_task_classes: usize,
    /// Empty unless it is a regression, whose labels are its strata.
    pub(crate) numbers: Vec<f64>,
    /// Above 0, with a mean of 1; `None` if all are equal.
    pub(crate) weights: Option<Vec<f32>>,
    pub(super) dependence: Dependence,
    ranked: OnceLock<Vec<RankedColumn>>,
    binned: OnceLock<Vec<Binned>>,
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
            numbers: Vec::new(),
            weights: None,
            dependence: Dependence::default(),
            ranked: OnceLock::new(),
            binned: OnceLock::new(),
        }
    }

    /// Rows of finite numbers, with a finite target for each.
    ///
    /// # Panics
    /// If there is no row, or not one target for each.
    pub fn of_numbers(x: Matrix, numbers: Vec<f64>) -> Self {
        Self { numbers: numbers.clone(), ..Self::new(x, &vec![0; numbers.len()], 1) }
    }

    pub(crate) fn is_regression(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// These rows of a task, and the encoder that was fitted on them alone.
    pub(crate) fn of_rows(task: &Task, rows: &[usize], encoding: Encoding) -> (Encoder, Self) {
        let (encoder, x, binned) = match encoding {
            Encoding::Plain(scaling) => {
                let encoder = task.encoder(rows.iter().copied(), scaling);
                let x = encoder.encode(task.features(), rows);
                (encoder, x, OnceLock::new())
            }
            Encoding::Native => {
                let (encoder, binned) = Encoder::fit_rich(&task.source(rows), encoding, Binned::new);
                (encoder, Matrix::zeros(rows.len(), 0), binned.into())
            }
            Encoding::Rich | Encoding::Robust => {
                let (encoder, columns) =
                    Encoder::fit_rich(&task.source(rows), encoding, |values, _| values.to_vec());
                (
                    encoder,
                    Matrix::from_fn(rows.len(), columns.len(), |row, column| columns[column][row]),
                    OnceLock::new(),
                )
            }
        };
        let training = Self { binned, ..Self::new(x, &task.labels_of(rows), task.n_classes()) };
        let weights = task.weights().map(|all| {
            let own = Vec::from_iter(rows.iter().map(|&row| all[row]));
            let mean = mean(&own);
            own.iter().map(|weight| (weight / mean) as f32).collect()
        });
        let numbers = task.tame_numbers(rows).unwrap_or_default();
        (encoder, Self { weights, numbers, dependence: task.dependence.select(rows), ..training })
    }

    /// The same rows in other columns.
    pub(super) fn with_columns(&self, x: Matrix) -> Self {
        Self {
            weights: self.weights.clone(),
            numbers: self.numbers.clone(),
            ..Self::new(x, &self.labels, self.n_classes())
        }
    }

    /// Whether it has a column, and two classes or two different numbers.
    pub(super) fn is_learnable(&self) -> bool {
        let varies = self
            .numbers
            .first()
            .map_or(self.n_classes() > 1, |first| self.numbers.iter().any(|number| number != first));
        varies && self.binned.get().map_or(self.x.n_columns(), Vec::len) > 0
    }

    pub(crate) fn n_rows(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn n_classes(&self) -> usize {
        self.class_counts.len()
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row].into())
    }

    /// Each class's share of the weight.
    pub(crate) fn priors(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.n_classes()];
        self.labels.iter().enumerate().for_each(|(row, &label)| sums[label as usize] += self.weight(row));
        let total: f64 = sums.iter().sum();
        sums.iter().map(|sum| sum / total).collect()
    }

    /// For values that have a row for each of its rows: their weighted mean within each class.
    pub(super) fn class_means(&self, values: &Matrix) -> Matrix {
        if self.weights.is_none() {
            return class_means(values, &self.labels, &self.class_counts);
        }
        let (mut means, mut totals) =
            (Matrix::zeros(self.n_classes(), values.n_columns()), vec![0.0; self.n_classes()]);
        // A running mean, which is exact for a column that is constant within a class.
        let mut gaps = vec![0.0; values.n_columns()];
        for (row, (values, &label)) in values.rows().zip(&self.labels).enumerate() {
            totals[label as usize] += self.weight(row);
            gaps.copy_from_slice(values);
            add_scaled(&mut gaps, -1.0, means.row(label as usize));
            add_scaled(means.row_mut(label as usize), self.weight(row) / totals[label as usize], &gaps);
        }
        means
    }

    /// What `fit` makes of rows without weights: each row is repeated or left out in proportion to its weight, and
    /// each class keeps a row. It serves the learners that count rows.
    pub(crate) fn resampled<T>(&self, fit: impl FnOnce(&Self) -> T) -> T {
        let Some(weights) = &self.weights else { return fit(self) };
        let (mut owed, mut rows) = (vec![1.0; self.n_classes()], Vec::new());
        for (row, (&weight, &label)) in weights.iter().zip(&self.labels).enumerate() {
            let owed = &mut owed[label as usize];
            *owed += f64::from(weight);
            rows.extend(std::iter::repeat_n(row, *owed as usize));
            *owed = owed.fract();
        }
        let labels = Vec::from_iter(rows.iter().map(|&row| self.labels[row]));
        fit(&Self::new(self.x.select_rows(&rows), &labels, self.n_classes()))
    }

    /// Each column in bins.
    pub(super) fn binned(&self) -> &[Binned] {
        let column = |column| Binned::new(&Vec::from_iter(self.x.column(column)), false);
        self.binned.get_or_init(|| (0..self.x.n_columns()).map(column).collect())
    }

    /// Each column, sorted.
    pub(crate) fn ranked(&self) -> &[RankedColumn] {
        // Not in parallel: a thread that waited here for others could steal work that needs this very value.
        self.ranked.get_or_init(|| RankedColumn::of_each(&self.x))
    }
}
