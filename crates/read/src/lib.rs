//! Reads tables as people really save them.
//!
//! [`load`] recognises a file's compression and format by content. Each format's reader fills the same
//! untyped [`Sheet`]; one interpreter then decides what the cells mean, so a table gives the same task in
//! any format. Every guess is recorded as a [`Guess`], and [`Options`] overrides each. Data that is already
//! in memory enters through [`Sheet`] and [`Cells`], and is interpreted in the same way.
//!
//! What was decided is the table's [`Schema`]. An [`Applier`] reads new rows by it and guesses nothing, from a sheet or,
//! with [`stream`], from a file of any length.
//!
//! ```
//! use metakin_read::{Options, load_from};
//!
//! let text = "mass;kind\n1,5;a\n2,25;b\nNA;a\n4,5;b\n";
//! let loaded = load_from(text.as_bytes(), "example.csv", &Options::default())?;
//! assert!(loaded.prepared.task.features()[0].is_numeric());
//! # Ok::<(), metakin_read::Error>(())
//! ```

mod batches;
mod blocks;
mod cells;
mod dates;
mod error;
mod formats;
mod grid;
mod lines;
mod meaning;
mod number;
mod options;
mod sample;
mod schema;
mod sheet;
mod source;
mod text;

pub use cells::{Cells, Declared};
pub use dates::{Digits, as_text as date_as_text};
pub use error::{Cause, Error};
pub use formats::partitions::is_partitioned;
pub use meaning::{Applier, Rows, Unused};
pub use options::{BadRows, DateOrder, DecimalMark, Limits, Options, Target};
pub use sample::Sample;
pub use schema::{Feature, Habits, Joining, Rule, Schema};
pub use sheet::{Guess, Sheet};

use std::fs::File;
use std::io::Read;
use std::path::Path;

use metakin_core::data::{Prepared, Table};

/// A task, and how its source was understood.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    /// The task, with the dropped columns and the notes for the user.
    pub prepared: Prepared,
    /// Everything that was guessed or told about the source.
    pub guesses: Vec<Guess>,
    /// How to read new rows in the same way.
    pub schema: Schema,
    /// How to read the task's columns of text, which the schema leaves out.
    pub texts: Vec<Feature>,
    /// How to read the exposure, which the schema leaves out too.
    pub exposure: Option<Feature>,
    /// Each class of the task as the source first wrote it, such as `+1` or `2.50`. A regression has none.
    pub labels: Vec<String>,
    /// Whether the source says that its labels are strings, though they may look like numbers.
    pub labels_are_text: bool,
    /// What pandas and scikit-learn would read otherwise.
    pub quirks: Quirks,
}

/// What metakin reads otherwise than pandas and scikit-learn do, each in a few words.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Quirks {
    /// About the source as a whole, such as "it is sparse".
    pub of_source: Option<&'static str>,
    /// Features by name, each with a phrase such as "holds dates".
    pub of_features: Vec<(String, &'static str)>,
}

/// Reads the file at `path`, or standard input if the path is `-`, by a schema, and hands `take` one batch of rows at a
/// time. `options` and `keep` are as for [`Applier::apply`]. Returns the notes for the user, or the error by which
/// `take` stopped it.
///
/// Memory does not grow with the rows of delimited text, ARFF, LibSVM, and Parquet in a file or a folder. Other formats
/// are held whole.
pub fn stream<E>(
    path: &Path,
    applier: &Applier,
    options: &Options,
    keep: &[String],
    mut take: impl FnMut(Rows) -> Result<(), E>,
) -> Result<Result<Vec<String>, E>, Error> {
    let (options, mut unused, mut stopped) =
        (Options { target: Target::Absent, ..options.clone() }, Unused::default(), None);
    let mut apply = |sheet: Sheet| {
        let rows = applier.apply(sheet, &options, keep, &mut unused)?;
        take(rows).map_err(|error| {
            stopped = Some(error);
            Cause::Task(metakin_core::base::Error::Cancelled)
        })
    };
    let batches = &mut batches::Batches { schema: applier.schema(), keep, take: &mut apply, rows_so_far: 0 };
    let name = name_of(path);
    let rest = source::read_path(path, &name, &options, Some(batches));
    let rest = match rest {
        Err(cause) if cause.is_no_rows() => Ok(Sheet::default()),
        rest => rest,
    };
    let notes = rest.and_then(|mut rest| {
        let notes = std::mem::take(&mut rest.notes);
        // A source without rows still sends one batch, so that its columns are checked.
        if rest.n_rows() > 0 || batches.rows_so_far == 0 {
            batches.send(rest)?;
        }
        Ok(notes)
    });
    match (notes, stopped) {
        (_, Some(error)) => Ok(Err(error)),
        (notes, None) => Ok(Ok([notes.map_err(|cause| cause.of(&name))?, applier.notes(&unused)].concat())),
    }
}

/// Reads the file or the folder of Parquet files at `path`, or standard input if the path is `-`.
pub fn load(path: &Path, options: &Options) -> Result<Loaded, Error> {
    let name = name_of(path);
    let loaded = source::read_path(path, &name, options, None).and_then(|sheet| sheet.interpret(options));
    loaded.map_err(|cause| cause.of(&name))
}

/// Reads the cells of what [`load`] reads, and leaves their meaning to [`Sheet::interpret`].
pub fn read_sheet(path: &Path, options: &Options) -> Result<Sheet, Error> {
    let name = name_of(path);
    source::read_path(path, &name, options, None).map_err(|cause| cause.of(&name))
}

/// Reads a file as a table without a target, and drops no column as constant or as an identifier.
pub fn read_table(path: &Path, options: &Options) -> Result<Table, Error> {
    let (options, name) =
        (&Options { target: Target::Absent, no_trim: true, ..options.clone() }, name_of(path));
    let table = source::read_path(path, &name, options, None)
        .and_then(|mut sheet| meaning::interpret(&mut sheet, options));
    table.map(|interpreted| interpreted.table).map_err(|cause| cause.of(&name))
}

/// The rows of a small file of delimited text that starts with its header, each with its line and its cells as written.
pub fn read_fields(path: &Path) -> Result<Vec<(u32, Vec<String>)>, Error> {
    let options = Options::default();
    let read = |file| {
        formats::delimited::fields(&mut lines::Lines::new(
            text::Text::new(Box::new(file), &options)?,
            &options,
        ))
    };
    File::open(path).map_err(Cause::Open).and_then(read).map_err(|cause| cause.of(&name_of(path)))
}

/// What messages call a path.
fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// Reads a stream. `name` stands in messages, and its extension hints at the format.
pub fn load_from(mut stream: impl Read, name: &str, options: &Options) -> Result<Loaded, Error> {
    source::read(&mut stream, name, options, None)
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
