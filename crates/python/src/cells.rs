//! One column from Python, as cells for the reader.

use metakin_api::{Cells, Declared};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// A `metakin._frames.Column`: its name, its kind, its numbers or the positions of its words, those words, and
/// the days by which the local time of each date is ahead.
#[derive(FromPyObject)]
pub(crate) struct Column<'py>(
    pub String,
    pub String,
    PyReadonlyArray1<'py, f64>,
    Vec<String>,
    Option<PyReadonlyArray1<'py, f64>>,
);

impl Column<'_> {
    /// The column under another name.
    pub(crate) fn named(self, name: &str) -> Self {
        Self(name.to_owned(), self.1, self.2, self.3, self.4)
    }

    /// With `as_levels`, text keeps its exact spelling even if it reads as a number.
    pub(crate) fn into_cells(self, as_levels: bool) -> Cells {
        let Self(name, kind, values, words, offsets) = self;
        let values = values.as_array().to_vec();
        match kind.as_str() {
            "number" => Cells::from_numbers(name, Declared::Numeric, values),
            "integer" => {
                let mut cells = Cells::new(name, Declared::Numeric);
                let integer =
                    |position: f64| words.get(position as usize).filter(|_| position >= 0.0)?.parse().ok();
                for position in values {
                    match integer(position) {
                        Some(integer) => cells.push_integer(integer),
                        None => cells.push_missing(),
                    }
                }
                cells
            }
            "date" => match offsets {
                None => Cells::from_numbers(name, Declared::Date, values),
                Some(offsets) => {
                    let mut cells = Cells::new(name, Declared::Date);
                    values
                        .into_iter()
                        .zip(offsets.as_array())
                        .for_each(|(days, &offset)| cells.push_moment(days, offset));
                    cells
                }
            },
            "duration" => Cells::from_numbers(name, Declared::Duration, values),
            kind => {
                let declared =
                    if kind == "category" || as_levels { Declared::Nominal } else { Declared::Nothing };
                let mut cells = Cells::new(name, declared).remembering_spellings();
                let word = |position: f64| {
                    words.get(position as usize).filter(|_| position >= 0.0).map_or("", String::as_str)
                };
                values.into_iter().for_each(|position| cells.push_string(word(position)));
                cells
            }
        }
    }
}
