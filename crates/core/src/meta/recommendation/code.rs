//! Python that makes a learner's scikit-learn original, with the preparation under which it was scored.

use crate::data::table::{Column, Values};
use crate::data::{Imputation, LEVEL_CAP, Scaling, Task};
use crate::learners::{Learner, Quirk};
use crate::measures::Measure;
use crate::validation::Decision;

/// Lists are broken into lines of about this length.
const LINE: usize = 100;

/// Above this many rows scikit-learn's boosting holds out a stratified tenth, and fails if a class has one row. A class
/// of fewer rows than the second may well have one in a training fold.
const EARLY_STOPPING_ROWS: usize = 10_000;
const RARE_CLASS: usize = 10;

/// Beyond these sizes, scikit-learn's scalers overflow or take a column for constant.
const SAFE_SIZES: std::ops::Range<f64> = 1e-12..1e25;

/// What is known of the data frame that the code will be run on.
#[derive(Debug, Default)]
pub struct Frame {
    /// If its columns have no names: the position of each feature among them.
    pub positions: Option<Vec<usize>>,
    /// Why plain scikit-learn cannot read it as metakin did, if it cannot.
    pub obstacle: Option<String>,
    /// Further arguments of metakin's transformer, as Python.
    pub arguments: Vec<String>,
}

/// Whether the learner's original needs numbers scaled by median and typical deviation.
pub fn needs_robust_scaling(learner: &Learner) -> bool {
    learner.quirks.contains(&Quirk::Narrows)
}

/// The call that makes the learner's original for this task, such as `tree.DecisionTreeClassifier(random_state=0)`.
pub fn estimator(learner: &Learner, task: &Task, seed: u64) -> Option<String> {
    let (module, call) = learner.scikit_learn?;
    let (class, own) = call.strip_suffix(')')?.split_once('(')?;
    let mut settings = Vec::from_iter((!own.is_empty()).then(|| own.to_owned()));
    let has_rare_class = task.class_counts().iter().any(|&count| count < RARE_CLASS);
    if learner.quirks.contains(&Quirk::StopsEarly) && task.n_rows() > EARLY_STOPPING_ROWS && has_rare_class {
        settings.push("early_stopping=False".to_owned());
    }
    settings.extend(
        (!learner.quirks.contains(&Quirk::Unseeded)).then(|| format!("random_state={}", seed as u32)),
    );
    Some(format!("{module}.{class}({})", settings.join(", ")))
}

/// Python that sets `model` to a learner that has no exact form in scikit-learn.
pub(crate) fn native(learner: &str, measure: Measure) -> String {
    let class = if measure.is_regression() { "AutoRegressor" } else { "AutoClassifier" };
    format!("import metakin\nmodel = metakin.{class}(learner={}, measure=\"{measure}\")", literal(learner))
}

/// Imports, then statements that set `model`. It fits the table without its target, and uses only the task's features.
pub fn script(
    learner: &Learner,
    decision: &Decision,
    task: &Task,
    frame: &Frame,
    seed: u64,
) -> Option<String> {
    let (mut modules, estimator) =
        (vec![learner.scikit_learn?.0, "pipeline"], estimator(learner, task, seed)?);
    let obstacle = frame.obstacle.clone().or_else(|| obstacle(task));
    let positions = frame.positions.as_ref().filter(|_| obstacle.is_none());
    let mut lines = Vec::new();
    let [numeric, categorical] = [("numeric", true), ("categorical", false)].map(|(list, is_numeric)| {
        let members =
            task.features().iter().enumerate().filter(|(_, column)| column.is_numeric() == is_numeric);
        let key = |(index, column): (usize, &Column)| {
            positions.map_or_else(|| literal(&column.name), |all| all[index].to_string())
        };
        let keys: Vec<String> = members.map(key).collect();
        (!keys.is_empty()).then(|| {
            lines.push(format!("{list} = {}", wrapped('[', &keys, ']')));
            list
        })
    });
    let robust = needs_robust_scaling(learner);
    let mut own_imports = Vec::new();
    if let Some(obstacle) = &obstacle {
        own_imports.push("Preparer");
        let mut arguments =
            Vec::from_iter([numeric, categorical].into_iter().flatten().map(|list| format!("{list}={list}")));
        arguments.extend(robust.then(|| "scale=\"robust\"".to_owned()));
        arguments.extend((task.imputation() == Imputation::Mode).then(|| "impute=\"mode\"".to_owned()));
        arguments.extend_from_slice(&frame.arguments);
        lines.push(format!(
            "# Plain scikit-learn cannot read the table as metakin did: {}.",
            escaped(obstacle)
        ));
        lines.push(format!("prepare = Preparer{}", wrapped('(', &arguments, ')')));
    } else {
        modules.extend(["compose", "preprocessing"]);
        let mut steps = Vec::new();
        if numeric.is_some() {
            modules.push("impute");
            let scaler = if robust { "RobustScaler" } else { "StandardScaler" };
            lines.push(format!(
                "numbers = pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.{scaler}())"
            ));
            steps.push("(numbers, numeric)");
        }
        if categorical.is_some() {
            let most = task.encoder(0..task.n_rows(), Scaling::None).widths().max();
            let pooling = match most == Some(LEVEL_CAP)
                && task.features().iter().any(|column| n_levels(column) > LEVEL_CAP)
            {
                true => format!("\"infrequent_if_exist\", max_categories={LEVEL_CAP}"),
                false => "\"ignore\"".to_owned(),
            };
            lines.push(format!(
                "levels = preprocessing.OneHotEncoder(handle_unknown={pooling}, sparse_output=False)"
            ));
            steps.push("(levels, categorical)");
        }
        lines.push(format!("prepare = compose.make_column_transformer({})", steps.join(", ")));
    }
    if learner.quirks.contains(&Quirk::ScoresOnly) {
        lines.push("# For probabilities, use metakin.sklearn.SVC() in place of svm.SVC().".to_owned());
    }
    if let Some(column) = task.weight_column() {
        let (column, step) = (escaped(column), estimator.split(['.', '(']).nth(1)?.to_lowercase());
        lines.push(match learner.quirks.contains(&Quirk::Unweighted) {
            true => format!(
                "# It takes no weights, so fit it on rows that are drawn in proportion to \"{column}\"."
            ),
            false => format!("# Fit it with {step}__sample_weight set to the column \"{column}\"."),
        });
    }
    lines.push(format!("model = pipeline.make_pipeline(prepare, {estimator})"));
    let arguments = match decision {
        Decision::MostProbable => None,
        Decision::Threshold { class, threshold } => {
            Some(format!("positive={}, threshold={threshold:?}", literal(&task.classes()[*class as usize])))
        }
        Decision::Balanced { exponent, .. } => Some(format!("balance={exponent:?}")),
    };
    own_imports.extend(arguments.is_some().then_some("ThresholdPipeline"));
    lines.extend(arguments.map(|arguments| format!("model = ThresholdPipeline(model.steps, {arguments})")));
    modules.sort_unstable();
    lines.insert(0, format!("from sklearn import {}", modules.join(", ")));
    if !own_imports.is_empty() {
        lines.insert(0, format!("from metakin.sklearn import {}", own_imports.join(", ")));
    }
    Some(lines.join("\n"))
}

