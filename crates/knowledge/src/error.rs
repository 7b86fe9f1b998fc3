//! What can go wrong with a knowledge base.

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A refusal, with its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("{path}: no such knowledge base; `metakin learn` makes one")]
    Absent { path: String },
    #[error("{path}: this is no metakin knowledge base, and was left untouched")]
    Foreign { path: String },
    #[error(
        "{path}: this knowledge base has the newer format {format}, and was left untouched; upgrade metakin"
    )]
    Newer { path: String, format: i64 },
    #[error("{path}: this knowledge base is damaged or cut off ({detail}), and was left untouched")]
    Damaged { path: String, detail: String },
    #[error("{path}: cannot use the knowledge base ({detail}); what was stored before is safe")]
    Storage { path: String, detail: String },
    #[error("{path}: {problem}")]
    File { path: String, problem: String },
    #[error(transparent)]
    Read(#[from] metakin_read::Error),
    #[error(transparent)]
    Core(#[from] metakin_core::base::Error),
}

impl Error {
    pub(crate) fn file(path: &std::path::Path, problem: impl ToString) -> Self {
        Self::File { path: path.display().to_string(), problem: problem.to_string() }
    }

    pub(crate) fn from_sqlite(path: &str, error: &rusqlite::Error) -> Self {
        let (path, detail) = (path.to_owned(), error.to_string());
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::NotADatabase) => Self::Foreign { path },
            Some(rusqlite::ErrorCode::DatabaseCorrupt | rusqlite::ErrorCode::Unknown) | None => {
                Self::Damaged { path, detail }
            }
            Some(_) => Self::Storage { path, detail },
        }
    }
}
