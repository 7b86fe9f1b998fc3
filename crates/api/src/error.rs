//! Why a request has no answer.

use std::fmt::Display;
use std::path::PathBuf;

use metakin_read::Cause;

/// The result of a request.
pub type Result<T> = std::result::Result<T, Error>;

/// A refusal. Its message is the command's.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or conflicts with another.
    #[error("{0}")]
    Usage(String),
    /// A table cannot be read.
    #[error(transparent)]
    Read(#[from] metakin_read::Error),
    /// The work cannot be done on this table, or with this experience.
    #[error(transparent)]
    Core(#[from] metakin_core::base::Error),
    /// A knowledge base, or a file on its way into one, cannot be used.
    #[error(transparent)]
    Knowledge(#[from] metakin_knowledge::Error),
    /// A model's file cannot be used.
    #[error("{}: {problem}", path.display())]
    Model {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: ModelError,
    },
    /// A model has a part that ONNX cannot hold.
    #[error("{0}")]
    Export(String),
    /// A change names no knowledge base.
    #[error("the shipped knowledge base cannot be changed; name yours with --knowledge")]
    ReadOnly,
    /// A file or folder cannot be written.
    #[error("{}: {problem}", path.display())]
    Output {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        problem: String,
    },
}

/// Why some bytes give no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The file cannot be read.
    #[error("cannot open the file: {0}")]
    Open(std::io::Error),
    /// It is some other file.
    #[error("it is not a metakin model; `metakin fit` writes one")]
    NotAModel,
    /// A later release wrote it.
    #[error(
        "the model is of format {format}, and this release reads formats up to {newest}; upgrade metakin"
    )]
    Newer {
        /// The file's format.
        format: u32,
        /// The newest format that this release reads.
        newest: u32,
    },
    /// It was cut off or changed.
    #[error("the model file is damaged: {0}")]
    Damaged(String),
}

/// What a caller must put right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request's settings, whatever the data.
    Usage,
    /// A table or another input, or a name that it lacks.
    Input,
    /// The file of a table or a model does not exist.
    MissingFile,
    /// A knowledge base cannot be used, or lacks what was asked of it.
    Knowledge,
    /// A file cannot be written.
    Output,
    /// Nothing: the work was cancelled.
    Cancelled,
}

impl Error {
    /// What a caller must put right.
    pub fn kind(&self) -> ErrorKind {
        use metakin_knowledge::Error as Knowledge;
        match self {
            Self::Usage(_) => ErrorKind::Usage,
            Self::Export(_) => ErrorKind::Input,
            Self::Read(error) | Self::Knowledge(Knowledge::Read(error)) => match &error.cause {
                Cause::Open(error) if error.kind() == std::io::ErrorKind::NotFound => ErrorKind::MissingFile,
                _ => ErrorKind::Input,
            },
            Self::Core(error) | Self::Knowledge(Knowledge::Core(error)) => match error {
                metakin_core::base::Error::LacksKnowledge(_) => ErrorKind::Knowledge,
                metakin_core::base::Error::Cancelled => ErrorKind::Cancelled,
                _ => ErrorKind::Input,
            },
            Self::Knowledge(Knowledge::File { .. }) => ErrorKind::Input,
            Self::Knowledge(_) | Self::ReadOnly => ErrorKind::Knowledge,
            Self::Model { problem: ModelError::Open(error), .. }
                if error.kind() == std::io::ErrorKind::NotFound =>
            {
                ErrorKind::MissingFile
            }
            Self::Model { .. } => ErrorKind::Input,
            Self::Output { .. } => ErrorKind::Output,
        }
    }

    /// The usage error of a value that a setting does not allow.
    pub fn invalid(setting: &str, value: impl Display, advice: impl Display) -> Self {
        Self::Usage(format!("invalid value '{value}' for {}: {advice}", with_flag(setting)))
    }

    /// The usage error of two settings that exclude each other.
    pub fn conflict(setting: &str, other: &str) -> Self {
        Self::Usage(format!("the argument {} cannot be used with {}", with_flag(setting), with_flag(other)))
    }

    /// The usage error of a setting that must be given.
    pub fn required(setting: &str) -> Self {
        Self::Usage(format!("a value is required for {}", with_flag(setting)))
    }

    /// The usage error of a setting that does not exist. It suggests the nearest of those `known`.
    pub fn unexpected(setting: &str, known: &[&str]) -> Self {
        let hint = match metakin_core::base::Error::unknown("setting", setting, known.iter().copied()) {
            metakin_core::base::Error::Unknown { hint, .. } => hint,
            other => other.to_string(),
        };
        Self::Usage(format!("unexpected argument {}; {hint}", with_flag(setting)))
    }
}

/// A setting as Rust and Python name it, and as the command does.
fn with_flag(setting: &str) -> String {
    format!("'{setting}' (--{})", setting.replace('_', "-"))
}
