//! What the user says about a source, in place of guesses.

use std::ops::RangeInclusive;

use metakin_core::data::Preparation;
use metakin_core::named;

use crate::error::{Cause, Result};

/// How to read a source. Whatever is left unset is guessed.
///
/// Columns are named exactly, or but for letter case and padding, or by their position from 1. An entry of
/// a list that names no column is taken as several, separated by commas.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The column of labels.
    pub target: Target,
    /// Columns that are no features.
    pub ignore: Vec<String>,
    /// Columns of categories, whatever their cells look like.
    pub categorical: Vec<String>,
    /// Columns of numbers; any other cell in them is missing.
    pub numeric: Vec<String>,
    /// Cells that mean "missing", besides the usual ones.
    pub missing: Vec<String>,
    /// Cells that are values although they usually mean "missing".
    pub not_missing: Vec<String>,
    /// The delimiter of text; a space stands for any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The line, or the sheet's row, that names the columns, counted from 1. Those above it are skipped.
    pub header_row: Option<usize>,
    /// Lines, or a sheet's rows, that are skipped before anything is guessed. They count from 1.
    pub skip_rows: Vec<RangeInclusive<usize>>,
    /// What becomes of a row with another number of fields.
    pub bad_rows: BadRows,
    /// Whether what looks like a second header, a row of totals or a side note is data.
    pub no_trim: bool,
    /// The encoding of text, by any of its usual names.
    pub encoding: Option<String>,
    /// The sheet of a workbook, by name or by position from 1; or the file of a zip archive, by name.
    pub sheet: Option<String>,
    /// How to read numbers such as `1,234` and `1.234`.
    pub decimal: Option<DecimalMark>,
    /// How to read dates such as `01/02/2024`.
    pub dates: Option<DateOrder>,
    /// Whether labels that differ only in letter case are different classes.
    pub case_sensitive: bool,
    /// The sizes above which a source is refused.
    pub limits: Limits,
    /// The rows to keep of a longer table. Delimited text and Parquet are then never held whole.
    pub sample: Option<crate::Sample>,
    /// How the table becomes a task.
    pub preparation: Preparation,
}

impl Options {
    /// The same for a reader that thins its rows out as it goes, so that only the sample must be within the limits.
    pub(crate) fn thinned(mut self) -> Self {
        self.limits.held_rows = self.sample.map_or(usize::MAX, |sample| sample.max_rows);
        self
    }

    /// Whether the user has this line skipped.
    pub(crate) fn skips(&self, line: u32) -> bool {
        let line = line as usize;
        self.header_row.is_some_and(|header| line < header)
            || self.skip_rows.iter().any(|rows| rows.contains(&line))
    }

    /// Whether the user has any later line skipped.
    pub(crate) fn skips_after(&self, line: u32) -> bool {
        self.skips(line.saturating_add(1)) || self.skip_rows.iter().any(|rows| *rows.end() > line as usize)
    }
}

named! {
    /// What becomes of a row that does not fit the table.
    #[derive(Default)]
    pub enum BadRows as "policy for bad rows" {
        /// It is an error.
        #[default]
        Error = "error",
        /// It is left out, with a note.
        Skip = "skip",
    }
}

/// Which column holds the labels.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Target {
    /// What the format declares, else the last column.
    #[default]
    Default,
    /// This column.
    Named(String),
    /// None: every column is a feature.
    Absent,
}

named! {
    /// The mark before a number's fraction. The other one groups thousands.
    pub enum DecimalMark as "decimal mark" {
        /// `1,234.5`
        Point = "point",
        /// `1.234,5`
        Comma = "comma",
    }
}

named! {
    /// The order of a date that ends with its year.
    pub enum DateOrder as "date order" {
        /// `31/12/2024`
        DayFirst = "day-first",
        /// `12/31/2024`
        MonthFirst = "month-first",
    }
}

