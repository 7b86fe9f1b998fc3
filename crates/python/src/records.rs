//! A dict of plain Python values as a record.

use metakin_api::Schema;
use metakin_api::predict::Cell;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString};

/// A float tells whole numbers apart up to this size.
const MAX_WHOLE: i64 = 1 << 53;

/// The values of a schema's features; `None` unless the dict has each under its exact name.
pub(crate) fn values<'py>(record: &Bound<'py, PyDict>, schema: &Schema) -> Option<Vec<Bound<'py, PyAny>>> {
    schema.features.iter().map(|feature| record.get_item(&feature.name).ok()?).collect()
}

/// The cell of `None`, a bool, a float, a short whole number or a string; `None` for any other value.
pub(crate) fn cell<'a>(value: &'a Bound<'_, PyAny>) -> Option<Cell<'a>> {
    if let Ok(number) = value.cast::<PyFloat>() {
        Some(Cell::Number(number.value()))
    } else if let Ok(text) = value.cast::<PyString>() {
        text.to_str().ok().map(Cell::Text)
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Some(Cell::Boolean(truth.is_true()))
    } else if value.is_instance_of::<PyInt>() {
        value
            .extract::<i64>()
            .ok()
            .filter(|whole| (-MAX_WHOLE..=MAX_WHOLE).contains(whole))
            .map(|whole| Cell::Number(whole as f64))
    } else {
        value.is_none().then_some(Cell::Missing)
    }
}
