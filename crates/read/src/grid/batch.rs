//! Rows that wait to be parsed, so that threads can share their columns while the next rows are split.

use rayon::prelude::*;

use super::{Record, Style};
use crate::Cells;
use crate::error::{Cause, Result};

/// A batch of this many bytes stays in a second-level cache.
const FULL: usize = 1 << 19;

/// A thread takes about half its share of the columns at a time, within these limits. They lie side by side in
/// each row.
const COLUMNS: (usize, usize) = (8, 32);

#[derive(Default)]
pub(super) struct Batch {
    /// Those from `n_rows` on only lend their memory.
    rows: Vec<Record>,
    n_rows: usize,
    bytes: usize,
}

impl Batch {
    pub(super) fn is_empty(&self) -> bool {
        self.n_rows == 0
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes >= FULL
    }

    pub(super) fn clear(&mut self) {
        // Else rows of very unequal length would leave every record as large as the longest.
        if self.rows.iter().map(|row| row.text.capacity()).sum::<usize>() > 4 * FULL {
            self.rows.clear();
        }
        (self.n_rows, self.bytes) = (0, 0);
    }

    /// Takes the record, and leaves an empty one.
    pub(super) fn take(&mut self, record: &mut Record) {
        if self.n_rows == self.rows.len() {
            self.rows.push(Record::default());
        }
        self.bytes += size_of::<Record>() + record.text.len() + 12 * record.len();
        std::mem::swap(record, &mut self.rows[self.n_rows]);
        self.n_rows += 1;
        record.clear();
    }

    /// Adds the rows' fields to the columns.
    pub(super) fn pour(&self, columns: &mut [Cells]) -> Result<()> {
        let width = columns.len().div_ceil(2 * rayon::current_num_threads()).clamp(COLUMNS.0, COLUMNS.1);
        let pour_some = |(chunk, columns): (usize, &mut [Cells])| {
            columns.iter_mut().try_for_each(|column| column.make_room(self.n_rows))?;
            for record in &self.rows[..self.n_rows] {
                for (column, (field, style)) in columns.iter_mut().zip(record.styled_from(chunk * width)) {
                    let damaged = |_| Cause::at(record.line, "a number is damaged");
                    match style {
                        Style::Number => column.push_number(field.parse().map_err(damaged)?),
                        _ => column.push_text(field, style == Style::Quoted),
                    }
                }
            }
            Ok(())
        };
        columns.par_chunks_mut(width).enumerate().map(pour_some).collect::<Vec<_>>().into_iter().collect()
    }
}
