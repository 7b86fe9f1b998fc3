//! Meta-features: numbers that describe a task.
//!
//! Each is one [`MetaFeature`] of the [`catalogue`], declared in the module of its group; listings, the
//! reference page and the shared tests all read that. A [`Query`] picks entries and describes a task with
//! them. Entries draw on the lazy intermediates of a view, so only what is asked for is computed, and once.

mod beta;
mod clustering;
pub(crate) mod complexity;
mod concept;
mod general;
pub(crate) mod information;
mod landmarking;
mod learner_metric;
mod model_based;
mod nearest;
mod outputs;
mod query;
pub(crate) mod regression;
pub(crate) mod selection;
mod statistical;
mod summary;
mod view;

pub use complexity::imbalance;
pub use query::{Description, Query};
pub(crate) use regression::OF_REGRESSION;
pub use selection::CONVENTIONAL;
pub use summary::Summary;
pub(crate) use view::View;

use std::sync::LazyLock;

use serde::Serialize;

use crate::data::TaskKind;
use crate::named;

named! {
    /// A group of meta-features. All but the last three have pymfe's names.
    pub enum Group as "group" {
        /// Counts of rows, columns and classes.
        General = "general",
        /// Moments, correlations and discriminants.
        Statistical = "statistical",
        /// Entropies of binned columns.
        InfoTheory = "info-theory",
        /// The shape of a decision tree.
        ModelBased = "model-based",
        /// The accuracies of simple learners.
        Landmarking = "landmarking",
        /// The ranks of those accuracies.
        Relative = "relative",
        /// How good a clustering the classes are.
        Clustering = "clustering",
        /// How labels vary among neighbours.
        Concept = "concept",
        /// How often values occur, alone and in pairs.
        Itemset = "itemset",
        /// The 22 measures of Lorena et al.
        Complexity = "complexity",
        /// The neighbourhood ratio of Chen et al.
        Beta = "beta",
        /// A learner paired with a metric of its model.
        LearnerMetric = "learner-metric",
        /// The 12 measures of Lorena et al. for regression.
        Regression = "regression",
    }
}

named! {
    /// How a meta-feature's time grows with the rows.
    pub enum Cost as "cost" {
        /// About in proportion. It sees all rows.
        Linear = "linear",
        /// The cost of fitting a model. It sees a sample of a large task.
        Model = "model",
        /// With their square. It sees a sample of a large task.
        Quadratic = "quadratic",
    }
}

