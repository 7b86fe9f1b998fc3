//! The methods of `metakin.KnowledgeBase`.

use std::path::PathBuf;

use metakin_api::knowledge::{Export, Import, List, Merge, Remove};
use pyo3::prelude::*;

use crate::call::{Call, Reply};

#[pyfunction]
pub(crate) fn list_knowledge(mut call: Call<'_>) -> PyResult<Bound<'_, PyAny>> {
    let mut request = List::new(call.keywords.path("knowledge")?);
    call.keywords.set("task", &mut request.task)?;
    call.reply(|_| Ok(Reply::of(&request.run()?)))
}

#[pyfunction]
pub(crate) fn remove_tables(names: Vec<String>, mut call: Call<'_>) -> PyResult<Bound<'_, PyAny>> {
    let request = Remove::new(call.keywords.path("knowledge")?, names);
    call.reply(|_| Ok(Reply::of(&request.run()?)))
}

#[pyfunction]
pub(crate) fn merge_knowledge(others: Vec<PathBuf>, mut call: Call<'_>) -> PyResult<Bound<'_, PyAny>> {
    let request = Merge::new(call.keywords.path("knowledge")?, others);
    call.reply(|listener| Ok(Reply::of(&request.run(listener)?)))
}

#[pyfunction]
pub(crate) fn import_results(source: PathBuf, mut call: Call<'_>) -> PyResult<Bound<'_, PyAny>> {
    let keywords = &mut call.keywords;
    let mut request = Import::new(keywords.path("knowledge")?, source);
    (request.portfolio, request.features) = (keywords.optional("portfolio")?, keywords.path("features")?);
    keywords.set("measure", &mut request.measure)?;
    request.lower_is_better = keywords.switch("lower_is_better")?;
    call.reply(|listener| Ok(Reply::of(&request.run(listener)?)))
}

#[pyfunction]
pub(crate) fn export_results(destination: PathBuf, mut call: Call<'_>) -> PyResult<Bound<'_, PyAny>> {
    let keywords = &mut call.keywords;
    let mut request = Export::new(keywords.path("knowledge")?, destination);
    (request.portfolio, request.task) = (keywords.optional("portfolio")?, keywords.optional("task")?);
    keywords.set("measure", &mut request.measure)?;
    call.reply(|_| Ok(Reply::of(&request.run()?)))
}
