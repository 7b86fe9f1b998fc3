//! The JSON header of format 1: the classes, the schema, and what is kept of the training.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    classes: Vec<String>,
    label_type: LabelType,
    training: Training,
    schema: Schema,
}

impl Header {
    /// One for each class, or a regression's one.
    pub(super) fn n_outputs(&self) -> usize {
        self.classes.len().max(1)
    }

    pub(super) fn is_regression(&self) -> bool {
        self.classes.is_empty() && matches!(self.training.measure, Measure::Rmse | Measure::Mae | Measure::R2)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum LabelType {
    Text,
    Integer,
    Number,
    Boolean,
}

#[derive(Serialize, Deserialize)]
struct Training {
    release: String,
    rows: usize,
    seed: u64,
    measure: Measure,
    expected_score: f64,
    low: f64,
    high: f64,
    baseline: f64,
    warnings: Vec<String>,
    positive: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Decision>,
    weight_by: Option<String>,
    summary: Option<Summary>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Measure {
    Accuracy,
    BalancedAccuracy,
    RocAuc,
    AveragePrecision,
    LogLoss,
    F1,
    Mcc,
    Rmse,
    Mae,
    R2,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "kebab-case")]
enum Decision {
    MostProbable,
    Threshold { class: u32, threshold: f64 },
    Balanced { shares: Vec<f64>, exponent: f64 },
}

#[derive(Serialize, Deserialize)]
struct Summary {
    sketches: Vec<Sketch>,
    typical: Vec<[Option<f64>; 5]>,
    hashes: Vec<u32>,
    repeated: f64,
}

#[derive(Serialize, Deserialize)]
struct Sketch {
    cuts: Option<Vec<f64>>,
    counts: Vec<usize>,
    #[serde(default)]
    once: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Schema {
    features: Vec<Feature>,
    target: Option<String>,
    target_rule: Option<Rule>,
    dropped: Vec<Dropped>,
    columns: Vec<String>,
    target_position: Option<usize>,
    has_names: bool,
    missing: Vec<String>,
    not_missing: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Feature {
    name: String,
    repeats: Option<(String, usize)>,
    rule: Rule,
    levels: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Dropped {
    name: String,
    reason: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Rule {
    Numbers { decimal: DecimalMark, unit: Option<String> },
    Dates { order: Option<DateOrder> },
    Categories { joining: Joining },
    Text,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum DecimalMark {
    Point,
    Comma,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Joining {
    Exact,
    Booleans,
    Words,
    All,
}
