//! What is stored: datasets, results, and the recipes that made them.

use std::sync::Arc;

use metakin_core::data::table::Values;
use metakin_core::data::{Task, TaskKind};
use metakin_core::learners::{Learner, Portfolio};
use metakin_core::measures::Measure;
use metakin_core::meta::experience::Part;
use metakin_core::named;
use metakin_core::validation::{Outcome, Scores};
use serde::{Deserialize, Serialize};

/// A known table.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dataset {
    /// Its file's name without extensions.
    pub name: String,
    /// Datasets of one family share their origin.
    pub family: String,
    /// Where it comes from, for credit; may be empty.
    pub source: String,
    /// A hash of its labels and features; empty if it was imported.
    pub fingerprint: String,
    /// The labelled rows.
    pub rows: Option<u32>,
    /// The feature columns.
    pub columns: Option<u32>,
    /// The classes; `None` for a regression.
    pub classes: Option<u32>,
}

impl Dataset {
    pub(crate) fn of(task: &Task, source: &crate::Source) -> Self {
        Self {
            name: source.name.clone(),
            family: source.family.clone(),
            source: source.credit.clone(),
            fingerprint: fingerprint(task),
            rows: Some(task.n_rows() as u32),
            columns: Some(task.features().len() as u32),
            classes: task.numbers().is_none().then(|| task.n_classes() as u32),
        }
    }
}

/// A hash of all that results depend on. Names are left out, and so is the file's format.
fn fingerprint(task: &Task) -> String {
    let mut hasher = blake3::Hasher::new();
    let codes = |codes: &[u32]| codes.iter().flat_map(|code| code.to_le_bytes()).collect::<Vec<u8>>();
    hasher.update(&(task.n_rows() as u64).to_le_bytes()).update(&codes(task.strata().of_rows()));
    for column in task.features() {
        hasher.update(column.values.name().as_bytes()).update(&match &column.values {
            Values::Numeric(values) => {
                let bits = |value: &f64| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
                values.iter().flat_map(|value| bits(value).to_le_bytes()).collect()
            }
            Values::Categorical { codes: cells, .. } => codes(cells),
        });
    }
    // A task without these keeps the fingerprint that its features give it.
    let positive = task.has_own_positive().then(|| Vec::from_iter(task.positive()));
    for (name, ids) in [("groups", task.groups()), ("order", task.times()), ("positive", positive.as_deref())]
    {
        if let Some(ids) = ids {
            hasher.update(name.as_bytes()).update(&codes(ids));
        }
    }
    for number in task.weights().into_iter().chain(task.numbers()).flatten() {
        hasher.update(&number.to_le_bytes());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

named! {
    /// What a result is.
    pub enum Kind as "kind of result" {
        /// A part of a profile, stored as `f32`.
        Profile = "profile",
        /// A learner's scores on each fold and in each repeat, stored as `f64`.
        Scores = "scores",
        /// What one `tuned` learner predicted for each row, stored as `f32`. Such results are read as trials.
        Predictions = "predictions",
        /// The losses of all blends of the `tuned` learners, and their costs, stored as `f32`.
        Trials = "trials",
    }
}

/// How a result was made. A dataset has at most one result of each kind and name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Recipe {
    /// What the result is.
    pub kind: Kind,
    /// The part, or the learner.
    pub name: String,
    /// The revision of the algorithm.
    pub revision: u32,
    /// Its settings, as a JSON object.
    pub settings: String,
    /// What the numbers are: one of each, repeated for each fold, repeat or column.
    pub keys: Vec<String>,
}

/// The name under which a learner's scores are stored. Those that are not built in belong to their portfolio,
/// so that they can share a name with any other.
pub(crate) fn stored_name(portfolio: &str, learner: &str) -> String {
    if portfolio.parse::<Portfolio>().is_ok() { learner.to_owned() } else { format!("{portfolio}/{learner}") }
}

/// What the name of a built-in portfolio ends with, where its learners for regression are listed.
pub(crate) const FOR_REGRESSION: &str = "/regression";

/// The name under which a portfolio's learners for this kind of task are listed.
pub(crate) fn listed_name(portfolio: &str, kind: TaskKind) -> String {
    let has_own = kind == TaskKind::Regression && portfolio.parse::<Portfolio>().is_ok();
    portfolio.to_owned() + if has_own { FOR_REGRESSION } else { "" }
}

impl Recipe {
    /// Whether this release would compute it by the same algorithm. Results of algorithms that it does not have,
    /// such as other people's learners, never go out of date.
    pub fn is_current(&self) -> bool {
        match self.kind {
            Kind::Profile => (self.name.parse().ok())
                .is_none_or(|part: Part| self.revision == part.revision() && self.keys == part.keys()),
            Kind::Trials => {
                let revisions = self.keys.iter().map(|id| Some(Learner::named(id).ok()?.revision));
                revisions.sum::<Option<u32>>() == Some(self.revision)
            }
            Kind::Scores | Kind::Predictions => {
                Learner::named(&self.name).ok().is_none_or(|learner| self.revision == learner.revision)
            }
        }
    }
}

/// One result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// How it was made. The results of one reading of the store share their recipes.
    pub recipe: Arc<Recipe>,
    /// Its numbers, in the order of the recipe's keys; NaN where undefined.
    pub numbers: Vec<f64>,
    /// Why there are no numbers.
    pub failure: Option<String>,
    /// For scores, the mean time of one fit.
    pub fit_seconds: Option<f64>,
}

