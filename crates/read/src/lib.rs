//! Reads tables as people really save them.
//!
//! [`load`] recognises a file's compression and format by content. Each format's reader fills the same
//! untyped [`Sheet`]; one interpreter then decides what the cells mean, so a table gives the same task in
//! any format. Every guess is recorded as a [`Guess`], and [`Options`] overrides each. Data that is already
//! in memory enters through [`Sheet`] and [`Cells`], and is interpreted in the same way.
//!
//! ```
//! use metakin_read::{Options, load_from};
//!
//! let text = "mass;kind\n1,5;a\n2,25;b\nNA;a\n4,5;b\n";
//! let loaded = load_from(text.as_bytes(), "example.csv", &Options::default())?;
//! assert!(loaded.prepared.task.features()[0].is_numeric());
//! # Ok::<(), metakin_read::Error>(())
//! ```

mod cells;
mod error;
mod formats;
mod grid;
mod lines;
mod meaning;
mod options;
mod sheet;
mod source;

pub use cells::{Cells, Declared};
pub use error::{Cause, Error};

pub use options::{DateOrder, DecimalMark, Limits, Options, Target};
pub use sheet::{Guess, Sheet};

use std::fs::File;
use std::io::Read;
use std::path::Path;

use metakin_core::{Prepared, Table};

/// A task, and how its source was understood.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// The task, with the dropped columns and the notes for the user.
    pub prepared: Prepared,
    /// Everything that was guessed or told about the source.
    pub guesses: Vec<Guess>,
}

/// Reads the file at `path`, or standard input if the path is `-`.
pub fn load(path: &Path, options: &Options) -> Result<Loaded, Error> {
    with_stream(path, |stream, name| load_from(stream, name, options))
}

/// Reads a file as a table without a target, and drops no column as constant or as an identifier.
pub fn read_table(path: &Path, options: &Options) -> Result<Table, Error> {
    let options = &Options { target: Target::Absent, ..options.clone() };
    with_stream(path, |stream, name| {
        let table =
            source::read(stream, name, options).and_then(|mut sheet| meaning::interpret(&mut sheet, options));
        table.map(|(table, _)| table).map_err(|cause| cause.of(name))
    })
}

fn with_stream<T>(
    path: &Path,
    read: impl FnOnce(&mut dyn Read, &str) -> Result<T, Error>,
) -> Result<T, Error> {
    if path == Path::new("-") {
        return read(&mut std::io::stdin().lock(), "standard input");
    }
    let name = path.display().to_string();
    let opened = if path.is_dir() { Err(std::io::ErrorKind::IsADirectory.into()) } else { File::open(path) };
    read(&mut opened.map_err(|error| Cause::Open(error).of(&name))?, &name)
}

/// Reads a stream. `name` stands in messages, and its extension hints at the format.
pub fn load_from(stream: impl Read, name: &str, options: &Options) -> Result<Loaded, Error> {
    source::read(stream, name, options)
        .and_then(|sheet| sheet.interpret(options))
        .map_err(|cause| cause.of(name))
}

/// A dataset's name: its file's name without the extensions of formats and compression.
pub fn dataset_name(path: &Path) -> String {
    let mut name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    let mut stripped = false;
    while let Some((stem, extension)) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) {
        if stripped && !source::is_known_extension(extension) {
            break;
        }
        name.truncate(stem.len());
        stripped = true;
    }
    name
}

/// Whether the file's extension is that of a format or compression that can be read.
pub fn has_table_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| source::is_known_extension(&extension.to_string_lossy()))
}
