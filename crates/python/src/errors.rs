//! Errors as the exceptions of `metakin.errors`, with the command's messages.

use metakin_read::Cause;
use pyo3::prelude::*;

fn of_core(error: &metakin_core::Error) -> &'static str {
    if matches!(error, metakin_core::Error::LacksKnowledge(_)) { "KnowledgeError" } else { "InputError" }
}

fn of_read(error: &metakin_read::Error) -> &'static str {
    match &error.cause {
        Cause::Open(error) if error.kind() == std::io::ErrorKind::NotFound => "MissingFileError",
        _ => "InputError",
    }
}

fn of_knowledge(error: &metakin_knowledge::Error) -> &'static str {
    use metakin_knowledge::Error;
    match error {
        Error::Core(error) => of_core(error),
        Error::Read(error) => of_read(error),
        Error::File { .. } => "InputError",
        _ => "KnowledgeError",
    }
}

pub(crate) fn raise(py: Python<'_>, error: &anyhow::Error) -> PyErr {
    let class = (error.downcast_ref().map(of_core))
        .or(error.downcast_ref().map(of_read))
        .or(error.downcast_ref().map(of_knowledge))
        .or(error.is::<metakin_cli::Usage>().then_some("UsageError"))
        .unwrap_or("MetakinError");
    let made =
        py.import("metakin.errors").and_then(|errors| errors.call_method1(class, (error.to_string(),)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
