//! `describe --columns`: each column's descriptors.

use metakin_core::dissimilarity::{DESCRIPTORS, describe_columns};
use metakin_core::{Scale, Task};
use serde_json::{Value, json};

use super::{About, Answered};
use crate::output::{Answer, Rows, TextTable, significant, to_json, to_rows};

/// The descriptors that fit on a line.
const SHOWN: [&str; 10] = [
    "missing_share",
    "distinct",
    "mean",
    "sd",
    "skewness",
    "kurtosis",
    "entropy",
    "information_gain",
    "stump_auc",
    "tree_error",
];

#[derive(serde::Serialize)]
struct Columns {
    columns: Vec<Value>,
}

pub(super) fn answer(task: &Task, scale: Scale) -> Answered {
    let described = task
        .features()
        .iter()
        .zip(&describe_columns(task, scale)?[1..])
        .map(|(column, values)| {
            let mut row = json!({"name": column.name, "kind": column.kind()});
            DESCRIPTORS.iter().zip(values).for_each(|((name, _), value)| row[name] = json!(value));
            row
        })
        .collect();
    Ok(Box::new(About::new(task, Columns { columns: described })))
}

impl Answer for About<Columns> {
    fn text(&self) -> String {
        let headings: Vec<String> = SHOWN.iter().map(|name| format!(">{name}")).collect();
        let mut table = TextTable::new(
            &["column"].into_iter().chain(headings.iter().map(String::as_str)).collect::<Vec<_>>(),
        );
        for column in &self.result.columns {
            let values = SHOWN.iter().map(|name| column[name].as_f64().map_or("-".to_owned(), significant));
            table.row(column["name"].as_str().map(str::to_owned).into_iter().chain(values));
        }
        format!(
            "{}\n\n{table}\nMoments are of numbers only. --format csv has all {} descriptors.",
            self.headline,
            DESCRIPTORS.len()
        )
    }

    fn json(&self) -> Value {
        to_json(self)
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.result.columns)
    }
}
