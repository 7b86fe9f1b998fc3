//! Reads the store as experience, keeping only what can be reproduced on a new task.

use std::collections::BTreeMap;
use std::sync::Arc;

use metakin_core::data::TaskKind;
use metakin_core::learners::Portfolio;
use metakin_core::meta::experience::{Experience, Known, Part, Profile, ProfileSettings, Quantity};
use serde_json::Value;

use crate::record::{FOR_REGRESSION, Slot, listed_name, stored_name};
use crate::trials::is_tuned;
use crate::{Kind, KnowledgeBase, Recipe, Record, Result};

/// What a recipe's text says, parsed once for all its results.
struct Understood {
    /// For a part that this release computes in the same way, its settings.
    settings: Option<ProfileSettings>,
    n_folds: usize,
    slots: Vec<Slot>,
    quantity: Option<Quantity>,
}

impl Understood {
    fn of(recipe: &Recipe) -> Self {
        let mut settings: serde_json::Map<String, Value> =
            serde_json::from_str(&recipe.settings).unwrap_or_default();
        let n_folds = settings.get("folds").and_then(Value::as_u64).unwrap_or(1).max(1) as usize;
        // Another seed draws another sample of the same quantity, so it is no obstacle.
        settings.remove("seed");
        // Nor is the treatment of copies, since trial runs are set against scores that had the same.
        settings.remove("copies");
        Self {
            quantity: settings.remove("quantity").and_then(|own| serde_json::from_value(own).ok()),
            settings: serde_json::from_value(settings.into()).ok().filter(|_| recipe.is_current()),
            n_folds,
            slots: recipe.keys.iter().map(|key| Slot::of(key)).collect(),
        }
    }
}

impl KnowledgeBase {
    /// What is known about a portfolio of classifiers. Without a name: the default one if it is there, else the first.
    ///
    /// Of each part of the profiles, only values of the current revision and the most common settings are kept.
    pub fn experience(&self, portfolio: Option<&str>) -> Result<Experience> {
        self.experience_for(TaskKind::Classification, portfolio)
    }

    /// What it knows of a portfolio on this kind of task. Only values of the current revision and the most common
    /// settings are kept.
    pub fn experience_for(&self, kind: TaskKind, portfolio: Option<&str>) -> Result<Experience> {
        let (portfolio, learners) = self.portfolio(kind, portfolio)?;
        let records = self.records()?;
        let mut understood = BTreeMap::new();
        for record in records.values().flatten() {
            understood.entry(Arc::as_ptr(&record.recipe)).or_insert_with(|| Understood::of(&record.recipe));
        }
        let understood = |record: &Record| &understood[&Arc::as_ptr(&record.recipe)];
        let (refresh, imported) =
            (self.refresh(kind, &portfolio), crate::exchange::imported_name(&portfolio));
        let mut experience = Experience { portfolio, refresh, ..Experience::default() };
        for part in Part::computed(kind) {
            let stored = records.values().filter_map(|records| find(records, Kind::Profile, part.name()));
            let all: Vec<Option<ProfileSettings>> =
                stored.map(|record| understood(record).settings).collect();
            let common = most_common(all.iter().flatten().copied());
            experience.outdated.insert(
                part,
                all.iter().filter(|&&settings| settings.is_none() || settings != common).count(),
            );
            experience.settings.extend(common.map(|settings| (part, settings)));
        }
        for dataset in self.datasets()? {
            let Some(records) = records.get(&dataset.name) else { continue };
            let outcome = |learner: &String| {
                let learner = &stored_name(&experience.portfolio, learner);
                find(records, Kind::Scores, learner)
                    .map(|record| record.outcome(understood(record).n_folds, &understood(record).slots))
            };
            let Some(outcomes) = learners.iter().map(outcome).collect() else { continue };
            let quantity = |learner: &String| {
                let record = find(records, Kind::Scores, &stored_name(&experience.portfolio, learner))?;
                // Stores without the setting hold costs as accuracies below zero.
                let is_negated =
                    record.recipe.keys == ["accuracy"] && record.numbers.iter().any(|&score| score < 0.0);
                understood(record).quantity.clone().or(is_negated.then(|| Quantity::new("cost", true, false)))
            };
            experience.quantity = experience.quantity.take().or_else(|| learners.iter().find_map(quantity));
            let part = |(&part, &settings): (&Part, &ProfileSettings)| {
                let record = find(records, Kind::Profile, part.name())?;
                let usable = understood(record).settings == Some(settings) && !record.numbers.is_empty();
                usable.then(|| (part, record.numbers.clone()))
            };
            let mut profile: Profile = experience.settings.iter().filter_map(part).collect();
            if let Some(Record { recipe, numbers, .. }) = find(records, Kind::Profile, &imported) {
                if experience.imported_keys.is_empty() {
                    experience.imported_keys.clone_from(&recipe.keys);
                }
                profile.extend(
                    (recipe.keys == experience.imported_keys).then(|| (Part::Imported, numbers.clone())),
                );
            }
            experience.tasks.push(Known { name: dataset.name, family: dataset.family, profile, outcomes });
        }
        Ok(Experience { learners, ..experience })
    }

