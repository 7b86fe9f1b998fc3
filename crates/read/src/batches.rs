//! Where a format's reader puts its rows: in one sheet, or in batches for a model.

use std::collections::HashSet;

use crate::error::Result;
use crate::meaning::same_name;
use crate::{Cells, Declared, Joining, Rule, Schema, Sheet};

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

    /// Has those of these columns keep their cells' exact text that are carried through, or whose levels need it.
    pub(crate) fn declare(&self, columns: &mut [Cells]) {
        let features = self.schema.declare(columns);
        let names = || self.keep.iter().flat_map(|entry| entry.split(',').chain([&**entry]));
        // A number keeps its exact text only as a word. That is slower to read, so features stay as they are.
        for (position, cells) in columns.iter_mut().enumerate().filter(|(_, cells)| !cells.declared.is_time())
        {
            if names().any(|name| same_name(name, &cells.name)) && !features.contains(&Some(position)) {
                cells.declared = Declared::Nominal;
            }
        }
    }
}

/// Whether rows are read for a model of format 1, which needs their cells as they were read when it was fitted.
pub(crate) fn is_for_format_1(batches: Option<&Batches<'_>>) -> bool {
    batches.is_some_and(|batches| batches.schema.is_of_format_1)
}

impl Schema {
    /// Has an untyped column keep its exact text if its levels, such as 2.1 and 2.10, may differ by that alone.
    /// Returns the position of each feature.
    pub(crate) fn declare(&self, columns: &mut [Cells]) -> Vec<Option<usize>> {
        let positions = self.find(&Vec::from_iter(columns.iter().map(|cells| &*cells.name)));
        for (feature, &position) in self.features.iter().zip(&positions) {
            let Some(cells) =
                position.map(|own| &mut columns[own]).filter(|cells| cells.declared == Declared::Nothing)
            else {
                continue;
            };
            let numbers =
                || feature.levels.iter().filter_map(|level| level.parse::<f64>().ok().map(f64::to_bits));
            if matches!(feature.rule, Rule::Categories { joining: Joining::Booleans | Joining::Exact })
                || HashSet::<u64>::from_iter(numbers()).len() < numbers().count()
            {
                cells.declared = Declared::Nominal;
            }
        }
        positions
    }
}
