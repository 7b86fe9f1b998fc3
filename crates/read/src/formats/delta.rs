//! Which Parquet files of a Delta table hold its rows. The folder keeps the files of earlier versions too.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use indexmap::IndexSet;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::error::{Cause, Result};

const LOG: &str = "_delta_log";

pub(super) fn is_table(folder: &Path) -> bool {
    folder.join(LOG).is_dir()
}

fn unreadable(what: &str) -> Cause {
    Cause::NoTable(format!("it is a Delta table {what}; write its rows as plain Parquet first"))
}

/// The files that the log has added and not removed, in the order in which it added them.
pub(super) fn live_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut commits = BTreeMap::new();
    for entry in std::fs::read_dir(folder.join(LOG)).map_err(Cause::Open)? {
        let path = entry.map_err(Cause::Open)?.path();
        let version = || path.file_name()?.to_str()?.strip_suffix(".json")?.parse::<usize>().ok();
        commits.extend(version().map(|version| (version, path.clone())));
    }
    if commits.last_key_value().is_none_or(|(last, _)| last + 1 != commits.len()) {
        return Err(unreadable("whose log no longer has all its commits"));
    }
    let mut live = IndexSet::new();
    for path in commits.values() {
        let text = std::fs::read_to_string(path).map_err(Cause::Open)?;
        let actions =
            serde_json::Deserializer::from_str(&text).into_iter().collect::<serde_json::Result<Vec<Value>>>();
        let actions = actions.map_err(|error| Cause::damaged(format!("{}: {error}", path.display())))?;
        let removed = IndexSet::<&str>::from_iter(
            actions.iter().filter_map(|action| action["remove"]["path"].as_str()),
        );
        live.retain(|(path, _): &(String, bool)| !removed.contains(&**path));
        for action in &actions {
            let mapping = action["metaData"]["configuration"]["delta.columnMapping.mode"].as_str();
            if mapping.is_some_and(|mode| mode != "none") {
                return Err(unreadable("with column mapping"));
            }
            let add = &action["add"];
            live.extend(
                add["path"].as_str().map(|path| (path.to_owned(), add["deletionVector"].is_object())),
            );
        }
    }
    let file = |(path, has_deletions): (String, bool)| {
        let within = PathBuf::from(&*percent_decode_str(&path).decode_utf8_lossy());
        if has_deletions {
            Err(unreadable("with deletion vectors"))
        } else if path.contains(":/") || !within.components().all(|part| matches!(part, Component::Normal(_)))
        {
            Err(unreadable("with files outside its folder"))
        } else {
            Ok(folder.join(within))
        }
    };
    live.into_iter().map(file).collect()
}
