//! Scenarios of ASlib, the library of algorithm selection problems (Bischl et al., 2016).

use std::path::Path;

use metakin_core::Measure;

use super::Foreign;
use super::tables::{Keyed, read_features};
use crate::{Error, Result};

/// Reads a scenario's first performance measure, and its meta-features if it has any.
pub(super) fn read(folder: &Path, measure: Measure) -> Result<Foreign> {
    let (runs_path, description_path) = (folder.join("algorithm_runs.arff"), folder.join("description.txt"));
    let runs = Keyed::read(&runs_path)?;
    let description =
        std::fs::read_to_string(&description_path).map_err(|error| Error::file(&description_path, error))?;
    let (Some(algorithms), Some(performance)) = (runs.column(&["algorithm"]), runs.table.columns.get(3))
    else {
        return Err(Error::file(
            &runs_path,
            "it needs the attributes instance_id, repetition, algorithm and a performance",
        ));
    };
    let maximise =
        first_value(&description, "maximize").and_then(|value| value.to_lowercase().parse::<bool>().ok());
    let mut foreign = Foreign {
        measures: vec![performance.name.replace('_', "-").parse().unwrap_or(measure)],
        lower_is_better: !maximise
            .ok_or_else(|| Error::file(&description_path, "it does not say whether to `maximize`"))?,
        ..Foreign::default()
    };
    let status = runs.column(&["runstatus"]);
    for (row, &value) in runs.numbers(performance)?.iter().enumerate() {
        let ran = status.and_then(|status| status.text(row)).is_none_or(|status| status == "ok");
        foreign.add(runs.dataset(row)?, runs.text(algorithms, row)?, [if ran { value } else { f64::NAN }]);
    }
    let features_path = folder.join("feature_values.arff");
    foreign.features = features_path.exists().then(|| read_features(&features_path)).transpose()?;
    Ok(foreign)
}

/// The first value of a top-level key in YAML, whether it stands alone or opens a list in either style.
fn first_value<'a>(yaml: &'a str, key: &str) -> Option<&'a str> {
    let start = yaml
        .match_indices(key)
        .map(|(start, _)| start)
        .find(|&start| start == 0 || yaml[..start].ends_with('\n'))?;
    yaml[start + key.len()..].split(|letter: char| !letter.is_alphanumeric()).find(|word| !word.is_empty())
}
