//! Columns from Python, as the reader's sheets.

use metakin_read::{Cells, Declared, Sheet};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

/// A `metakin._frames.Column`: its name, its kind, its numbers or the positions of its words, and those words.
#[derive(FromPyObject)]
pub(crate) struct Column<'py>(String, String, PyReadonlyArray1<'py, f64>, Vec<String>);

/// The columns, one at a time so that no second copy of the table is held; and the labels, if they come apart.
#[derive(FromPyObject)]
pub(crate) struct Table<'py>(Bound<'py, PyAny>, Option<Column<'py>>);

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
    pub(crate) fn into_sheet(self) -> PyResult<Sheet> {
        let cells = |column: PyResult<Bound<'_, PyAny>>| Ok(column?.extract::<Column<'_>>()?.into_cells());
        let mut sheet = Sheet::new(self.0.try_iter()?.map(cells).collect::<PyResult<_>>()?);
        self.1.into_iter().for_each(|labels| sheet.push_target(labels.into_cells()));
        Ok(sheet)
    }
}

/// A column's cells as numbers, read as those of a file are; NaN where there is none.
#[pyfunction]
pub(crate) fn read_numbers<'py>(py: Python<'py>, column: Column<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let cells = column.into_cells();
    let numbers = crate::supervised(py, 1, None, || {
        Ok(cells.into_numbers().map_err(|cause| cause.of("the table"))?)
    })?;
    Ok(PyArray1::from_vec(py, numbers))
}