/// One entry of the catalogue.
#[derive(Serialize)]
pub struct MetaFeature {
    /// Its name: pymfe's, where pymfe has one.
    pub id: String,
    /// Its group.
    pub group: Group,
    /// What it is, in a line.
    pub meaning: String,
    /// Where it is defined.
    pub source: &'static str,
    /// The least value that it can take; `None` if there is no bound.
    pub min: Option<f64>,
    /// The greatest value that it can take; `None` if there is no bound.
    pub max: Option<f64>,
    /// How its time grows.
    pub cost: Cost,
    /// Whether it depends on the labels.
    pub needs_target: bool,
    /// The only kind of task for which it is defined, if there is one.
    pub task: Option<TaskKind>,
    /// Whether it has a value for each column, row, class or fold, which summaries turn into outputs.
    pub summarised: bool,
    /// Whether its group includes it. If not, it is computed only when asked for by id.
    pub in_group: bool,
    #[serde(skip)]
    compute: Box<dyn Fn(&View<'_>) -> Computed + Send + Sync>,
}

impl MetaFeature {
    /// Its range, such as `[0, 1]` or `[1, ∞)`.
    pub fn range(&self) -> String {
        let low = self.min.map_or("(−∞".to_owned(), |min| format!("[{min}"));
        format!("{low}, {}", self.max.map_or("∞)".to_owned(), |max| format!("{max}]")))
    }
}

/// What an entry computes.
pub(crate) enum Value {
    One(f64),
    /// One for each column, row, class or fold, to be summarised. NaN is one that is undefined.
    Many(Vec<f64>),
    /// A fixed series, each value with a number to be added to the id.
    Numbered(Vec<(usize, f64)>),
    /// The rank of the summaries of list `own` among those of all the lists.
    Rank {
        own: usize,
        among: Vec<Vec<f64>>,
    },
}

/// Why a value is undefined.
pub(crate) type Reason = &'static str;

pub(crate) type Computed = Result<Value, Reason>;

fn one(value: f64) -> Computed {
    Ok(Value::One(value))
}

fn count(count: usize) -> Computed {
    one(count as f64)
}

/// `numerator / denominator`, which is undefined for this reason if the denominator is zero.
fn ratio(numerator: f64, denominator: f64, reason: Reason) -> Computed {
    if denominator == 0.0 { Err(reason) } else { one(numerator / denominator) }
}

/// Values of which at least one is defined.
fn many(values: impl IntoIterator<Item = f64>) -> Computed {
    Ok(Value::Many(values.into_iter().collect()))
}

/// Values that are undefined for this reason if none is a number.
fn some(values: impl IntoIterator<Item = f64>, reason: Reason) -> Computed {
    let values: Vec<f64> = values.into_iter().collect();
    if values.iter().all(|value| value.is_nan()) { Err(reason) } else { Ok(Value::Many(values)) }
}

type Range = (Option<f64>, Option<f64>);

const UNIT: Range = (Some(0.0), Some(1.0));
const SIGNED_UNIT: Range = (Some(-1.0), Some(1.0));
const NOT_NEGATIVE: Range = (Some(0.0), None);
const FROM_ONE: Range = (Some(1.0), None);
const ANY: Range = (None, None);

/// The survey that defines most of pymfe's measures.
const RIVOLLI: &str = "Rivolli et al. (2018), as pymfe has it";

/// Adds entries that share a group, a source, a cost and a need for the target.
struct Section<'a> {
    entries: &'a mut Vec<MetaFeature>,
    group: Group,
    source: &'static str,
    cost: Cost,
    needs_target: bool,
    /// The kind of target that they need, if they need one and not any will do.
    task: Option<TaskKind>,
}

impl<'a> Section<'a> {
    fn new(entries: &'a mut Vec<MetaFeature>, group: Group, source: &'static str, cost: Cost) -> Self {
        Self { entries, group, source, cost, needs_target: true, task: Some(TaskKind::Classification) }
    }

    fn add_many(
        &mut self,
        id: &str,
        range: Range,
        meaning: &str,
        compute: impl Fn(&View<'_>) -> Computed + Send + Sync + 'static,
    ) {
        self.add(id, range, meaning, compute).summarised = true;
    }

    fn add(
        &mut self,
        id: &str,
        (min, max): Range,
        meaning: &str,
        compute: impl Fn(&View<'_>) -> Computed + Send + Sync + 'static,
    ) -> &mut MetaFeature {
        let Self { group, source, cost, needs_target, task, .. } = *self;
        let (id, meaning, compute) = (id.to_owned(), meaning.to_owned(), Box::new(compute));
        self.entries.push_mut(MetaFeature {
            id,
            group,
            meaning,
            source,
            min,
            max,
            cost,
            needs_target,
            task: task.filter(|_| needs_target),
            summarised: false,
            in_group: true,
            compute,
        })
    }
}

/// Every meta-feature, group by group.
pub fn catalogue() -> &'static [MetaFeature] {
    static CATALOGUE: LazyLock<Vec<MetaFeature>> = LazyLock::new(|| {
        let mut entries = Vec::new();
        let modules = [
            general::register,
            statistical::register,
            information::register,
            model_based::register,
            landmarking::register,
            clustering::register,
            concept::register,
            complexity::register,
            beta::register,
            learner_metric::register,
            regression::register,
        ];
        modules.iter().for_each(|register| register(&mut entries));
        entries.sort_by_key(|entry| entry.group);
        entries
    });
    &CATALOGUE
}
