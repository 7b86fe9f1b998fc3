//! The tables to learn from: a folder's, or those that a manifest lists.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use metakin_core::data::{Task, Variant};
use metakin_core::meta::experience::derived_task;
use metakin_read::{Options, Target, dataset_name, has_table_extension, is_partitioned};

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

    /// Up to this many [tasks derived](derived_task) from the table, in its family. The first ones stay the same when
    /// more are asked for. A table that cannot be read gives none.
    pub fn derived(&self, count: usize, seed: u64) -> Vec<Self> {
        let Ok(task) = self.load() else { return Vec::new() };
        // Tables of one shape must not all get the same draws.
        let hash = blake3::hash(self.name.as_bytes());
        let seed = seed ^ hash.as_bytes().first_chunk().copied().map_or(0, u64::from_le_bytes);
        let derived = |number: usize| {
            let task = Some(Arc::new(derived_task(&task, seed, number)?));
            Some(Self { name: format!("{}+derived{number}", self.name), task, variant: None, ..self.clone() })
        };
        (1..=count).filter_map(derived).collect()
    }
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
        // Excel keeps `~$name.xlsx` beside an open workbook.
        let is_hidden = |file: &Path| {
            file.file_name()
                .is_some_and(|name| [".", "~$"].iter().any(|mark| name.to_string_lossy().starts_with(mark)))
        };
        files.retain(|file| {
            !is_hidden(file) && has_table_extension(file) && (!file.is_dir() || is_partitioned(file))
        });
        files.sort();
        files.into_iter().map(|file| Source::new(file, options)).collect()
    };
    if sources.is_empty() {
        return Err(Error::file(path, "it holds no tables to learn from"));
    }
    Ok(sources)
}

fn from_manifest(path: &Path, options: &Options) -> Result<Vec<Source>> {
    let rows = metakin_read::read_fields(path).map_err(|error| Error::file(path, error.cause))?;
    let position = |name: &str| rows.first()?.1.iter().position(|own| own.eq_ignore_ascii_case(name));
    if position("file").is_none() {
        return Err(Error::file(
            path,
            "a manifest needs a column named 'file'; to learn from tables, name their folder",
        ));
    }
    let mut sources = Vec::new();
    for (line, cells) in &rows[1..] {
        let at_line = |problem: String| Error::file(path, format!("line {line}: {problem}"));
        if cells.len() != rows[0].1.len() {
            return Err(at_line(format!(
                "it has {} fields, and the header has {}",
                cells.len(),
                rows[0].1.len()
            )));
        }
        let cell = |name: &str| Some(cells[position(name)?].clone()).filter(|cell| !cell.is_empty());
        let list = |name: &str| {
            Vec::from_iter(cell(name).iter().flat_map(|own| own.split(';')).map(|own| own.trim().to_owned()))
        };
        let Some(file) = cell("file") else { continue };
        let mut source = Source::new(path.with_file_name("").join(file), options);
        source.options.target = cell("target").map_or(source.options.target, Target::Named);
        source.options.ignore.extend(list("ignore"));
        source.options.missing.extend(list("missing"));
        let preparation = &mut source.options.preparation;
        preparation.group_by = cell("group_by").or(preparation.group_by.take());
        preparation.order_by = cell("order_by").or(preparation.order_by.take());
        preparation.weight_by = cell("weight_by").or(preparation.weight_by.take());
        preparation.positive = cell("positive").or(preparation.positive.take());
        let task = cell("task")
            .map(|task| task.parse().map_err(|error: metakin_core::base::Error| at_line(error.to_string())));
        preparation.task = task.transpose()?.or(preparation.task);
        source.family = cell("family").unwrap_or(source.family);
        source.credit = cell("source").unwrap_or_default();
        sources.push(source);
    }
    Ok(sources)
}
