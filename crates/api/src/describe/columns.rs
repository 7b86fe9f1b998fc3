//! `describe --columns`: each column's descriptors.

use indexmap::IndexMap;
use metakin_core::data::Scale;
use metakin_core::meta::dissimilarity::{DESCRIPTORS, describe_columns};
use serde::Serialize;

use crate::error::Result;
use crate::input::{Input, Listener};
use crate::summary::TaskSummary;
use crate::tabular::{Rows, Tabular, to_rows};

/// How many descriptors a column has.
pub const N_DESCRIPTORS: usize = DESCRIPTORS.len();

/// Describes each feature of a table, as the dissimilarity sees it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table.
    pub input: Input,
    /// Whether numbers are scaled first.
    pub scale: Scale,
}

/// Each feature's descriptors.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The task.
    #[serde(flatten)]
    pub task: TaskSummary,
    /// The features, in the table's order.
    pub columns: Vec<Column>,
}

/// One feature's descriptors.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Column {
    /// Its name.
    pub name: String,
    /// `numeric` or `categorical`.
    pub kind: &'static str,
    /// Each descriptor by name; `None` where it is undefined.
    #[serde(flatten)]
    pub descriptors: IndexMap<&'static str, Option<f64>>,
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(input: Input) -> Self {
        Self { input, scale: Scale::default() }
    }

    /// Reads the table and describes its features.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        let task = self.input.load(listener)?.prepared.task;
        // The first descriptors are the target's.
        let described = describe_columns(&task, self.scale)?.into_iter().skip(1);
        let columns = task.features().iter().zip(described).map(|(column, values)| {
            let values = values.map(|value| value.is_finite().then_some(value));
            let descriptors = DESCRIPTORS.iter().map(|&(name, _)| name).zip(values).collect();
            Column { name: column.name.clone(), kind: column.values.name(), descriptors }
        });
        Ok(Answer { task: TaskSummary::of(&task), columns: columns.collect() })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.columns)
    }
}
