//! Tables of counts, which have one row for each cell and target, and how often that occurred as its weight.

use std::borrow::Cow;

use super::{Task, copies, row_hashes};
use crate::data::dependence::{joined, n_sets, ranks};

/// Counts are written out in about this many rows at most. Beyond that, each row stands for several.
const MAX_ROWS: f64 = 20_000.0;

/// At least this share of the rows has the features of an earlier row, and another target.
const SHARED_CELLS: f64 = 0.15;

impl Task {
    /// For a table of counts, the rows that it stands for. Any other task stays as it is.
    ///
    /// Folds would hold whole cells of such a table out, although new rows fall in the cells that it has. Whole weights
    /// of single rows, as in a survey, are no counts: rows there repeat with the same target too.
    pub fn written_out(&self) -> Cow<'_, Self> {
        let Some(total) = self.total_count.filter(|_| self.is_tabulated()) else {
            return Cow::Borrowed(self);
        };
        let a_weight = total.min(MAX_ROWS) / self.n_rows() as f64;
        let repeats =
            Vec::from_iter((0..self.n_rows()).map(|row| (a_weight * self.weight(row)).round().max(1.0)));
        let rows = Vec::from_iter(
            repeats.iter().enumerate().flat_map(|(row, &n)| std::iter::repeat_n(row, n as usize)),
        );
        let mut task = self.select_with_codes(&rows);
        // Copies would stay in one fold, where they act as the weights do.
        if copies::repeats(task.features()).copies.is_some() {
            return Cow::Borrowed(self);
        }
        task.dependence.copies = None;
        task.weights =
            (total > MAX_ROWS).then(|| rows.iter().map(|&row| self.weight(row) / repeats[row]).collect());
        task.normalise_weights();
        Cow::Owned(task)
    }

    /// The task of [`written_out`](Self::written_out), in place of this one.
    pub(crate) fn into_written_out(self) -> Self {
        if let Cow::Owned(rows) = self.written_out() { rows } else { self }
    }

    fn is_tabulated(&self) -> bool {
        if !self.texts().is_empty() || self.n_rows() as f64 > MAX_ROWS / 2.0 {
            return false;
        }
        let cells =
            ranks(row_hashes(&Vec::from_iter(self.features())).iter().map(|&hash| (hash >> 11) as f64));
        let targets = ranks((0..self.n_rows()).map(|row| self.target_cell(row)));
        let (n_rows, n_distinct) = (self.n_rows(), n_sets(&joined(&cells, &targets)));
        let sharing = n_distinct - n_sets(&cells);
        sharing as f64 >= SHARED_CELLS * n_rows as f64
            && 10 * (n_rows - n_distinct) <= sharing
            && 2 * n_sets(&targets) <= n_rows
    }
}
