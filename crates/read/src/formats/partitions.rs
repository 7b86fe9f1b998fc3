//! A folder of Parquet files that make one table, as Spark, Hive and Arrow write it. A folder named `column=value` gives
//! its files that column.

use std::fs::File;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use super::columnar::Collector;
use super::delta;
use crate::batches::Batches;
use crate::error::{Cause, Result};
use crate::{Options, Sheet};

/// A name, in the form by which `part.2` sorts before `part.10`.
fn naturally(name: &std::ffi::OsStr) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
}

/// The files in the order of their paths, but for hidden ones and marks such as `_SUCCESS`.
fn files(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with(['.', '_']) || name.contains('=')
    };
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_key(|entry| naturally(entry.file_name()))
        .into_iter()
        .filter_entry(is_shown);
    let paths = entries.map(|entry| Ok(entry.map_err(|error| Cause::Open(error.into()))?.into_path()));
    paths.filter(|path| path.as_ref().map_or(true, |path| !path.is_dir()))
}

/// Hive's own files have no extension.
fn is_parquet(path: &Path) -> bool {
    path.extension().is_none_or(|extension| {
        ["parquet", "pq", "parq"].iter().any(|own| extension.eq_ignore_ascii_case(own))
    })
}

/// Whether a folder is one such table, and no collection of tables.
pub fn is_partitioned(folder: &Path) -> bool {
    let is_part = |path: PathBuf| {
        let within = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy();
        is_parquet(&path)
            && (within.contains('=') || within.starts_with("part-") || within.starts_with("part."))
    };
    let is_named_so = folder.extension().is_some() && is_parquet(folder);
    folder.is_dir()
        && (is_named_so
            || delta::is_table(folder)
            || files(folder).next().is_some_and(|first| first.is_ok_and(is_part)))
}

pub(crate) fn read(folder: &Path, options: &Options, sink: Option<&mut Batches<'_>>) -> Result<Sheet> {
    let (mut table, mut n_files) = (Collector::new(options, sink), 0);
    let no_table = |what: String| {
        Cause::NoTable(format!("it is a directory, and {what}; only Parquet files make one table"))
    };
    let paths = if delta::is_table(folder) {
        delta::live_files(folder)?
    } else {
        files(folder).collect::<Result<_>>()?
    };
    if paths.is_empty() && delta::is_table(folder) {
        return Err(Cause::no_rows());
    }
    for path in paths {
        let within = path.strip_prefix(folder).unwrap_or(&path);
        if !is_parquet(&path) {
            return Err(no_table(format!("holds '{}'", within.display())));
        }
        let folders = within.parent().into_iter().flat_map(Path::iter).map(|name| name.to_string_lossy());
        let constant = |name: std::borrow::Cow<'_, str>| {
            let [column, cell] = <[&str; 2]>::from(name.split_once('=')?)
                .map(|own| percent_decode_str(own).decode_utf8_lossy());
            Some((column.into_owned(), cell.replace("__HIVE_DEFAULT_PARTITION__", "")))
        };
        let constants = Vec::from_iter(folders.filter_map(constant));
        let added =
            File::open(&path).map_err(Cause::Open).and_then(|file| table.add_parquet(file, &constants));
        added.map_err(|cause| match cause {
            Cause::Damaged(problem) => Cause::Damaged(format!("{}: {problem}", within.display())),
            other => other,
        })?;
        n_files += 1;
    }
    (n_files > 0)
        .then(|| table.finish(&format!("Parquet, in {n_files} files")))
        .ok_or_else(|| no_table("holds no file".to_owned()))
}
