//! Python that makes a learner's scikit-learn original, prepared as the native learner was.

use crate::data::table::Column;
use crate::data::{LEVEL_CAP, Task};
use crate::learners::Learner;

/// More columns than this are chosen by their type, and not named.
const MAX_NAMED: usize = 12;

/// Imports, then a statement that sets `model`. It fits a data frame of the task's features.
pub(super) fn pipeline(learner: &Learner, task: &Task) -> Option<String> {
    let (module, call) = learner.scikit_learn?;
    let (numeric, categorical): (Vec<&Column>, Vec<&Column>) =
        task.features().iter().partition(|column| column.is_numeric());
    let imputes = numeric.iter().any(|column| column.n_missing() > 0);
    let scale = if imputes {
        "impute.SimpleImputer(), preprocessing.StandardScaler()"
    } else {
        "preprocessing.StandardScaler()"
    };
    let encode = format!(
        "preprocessing.OneHotEncoder(handle_unknown=\"ignore\", max_categories={LEVEL_CAP}, sparse_output=False)"
    );
    let mut modules = vec![module, "pipeline", "preprocessing"];
    modules.extend(imputes.then_some("impute"));
    let (setup, steps) = match (&numeric[..], &categorical[..]) {
        (_, []) => (String::new(), scale.to_owned()),
        ([], _) => (String::new(), encode),
        _ => {
            modules.push("compose");
            let chosen = match categorical.len() {
                ..=MAX_NAMED => format!(
                    "[{}]",
                    categorical.iter().map(|column| literal(&column.name)).collect::<Vec<_>>().join(", ")
                ),
                _ => "compose.make_column_selector(dtype_exclude=\"number\")".to_owned(),
            };
            let rest = if imputes { format!("pipeline.make_pipeline({scale})") } else { scale.to_owned() };
            let setup = format!(
                "numbers = {rest}\nlevels = {encode}\n\
                 prepare = compose.make_column_transformer((levels, {chosen}), remainder=numbers)\n"
            );
            (setup, "prepare".to_owned())
        }
    };
    modules.sort_unstable();
    Some(format!(
        "from sklearn import {}\n{setup}model = pipeline.make_pipeline({steps}, {module}.{call})",
        modules.join(", ")
    ))
}

fn literal(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\x{:02x}", letter as u32),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
