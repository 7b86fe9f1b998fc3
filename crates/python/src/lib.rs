//! `metakin._native`: what the Python package needs from Rust.
//!
//! Python's functions become the command's arguments, with tables in memory in place of files, so the two give
//! the same numbers and messages by one code path. Only learning has an interface of its own, since Python
//! decides where its jobs run.

mod errors;
mod learning;
mod supervise;
mod tables;

use pyo3::prelude::*;

use supervise::supervised;
use tables::Table;

/// Runs the command, and returns its exit status.
#[pyfunction]
fn run(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| metakin_cli::run(arguments))
}

/// The command's reply to these arguments, as JSON. `tables` stand in for the files of their names.
#[pyfunction]
fn answer(
    py: Python<'_>,
    arguments: Vec<std::ffi::OsString>,
    tables: Vec<(String, Table<'_>)>,
    progress: &Bound<'_, PyAny>,
) -> PyResult<String> {
    let sheets = tables
        .into_iter()
        .map(|(name, table)| Ok((name.into(), table.into_sheet()?)))
        .collect::<PyResult<_>>()?;
    let call = metakin_cli::Call::parse(arguments).map_err(|error| errors::raise(py, &error.into()))?;
    supervised(py, call.threads(), Some(progress), move || Ok(call.reply(sheets)?.to_string()))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(answer, module)?)?;
    module.add_function(wrap_pyfunction!(tables::read_numbers, module)?)?;
    module.add_function(wrap_pyfunction!(learning::compute, module)?)?;
    module.add_class::<learning::Plan>()?;
    module.add_class::<learning::Folds>()
}
