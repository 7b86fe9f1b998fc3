//! Errors as the exceptions of `metakin.errors`, with the command's messages.

use metakin_api::{Error, ErrorKind};
use pyo3::prelude::*;

/// The exception for an error.
pub(crate) fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let class = match error.kind() {
        _ if matches!(error, Error::ReadOnly) => "MetakinError",
        ErrorKind::Usage => "UsageError",
        ErrorKind::Input => "InputError",
        ErrorKind::MissingFile => "MissingFileError",
        ErrorKind::Knowledge => "KnowledgeError",
        _ => "MetakinError",
    };
    Python::attach(|py| {
        let made =
            py.import("metakin.errors").and_then(|errors| errors.call_method1(class, (error.to_string(),)));
        made.map_or_else(|failure| failure, PyErr::from_value)
    })
}
