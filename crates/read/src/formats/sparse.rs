//! Columns of which only some cells are written.

use crate::cells::Spelling;
use crate::error::Result;
use crate::{Cells, Declared, Limits};

/// The written cells of a column, and their rows.
#[derive(Default)]
pub(super) struct SparseColumn {
    pub cells: Cells,
    pub rows: Vec<u32>,
}

impl SparseColumn {
    /// Records that the cell just pushed belongs to `row`. A zero is forgotten, since an omitted cell is one.
    pub(super) fn place(cells: &mut Cells, rows: &mut Vec<u32>, row: usize) {
        if cells.values.last() == Some(&0.0) {
            cells.values.pop();
            cells.spellings.pop();
        } else {
            rows.push(row as u32);
        }
    }
}

/// Fills in the omitted cells: zero, or the first level of a nominal column.
///
/// A column with no written cell stays empty and is set aside, unless it is `needed`.
pub(super) fn fill_in(
    columns: Vec<SparseColumn>,
    n_rows: usize,
    limits: Limits,
    needed: impl Fn(usize) -> bool,
) -> Result<Vec<Cells>> {
    let is_used = |index: usize, column: &SparseColumn| !column.rows.is_empty() || needed(index);
    let n_used = columns.iter().enumerate().filter(|(index, column)| is_used(*index, column)).count();
    limits.check_sparse(n_rows, n_used, columns.iter().map(|column| column.rows.len()).sum())?;
    let filled = columns.into_iter().enumerate().map(|(index, column)| {
        if !is_used(index, &column) {
            return Ok(Cells { set_aside: Some("constant"), ..column.cells });
        }
        let SparseColumn { mut cells, rows } = column;
        let (values, spellings) = (std::mem::take(&mut cells.values), std::mem::take(&mut cells.spellings));
        cells.reserve(n_rows)?;
        cells.values.resize(n_rows, 0.0);
        cells.spellings.resize(
            n_rows,
            if cells.declared == Declared::Nominal { Spelling::Literal } else { Spelling::Plain },
        );
        for ((row, value), spelling) in rows.into_iter().zip(values).zip(spellings) {
            (cells.values[row as usize], cells.spellings[row as usize]) = (value, spelling);
        }
        Ok(cells)
    });
    filled.collect()
}