    /// The kind of task of all its portfolios' learners: classification, unless it has only those of regression.
    pub fn kind(&self) -> Result<TaskKind> {
        let portfolios = self.portfolios()?;
        let is_regression =
            !portfolios.is_empty() && portfolios.keys().all(|name| name.contains(FOR_REGRESSION));
        Ok(if is_regression { TaskKind::Regression } else { TaskKind::Classification })
    }

    fn portfolio(&self, kind: TaskKind, wanted: Option<&str>) -> Result<(String, Vec<String>)> {
        let of_kind = |(listed, learners): (String, Vec<String>)| {
            let name = listed.strip_suffix(FOR_REGRESSION).unwrap_or(&listed);
            let is_of_kind = listed_name(name, kind) == listed && !is_tuned(&listed);
            is_of_kind.then(|| (name.to_owned(), learners))
        };
        let mut portfolios = BTreeMap::from_iter(self.portfolios()?.into_iter().filter_map(of_kind));
        if wanted == Some(Portfolio::Tuned.name()) {
            let problem = "the 'tuned' portfolio has trials in place of scores, so only `fit`, `recommend`, `report` and `evaluate` can use it";
            return Err(metakin_core::base::Error::LacksKnowledge(problem.to_owned()).into());
        }
        let name = wanted.unwrap_or(Portfolio::default().name());
        if let Some(found) =
            portfolios.remove_entry(name).or_else(|| wanted.is_none().then(|| portfolios.pop_first())?)
        {
            return Ok(found);
        }
        if let Ok(portfolio) = name.parse::<Portfolio>() {
            portfolio.learners_for(kind)?;
        } else {
            return Err(metakin_core::base::Error::unknown(
                "portfolio",
                name,
                portfolios.keys().map(String::as_str),
            )
            .into());
        }
        let problem = format!(
            "{} has no scores of the '{name}' portfolio{}; add them with `{}`",
            self.name(),
            if kind == TaskKind::Regression { " for regression" } else { "" },
            self.refresh(kind, name)
        );
        Err(metakin_core::base::Error::LacksKnowledge(problem).into())
    }

    fn refresh(&self, kind: TaskKind, portfolio: &str) -> String {
        let flag = portfolio
            .parse::<Portfolio>()
            .map(|portfolio| format!(" --portfolio {portfolio}"))
            .unwrap_or_default();
        let task = if kind == TaskKind::Regression { " --task regression" } else { "" };
        format!(
            "metakin learn TABLES --knowledge {}{flag}{task}",
            metakin_core::base::shell::path(self.path().unwrap_or("FILE"))
        )
    }
}

fn find<'a>(records: &'a [Record], kind: Kind, name: &str) -> Option<&'a Record> {
    records.iter().find(|record| record.recipe.kind == kind && record.recipe.name == name)
}

fn most_common(all: impl Iterator<Item = ProfileSettings>) -> Option<ProfileSettings> {
    let mut tally: Vec<(ProfileSettings, usize)> = Vec::new();
    for settings in all {
        match tally.iter_mut().find(|(known, _)| *known == settings) {
            Some((_, count)) => *count += 1,
            None => tally.push((settings, 1)),
        }
    }
    tally.into_iter().max_by_key(|&(_, count)| count).map(|(settings, _)| settings)
}
