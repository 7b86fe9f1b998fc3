//! The flags that override guesses about a table.

use std::path::PathBuf;

use clap::Args;
use metakin_api::reading::{cells, delimiter, skipped_rows};
use metakin_api::{
    BadRows, DateOrder, DecimalMark, Imputation, Input, Limits, Measure, Options, Preparation, Target,
    TaskKind, ranges,
};

use super::parsers::{count, one_of};

/// Under its own name, clap takes the list for the value of one flag.
type Lines = Vec<std::ops::RangeInclusive<usize>>;

/// One table, and how to read it.
#[derive(Args)]
pub(crate) struct Table {
    /// The table; - is standard input
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Table {
    pub(crate) fn input(self) -> Input {
        Input::file(self.file).with_options(self.reading.options())
    }

    /// The input for a command that was given this measure, if any.
    pub(crate) fn scored_by(self, measure: Option<Measure>) -> Input {
        self.input().scored_by(measure)
    }
}

/// One table on which learners are scored, and how to read it.
#[derive(Args)]
pub(crate) struct ScoredTable {
    /// New rows are like these rows: look for no groups and no time, and use random folds
    #[arg(long)]
    independent_rows: bool,
    /// The column whose values name your own folds; it is no feature
    #[arg(long, value_name = "COLUMN")]
    fold_by: Option<String>,
    #[command(flatten)]
    table: Table,
}

impl ScoredTable {
    /// The input of a command that was given this measure, if any.
    pub(crate) fn scored_by(self, measure: Option<Measure>) -> Input {
        self.table.scored_by(measure).with_independent_rows(self.independent_rows).with_folds(self.fold_by)
    }
}

/// How to read a table.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// The column of labels [default: what the format declares, else the last column]
    #[arg(long, short, value_name = "COLUMN")]
    target: Option<String>,
    /// Whether the target holds classes or a quantity [default: as its values and the features show]
    #[arg(long, value_parser = one_of::<TaskKind>(TaskKind::NAMES))]
    task: Option<TaskKind>,
    /// The class of interest [default: the rarer of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// The column of groups, such as patients; no group is both learned from and tested
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
    /// The column of dates or numbers that orders the rows; models are tested only on later rows
    #[arg(long, value_name = "COLUMN")]
    order_by: Option<String>,
    /// The column of row weights, for fitting and scoring
    #[arg(long, value_name = "COLUMN")]
    weight_by: Option<String>,
    /// Columns that are no features, separated by commas
    #[arg(long, value_name = "COLUMNS")]
    ignore: Vec<String>,
    /// Columns to use although they are constant or look like identifiers
    #[arg(long, value_name = "COLUMNS", hide_short_help = true)]
    keep: Vec<String>,
    /// Columns to read as categories
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,
    /// Columns to read as numbers; other cells in them are missing
    #[arg(long, value_name = "COLUMNS", hide_short_help = true)]
    numeric: Vec<String>,
    /// Columns to read as free text
    #[arg(long, value_name = "COLUMNS")]
    text: Vec<String>,
    #[command(flatten)]
    cells: Cells,
    /// What becomes of missing values: the mean and a level of their own, the mean and the mode, or no such columns
    #[arg(long, value_name = "POLICY", default_value_t)]
    #[arg(value_parser = one_of::<Imputation>(Imputation::NAMES), hide_short_help = true)]
    pub impute: Imputation,
    /// Labels that differ only in letter case are different classes
    #[arg(long, hide_short_help = true)]
    case_sensitive: bool,
    /// Refuse a target with more classes
    #[arg(long, value_name = "N", default_value_t = Preparation::default().max_classes, hide_short_help = true)]
    max_classes: usize,
}

