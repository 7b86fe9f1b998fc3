//! What a command needs from its caller: tables, a seed, and someone to tell things to.

use std::path::Path;

use metakin_read::{Loaded, Options, Target};

use crate::arguments::Input;

pub(crate) struct Session {
    pub seed: u64,
    listener: Box<dyn Fn(&str) + Send + Sync>,
}

impl Session {
    pub(crate) fn new(seed: u64, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { seed, listener: Box::new(listener) }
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
        let loaded = metakin_read::load(path, options)?;
        let target = loaded.guesses.iter().find(|guess| guess.subject == "target");
        if let Some(target) = target.filter(|_| options.target == Target::Default) {
            self.note(&format!("{prefix}the target is {}; --target names another", target.value));
        }
        loaded.prepared.notes.iter().for_each(|note| self.note(&format!("{prefix}{note}")));
        Ok(loaded)
    }
}
