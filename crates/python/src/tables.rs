//! Paths and columns from Python, as inputs of requests.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use metakin_api::{Cells, Declared, Error, Input, Matrix, Rule, Schema, Sheet};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::cells::Column;
use crate::columns::{FrameColumn, Header};
use crate::errors::raise;
use crate::reading::Reading;

/// A `metakin._call.Table`.
#[derive(FromPyObject)]
pub(crate) enum Table<'py> {
    File(PathBuf),
    /// A `metakin._frames.Frame`, and the labels if they come apart.
    Memory(Bound<'py, PyAny>, Option<Column<'py>>),
}

/// Some columns of a frame, which have their places in a schema already.
#[derive(FromPyObject)]
enum Selection<'py> {
    Numbers(PyReadonlyArray2<'py, f64>),
    Columns(Vec<Column<'py>>),
}

/// The sheet of just those columns of a `metakin._frames.Frame` that a schema needs, under the schema's names.
///
/// `name` is what messages call the frame. With `levels_are_known`, the schema has been learned.
pub(crate) fn select(
    frame: &Bound<'_, PyAny>,
    schema: &Schema,
    name: &str,
    levels_are_known: bool,
) -> PyResult<Sheet> {
    let (labels, has_names): (Vec<String>, bool) =
        (frame.getattr("labels")?.extract()?, frame.getattr("has_names")?.extract()?);
    let positions = schema
        .locate(&Vec::from_iter(labels.iter().map(String::as_str)), has_names)
        .map_err(|cause| raise(cause.of(name)))?;
    let features = schema.features.iter();
    Ok(Sheet::new(match frame.call_method1("select", (positions,))?.extract()? {
        Selection::Numbers(rows) => {
            let rows = rows.as_array();
            let mut columns = vec![Vec::new(); rows.ncols()];
            // In blocks of rows, so that the array is read from cache whichever way it is laid out.
            for block in rows.axis_chunks_iter(numpy::ndarray::Axis(0), 512) {
                columns.iter_mut().zip(block.columns()).for_each(|(column, cells)| column.extend(cells));
            }
            features
                .zip(columns)
                .map(|(feature, values)| Cells::from_numbers(&feature.name, Declared::Numeric, values))
                .collect()
        }
        Selection::Columns(columns) => (features.zip(columns))
            .map(|(feature, column)| {
                let as_levels =
                    levels_are_known && matches!(feature.rule, Rule::Categories { .. } | Rule::Text);
                column.named(&feature.name).into_cells(as_levels)
            })
            .collect(),
    }))
}

/// A matrix as a NumPy array.
pub(crate) fn to_array<'py>(py: Python<'py>, matrix: &Matrix) -> PyResult<Bound<'py, PyArray2<f64>>> {
    PyArray1::from_slice(py, matrix.values()).reshape([matrix.n_rows(), matrix.n_columns()])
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
        if let Some((rows, columns, values)) = frame.getattr("sparse_size")?.extract()? {
            reading
                .options
                .limits
                .check_sparse(rows, columns, values)
                .map_err(|cause| raise(cause.of(name)))?;
        }
        // A frame converts one column at a time, so no second copy of the table is held.
        let (mut columns, mut stored) = (Vec::new(), HashSet::new());
        let (names, written): (Vec<String>, Vec<String>) =
            (frame.getattr("names")?.extract()?, frame.getattr("written")?.extract()?);
        let written: HashMap<&String, &String> = names.iter().zip(&written).collect();
        for column in frame.try_iter()? {
            let column: Column<'_> = column?.extract()?;
            stored.extend(reading.needs_header().then(|| column.0.clone()));
            let written = written[&column.0];
            columns.push(column.into_cells(false).written_as(written));
        }
        let mut sheet = Sheet::new(columns);
        if !frame.getattr("has_names")?.is_truthy()? {
            sheet = sheet.unnamed();
        }
        if frame.getattr("is_sparse")?.is_truthy()? {
            sheet = sheet.among(names).with_quirk("it is sparse");
        } else if frame.getattr("has_odd_labels")?.is_truthy()? {
            sheet = sheet.with_quirk("its column labels are not all strings");
        } else if frame.call_method0("has_pandas_na")?.is_truthy()? {
            sheet = sheet.with_quirk("it has pd.NA among categories");
        }
        labels.into_iter().for_each(|labels| sheet.push_target(labels.into_cells(false)));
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