/// The measures whose scores are kept for each fold, since meta-labels rest on them.
fn of_folds(kind: TaskKind) -> &'static [Measure] {
    &Measure::of(kind)[..2]
}

/// The measures whose scores are kept for each repeat. Accuracy is the mean of its folds.
fn of_repeats(kind: TaskKind) -> impl Iterator<Item = Measure> {
    Measure::of(kind).iter().copied().filter(|&measure| measure != Measure::Accuracy)
}

/// What the key of a whole repeat's score starts with. That of a fold's is just the measure's name.
const POOLED: &str = "pooled ";

/// What a key of scores stands for.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Fold(Measure),
    Repeat(Measure),
    Unknown,
}

impl Slot {
    pub(crate) fn of(key: &str) -> Self {
        let named = |name: &str| Measure::ALL.iter().copied().find(|measure| measure.name() == name);
        let slot = key
            .strip_prefix(POOLED)
            .map_or_else(|| named(key).map(Self::Fold), |name| named(name).map(Self::Repeat));
        slot.unwrap_or(Self::Unknown)
    }
}

/// The keys of one repeat of this many folds.
pub(crate) fn score_keys(kind: TaskKind, n_folds: usize) -> Vec<String> {
    let of_folds = (0..n_folds).flat_map(|_| of_folds(kind).iter().map(Measure::to_string));
    of_folds.chain(of_repeats(kind).map(|measure| format!("{POOLED}{measure}"))).collect()
}

impl Record {
    /// The record of a learner's outcome under every measure, by a recipe with the keys that learning gives it.
    pub fn of_outcome(recipe: Recipe, outcome: Outcome) -> Self {
        let recipe = Arc::new(recipe);
        match outcome {
            Ok(scores) => {
                let mut numbers = Vec::new();
                let is_regression = scores.pooled(Measure::Accuracy).is_empty();
                let kind = if is_regression { TaskKind::Regression } else { TaskKind::Classification };
                for repeat in 0..scores.pooled(Measure::of(kind)[0]).len() {
                    let folds = repeat * scores.n_folds..(repeat + 1) * scores.n_folds;
                    for fold in folds {
                        numbers.extend(of_folds(kind).iter().map(|&measure| scores.of(measure)[fold]));
                    }
                    numbers.extend(of_repeats(kind).map(|measure| scores.pooled(measure)[repeat]));
                }
                Self { numbers, recipe, failure: None, fit_seconds: scores.fit_seconds }
            }
            Err(failure) => Self { recipe, numbers: Vec::new(), failure: Some(failure), fit_seconds: None },
        }
    }

    /// `slots` are those of its recipe.
    pub(crate) fn outcome(&self, n_folds: usize, slots: &[Slot]) -> Outcome {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let mut scores = Scores::new(n_folds);
        scores.fit_seconds = self.fit_seconds;
        for (&score, slot) in self.numbers.iter().zip(slots.iter().cycle()) {
            match *slot {
                Slot::Fold(measure) => scores.add_fold(measure, score),
                Slot::Repeat(measure) => scores.add_repeat(measure, score),
                Slot::Unknown => {}
            }
        }
        Ok(scores)
    }
}

impl Kind {
    pub(crate) fn encode(self, numbers: &[f64]) -> Vec<u8> {
        match self {
            Self::Profile | Self::Predictions | Self::Trials => {
                numbers.iter().flat_map(|&number| (number as f32).to_le_bytes()).collect()
            }
            Self::Scores => numbers.iter().flat_map(|number| number.to_le_bytes()).collect(),
        }
    }

    /// `None` unless the bytes are whole rows of `n_keys` numbers.
    pub(crate) fn decode(self, bytes: &[u8], n_keys: usize) -> Option<Vec<f64>> {
        let (numbers, rest): (Vec<f64>, _) = match self {
            Self::Profile | Self::Predictions | Self::Trials => (
                bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect(),
                bytes.len() % 4,
            ),
            Self::Scores => (
                bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect(),
                bytes.len() % 8,
            ),
        };
        (rest == 0 && numbers.len().is_multiple_of(n_keys)).then_some(numbers)
    }
}
