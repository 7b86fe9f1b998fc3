//! Why a source gives no task.

use std::io;

/// A refusal that names the source and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {cause}")]
#[non_exhaustive]
pub struct Error {
    /// The file's path, or another name for the source.
    pub origin: String,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a source, and where.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Cause {
    #[error("cannot open the file: {0}")]
    Open(io::Error),
    #[error("cannot read it to the end, so it may be cut off or damaged: {0}")]
    Damaged(String),
    #[error("line {line}: {problem}")]
    Line { line: u32, problem: String },
    #[error("column '{column}': {problem}")]
    Column { column: String, problem: String },
    #[error("{found}, above the limit of {limit}; raise it with {flag}")]
    Limit { found: String, limit: usize, flag: &'static str },
    #[error(
        "with {rows} rows × {columns} columns or more, it is too large for the {gigabytes:.1} GB of memory here; --max-rows {max_rows} learns from a random sample"
    )]
    TooLargeToFit { rows: usize, columns: usize, gigabytes: f64, max_rows: usize },
    #[error("the table does not fit in memory; refuse such tables sooner by lowering the limit --max-cells")]
    Memory,
    #[error("{0}")]
    NoTable(String),
    #[error(transparent)]
    Task(#[from] metakin_core::base::Error),
}

const NO_ROWS: &str = "it is empty: it has no data rows";

pub(crate) type Result<T> = std::result::Result<T, Cause>;

impl Cause {
    /// The error of the source with this name.
    pub fn of(self, origin: &str) -> Error {
        Error { origin: origin.to_owned(), cause: self }
    }

    pub(crate) fn at(line: u32, problem: impl Into<String>) -> Self {
        Self::Line { line, problem: problem.into() }
    }

    pub(crate) fn damaged(error: impl std::fmt::Display) -> Self {
        Self::Damaged(error.to_string())
    }

    pub(crate) fn no_rows() -> Self {
        Self::NoTable(NO_ROWS.to_owned())
    }

    pub(crate) fn is_no_rows(&self) -> bool {
        matches!(self, Self::NoTable(problem) if problem == NO_ROWS)
    }
}

impl From<std::collections::TryReserveError> for Cause {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::Memory
    }
}

/// The start of a user's text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
