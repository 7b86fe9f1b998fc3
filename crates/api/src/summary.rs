//! The task that an answer is about.

use metakin_core::data::{Task, TaskKind};
use serde::Serialize;

/// A task's target and size. Only the target and the kind are part of an answer's JSON.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TaskSummary {
    /// The column of labels; `None` for a table without one.
    pub target: Option<String>,
    /// Whether it holds classes or numbers; `None` for a table without a target.
    #[serde(rename = "task")]
    pub kind: Option<TaskKind>,
    /// The labelled rows that were used.
    #[serde(skip)]
    pub rows: usize,
    /// The number of classes; 0 for a regression.
    #[serde(skip)]
    pub classes: usize,
    /// The columns that were used.
    #[serde(skip)]
    pub features: Vec<Feature>,
}

/// A column that is a feature.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Feature {
    /// Its name.
    pub name: String,
    /// `numeric` or `categorical`.
    pub kind: &'static str,
}

impl TaskSummary {
    pub(crate) fn of(task: &Task) -> Self {
        let features = task
            .features()
            .iter()
            .map(|column| Feature { name: column.name.clone(), kind: column.values.name() });
        Self {
            target: task.target().map(str::to_owned),
            rows: task.n_rows(),
            kind: task.target().map(|_| task.kind()),
            classes: task.n_classes(),
            features: features.collect(),
        }
    }
}