/// The sizes above which a source is refused, counted after decompression.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Limits {
    /// Rows times columns.
    pub max_cells: usize,
    /// Columns.
    pub max_columns: usize,
    /// Bytes in a line, or in a row that spans lines.
    pub max_line_bytes: usize,
    /// The bytes of memory that there are for fitting a model, if that is what the table is read for.
    pub memory: Option<u64>,
    /// The most rows that a reader holds at once.
    pub(crate) held_rows: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_cells: 500_000_000,
            max_columns: 100_000,
            max_line_bytes: 16 << 20,
            memory: None,
            held_rows: usize::MAX,
        }
    }
}

impl Limits {
    fn cells_in_memory(&self) -> usize {
        // A cell takes 9 bytes as it is read, and a fit needs 3 more at the least.
        const BYTES: u64 = 12;
        self.memory.and_then(|memory| usize::try_from(memory / BYTES).ok()).unwrap_or(usize::MAX)
    }

    /// The most cells that pass.
    pub(crate) fn most_cells(&self) -> usize {
        self.max_cells.min(self.cells_in_memory())
    }

    /// Refuses a table that has, or claims, at least this shape.
    pub fn check(&self, rows: usize, columns: usize) -> Result<()> {
        if columns > self.max_columns {
            let found = format!("it has {columns} columns or more");
            return Err(Cause::Limit { found, limit: self.max_columns, flag: "--max-columns" });
        }
        let rows = rows.min(self.held_rows);
        if let Some(memory) = self.memory.filter(|_| rows.saturating_mul(columns) > self.cells_in_memory()) {
            return Err(Cause::TooLargeToFit {
                rows,
                columns,
                gigabytes: memory as f64 / 1e9,
                max_rows: self.cells_in_memory() / columns / 2,
            });
        }
        if rows.saturating_mul(columns) > self.max_cells {
            let found = format!("it spans {rows} rows × {columns} columns of cells or more");
            let flag = if self.memory.is_some() {
                "--max-cells, or learn from a sample with --max-rows"
            } else {
                "--max-cells"
            };
            return Err(Cause::Limit { found, limit: self.max_cells, flag });
        }
        Ok(())
    }

    /// Refuses sparse data of this shape and this many values, if filling in its zeros would take far more memory than
    /// its size suggests, or more than there is.
    pub fn check_sparse(&self, rows: usize, columns: usize, values: usize) -> Result<()> {
        /// Such data may have this part of the cell limit, and is such if this part of its cells have values.
        const PART: usize = 10;
        /// The table, and the copies that learners make of it.
        const BYTES_A_CELL: usize = 40;
        self.check(rows, columns)?;
        let (cells, mut trial) = (rows * columns, Vec::<u8>::new());
        let size = || {
            let gigabytes = cells as f64 * BYTES_A_CELL as f64 / 1e9;
            format!(
                "it is sparse, and working on its {rows} rows × {columns} columns would take about {gigabytes:.1} GB of memory"
            )
        };
        if cells > PART * values && cells > (self.max_cells / PART).max(1 << 20) {
            return Err(Cause::NoTable(format!(
                "{}; pass --max-cells {} to allow that",
                size(),
                PART * cells
            )));
        }
        let has_room = trial.try_reserve_exact(cells.saturating_mul(BYTES_A_CELL)).is_ok();
        // Without this, the compiler may leave out an allocation that nothing uses.
        std::hint::black_box(&trial);
        has_room
            .then_some(())
            .ok_or_else(|| Cause::NoTable(format!("{}, which is more than there is", size())))
    }

    /// Refuses a piece of text, such as a line, of this length.
    pub(crate) fn check_length(&self, bytes: usize, piece: impl FnOnce() -> String) -> Result<()> {
        if bytes <= self.max_line_bytes {
            return Ok(());
        }
        let found = format!("{} has {bytes} bytes or more", piece());
        Err(Cause::Limit { found, limit: self.max_line_bytes, flag: "--max-line-bytes" })
    }
}
