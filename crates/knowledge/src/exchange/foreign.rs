//! Other people's results, between their source and the store.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use metakin_core::measures::Measure;
use metakin_core::meta::experience::{Part, Quantity};
use metakin_core::numeric::statistics::extremes;

use crate::record::stored_name;
use crate::{Kind, Recipe, Record};

/// Results as a source has them.
#[derive(Default)]
pub(super) struct Foreign {
    pub learners: IndexSet<String>,
    pub measures: Vec<Measure>,
    /// For each dataset and learner, each run's value of each measure. NaN is a run that failed.
    pub scores: IndexMap<String, BTreeMap<usize, Vec<f64>>>,
    pub families: BTreeMap<String, String>,
    pub features: Option<Features>,
    pub lower_is_better: bool,
    /// What the source calls its scores, and whether they are running times.
    pub name: Option<String>,
    pub is_runtime: bool,
    /// Once they are normalised: what they are, if they are none of the measures.
    pub quantity: Option<Quantity>,
}

pub(super) struct Features {
    pub names: Vec<String>,
    pub values: BTreeMap<String, Vec<f64>>,
}

impl Foreign {
    pub(super) fn add(&mut self, dataset: String, learner: String, values: impl IntoIterator<Item = f64>) {
        let learner = self.learners.insert_full(learner).0;
        self.scores.entry(dataset).or_default().entry(learner).or_default().extend(values);
    }

    /// Makes higher better, and percentages fractions, unless there are log losses. Returns what it did.
    pub(super) fn normalise(&mut self) -> Option<String> {
        self.measures.iter().all(|measure| measure.is_maximised()).then_some(())?;
        let (least, greatest) = extremes(self.scores.values().flat_map(BTreeMap::values).flatten().copied());
        let name = self.name.as_deref().unwrap_or(if self.lower_is_better { "cost" } else { "score" });
        let quantity = Some(Quantity::new(name, self.lower_is_better, self.is_runtime));
        let may_be_shares = least >= 0.0 && !self.is_runtime;
        let (convert, note): (fn(f64) -> f64, _) = match (self.lower_is_better, may_be_shares, greatest) {
            (true, true, ..=1.0) => {
                (|error| 1.0 - error, "the scores are errors, and were stored as 1 − error")
            }
            (true, ..) => {
                self.quantity = quantity;
                (|cost| -cost, "the scores are costs, and stay in their own units")
            }
            (false, true, 2.0..=100.0) => {
                (|percent| percent / 100.0, "the scores look like percentages, and were divided by 100")
            }
            _ => {
                let least_possible = if self.measures[0].is_percentage() { 0.0 } else { f64::MIN };
                self.quantity =
                    quantity.filter(|_| greatest > 1.0 || least < least_possible || self.is_runtime);
                return None;
            }
        };
        self.scores
            .values_mut()
            .flat_map(BTreeMap::values_mut)
            .flatten()
            .for_each(|score| *score = convert(*score));
        Some(note.to_owned())
    }

    pub(super) fn records(&self, dataset: &str, portfolio: &str) -> Vec<Record> {
        let recipe = |kind, name: String, keys| {
            let quantity = self.quantity.as_ref().filter(|_| kind == Kind::Scores);
            let settings =
                quantity.map_or("{}".to_owned(), |own| serde_json::json!({"quantity": own}).to_string());
            Recipe { kind, name, revision: 0, settings, keys }.into()
        };
        let of_learner = |(index, learner): (usize, &String)| {
            let numbers = self.scores[dataset]
                .get(&index)
                .filter(|scores| scores.iter().all(|score| score.is_finite()));
            Record {
                recipe: recipe(
                    Kind::Scores,
                    stored_name(portfolio, learner),
                    self.measures.iter().map(Measure::to_string).collect(),
                ),
                numbers: numbers.cloned().unwrap_or_default(),
                failure: numbers.is_none().then(|| "the source has no score".to_owned()),
                fit_seconds: None,
            }
        };
        let features = self.features.as_ref().and_then(|Features { names, values }| {
            let recipe = recipe(Kind::Profile, imported_name(portfolio), names.clone());
            Some(Record { recipe, numbers: values.get(dataset)?.clone(), failure: None, fit_seconds: None })
        });
        self.learners.iter().enumerate().map(of_learner).chain(features).collect()
    }
}

/// The name under which the meta-features that came with a portfolio are stored.
pub(crate) fn imported_name(portfolio: &str) -> String {
    format!("{} with {portfolio}", Part::Imported)
}
