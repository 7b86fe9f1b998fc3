//! Rows as the text and the report list them.

use metakin_core::answers::hardness::nearest_rows;
use metakin_core::numeric::statistics::descending_order;
use metakin_core::table::{Column, Values};
use metakin_core::{Matrix, Prepared};

use crate::output::significant;

/// How many columns and neighbours a listed row shows.
const SHOWN_COLUMNS: usize = 8;
const SHOWN_NEIGHBOURS: usize = 3;

/// A row as a person looks it up.
pub(crate) struct Listed {
    /// Its position in the task.
    pub row: usize,
    /// `line 12`, or `row 11` if the source has no lines.
    pub place: String,
    pub class: String,
    pub values: String,
    pub neighbours: String,
}

impl Listed {
    /// The `count` rows of greatest `badness`.
    pub(crate) fn worst(prepared: &Prepared, x: &Matrix, badness: &[f64], count: usize) -> Vec<Self> {
        let task = &prepared.task;
        let place = |row: usize| match (task.source_rows()[row], &prepared.lines) {
            (source, lines) if source < lines.len() => format!("line {}", lines[source]),
            (source, _) => format!("row {}", source + 1),
        };
        let class = |row: usize| task.classes()[task.labels()[row] as usize].clone();
        let rows: Vec<usize> = descending_order(badness).into_iter().take(count).collect();
        let listed = |(&row, nearest): (&usize, Vec<usize>)| {
            let cells = task
                .features()
                .iter()
                .take(SHOWN_COLUMNS)
                .map(|column| format!("{}={}", column.name, cell(column, row)));
            let more = (task.features().len() > SHOWN_COLUMNS).then(|| "…".to_owned());
            Self {
                row,
                place: place(row),
                class: class(row),
                values: cells.chain(more).collect::<Vec<_>>().join(", "),
                neighbours: nearest
                    .into_iter()
                    .map(|other| format!("{} ({})", place(other), class(other)))
                    .collect::<Vec<_>>()
                    .join(", "),
            }
        };
        rows.iter().zip(nearest_rows(x, &rows, SHOWN_NEIGHBOURS)).map(listed).collect()
    }
}

/// A number is shown as it was read, unless it has more digits than anyone would look up.
fn cell(column: &Column, row: usize) -> String {
    match (column.text(row), &column.values) {
        (Some(text), Values::Numeric(values)) if text.len() > 12 => significant(values[row]),
        (text, _) => text.unwrap_or_else(|| "?".to_owned()),
    }
}