/// How to read a file's cells, whatever they are used for.
#[derive(Args)]
pub(crate) struct Cells {
    /// Cells that mean "missing" besides the usual ones, separated by commas
    #[arg(long, value_name = "CELLS", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Cells that are values although they usually mean "missing", such as NA
    #[arg(long, value_name = "CELLS", hide_short_help = true)]
    not_missing: Vec<String>,
    /// A character, or comma, semicolon, tab, pipe or space
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter, hide_short_help = true)]
    delimiter: Option<u8>,
    /// The first row is data
    #[arg(long, hide_short_help = true)]
    no_header: bool,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header", hide_short_help = true)]
    header: bool,
    /// The line, or the sheet's row, that names the columns; those above are skipped
    #[arg(long, value_name = "LINE", value_parser = count(ranges::HEADER_ROW), conflicts_with = "no_header", hide_short_help = true)]
    header_row: Option<usize>,
    /// How many lines to skip at the top, or which lines, as in 2-2 or 2,5-9
    #[arg(long, value_name = "LINES", value_parser = skipped_rows, hide_short_help = true)]
    skip_rows: Option<Lines>,
    /// What becomes of a row with another number of fields
    #[arg(long, value_name = "POLICY", default_value_t, value_parser = one_of::<BadRows>(BadRows::NAMES), hide_short_help = true)]
    bad_rows: BadRows,
    /// Read as data what looks like a second header, a row of totals or a side note
    #[arg(long, hide_short_help = true)]
    no_trim: bool,
    /// The encoding of text, such as utf-16 or windows-1250
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    encoding: Option<String>,
    /// The sheet of a workbook, by name or position; or the file of a zip archive
    #[arg(long, value_name = "SHEET", hide_short_help = true)]
    sheet: Option<String>,
    /// The decimal mark in numbers such as 1,234 and 1.234
    #[arg(long, value_name = "MARK", value_parser = one_of::<DecimalMark>(DecimalMark::NAMES), hide_short_help = true)]
    decimal: Option<DecimalMark>,
    /// The order in dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(DateOrder::NAMES), hide_short_help = true)]
    dates: Option<DateOrder>,
    /// Refuse a table with more cells
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_cells, hide_short_help = true)]
    max_cells: usize,
    /// Refuse a table with more columns
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_columns, hide_short_help = true)]
    max_columns: usize,
    /// Refuse a longer line
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_line_bytes)]
    #[arg(value_parser = count(ranges::MAX_LINE_BYTES), hide_short_help = true)]
    max_line_bytes: usize,
}

impl Reading {
    pub(crate) fn options(&self) -> Options {
        let mut options = self.cells.options();
        options.target = self.target.clone().map_or(Target::Default, Target::Named);
        options.ignore.clone_from(&self.ignore);
        options.categorical.clone_from(&self.categorical);
        options.numeric.clone_from(&self.numeric);
        options.case_sensitive = self.case_sensitive;
        options.preparation.keep.clone_from(&self.keep);
        options.preparation.text.clone_from(&self.text);
        options.preparation.positive.clone_from(&self.positive);
        options.preparation.group_by.clone_from(&self.group_by);
        options.preparation.order_by.clone_from(&self.order_by);
        options.preparation.weight_by.clone_from(&self.weight_by);
        options.preparation.task = self.task;
        options.preparation.imputation = self.impute;
        options.preparation.max_classes = self.max_classes;
        options
    }
}

impl Cells {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.missing, options.not_missing) = (cells(&self.missing), cells(&self.not_missing));
        options.header = (self.header || self.no_header).then_some(self.header);
        (options.encoding, options.sheet) = (self.encoding.clone(), self.sheet.clone());
        (options.delimiter, options.decimal, options.dates) = (self.delimiter, self.decimal, self.dates);
        (options.header_row, options.skip_rows) =
            (self.header_row, self.skip_rows.clone().unwrap_or_default());
        (options.bad_rows, options.no_trim) = (self.bad_rows, self.no_trim);
        options.limits.max_cells = self.max_cells;
        options.limits.max_columns = self.max_columns;
        options.limits.max_line_bytes = self.max_line_bytes;
        options
    }
}
