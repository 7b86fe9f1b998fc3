//! A task: a table with a target, ready for numerics.
//!
//! [`Preparation::apply`] decides which rows and columns take part. The task keeps its columns as they
//! were read, missing values included; an [`Encoder`] turns them into numbers, and is fitted on the rows
//! that a model may see.

mod prepare;
mod screen;
mod variants;
mod warnings;

pub use prepare::{Preparation, Prepared};
pub use variants::Variant;

use std::borrow::Cow;

use crate::base::{Error, Result};
use crate::data::strata::stratified_sample;
use crate::data::table::{Column, Values, renumber};
use crate::data::{Encoder, Imputation, Scale, Scaling};
use crate::numeric::Matrix;
use crate::numeric::statistics::counts;

/// The largest unscaled magnitude whose square and cube are safe to sum.
const MAX_UNSCALED: f64 = 1e100;

/// Labelled rows. Classes and levels are numbered by first appearance, so their names decide nothing.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Task {
    features: Vec<Column>,
    labels: Vec<u32>,
    classes: Vec<String>,
    target: Option<String>,
    source_rows: Vec<usize>,
    imputation: Imputation,
}

impl Task {
    /// A task of numeric columns `x1`, `x2`, … taken as they are: none is dropped.
    ///
    /// # Panics
    /// If there is not one label for each row.
    pub fn from_matrix(x: &Matrix, labels: &[u32]) -> Self {
        assert_eq!(x.n_rows(), labels.len(), "each row has a label");
        let column = |index| Column::numeric(format!("x{}", index + 1), x.column(index).collect());
        let (labels, used) =
            renumber(labels.iter().copied(), labels.iter().max().map_or(0, |&top| top as usize + 1));
        Self {
            features: (0..x.n_columns()).map(column).collect(),
            classes: used.iter().map(usize::to_string).collect(),
            target: Some("class".to_owned()),
            source_rows: (0..labels.len()).collect(),
            labels,
            imputation: Imputation::default(),
        }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.labels.len()
    }

    /// The feature columns.
    pub fn features(&self) -> &[Column] {
        &self.features
    }

    /// For each row, the position of its class in [`classes`](Self::classes).
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The names of the classes that have rows. Without a target, all rows are in one nameless class.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of classes.
    pub fn n_classes(&self) -> usize {
        self.classes.len()
    }

    /// The number of rows in each class.
    pub fn class_counts(&self) -> Vec<usize> {
        counts(self.labels.iter().copied(), self.n_classes())
    }

    /// The name of the target column, if there is one.
    pub fn target(&self) -> Option<&str> {
        self.target.as_deref()
    }

    /// For each row, its position in the table, counted from 0 with unlabelled rows included.
    pub fn source_rows(&self) -> &[usize] {
        &self.source_rows
    }

    /// The policy for missing values.
    pub fn imputation(&self) -> Imputation {
        self.imputation
    }

    /// The task of these rows, in this order.
    pub fn select(&self, rows: &[usize]) -> Self {
        let (labels, used) = renumber(rows.iter().map(|&row| self.labels[row]), self.n_classes());
        Self {
            features: self.features.iter().map(|column| column.select(rows)).collect(),
            labels,
            classes: used.iter().map(|&class| self.classes[class].clone()).collect(),
            target: self.target.clone(),
            source_rows: rows.iter().map(|&row| self.source_rows[row]).collect(),
            imputation: self.imputation,
        }
    }

    /// The task under another policy for missing values.
    pub(crate) fn under(&self, imputation: Imputation) -> Result<Cow<'_, Self>> {
        if imputation == self.imputation {
            return Ok(Cow::Borrowed(self));
        }
        let mut task = Self { imputation, ..self.clone() };
        task.features.retain(|column| screen::uninformative(column, imputation).is_none());
        if task.features.is_empty() {
            return Err(Error::NoFeatures {
                dropped: format!("under the missing-value policy '{imputation}'"),
            });
        }
        Ok(Cow::Owned(task))
    }

    /// The task itself if it has at most `max_rows` rows, else a seeded stratified sample that keeps every class.
    pub fn sample(&self, max_rows: usize, seed: u64) -> Cow<'_, Self> {
        if self.n_rows() <= max_rows {
            return Cow::Borrowed(self);
        }
        Cow::Owned(self.select(&stratified_sample(&self.labels, self.n_classes(), max_rows, seed)))
    }

    /// All rows as numbers: scaled, filled in and one-hot encoded.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if unscaled values are too large to compute with.
    pub fn matrix(&self, scale: Scale) -> Result<Matrix> {
        let rows: Vec<usize> = (0..self.n_rows()).collect();
        Ok(self.whole_encoder(scale)?.encode(&self.features, &rows))
    }

    /// The encoder that these rows alone determine.
    pub(crate) fn encoder(&self, rows: impl Iterator<Item = usize> + Clone, scaling: Scaling) -> Encoder {
        Encoder::fit(&self.features, rows, scaling, self.imputation)
    }

    /// The encoder of all rows.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if unscaled values are too large to compute with.
    pub(crate) fn whole_encoder(&self, scale: Scale) -> Result<Encoder> {
        let too_large = |values: &Values| match values {
            Values::Numeric(values) => values.iter().any(|value| value.abs() > MAX_UNSCALED),
            Values::Categorical { .. } => false,
        };
        if scale == Scale::None
            && let Some(column) = self.features.iter().find(|column| too_large(&column.values))
        {
            return Err(Error::TooLarge { column: column.name.clone() });
        }
        Ok(self.encoder(0..self.n_rows(), scale.into()))
    }

    /// The labels of these rows.
    pub(crate) fn labels_of(&self, rows: &[usize]) -> Vec<u32> {
        rows.iter().map(|&row| self.labels[row]).collect()
    }

    /// Refuses a task that has no target, or fewer rows than `purpose` needs.
    pub(crate) fn require(&self, needed: usize, purpose: &'static str) -> Result<()> {
        if self.target.is_none() {
            return Err(Error::Setting(format!("{purpose} needs a target column")));
        }
        if self.n_rows() < needed {
            return Err(Error::TooFewRows { rows: self.n_rows(), needed, purpose });
        }
        Ok(())
    }
}
