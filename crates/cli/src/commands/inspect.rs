//! `inspect`: how a file was read.

use metakin_core::table::{Column, Values};
use metakin_read::Loaded;
use serde_json::{Value, json};

use super::{About, Answered};
use crate::arguments::Input;
use crate::output::{Answer, Rows, TextTable, counted, to_json};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    #[command(flatten)]
    input: Input,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        Ok(Box::new(Inspection(session.load(&self.input)?)))
    }
}

struct Inspection(Loaded);

fn column_json(column: &Column) -> Value {
    let mut json = json!({
        "name": column.name, "kind": column.kind(), "missing": column.n_missing(),
        "min": null, "max": null, "levels": null,
    });
    match &column.values {
        Values::Numeric(values) => {
            let (least, greatest) = metakin_core::numeric::statistics::extremes(values.iter().copied());
            (json["min"], json["max"]) = (least.into(), greatest.into());
        }
        Values::Categorical { levels, .. } => json["levels"] = levels.len().into(),
    }
    json
}

/// A few words on a column's values.
pub(crate) fn column_values(column: &Column) -> String {
    match &column.values {
        Values::Numeric(_) => {
            let json = column_json(column);
            format!("{} to {}", json["min"], json["max"])
        }
        Values::Categorical { levels, .. } => {
            let first: Vec<String> =
                levels.iter().take(4).map(|level| level.chars().take(20).collect()).collect();
            format!(
                "{}: {}{}",
                counted(levels.len(), "level"),
                first.join(", "),
                if levels.len() > 4 { ", …" } else { "" }
            )
        }
    }
}

impl Answer for Inspection {
    fn text(&self) -> String {
        let Loaded { prepared, guesses, .. } = &self.0;
        let task = &prepared.task;
        let mut read = TextTable::new(&["read as", "", "override with"]);
        guesses
            .iter()
            .for_each(|guess| read.row([guess.subject.clone(), guess.value.clone(), guess.flag.to_owned()]));
        let mut classes = TextTable::new(&["class", ">rows"]);
        task.classes()
            .iter()
            .zip(task.class_counts())
            .for_each(|(name, rows)| classes.row([name.clone(), rows.to_string()]));
        let mut columns = TextTable::new(&["column", "kind", ">missing", "values"]);
        for column in task.features() {
            columns.row([
                column.name.clone(),
                column.kind().to_owned(),
                column.n_missing().to_string(),
                column_values(column),
            ]);
        }
        for column in &prepared.dropped {
            columns.row([column.name.clone(), "dropped".to_owned(), String::new(), column.reason.clone()]);
        }
        format!("{}\n\n{read}\n{classes}\n{columns}", About::new(task, ()).headline)
    }

    fn json(&self) -> Value {
        let Loaded { prepared, guesses, .. } = &self.0;
        let task = &prepared.task;
        let classes = task
            .classes()
            .iter()
            .zip(task.class_counts())
            .map(|(name, rows)| json!({"name": name, "rows": rows}));
        json!({
            "rows": task.n_rows(),
            "unlabelled_rows": prepared.unlabelled_rows,
            "target": task.target(),
            "classes": classes.collect::<Value>(),
            "columns": task.features().iter().map(column_json).collect::<Value>(),
            "dropped": prepared.dropped,
            "guesses": to_json(guesses),
            "notes": prepared.notes,
        })
    }

    fn rows(&self) -> Rows<'_> {
        let prepared = &self.0.prepared;
        let dropped = prepared
            .dropped
            .iter()
            .map(|column| json!({"name": column.name, "kind": "dropped", "reason": column.reason}));
        let with_reason = |mut row: Value| {
            row["reason"] = Value::Null;
            row
        };
        Box::new(prepared.task.features().iter().map(column_json).map(with_reason).chain(dropped))
    }
}
