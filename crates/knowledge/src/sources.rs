//! The tables to learn from: a folder's, or those that a manifest lists.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use metakin_core::data::Variant;
use metakin_core::{Task, TaskKind};
use metakin_read::{Options, Target, dataset_name, has_table_extension};
use serde::Deserialize;

use crate::{Error, Result};

/// The manifest that speaks for a folder.
const MANIFEST: &str = "manifest.csv";

/// One table to learn from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Source {
    /// Its file.
    pub path: PathBuf,
    /// The name under which it is stored.
    pub name: String,
    /// Its family; its own name unless a manifest gives one.
    pub family: String,
    /// Where it comes from.
    pub credit: String,
    /// How to read it.
    pub options: Options,
    /// The task itself, if it is in memory and not in the file.
    pub task: Option<Arc<Task>>,
    /// The variant of the table that takes its place, if any.
    variant: Option<Variant>,
}

impl Source {
    /// The table in this file, under the file's name.
    pub fn new(path: PathBuf, options: &Options) -> Self {
        let name = dataset_name(&path);
        Self {
            path,
            family: name.clone(),
            name,
            credit: String::new(),
            options: options.clone(),
            task: None,
            variant: None,
        }
    }

    /// Reads the table.
    pub fn load(&self) -> Result<Task> {
        let task = match &self.task {
            Some(task) => Task::clone(task),
            None => metakin_read::load(&self.path, &self.options)?.prepared.task,
        };
        Ok(match &self.variant {
            Some(variant) => task.variant(variant)?,
            None => task,
        })
    }

    /// The table, then its [variants](Task::variants) in its family. A regression has none, nor has one that cannot be read.
    pub fn augmented(&self, max_codes: usize, seed: u64) -> Vec<Self> {
        let variants = self.load().ok().filter(|task| task.numbers().is_none()).map_or(Vec::new(), |task| {
            // The first variant of a binary task is the task itself.
            task.variants(max_codes, seed).into_iter().skip(usize::from(task.n_classes() == 2)).collect()
        });
        let derived = |variant: Variant| Self {
            name: format!("{}+{}", self.name, variant.name),
            variant: Some(variant),
            ..self.clone()
        };
        std::iter::once(self.clone()).chain(variants.into_iter().map(derived)).collect()
    }
}

/// A row of a manifest. Other columns are passed over.
#[derive(Deserialize)]
struct Entry {
    file: String,
    target: Option<String>,
    ignore: Option<String>,
    missing: Option<String>,
    group_by: Option<String>,
    order_by: Option<String>,
    weight_by: Option<String>,
    positive: Option<String>,
    task: Option<TaskKind>,
    family: Option<String>,
    source: Option<String>,
}

/// The tables of a manifest, or of a folder: those its `manifest.csv` lists, else all files with a table's extension.
///
/// `options` applies to each, under what the manifest says.
pub fn sources(path: &Path, options: &Options) -> Result<Vec<Source>> {
    let sources = if !path.is_dir() {
        from_manifest(path, options)?
    } else if path.join(MANIFEST).is_file() {
        from_manifest(&path.join(MANIFEST), options)?
    } else {
        let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> = entries.map_err(|error| Error::file(path, error))?;
        let hidden =
            |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        files.retain(|file| !file.is_dir() && has_table_extension(file) && !hidden(file));
        files.sort();
        files.into_iter().map(|file| Source::new(file, options)).collect()
    };
    if sources.is_empty() {
        return Err(Error::file(path, "it holds no tables to learn from"));
    }
    Ok(sources)
}

/// A reader of a small CSV file that a spreadsheet may have saved, with its header in lower case.
fn csv_reader(path: &Path) -> Result<csv::Reader<std::io::Cursor<String>>> {
    let bytes =
        std::fs::read(path).map_err(|error| Error::file(path, format!("cannot open the file: {error}")))?;
    let text = String::from_utf8(bytes).map_err(|_| Error::file(path, "it is not plain text in UTF-8"))?;
    let header = text.lines().next().unwrap_or_default();
    let delimiter =
        [b',', b';', b'\t'].into_iter().find(|&byte| header.contains(char::from(byte))).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .trim(csv::Trim::All)
        .from_reader(std::io::Cursor::new(text));
    let names =
        reader.headers().map_err(|error| Error::file(path, error))?.iter().map(str::to_lowercase).collect();
    reader.set_headers(names);
    Ok(reader)
}

fn from_manifest(path: &Path, options: &Options) -> Result<Vec<Source>> {
    let mut reader = csv_reader(path)?;
    if !reader.headers().is_ok_and(|names| names.iter().any(|name| name == "file")) {
        return Err(Error::file(
            path,
            "a manifest needs a column named 'file'; to learn from tables, name their folder",
        ));
    }
    let list = |cell: Option<String>| {
        cell.iter().flat_map(|cell| cell.split(';')).map(|item| item.trim().to_owned()).collect::<Vec<_>>()
    };
    let mut sources = Vec::new();
    for entry in reader.deserialize() {
        let entry: Entry = entry.map_err(|error| Error::file(path, error))?;
        if entry.file.is_empty() {
            continue;
        }
        let mut source = Source::new(path.with_file_name("").join(&entry.file), options);
        source.options.target = entry.target.map_or(source.options.target, Target::Named);
        source.options.ignore.extend(list(entry.ignore));
        source.options.missing.extend(list(entry.missing));
        let preparation = &mut source.options.preparation;
        preparation.group_by = entry.group_by.or(preparation.group_by.take());
        preparation.order_by = entry.order_by.or(preparation.order_by.take());
        preparation.weight_by = entry.weight_by.or(preparation.weight_by.take());
        preparation.positive = entry.positive.or(preparation.positive.take());
        preparation.task = entry.task.or(preparation.task);
        source.family = entry.family.unwrap_or(source.family);
        source.credit = entry.source.unwrap_or_default();
        sources.push(source);
    }
    Ok(sources)
}
