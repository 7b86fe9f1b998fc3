//! A portfolio's results as an ASlib scenario.

use std::fmt::Write;

use metakin_core::measures::Measure;
use metakin_core::meta::experience::{Case, Experience, Part, family_folds};
use metakin_core::validation::TTest;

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
    let (folds, quantity) = (family_folds(&cases, 10, 0)?.0, experience.quantity.as_ref());
    let performance = quantity.map_or(measure.identifier(), |own| own.name.clone());
    let id = experience
        .portfolio
        .replace(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter), "_");
    let header = |kind: &str, attributes: &str| {
        format!(
            "@relation {kind}_{id}\n@attribute instance_id string\n@attribute repetition numeric\n{attributes}@data\n"
        )
    };
    let is_plain = performance.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');

    let attributes = format!(
        "@attribute algorithm string\n@attribute {} numeric\n@attribute runstatus {OF_RUNS}\n",
        if is_plain { performance.clone() } else { quoted(&performance) }
    );
    let mut runs = header("algorithm_runs", &attributes);
    let mut values = header(
        "feature_values",
        &features.iter().map(|name| format!("@attribute {} numeric\n", quoted(name))).collect::<String>(),
    );
    let mut statuses = header("feature_runstatus", &format!("@attribute all {OF_FEATURES}\n"));
    let mut splits = header("cv", "@attribute fold numeric\n");
    for (case, fold) in cases.iter().zip(folds) {
        let row = |file: &mut String, cells: String| {
            writeln!(file, "{},1{cells}", quoted(&case.known.name)).expect("a string takes any text")
        };
        for ((learner, outcome), score) in
            experience.learners.iter().zip(&case.known.outcomes).zip(&case.scores)
        {
            let score = quantity.map_or(*score, |own| own.value(*score));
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
    let texts = [
        ("description.txt", description(experience, measure, &id, &features)),
        ("readme.txt", readme(experience, &performance)),
    ];
    Ok(files.into_iter().chain(texts).collect())
}

const OF_RUNS: &str = "{ok, timeout, memout, not_applicable, crash, other}";
const OF_FEATURES: &str = "{ok, timeout, memout, presolved, crash, unknown, other}";

fn readme(experience: &Experience, performance: &str) -> String {
    let origin = match experience.built_in() {
        Some(_) => "They are metakin's own learners, which were cross-validated on shared folds.",
        None => "They were imported, or are estimators that were cross-validated on shared folds.",
    };
    format!(
        "metakin {} exported this scenario from a knowledge base.\n\n\
         Each instance is a labelled table. The algorithms are those of the portfolio '{}'. {origin}\n\
         A run's {performance} is the mean over its folds or repetitions. A run that failed has the status crash, and the \
         worst value that any algorithm has on its instance.\n\
         The features are metakin's meta-features, or those that came with imported results. A ? is a value that is \
         undefined for its table, such as a statistic of numbers in a table of categories.\n\
         The folds of cv.arff keep tables of one origin together.\n",
        env!("CARGO_PKG_VERSION"),
        experience.portfolio
    )
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n").replace('\r', "\\r"))
}

/// YAML, with each value in the JSON form that YAML includes.
fn description(experience: &Experience, measure: Measure, id: &str, features: &[String]) -> String {
    use serde_json::{Map, json};
    let algorithm = |learner: &String| (learner.clone(), json!({"configuration": "", "deterministic": true}));
    let quantity = experience.quantity.as_ref();
    let fields = json!({
        "scenario_id": id,
        "performance_measures": [quantity.map_or(measure.identifier(), |own| own.name.clone())],
        "maximize": [quantity.map_or(measure.is_maximised(), |own| !own.is_cost)],
        "performance_type": [if quantity.is_some_and(|own| own.is_runtime) { "runtime" } else { "solution_quality" }],
        "algorithm_cutoff_time": "?",
        "algorithm_cutoff_memory": "?",
        "features_cutoff_time": "?",
        "features_cutoff_memory": "?",
        "metainfo_algorithms": experience.learners.iter().map(algorithm).collect::<Map<_, _>>(),
        "algorithms_deterministic": experience.learners,
        "algorithms_stochastic": [],
        "features_deterministic": features,
        "features_stochastic": [],
        "number_of_feature_steps": 1,
        "feature_steps": {"all": {"provides": features}},
        "default_steps": ["all"],
    });
    fields.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}\n")).collect()
}
