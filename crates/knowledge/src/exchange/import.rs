//! Other people's results as a portfolio.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use metakin_core::measures::Measure;

use super::{Change, aslib, tables};
use crate::{Dataset, Error, KnowledgeBase, Result};

/// How to take in other people's results.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Import {
    /// The name of the portfolio that they make; that of their file or folder if `None`.
    pub portfolio: Option<String>,
    /// What the scores count as, where the source does not say.
    pub measure: Measure,
    /// Whether the scores of a CSV table are errors or costs.
    pub lower_is_better: bool,
    /// A CSV table of meta-features, with a row for each dataset.
    pub features: Option<PathBuf>,
}

impl Import {
    /// Reads an ASlib scenario (a folder) or a CSV table, and adds it as a portfolio to the knowledge base at
    /// `destination`, which is made if need be. A dataset that is known already keeps all that it has.
    pub fn run(&self, source: &Path, destination: &Path) -> Result<Change> {
        let mut foreign = if source.is_dir() {
            aslib::read(source, self.measure)?
        } else {
            tables::read_scores(source, self.measure)?
        };
        if let Some(path) = &self.features {
            foreign.features = Some(tables::read_features(path)?);
        }
        if foreign.learners.len() < 2 {
            return Err(Error::file(source, "it needs the scores of at least two learners"));
        }
        foreign.lower_is_better |= self.lower_is_better;
        let mut notes = Vec::from_iter(foreign.normalise());
        let mut portfolio = self
            .portfolio
            .clone()
            .unwrap_or_else(|| metakin_read::dataset_name(&source.canonicalize().unwrap_or(source.into())));
        if portfolio.parse::<metakin_core::learners::Portfolio>().is_ok() {
            portfolio += "-imported";
            notes.push(format!("the name of a built-in portfolio is taken, so this one is '{portfolio}'"));
        }
        let mut knowledge = KnowledgeBase::open_or_create(destination)?;
        let known = knowledge.datasets_by_name()?;
        let entry = |name: &String| {
            let family = foreign.families.get(name).unwrap_or(name).clone();
            let new =
                || Dataset { name: name.clone(), family, source: portfolio.clone(), ..Dataset::default() };
            (known.get(name).cloned().unwrap_or_else(new), foreign.records(name, &portfolio))
        };
        let portfolios = BTreeMap::from([(portfolio.clone(), foreign.learners.iter().cloned().collect())]);
        let change = knowledge.add(foreign.scores.keys().map(entry).collect(), portfolios)?;
        notes.extend(change.notes);
        Ok(Change { notes, ..change })
    }
}
