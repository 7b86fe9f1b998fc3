//! One column from Python, as cells for the reader.

use metakin_api::{Cells, Declared};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// A `metakin._frames.Column`: its name, its kind, its numbers or the positions of its words, and those words.
#[derive(FromPyObject)]
pub(crate) struct Column<'py>(pub String, pub String, pub PyReadonlyArray1<'py, f64>, pub Vec<String>);

impl Column<'_> {
    /// With `as_levels`, text keeps its exact spelling even if it reads as a number.
    pub(crate) fn into_cells(self, as_levels: bool) -> Cells {
        let Self(name, kind, values, words) = self;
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
            "date" => Cells::from_numbers(name, Declared::Date, values),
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
