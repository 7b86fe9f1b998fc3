//! Rows as the text and the page list them.

use metakin_api::listed::{Cell, ListedRow};

use super::pieces::significant;

/// A number with more characters than this is rounded.
const MAX_NUMBER_LENGTH: usize = 7;

/// `name=value` for the first columns.
pub(crate) fn values(row: &ListedRow) -> String {
    let cells = row.cells.iter().map(|(name, cell)| format!("{name}={}", value(cell)));
    cells.chain(row.has_more_cells.then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
}

/// The places of the nearest rows, with their labels.
pub(crate) fn neighbours(row: &ListedRow) -> String {
    row.neighbours.iter().map(|(place, class)| format!("{place} ({class})")).collect::<Vec<_>>().join(", ")
}

/// A cell's number as it is, or rounded if it is long.
pub(crate) fn number(value: f64) -> String {
    Some(value.to_string())
        .filter(|text| text.len() <= MAX_NUMBER_LENGTH)
        .unwrap_or_else(|| significant(value))
}

fn value(cell: &Cell) -> String {
    match cell {
        Cell::Number(value) => number(*value),
        Cell::Level(text) | Cell::Date(text) => text.clone(),
        _ => "?".to_owned(),
    }
}
