//! What a command needs from its caller: tables, a seed, and someone to tell things to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use metakin_read::{Loaded, Options, Sheet, Target};
use serde_json::{Value, json};

use crate::arguments::Input;

pub(crate) struct Session {
    pub seed: u64,
    /// Tables in memory, each standing in for a file.
    sheets: Mutex<HashMap<PathBuf, Sheet>>,
    last_columns: Mutex<Value>,
    listener: Box<dyn Fn(&str) + Send + Sync>,
}

impl Session {
    pub(crate) fn new(
        seed: u64,
        sheets: HashMap<PathBuf, Sheet>,
        listener: impl Fn(&str) + Send + Sync + 'static,
    ) -> Self {
        Self { seed, sheets: sheets.into(), last_columns: Mutex::default(), listener: Box::new(listener) }
    }

    /// The name and kind of each feature of the last task that was read.
    pub(crate) fn last_columns(&self) -> Value {
        self.last_columns.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub(crate) fn note(&self, note: &str) {
        (self.listener)(note);
    }

    pub(crate) fn notes<'a>(&self, notes: impl IntoIterator<Item = &'a String>) {
        notes.into_iter().for_each(|note| self.note(note));
    }

    /// Reads the one table of a command, and passes on what there is to say about it.
    pub(crate) fn load(&self, input: &Input) -> Result<Loaded, metakin_read::Error> {
        self.load_labelling(&input.file, &input.reading.options(), "")
    }

    /// Reads a table, and passes on each note with `prefix` before it.
    pub(crate) fn load_labelling(
        &self,
        path: &Path,
        options: &Options,
        prefix: &str,
    ) -> Result<Loaded, metakin_read::Error> {
        let sheet = self.sheets.lock().unwrap_or_else(PoisonError::into_inner).remove(path);
        let labelled_apart = sheet.as_ref().is_some_and(Sheet::declares_target);
        let loaded = match sheet {
            Some(sheet) => sheet.interpret(options).map_err(|cause| cause.of(&path.to_string_lossy()))?,
            None => metakin_read::load(path, options)?,
        };
        let columns = loaded
            .prepared
            .task
            .features()
            .iter()
            .map(|column| json!({"name": column.name, "kind": column.kind()}));
        *self.last_columns.lock().unwrap_or_else(PoisonError::into_inner) = columns.collect();
        let target = loaded.guesses.iter().find(|guess| guess.subject == "target");
        if let Some(target) = target.filter(|_| options.target == Target::Default && !labelled_apart) {
            self.note(&format!("{prefix}the target is {}; --target names another", target.value));
        }
        loaded.prepared.notes.iter().for_each(|note| self.note(&format!("{prefix}{note}")));
        Ok(loaded)
    }
}
