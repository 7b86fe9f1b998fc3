//! The actions that change a knowledge base.

use std::collections::BTreeSet;
use std::path::PathBuf;

use metakin_core::data::TaskKind;
use metakin_core::measures::Measure;
use metakin_knowledge::KnowledgeBase;

use super::changed::{Action, Changed};
use crate::error::{Error, Result};
use crate::input::{Listener, pass_on};

/// Forgets tables and all their results.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Remove {
    /// The knowledge base to change.
    pub knowledge: Option<PathBuf>,
    /// The tables, as they are listed.
    pub names: Vec<String>,
}

impl Remove {
    /// The request to forget these tables.
    pub fn new(knowledge: Option<PathBuf>, names: Vec<String>) -> Self {
        Self { knowledge, names }
    }

    /// Removes the tables.
    pub fn run(self) -> Result<Changed> {
        if self.names.is_empty() {
            return Err(Error::Usage("name at least one table to remove".to_owned()));
        }
        KnowledgeBase::open(&self.knowledge.ok_or(Error::ReadOnly)?)?.remove(&self.names)?;
        Ok(Changed { action: Action::Removed, datasets: BTreeSet::from_iter(self.names).len() })
    }
}

/// Adds all that other knowledge bases know.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Merge {
    /// The knowledge base to change, which is made if there is none.
    pub knowledge: Option<PathBuf>,
    /// The others' files. `shipped`, `shipped-regression` and `shipped-tuned` are those inside the library, unless files have those
    /// names.
    pub others: Vec<PathBuf>,
}

impl Merge {
    /// The request to add these knowledge bases.
    pub fn new(knowledge: Option<PathBuf>, others: Vec<PathBuf>) -> Self {
        Self { knowledge, others }
    }

    /// Opens all the others, then merges each in turn.
    pub fn run(self, listener: Listener<'_>) -> Result<Changed> {
        if self.others.is_empty() {
            return Err(Error::Usage("name at least one knowledge base to merge".to_owned()));
        }
        let open = |path: &PathBuf| {
            Ok(match path.to_str().filter(|_| !path.exists()) {
                Some("shipped") => KnowledgeBase::shipped(),
                Some("shipped-regression") => KnowledgeBase::shipped_for(TaskKind::Regression),
                Some("shipped-tuned") => KnowledgeBase::shipped_trials(),
                _ => KnowledgeBase::open(path),
            }?)
        };
        let others = self.others.iter().map(open).collect::<Result<Vec<_>>>()?;
        let mut knowledge = KnowledgeBase::open_or_create(&self.knowledge.ok_or(Error::ReadOnly)?)?;
        let mut datasets = 0;
        for other in others {
            let change = knowledge.merge(&other)?;
            pass_on(&change.notes, listener);
            datasets += change.datasets;
        }
        Ok(Changed { action: Action::Merged, datasets })
    }
}

/// Adds other people's results as a portfolio.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Import {
    /// The knowledge base to change, which is made if there is none.
    pub knowledge: Option<PathBuf>,
    /// An ASlib scenario's folder, or a table of scores.
    pub source: PathBuf,
    /// The portfolio's name; that of the source if `None`.
    pub portfolio: Option<String>,
    /// What the scores count as, where the source does not say.
    pub measure: Measure,
    /// Whether the scores are errors or costs.
    pub lower_is_better: bool,
    /// A table of meta-features, with a row for each dataset.
    pub features: Option<PathBuf>,
}

impl Import {
    /// The request with the command's defaults.
    pub fn new(knowledge: Option<PathBuf>, source: impl Into<PathBuf>) -> Self {
        let metakin_knowledge::Import { portfolio, measure, lower_is_better, features, .. } =
            Default::default();
        Self { knowledge, source: source.into(), portfolio, measure, lower_is_better, features }
    }

    /// Reads the results and stores them.
    pub fn run(self, listener: Listener<'_>) -> Result<Changed> {
        let mut import = metakin_knowledge::Import::default();
        (import.portfolio, import.features) = (self.portfolio, self.features);
        (import.measure, import.lower_is_better) = (self.measure, self.lower_is_better);
        let change = import.run(&self.source, &self.knowledge.ok_or(Error::ReadOnly)?)?;
        pass_on(&change.notes, listener);
        Ok(Changed { action: Action::Imported, datasets: change.datasets })
    }
}
