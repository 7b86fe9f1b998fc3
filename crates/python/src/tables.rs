//! Paths and columns from Python, as inputs of requests.

use std::collections::HashSet;
use std::path::PathBuf;

use metakin_api::{Cells, Declared, Error, Input, Sheet};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::columns::{FrameColumn, Header};
use crate::errors::raise;
use crate::reading::Reading;
use crate::supervise::supervised;

/// A `metakin._frames.Column`: its name, its kind, its numbers or the positions of its words, and those words.
#[derive(FromPyObject)]
pub(crate) struct Column<'py>(String, String, PyReadonlyArray1<'py, f64>, Vec<String>);

/// A `metakin._call.Table`.
#[derive(FromPyObject)]
pub(crate) enum Table<'py> {
    File(PathBuf),
    /// A `metakin._frames.Frame`, and the labels if they come apart.
    Memory(Bound<'py, PyAny>, Option<Column<'py>>),
}

impl Column<'_> {
    fn into_cells(self) -> Cells {
        let Self(name, kind, values, words) = self;
        let values = values.as_array().to_vec();
        match kind.as_str() {
            "number" => Cells::from_numbers(name, Declared::Numeric, values),
            "date" => Cells::from_numbers(name, Declared::Date, values),
            kind => {
                let mut cells =
                    Cells::new(name, if kind == "category" { Declared::Nominal } else { Declared::Nothing });
                let word = |position: f64| {
                    words.get(position as usize).filter(|_| position >= 0.0).map_or("", String::as_str)
                };
                values.into_iter().for_each(|position| cells.push_string(word(position)));
                cells
            }
        }
    }
}

impl Table<'_> {
    /// The input, which has this name if it is in memory. A frame's header comes with it if `reading` needs one.
    pub(crate) fn into_input(self, name: &str, reading: &Reading) -> PyResult<(Input, Option<Header>)> {
        let (frame, labels) = match self {
            Self::File(path) if path.as_os_str().is_empty() => {
                return Err(raise(Error::Usage("the path of a table is empty".to_owned())));
            }
            Self::File(path) => return Ok((Input::file(path).with_options(reading.options.clone()), None)),
            Self::Memory(frame, labels) => (frame, labels),
        };
        // A frame converts one column at a time, so no second copy of the table is held.
        let (mut columns, mut stored) = (Vec::new(), HashSet::new());
        for column in frame.try_iter()? {
            let column: Column<'_> = column?.extract()?;
            stored.extend(reading.needs_header().then(|| column.0.clone()));
            columns.push(column.into_cells());
        }
        let mut sheet = Sheet::new(columns);
        labels.into_iter().for_each(|labels| sheet.push_target(labels.into_cells()));
        let header = reading.needs_header().then(|| header(&frame, &stored)).transpose()?;
        Ok((Input::sheet(name, sheet).with_options(reading.options.clone()), header))
    }
}

fn header(frame: &Bound<'_, PyAny>, stored: &HashSet<String>) -> PyResult<Header> {
    let (labels, names): (Vec<String>, Vec<String>) =
        (frame.getattr("labels")?.extract()?, frame.getattr("names")?.extract()?);
    let column = |(label, name)| FrameColumn { label, is_stored: stored.contains(&name), name };
    Ok(Header(labels.into_iter().zip(names).map(column).collect()))
}

/// A column's cells as numbers, read as those of a file are; NaN where there is none.
#[pyfunction]
pub(crate) fn read_numbers<'py>(py: Python<'py>, column: Column<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let cells = column.into_cells();
    let numbers =
        supervised(py, 1, None, || Ok(cells.into_numbers().map_err(|cause| cause.of("the table"))?))?;
    Ok(PyArray1::from_vec(py, numbers))
}
