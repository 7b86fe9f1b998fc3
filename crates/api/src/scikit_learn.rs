//! What scikit-learn needs to reproduce a recommended learner on the user's own table.

use std::collections::{BTreeMap, HashMap, HashSet};

use metakin_core::data::Imputation;
use metakin_core::learners::Learner;
use metakin_core::meta::recommendation::{Ranked, Recommendation, code};
use metakin_read::{DecimalMark, Feature, Joining, Loaded, Rule};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// The parts from which Python builds the pipeline of any ranked learner.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Recipe {
    /// By learner: the call that makes its estimator, and the `scale` that its transformer needs.
    pub estimators: BTreeMap<String, (String, &'static str)>,
    /// By learner, if its threshold was tuned: the arguments of `ThresholdPipeline`.
    pub decisions: BTreeMap<String, Value>,
    /// The transformer's arguments, other than its columns and that scale.
    pub arguments: Map<String, Value>,
}

/// Gives a recommendation the code that suits how its table was read, and returns the recipe of its estimators.
pub(crate) fn complete(recommendation: &mut Recommendation, loaded: &Loaded, seed: u64) -> Recipe {
    let (task, schema, mut arguments) = (&loaded.prepared.task, &loaded.schema, reading(loaded));
    let originals = recommendation.ranking.iter().filter(|ranked| ranked.scikit_learn.is_some());
    let learners: Vec<&Learner> =
        originals.filter_map(|ranked| Learner::named(&ranked.learner).ok()).collect();
    let columns = json!(schema.columns);
    if let Some(first) = learners.first().filter(|_| recommendation.code.is_some()) {
        let of_feature =
            loaded.quirks.of_features.first().map(|(name, quirk)| format!("column '{name}' {quirk}"));
        let positions: HashMap<&String, usize> = schema.columns.iter().zip(0..).collect();
        let unnamed = (!schema.has_names).then_some(("columns", &columns));
        let frame = code::Frame {
            positions: unnamed.and_then(|_| {
                schema.features.iter().map(|feature| positions.get(&feature.name).copied()).collect()
            }),
            obstacle: of_feature.or(loaded.quirks.of_source.map(str::to_owned)),
            arguments: (arguments.iter().map(|(name, value)| (&**name, value)).chain(unnamed))
                .map(|(name, value)| format!("{name}={}", python(value)))
                .collect(),
        };
        recommendation.code = code::script(first, &recommendation.ranking[0].decision, task, &frame, seed);
    }
    arguments.insert("columns".to_owned(), columns);
    arguments.extend((task.imputation() == Imputation::Mode).then(|| ("impute".to_owned(), json!("mode"))));
    let estimator = |learner: &&Learner| {
        let scale = if code::needs_robust_scaling(learner) { "robust" } else { "standard" };
        Some((learner.id.to_owned(), (code::estimator(learner, task, seed)?, scale)))
    };
    let decision = |Ranked { learner, decision, .. }: &Ranked| {
        let positive = task.positive().map(|class| &task.classes()[class as usize]);
        let by_threshold =
            decision.threshold().map(|threshold| json!({"positive": positive, "threshold": threshold}));
        Some((
            learner.clone(),
            by_threshold.or(decision.exponent().map(|balance| json!({"balance": balance})))?,
        ))
    };
    let decisions = recommendation.ranking.iter().filter_map(decision).collect();
    Recipe { decisions, estimators: learners.iter().filter_map(estimator).collect(), arguments }
}

/// The arguments that tell the transformer what reading decided, where other rows might not show it.
fn reading(Loaded { schema, quirks, .. }: &Loaded) -> Map<String, Value> {
    let has_quirk: HashSet<&String> = quirks.of_features.iter().map(|(name, _)| name).collect();
    let rule = |Feature { name, repeats, rule, levels, .. }: &Feature| {
        let goes_without_saying = match rule {
            Rule::Numbers { decimal, unit } => {
                *decimal == DecimalMark::Point && unit.is_none() && !has_quirk.contains(name)
            }
            Rule::Categories { joining: Joining::Booleans } => {
                levels.iter().map(|level| level.to_lowercase()).collect::<HashSet<_>>().len() == levels.len()
            }
            Rule::Categories { joining } => *joining == Joining::Words,
            _ => false,
        };
        let mut entry = json!(rule).as_object().filter(|_| !goes_without_saying).cloned().unwrap_or_default();
        entry.retain(|_, value| !value.is_null());
        entry.extend(repeats.as_ref().map(|repeats| ("repeats".to_owned(), json!(repeats))));
        (!entry.is_empty()).then(|| (name.clone(), Value::from(entry)))
    };
    let distinct = |marks: &[String]| {
        Value::from_iter(indexmap::IndexSet::<&str>::from_iter(marks.iter().map(String::as_str)))
    };
    let rules = Value::from(Map::from_iter(schema.features.iter().filter_map(rule)));
    let all = [
        ("missing", distinct(&schema.missing)),
        ("not_missing", distinct(&schema.not_missing)),
        ("rules", rules),
    ];
    all.into_iter()
        .filter(|(_, value)| *value != json!([]) && *value != json!({}))
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

/// Strings, numbers, lists and objects as Python writes them.
fn python(value: &Value) -> String {
    match value {
        Value::String(text) => code::literal(text),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(python)).join(", ")),
        Value::Object(entries) => {
            let entries =
                entries.iter().map(|(key, value)| format!("{}: {}", code::literal(key), python(value)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        Value::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
        other => other.to_string(),
    }
}
