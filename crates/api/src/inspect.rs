//! `inspect`: how a table was read.

use metakin_core::data::Task;
use metakin_core::data::table;
use metakin_core::data::table::Values;
use metakin_core::numeric::statistics::{extremes, mean};
use metakin_read::Loaded;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

pub use metakin_core::data::table::Dropped;
pub use metakin_read::Guess;

use crate::error::Result;
use crate::input::{Input, Listener};
use crate::summary::TaskSummary;
use crate::tabular::{Rows, Tabular, to_row};

/// How many of a column's levels an answer names.
const FIRST_LEVELS: usize = 4;

/// Reads a table, and tells what became of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table.
    pub input: Input,
}

/// A table's classes and features, and what was guessed and dropped on the way.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The labelled rows.
    pub rows: usize,
    /// The rows that were left out because they have no label.
    pub unlabelled_rows: usize,
    /// The task.
    #[serde(flatten)]
    pub task: TaskSummary,
    /// The classes, in order of first appearance; none for a regression.
    pub classes: Vec<Class>,
    /// The target of a regression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbers: Option<Numbers>,
    /// The features.
    pub columns: Vec<Column>,
    /// The columns of free text, which a model reads. They are among the `dropped` too, since they are no features.
    pub texts: Vec<Column>,
    /// The columns that are no features.
    pub dropped: Vec<Dropped>,
    /// Everything that was guessed or told about the source.
    pub guesses: Vec<Guess>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// A class of the target.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Class {
    /// Its label.
    pub name: String,
    /// Its rows.
    pub rows: usize,
}

impl Class {
    /// A task's classes, or the fifths of a regression's target.
    pub(crate) fn each(task: &Task) -> Vec<Self> {
        task.strata()
            .names()
            .iter()
            .zip(task.strata().sizes())
            .map(|(name, rows)| Self { name: name.clone(), rows })
            .collect()
    }
}

/// The numbers of a target.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Numbers {
    /// The least.
    pub min: f64,
    /// Their mean.
    pub mean: f64,
    /// The greatest.
    pub max: f64,
}

/// A feature and its values.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Column {
    /// Its name.
    pub name: String,
    /// `numeric`, `categorical` or `text`.
    pub kind: &'static str,
    /// The rows without a value.
    pub missing: usize,
    /// The least value of numbers.
    pub min: Option<f64>,
    /// The greatest value of numbers.
    pub max: Option<f64>,
    /// The number of levels of categories.
    pub levels: Option<usize>,
    /// What a model makes of it, in words.
    pub used_as: String,
    /// Whether its numbers are dates, as days since 1970. It is not part of the JSON.
    #[serde(skip)]
    pub is_date: bool,
    /// The first four of those levels. They are not part of the JSON.
    #[serde(skip)]
    pub first_levels: Vec<String>,
}

impl Request {
    /// The request for this table.
    pub fn new(input: Input) -> Self {
        Self { input }
    }

    /// Reads the table.
    pub fn run(mut self, listener: Listener<'_>) -> Result<Answer> {
        self.input.options.preparation.accepts_text_alone = true;
        let mut loaded = self.input.load(listener)?;
        loaded.prepared.task.find_codes();
        Ok(Answer::of(loaded))
    }
}

impl Answer {
    pub(crate) fn of(Loaded { prepared, guesses, .. }: Loaded) -> Self {
        let task = &prepared.task;
        let numbers = task.numbers().map(|all| {
            let (min, max) = extremes(all.iter().copied());
            Numbers { min, mean: mean(all), max }
        });

        Self {
            rows: task.n_rows(),
            unlabelled_rows: prepared.unlabelled_rows,
            task: TaskSummary::of(task),
            classes: if numbers.is_some() { Vec::new() } else { Class::each(task) },
            numbers,
            columns: task.features().par_iter().map(Column::of).collect(),
            texts: task.texts().iter().map(Column::of).collect(),
            dropped: prepared.dropped,
            guesses,
            notes: prepared.notes,
        }
    }

    /// The columns that nothing reads.
    pub fn unused(&self) -> impl Iterator<Item = &Dropped> {
        self.dropped.iter().filter(|dropped| self.texts.iter().all(|text| text.name != dropped.name))
    }
}

impl Column {
    fn of(column: &table::Column) -> Self {
        let (range, levels) = match &column.values {
            Values::Numeric(values) => (Some(extremes(values.iter().copied())), None),
            Values::Categorical { levels, .. } => (None, Some(levels)),
        };
        let (min, max) = range.unzip();
        Self {
            name: column.name.clone(),
            kind: if column.is_text() { "text" } else { column.values.name() },
            missing: column.n_missing(),
            min,
            max,
            levels: levels.map(Vec::len),
            used_as: column.used_as(),
            is_date: column.is_date(),
            first_levels: levels.into_iter().flatten().take(FIRST_LEVELS).cloned().collect(),
        }
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        let used = self.columns.iter().chain(&self.texts).map(|column| {
            let mut row = to_row(column);
            row["reason"] = Value::Null;
            row
        });
        let dropped =
            |column: &Dropped| json!({"name": column.name, "kind": "dropped", "reason": column.reason});
        Box::new(used.chain(self.unused().map(dropped)))
    }
}
