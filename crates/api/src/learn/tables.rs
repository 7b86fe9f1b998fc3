//! The tables to learn from.

use std::path::Path;
use std::sync::Arc;

use metakin_core::data::Imputation;
use metakin_knowledge::Source;
use metakin_read::Options;

use crate::error::Result;
use crate::input::{Input, Origin};

/// A table, and how the knowledge base lists it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Table {
    /// The table.
    pub input: Input,
    /// The name under which it is stored.
    pub name: String,
    /// Tables of one family share their origin, and are held out together.
    pub family: String,
    /// Where it comes from; may be empty.
    pub credit: String,
}

/// The tables of a manifest, or of a folder: those that its `manifest.csv` lists, or else all its tables.
///
/// `options` applies to each, unless the manifest says otherwise.
pub fn tables_in(folder_or_manifest: &Path, options: &Options) -> Result<Vec<Table>> {
    let table = |Source { path, name, family, credit, options, .. }| Table {
        input: Input::file(path).with_options(options),
        name,
        family,
        credit,
    };
    Ok(metakin_knowledge::sources(folder_or_manifest, options)?.into_iter().map(table).collect())
}

impl Table {
    /// The table under its own name, as a family of one.
    pub fn new(input: Input) -> Self {
        Self { name: input.name(), family: input.name(), credit: String::new(), input }
    }

    /// A table in memory is interpreted now, and a file when its turn comes.
    pub(super) fn into_source(self, imputation: Imputation) -> Result<Source> {
        let Input { mut options, origin } = self.input;
        options.preparation.imputation = imputation;
        let mut source = match origin {
            Origin::File(path) => Source::new(path, &options),
            Origin::Memory { name, sheet } => {
                let task = sheet.interpret(&options).map_err(|cause| cause.of(&name))?.prepared.task;
                let mut source = Source::new(name.into(), &options);
                source.task = Some(Arc::new(task));
                source
            }
        };
        (source.name, source.family, source.credit) = (self.name, self.family, self.credit);
        Ok(source)
    }
}
