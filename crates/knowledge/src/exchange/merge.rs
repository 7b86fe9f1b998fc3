//! Adds what another knowledge base, or an import, knows.

use std::collections::BTreeMap;

use crate::trials::is_tuned;
use crate::{Dataset, Error, KnowledgeBase, Record, Result};

/// What a change to a knowledge base did.
#[derive(Debug, Clone, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The datasets that it touched.
    pub datasets: usize,
    /// What was converted or left as it was.
    pub notes: Vec<String>,
}

impl KnowledgeBase {
    /// Adds all that `other` knows, in one transaction. Where both have a result, this one's stays unless only
    /// the other's is current.
    ///
    /// # Errors
    /// If the two give one name to different tables or portfolios; nothing is changed then.
    pub fn merge(&mut self, other: &Self) -> Result<Change> {
        let mut records = other.all_records()?;
        let entry = |dataset: Dataset| {
            let records = records.remove(&dataset.name).unwrap_or_default();
            (dataset, records)
        };
        let (mut portfolios, own) = (other.portfolios()?, self.portfolios()?);
        // Trials name their own learners, so two lists of `tuned` ones need not agree.
        portfolios.retain(|name, _| !(is_tuned(name) && own.contains_key(name)));
        self.add(other.datasets()?.into_iter().map(entry).collect(), portfolios)
    }

    pub(super) fn add(
        &mut self,
        mut entries: Vec<(Dataset, Vec<Record>)>,
        portfolios: BTreeMap<String, Vec<String>>,
    ) -> Result<Change> {
        let clash = |problem: String| Error::File {
            path: self.name().to_owned(),
            problem: format!("{problem}, so nothing was changed"),
        };
        let (known, stored) = (self.datasets_by_name()?, self.all_records()?);
        if let Some((name, _)) = self
            .portfolios()?
            .iter()
            .find(|(name, learners)| portfolios.get(*name).is_some_and(|new| new != *learners))
        {
            return Err(clash(format!("it has a portfolio '{name}' of other learners")));
        }
        let mut n_kept = 0;
        for (dataset, records) in &mut entries {
            let Some(known) = known.get(&dataset.name) else { continue };
            if known.fingerprint != dataset.fingerprint {
                return Err(clash(format!(
                    "it has another table named '{}' (`knowledge remove` forgets one)",
                    dataset.name
                )));
            }
            dataset.clone_from(known);
            records.retain(|new| {
                let same_slot = |old: &&Record| {
                    (old.recipe.kind, &old.recipe.name) == (new.recipe.kind, &new.recipe.name)
                };
                let Some(old) = stored.get(&dataset.name).and_then(|records| records.iter().find(same_slot))
                else {
                    return true;
                };
                let replaces = new.recipe.is_current() && !old.recipe.is_current();
                n_kept += usize::from(
                    !replaces && old.recipe.kind.encode(&old.numbers) != new.recipe.kind.encode(&new.numbers),
                );
                replaces
            });
        }
        self.put_all(entries.iter().map(|(dataset, records)| (dataset, &records[..])), &portfolios)?;
        let note = (n_kept > 0)
            .then(|| format!("{n_kept} results were there already with other values, and stay as they were"));
        Ok(Change { datasets: entries.len(), notes: Vec::from_iter(note) })
    }
}
