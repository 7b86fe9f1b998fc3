//! Where a format's reader puts its rows: in one sheet, or in batches for a model.

use crate::error::Result;
use crate::{Cells, Schema, Sheet};

/// A batch has about this many cells, but at most this many rows.
const CELLS: usize = 1 << 21;
const MAX_ROWS: usize = 1 << 16;

/// Takes a source's rows a batch at a time, so that memory does not grow with their number.
pub(crate) struct Batches<'a> {
    /// It tells the header from other rows, and which columns hold categories.
    pub schema: &'a Schema,
    /// The columns that are carried through.
    pub keep: &'a [String],
    pub take: &'a mut dyn FnMut(Sheet) -> Result<()>,
    pub rows_so_far: usize,
}

impl Batches<'_> {
    /// Whether this many rows of this many columns make a batch.
    pub(crate) fn is_due(n_rows: usize, n_columns: usize) -> bool {
        n_rows >= MAX_ROWS || n_rows * n_columns >= CELLS
    }

    pub(crate) fn send(&mut self, mut sheet: Sheet) -> Result<()> {
        sheet.rows_before = self.rows_so_far;
        self.rows_so_far += sheet.n_rows();
        (self.take)(sheet)
    }

    /// For each of these columns, whether it is carried through, and so must keep its cells' exact text.
    pub(crate) fn kept(&self, columns: &[Cells]) -> Vec<bool> {
        let names = || self.keep.iter().flat_map(|entry| entry.split(',').chain([&**entry]));
        columns
            .iter()
            .map(|cells| names().any(|name| cells.name.to_lowercase() == name.trim().to_lowercase()))
            .collect()
    }
}
