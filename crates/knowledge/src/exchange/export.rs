//! A portfolio's results as an ASlib scenario.

use std::fmt::Write;

use metakin_core::experience::{Case, Part, family_folds};
use metakin_core::{Experience, Measure, TTest};

use crate::Result;

/// The files of an ASlib scenario with this portfolio's mean scores, as `(name, content)`.
///
/// Its features are the parts of the profiles that every task has, column descriptors aside, and its folds keep
/// families whole.
pub fn export(experience: &Experience, measure: Measure) -> Result<Vec<(&'static str, String)>> {
    let (cases, _) = experience.cases(&[], measure, TTest::default())?;
    let cases: Vec<&Case<'_>> = cases.iter().collect();
    let is_common = |part: &&Part| {
        **part != Part::Columns && cases.iter().all(|case| case.known.profile.contains_key(part))
    };
    let parts: Vec<Part> = Part::ALL.iter().filter(is_common).copied().collect();
    let keys = |&part: &Part| match part {
        Part::Imported => experience.imported_keys.clone(),
        _ => part.keys().iter().map(|key| format!("{part}.{key}")).collect(),
    };
    let features: Vec<String> = parts.iter().flat_map(keys).collect();
    let (folds, performance) = (family_folds(&cases, 10, 0)?.0, measure.identifier());

    let attributes = format!(
        "@attribute algorithm string\n@attribute {performance} numeric\n@attribute runstatus {STATUSES}\n"
    );
    let mut runs = header("algorithm_runs", &attributes);
    let mut values = header(
        "feature_values",
        &features.iter().map(|name| format!("@attribute {} numeric\n", quoted(name))).collect::<String>(),
    );
    let mut statuses = header("feature_runstatus", &format!("@attribute all {STATUSES}\n"));
    let mut splits = header("cv", "@attribute fold numeric\n");
    for (case, fold) in cases.iter().zip(folds) {
        let row = |file: &mut String, cells: String| {
            writeln!(file, "{},1{cells}", quoted(&case.known.name)).expect("a string takes any text")
        };
        for ((learner, outcome), score) in
            experience.learners.iter().zip(&case.known.outcomes).zip(&case.scores)
        {
            row(
                &mut runs,
                format!(",{},{score},{}", quoted(learner), if outcome.is_ok() { "ok" } else { "crash" }),
            );
        }
        let numbers = parts.iter().flat_map(|part| &case.known.profile[part]);
        row(
            &mut values,
            numbers
                .map(|&value| if value.is_nan() { ",?".to_owned() } else { format!(",{}", value as f32) })
                .collect(),
        );
        row(&mut statuses, ",ok".to_owned());
        row(&mut splits, format!(",{}", fold + 1));
    }
    let files = [
        ("algorithm_runs.arff", runs),
        ("feature_values.arff", values),
        ("feature_runstatus.arff", statuses),
        ("cv.arff", splits),
    ];
    Ok(files.into_iter().chain([("description.txt", description(experience, measure, &features))]).collect())
}

const STATUSES: &str = "{ok, timeout, memout, not_applicable, crash, other}";

fn header(relation: &str, attributes: &str) -> String {
    format!(
        "@relation {relation}\n@attribute instance_id string\n@attribute repetition numeric\n{attributes}@data\n"
    )
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n").replace('\r', "\\r"))
}

/// YAML, with each value in the JSON form that YAML includes.
fn description(experience: &Experience, measure: Measure, features: &[String]) -> String {
    use serde_json::{Map, json};
    let algorithm = |learner: &String| (learner.clone(), json!({"configuration": "", "deterministic": true}));
    let fields = json!({
        "scenario_id": experience.portfolio,
        "performance_measures": [measure.identifier()],
        "maximize": [measure.is_maximised()],
        "performance_type": ["solution_quality"],
        "algorithm_cutoff_time": "?",
        "algorithm_cutoff_memory": "?",
        "features_cutoff_time": "?",
        "features_cutoff_memory": "?",
        "metainfo_algorithms": experience.learners.iter().map(algorithm).collect::<Map<_, _>>(),
        "features_deterministic": features,
        "features_stochastic": null,
        "number_of_feature_steps": 1,
        "feature_steps": {"all": {"provides": features}},
        "default_steps": ["all"],
    });
    fields.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}\n")).collect()
}
