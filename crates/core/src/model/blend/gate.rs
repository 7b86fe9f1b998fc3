//! Tells rows that are like the training rows from those of unseen groups or of later times.

use serde::{Deserialize, Serialize};

use crate::data::key::GroupKey;
use crate::data::table::Column;
use crate::numeric::graph::{GraphColumn, Tensor};
use crate::numeric::statistics::extremes;

/// A test of a row's own cells.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Gate {
    /// The row is of a group that had two training rows or more. Their keys are in rising order.
    KnownGroup { key: GroupKey, known: Vec<u64> },
    /// The row's time is missing, or no later than the last training row's.
    NoLater { position: usize, last: f64 },
}

impl Gate {
    /// The test for the groups that these columns tell; `None` unless all are features.
    pub(crate) fn of_groups(names: &[String], features: &[Column]) -> Option<Self> {
        let (key, columns) = (GroupKey::of(names, features)?, Vec::from_iter(features));
        let is_complete = |&row: &usize| key.positions().all(|position| !columns[position].is_missing(row));
        Some(Self::of_keys(key.clone(), &columns, (0..columns[0].n_rows()).filter(is_complete)))
    }

    /// The test for rows that were repeated among the training rows; `None` without features.
    pub(crate) fn of_repeats(features: &[Column]) -> Option<Self> {
        let varies = |&position: &usize| GroupKey::at_positions([position].into_iter(), features).is_some();
        let key = GroupKey::at_positions((0..features.len()).filter(varies), features)?;
        Some(Self::of_keys(key, &Vec::from_iter(features), 0..features[0].n_rows()))
    }

    fn of_keys(key: GroupKey, columns: &[&Column], rows: impl Iterator<Item = usize>) -> Self {
        let mut keys = Vec::from_iter(rows.map(|row| key.at(columns, row)));
        keys.sort_unstable();
        let known = keys.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| same[0]).collect();
        Self::KnownGroup { key, known }
    }

    /// The test for the time in this column; `None` unless it is a feature.
    pub(crate) fn of_time(name: &str, features: &[Column]) -> Option<Self> {
        let position = features.iter().position(|column| column.name == name)?;
        Some(Self::NoLater { position, last: extremes(features[position].cells()).1 })
    }

    /// Whether a row is like the training rows.
    pub(super) fn admits(&self, columns: &[&Column], row: usize) -> bool {
        match self {
            Self::KnownGroup { key, known } => known.binary_search(&key.at(columns, row)).is_ok(),
            Self::NoLater { position, last } => {
                columns[*position].is_missing(row) || columns[*position].cell(row) <= *last
            }
        }
    }

    /// Whether each row is like the training rows, in a graph.
    pub(super) fn export<'g>(&self, inputs: &[GraphColumn<'g>]) -> Tensor<'g> {
        match self {
            Self::KnownGroup { key, known } => {
                key.export(inputs, known).doubles().with("Less", known.len() as f64)
            }
            Self::NoLater { position, last } => inputs[*position].0.with("Greater", *last).map("Not"),
        }
    }

    /// The positions of the columns that it reads.
    pub(crate) fn columns(&self) -> Vec<usize> {
        if let Self::NoLater { position, .. } = self { vec![*position] } else { self.group_columns() }
    }

    /// The positions of the columns whose groups it knows.
    pub(super) fn group_columns(&self) -> Vec<usize> {
        if let Self::KnownGroup { key, .. } = self { key.positions().collect() } else { Vec::new() }
    }

    /// Whether it suits a model of such columns.
    pub(super) fn is_sound(&self, columns: &[Column]) -> bool {
        match self {
            Self::KnownGroup { key, .. } => key.is_sound(columns.len()),
            Self::NoLater { position, .. } => columns.get(*position).is_some_and(Column::is_numeric),
        }
    }
}
