//! Scenarios of ASlib, the library of algorithm selection problems (Bischl et al., 2016).

use std::path::Path;

use metakin_core::measures::Measure;
use yaml_rust2::{Yaml, YamlLoader};

use super::Foreign;
use super::tables::{Keyed, read_features};
use crate::{Error, Result};

/// What a scenario says of its first performance measure.
struct Description {
    is_maximised: bool,
    is_runtime: bool,
    cutoff: Option<f64>,
}

impl Description {
    fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|error| Error::file(path, error))?;
        let documents = YamlLoader::load_from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::file(path, format!("it is no YAML: {error}")))?;
        let first = |key: &str| {
            let value = documents.first().map_or(&Yaml::Null, |document| &document[key]);
            value.as_vec().and_then(|list| list.first()).unwrap_or(value)
        };
        // The scenarios are in YAML 1.1, which has more words for the truth values than the parser's 1.2.
        let is_maximised =
            match (first("maximize").as_bool(), first("maximize").as_str().map(str::to_lowercase).as_deref())
            {
                (Some(true), _) | (_, Some("true" | "yes" | "on" | "y")) => true,
                (Some(false), _) | (_, Some("false" | "no" | "off" | "n")) => false,
                _ => return Err(Error::file(path, "it does not say whether to `maximize`")),
            };
        let cutoff = first("algorithm_cutoff_time");
        Ok(Self {
            is_maximised,
            is_runtime: first("performance_type").as_str() == Some("runtime"),
            cutoff: cutoff.as_f64().or(cutoff.as_i64().map(|own| own as f64)).filter(|&own| own > 0.0),
        })
    }

    /// What a run counts as; NaN if it failed. One that timed out has the value that is recorded. Any other that did not
    /// finish is no faster than that, however soon it ended.
    fn value(&self, recorded: f64, status: &str, measure: &str) -> f64 {
        let penalty =
            measure.to_lowercase().strip_prefix("par").and_then(|factor| factor.parse().ok()).unwrap_or(1.0);
        match (status, self.cutoff.filter(|_| self.is_runtime && !self.is_maximised)) {
            ("ok", _) => recorded,
            ("timeout", _) if !recorded.is_nan() => recorded,
            (_, Some(cutoff)) => recorded.max(penalty * cutoff),
            _ => f64::NAN,
        }
    }
}

/// Reads a scenario's first performance measure, and its meta-features if it has any.
pub(super) fn read(folder: &Path, measure: Measure) -> Result<Foreign> {
    let runs_path = folder.join("algorithm_runs.arff");
    let (runs, description) = (Keyed::read(&runs_path)?, Description::read(&folder.join("description.txt"))?);
    let (Some(algorithms), Some(performance)) = (runs.column(&["algorithm"]), runs.table.columns.get(3))
    else {
        return Err(Error::file(
            &runs_path,
            "it needs the attributes instance_id, repetition, algorithm and a performance",
        ));
    };
    let mut foreign = Foreign {
        measures: vec![performance.name.replace('_', "-").parse().unwrap_or(measure)],
        name: Some(performance.name.clone()),
        lower_is_better: !description.is_maximised,
        is_runtime: description.is_runtime,
        ..Foreign::default()
    };
    let status = runs.column(&["runstatus"]);
    for (row, &recorded) in runs.numbers(performance)?.iter().enumerate() {
        let status = status.and_then(|status| status.text(row));
        let value = description.value(recorded, status.as_deref().unwrap_or("ok"), &performance.name);
        foreign.add(runs.dataset(row)?, runs.text(algorithms, row)?, [value]);
    }
    let features_path = folder.join("feature_values.arff");
    foreign.features = features_path.exists().then(|| read_features(&features_path)).transpose()?;
    Ok(foreign)
}