/// A column's levels, "missing" among them; 0 for numbers.
fn n_levels(column: &Column) -> usize {
    match &column.values {
        Values::Categorical { levels, .. } => levels.len() + usize::from(column.n_missing() > 0),
        Values::Numeric(_) => 0,
    }
}

/// Why scikit-learn's own transformers cannot prepare the task's columns as metakin does, if they cannot.
fn obstacle(task: &Task) -> Option<String> {
    let encoder = task.encoder(0..task.n_rows(), Scaling::None);
    task.features().iter().zip(encoder.widths()).find_map(|(column, width)| {
        let problem = match &column.values {
            Values::Numeric(values) => {
                let greatest = values.iter().fold(0.0, |greatest: f64, value| greatest.max(value.abs()));
                (greatest > 0.0 && !SAFE_SIZES.contains(&greatest)).then_some("has numbers of extreme size")
            }
            _ if task.imputation() == Imputation::Mode && column.n_missing() > 0 => {
                Some("is filled in by its mode")
            }
            _ => (width != n_levels(column).min(LEVEL_CAP)).then_some("has many equally rare levels"),
        };
        Some(format!("column '{}' {}", column.name, problem?))
    })
}

/// Items between brackets: on one line if they fit, else on indented ones.
fn wrapped(open: char, items: &[String], close: char) -> String {
    let mut lines = vec![String::new()];
    for item in items {
        if lines.last().is_some_and(|line| !line.is_empty() && line.len() + item.len() > LINE) {
            lines.push(String::new());
        }
        *lines.last_mut().expect("there is a line") += &format!("{item}, ");
    }
    match &lines[..] {
        [line] => format!("{open}{}{close}", line.strip_suffix(", ").unwrap_or(line)),
        _ => format!(
            "{open}\n{}{close}",
            String::from_iter(lines.iter().map(|line| format!("    {}\n", line.trim_end())))
        ),
    }
}

/// The text as a Python string.
pub fn literal(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// Text that is safe within a string and within a comment: whatever is unprintable becomes an escape.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\'' => letter.to_string(),
        _ if letter.escape_debug().len() == 1 => letter.to_string(),
        ..='\u{ffff}' => format!("\\u{:04x}", letter as u32),
        _ => format!("\\U{:08x}", letter as u32),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Matrix;

    #[test]
    fn unprintable_letters_become_python_escapes() {
        assert_eq!(
            literal("é's \"a\"\\\n\u{202b}\u{2028}\u{e0001}"),
            r#""é's \"a\"\\\u000a\u202b\u2028\U000e0001""#
        );
    }

    #[test]
    fn boosting_holds_out_no_rows_where_a_rare_class_would_make_it_fail() {
        let call = |n_rows: usize, rare: usize| {
            let labels = Vec::from_iter((0..n_rows).map(|row| u32::from(row < rare)));
            let task = Task::from_matrix(&Matrix::zeros(n_rows, 1), &labels);
            estimator(Learner::named("gradient_boosting").unwrap(), &task, 7).unwrap()
        };
        assert_eq!(
            call(10_001, 1),
            "ensemble.HistGradientBoostingClassifier(early_stopping=False, random_state=7)"
        );
        assert_eq!(
            [call(10_001, 50), call(500, 1)],
            ["ensemble.HistGradientBoostingClassifier(random_state=7)"; 2]
        );
    }
}
