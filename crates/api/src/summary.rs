//! The task that an answer is about.

use metakin_core::Task;
use serde::Serialize;

/// A task's target and size. Only the target is part of an answer's JSON.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TaskSummary {
    /// The column of labels; `None` for a table without one.
    pub target: Option<String>,
    /// The labelled rows that were used.
    #[serde(skip)]
    pub rows: usize,
    /// The number of classes.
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
        let features =
            task.features().iter().map(|column| Feature { name: column.name.clone(), kind: column.kind() });
        Self {
            target: task.target().map(str::to_owned),
            rows: task.n_rows(),
            classes: task.n_classes(),
            features: features.collect(),
        }
    }
}
