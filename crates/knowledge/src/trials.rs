//! The trials of the `tuned` learners that a knowledge base holds, and the policy that they teach.

use std::collections::BTreeMap;
use std::sync::Arc;

use metakin_core::data::TaskKind;
use metakin_core::learners::{Learner, Portfolio};
use metakin_core::meta::experience::{Known, KnownTrials, Trials};
use metakin_core::meta::policy::{PARTS, Policy};

use crate::{Dataset, Kind, KnowledgeBase, Record, Result};

/// Whether a listed portfolio is `tuned`, for some kind or size of task.
pub(crate) fn is_tuned(listed: &str) -> bool {
    listed.split('/').next() == Some(Portfolio::Tuned.name())
}

impl KnowledgeBase {
    /// The policy that its tasks of this kind teach, if any has trials.
    pub fn policy(&self, kind: TaskKind) -> Result<Option<Policy>> {
        Ok(Policy::new(&self.read_trials(kind, &[Kind::Trials, Kind::Predictions])?))
    }

    /// Each task of this kind that has trials, with those parts of its profile that a policy can be given.
    pub fn trials(&self, kind: TaskKind) -> Result<Vec<KnownTrials>> {
        self.read_trials(kind, &[Kind::Trials, Kind::Predictions, Kind::Profile])
    }

    /// Trials count whatever their revision, since what a learner adds changes little with it.
    fn read_trials(&self, kind: TaskKind, kinds: &[Kind]) -> Result<Vec<KnownTrials>> {
        let (mut records, mut learners) = (self.read_records(kinds, Some(kind))?, BTreeMap::new());
        let task = |Dataset { name, family, .. }: Dataset| {
            let records = records.remove(&name)?;
            let of_kind = |kind: Kind| records.iter().filter(move |record| record.recipe.kind == kind);
            let stored = of_kind(Kind::Trials).find_map(|Record { recipe, numbers, .. }| {
                let named =
                    || recipe.keys.iter().map(|id| Learner::named(id).ok()).collect::<Option<Vec<_>>>();
                Trials::from_numbers(
                    learners.entry(Arc::as_ptr(recipe)).or_insert_with(named).as_ref()?,
                    numbers,
                )
            });
            let by_row = of_kind(Kind::Predictions)
                .filter_map(|own| Some((Learner::named(&own.recipe.name).ok()?, &own.numbers[..])));
            let trials =
                stored.or_else(|| Trials::from_rows(by_row)).filter(|trials| trials.kind() == kind)?;
            let part = |own: &Record| {
                let part = PARTS.into_iter().find(|part| part.name() == own.recipe.name)?;
                (own.recipe.is_current() && !own.numbers.is_empty()).then(|| (part, own.numbers.clone()))
            };
            let profile = of_kind(Kind::Profile).filter_map(part).collect();
            Some(KnownTrials {
                known: Known { name, family, profile, outcomes: Vec::new() },
                trials: trials.into(),
            })
        };
        Ok(self.datasets()?.into_iter().filter_map(task).collect())
    }
}
