//! Rows that an answer singles out, with what a person needs to look them up.

use std::fmt;

use metakin_core::data::Prepared;
use metakin_core::data::table::{Column, Values};
use metakin_core::meta::hardness::nearest_rows;
use metakin_core::numeric::Matrix;
use metakin_core::numeric::statistics::descending_order;

/// How many columns and neighbours a listed row has.
const LISTED_COLUMNS: usize = 8;
const LISTED_NEIGHBOURS: usize = 3;

/// A row, its first cells and its nearest rows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ListedRow {
    /// Its position among the labelled rows, from 0.
    pub index: usize,
    /// Where it is in the source.
    pub place: Place,
    /// Its label, or its number as text.
    pub class: String,
    /// The names and cells of its first eight features.
    pub cells: Vec<(String, Cell)>,
    /// Whether the table has more features than those.
    pub has_more_cells: bool,
    /// The places and labels of its three nearest rows.
    pub neighbours: Vec<(Place, String)>,
}

/// Where a row is in its source, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The line on which it starts.
    Line(u32),
    /// Its position among the data rows of a source that has no lines.
    Row(usize),
}

/// One value of a row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Cell {
    /// None.
    Missing,
    /// A number.
    Number(f64),
    /// A category's level.
    Level(String),
    /// A date, in ISO 8601.
    Date(String),
}

impl Place {
    /// The place in the input of a task's row.
    pub(crate) fn of(prepared: &Prepared, row: usize) -> Self {
        let source = prepared.task.source_rows()[row];
        prepared.lines.get(source).map_or(Self::Row(source + 1), |&line| Self::Line(line))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Row(row) => write!(formatter, "row {row}"),
        }
    }
}

impl Cell {
    fn of(column: &Column, row: usize) -> Self {
        match &column.values {
            Values::Numeric(days) if column.is_date() && !column.is_missing(row) => {
                crate::date_as_text(days[row]).map_or(Self::Missing, Self::Date)
            }
            Values::Numeric(values) if !column.is_missing(row) => Self::Number(values[row] + 0.0),
            _ => column.text(row).map_or(Self::Missing, Self::Level),
        }
    }
}

impl ListedRow {
    /// The `count` rows of greatest `badness`, with their neighbours in `x`.
    pub(crate) fn worst(prepared: &Prepared, x: &Matrix, badness: &[f64], count: usize) -> Vec<Self> {
        let task = &prepared.task;
        let place = |row: usize| Place::of(prepared, row);
        let class = |row: usize| task.label(row);
        let rows: Vec<usize> = descending_order(badness).into_iter().take(count).collect();
        let listed = |(&row, nearest): (&usize, Vec<usize>)| {
            let columns = task.features().iter().take(LISTED_COLUMNS);
            Self {
                index: row,
                place: place(row),
                class: class(row),
                cells: columns.map(|column| (column.name.clone(), Cell::of(column, row))).collect(),
                has_more_cells: task.features().len() > LISTED_COLUMNS,
                neighbours: nearest.into_iter().map(|other| (place(other), class(other))).collect(),
            }
        };
        rows.iter().zip(nearest_rows(x, &rows, LISTED_NEIGHBOURS)).map(listed).collect()
    }
}
