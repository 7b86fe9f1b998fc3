//! A table that a request is about.

use std::path::{Path, PathBuf};

use metakin_core::base::runtime::Progress;
use metakin_core::data::TaskKind;
use metakin_core::measures::Measure;
use metakin_read::{Applier, Loaded, Options, Rows, Sheet, Target, Unused};

use crate::error::{Error, Result};
use crate::ranges;

/// Hears each note as it arises, from any thread. `&|_| ()` ignores them.
pub type Listener<'a> = &'a (dyn Fn(&str) + Sync);

/// A table in a file or in memory, and how to read it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Input {
    /// What overrides the reader's guesses.
    pub options: Options,
    pub(crate) origin: Origin,
}

#[derive(Debug, Clone)]
pub(crate) enum Origin {
    File(PathBuf),
    Memory { name: String, sheet: Sheet },
}

impl Input {
    /// The table in this file, of any format that metakin reads. `-` is standard input.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { options: Options::default(), origin: Origin::File(path.into()) }
    }

    /// A table in memory, which messages and answers call `name`.
    pub fn sheet(name: impl Into<String>, sheet: Sheet) -> Self {
        Self { options: Options::default(), origin: Origin::Memory { name: name.into(), sheet } }
    }

    /// Replaces all its options.
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Names the column of labels.
    pub fn with_target(mut self, column: impl Into<String>) -> Self {
        self.options.target = Target::Named(column.into());
        self
    }

    /// Takes a measure that the user has named as a sign of the kind of task: one of regression makes it one, and any
    /// other refuses one. Requests do this themselves, except for the default measure.
    pub fn scored_by(mut self, measure: Option<Measure>) -> Self {
        let preparation = &mut self.options.preparation;
        match measure.map(Measure::kind) {
            Some(TaskKind::Regression) => preparation.task = preparation.task.or(Some(TaskKind::Regression)),
            kind => preparation.needs_classes |= kind.is_some(),
        }
        self
    }

    /// Says whether new rows are like these rows. If so, no groups and no time are sought, and folds are random.
    pub fn with_independent_rows(mut self, are_independent: bool) -> Self {
        self.options.preparation.independent_rows = are_independent;
        self
    }

    /// Names the column whose values are the folds.
    pub fn with_folds(mut self, column: Option<String>) -> Self {
        self.options.preparation.fold_by = column;
        self
    }

    /// Reads the table for a request with this measure.
    pub(crate) fn load_for(self, measure: Measure, listener: Listener<'_>) -> Result<Loaded> {
        self.scored_by(Some(measure).filter(|&own| own != Measure::default())).load(listener)
    }

    /// Its file, unless it is in memory.
    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(path) => Some(path),
            Origin::Memory { .. } => None,
        }
    }

    /// Its name as a dataset: for a file, the file's name without extensions.
    pub fn name(&self) -> String {
        match &self.origin {
            Origin::File(path) => metakin_read::dataset_name(path),
            Origin::Memory { name, .. } => name.clone(),
        }
    }

    /// What an error calls it: its whole path, or its name in memory.
    pub fn location(&self) -> String {
        self.path().map_or_else(|| self.name(), |path| path.display().to_string())
    }

    pub(crate) fn check(&self) -> Result<()> {
        let asked = &self.options.preparation;
        for (setting, column) in [("group_by", &asked.group_by), ("order_by", &asked.order_by)] {
            if asked.independent_rows && column.is_some() {
                return Err(Error::conflict("independent_rows", setting));
            }
        }
        if asked.fold_by.is_some() && !asked.splits.is_empty() {
            return Err(Error::conflict("fold_by", "cv"));
        }
        ranges::HEADER_ROW.check(self.options.header_row)?;
        ranges::MAX_LINE_BYTES.check(self.options.limits.max_line_bytes)
    }

    /// Reads the rows by a schema, hands `take` a batch at a time, and passes on the notes. There is at least one
    /// batch.
    pub(crate) fn stream<E: From<Error>>(
        self,
        applier: &Applier,
        keep: &[String],
        listener: Listener<'_>,
        mut take: impl FnMut(Rows) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.check()?;
        let notes = match self.origin {
            Origin::File(path) => {
                metakin_read::stream(&path, applier, &self.options, keep, take).map_err(Error::from)??
            }
            Origin::Memory { name, sheet } => {
                let mut unused = Unused::default();
                let rows = applier.apply(sheet, &self.options, keep, &mut unused);
                take(rows.map_err(|cause| Error::from(cause.of(&name)))?)?;
                applier.notes(&unused)
            }
        };
        pass_on(&notes, listener);
        Ok(())
    }

    /// The input with its cells in memory, and the names of its columns.
    pub(crate) fn in_memory(self) -> Result<(Self, Vec<String>)> {
        self.check()?;
        let (name, sheet) = match self.origin {
            Origin::File(ref path) => (self.location(), metakin_read::read_sheet(path, &self.options)?),
            Origin::Memory { name, sheet } => (name, sheet),
        };
        let names = sheet.names().map(str::to_owned).collect();
        Ok((Self::sheet(name, sheet).with_options(self.options), names))
    }

    /// Reads the table, and passes on the reader's notes.
    pub(crate) fn load(self, listener: Listener<'_>) -> Result<Loaded> {
        self.check()?;
        let (labels_given, loaded) = match self.origin {
            Origin::File(path) => {
                let _stage = Progress::start("reading", 1);
                (false, metakin_read::load(&path, &self.options)?)
            }
            Origin::Memory { name, sheet } => {
                (sheet.declares_target(), sheet.interpret(&self.options).map_err(|cause| cause.of(&name))?)
            }
        };
        let target = loaded.guesses.iter().find(|guess| guess.subject == "target");
        if let Some(target) = target.filter(|_| self.options.target == Target::Default && !labels_given) {
            listener(&format!("the target is {}; --target names another", target.value));
        }
        pass_on(&loaded.prepared.notes, listener);
        Ok(loaded)
    }
}

pub(crate) fn pass_on<'a>(notes: impl IntoIterator<Item = &'a String>, listener: Listener<'_>) {
    notes.into_iter().for_each(|note| listener(note));
}
