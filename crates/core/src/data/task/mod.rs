//! A task: a table with a target, ready for numerics.
//!
//! [`Preparation::apply`] decides which rows and columns take part. The task keeps its columns as they
//! were read, missing values included; an [`Encoder`] turns them into numbers, and is fitted on the rows
//! that a model may see.

mod aim;
mod codes;
mod copies;
mod counts;
mod lone_levels;
mod prepare;
mod roles;
mod sample;
mod screen;
mod shares;
mod target;
mod target_view;
mod variants;
mod warnings;

pub use aim::Cutoff;
pub(crate) use copies::row_hashes;
pub use prepare::{Preparation, Prepared};
pub(crate) use roles::groups_of;
pub(crate) use sample::Sampling;

pub use shares::Share;
pub use target::TaskKind;
pub use variants::Variant;
pub(crate) use warnings::determines_label;

use std::borrow::Cow;

use aim::Aim;
use target::Target;

use crate::base::{Error, Result};
use crate::data::dependence::{Dependence, n_sets};
use crate::data::encode::{Inner, Source};
use crate::data::strata::{Split, Strata};
use crate::data::table::{Column, ColumnKind, Values, renumber};
use crate::data::{Encoder, Imputation, Scale, Scaling};
use crate::numeric::Matrix;
use crate::numeric::statistics::{extremes, mean};

/// The largest unscaled magnitude whose square and cube are safe to sum.
const MAX_UNSCALED: f64 = 1e100;

/// The least share of the greatest weight that a row has, so that sums of weights in an `f32` do not vanish.
const MIN_WEIGHT: f64 = 1e-15;

/// Labelled rows, perhaps with groups, an order and weights. Classes and levels are numbered by first appearance, so
/// their names decide nothing.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Task {
    /// The features, then the columns of text.
    columns: Vec<Column>,
    /// Columns that are no features, but may show that rows are grouped or ordered.
    pub(crate) spare: Vec<Column>,
    target: Target,
    target_name: Option<String>,
    strata: Strata,
    source_rows: Vec<usize>,
    imputation: Imputation,
    pub(crate) dependence: Dependence,
    pub(crate) aim: Aim,
    /// Whether the user says that the rows are independent, or makes the folds. No groups and no time are sought then.
    pub(crate) has_independent_rows: bool,
    /// Their mean is 1.
    weights: Option<Vec<f64>>,
    weight_column: Option<String>,
    /// The sum of the weights as they were given, if all were whole numbers.
    total_count: Option<f64>,
    /// Whether a model is to hold no level, and no pair of levels, that one row alone has.
    pub(crate) pools_lone_levels: bool,
}

impl Task {
    /// A task of numeric columns `x1`, `x2`, … taken as they are: none is dropped.
    ///
    /// # Panics
    /// If there is not one label for each row.
    pub fn from_matrix(x: &Matrix, labels: &[u32]) -> Self {
        assert_eq!(x.n_rows(), labels.len(), "each row has a label");
        let column = |index| Column::numeric(format!("x{}", index + 1), x.column(index).collect());
        Self::from_columns((0..x.n_columns()).map(column).collect(), labels)
    }

    pub(crate) fn from_columns(features: Vec<Column>, labels: &[u32]) -> Self {
        let (labels, used) = renumber(labels.iter().copied(), n_sets(labels));
        let classes = Strata::new(labels, used.iter().map(usize::to_string).collect());
        Self::new(features, Some("class".to_owned()), Target::Classes { positive: None }, classes)
    }

    /// A task of independent rows of equal weight. Of two classes, the rarer is of interest.
    fn new(columns: Vec<Column>, target_name: Option<String>, target: Target, strata: Strata) -> Self {
        let mut task = Self {
            columns,
            spare: Vec::new(),
            target,
            target_name,
            source_rows: (0..strata.of_rows().len()).collect(),
            strata,
            imputation: Imputation::default(),
            dependence: Dependence::default(),
            aim: Aim::default(),
            has_independent_rows: false,
            weights: None,
            weight_column: None,
            total_count: None,
            pools_lone_levels: false,
        };
        task.set_positive(roles::default_positive(&task));
        task
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.source_rows.len()
    }

    /// The feature columns.
    pub fn features(&self) -> &[Column] {
        &self.columns[..self.columns.partition_point(|column| !column.is_text())]
    }

    fn features_mut(&mut self) -> impl Iterator<Item = &mut Column> {
        self.columns.iter_mut().filter(|column| !column.is_text())
    }

    /// The columns of free text. They are no features, since only some learners read them.
    pub fn texts(&self) -> &[Column] {
        &self.columns[self.features().len()..]
    }

    /// Leaves out the columns of text, and gives their names.
    pub fn drop_texts(&mut self) -> Vec<String> {
        self.columns.drain(self.features().len()..).map(|column| column.name).collect()
    }

    /// The features, then the columns of text.
    pub(crate) fn inputs(&self) -> &[Column] {
        &self.columns
    }

    /// These rows, for a rich encoder to be fitted on.
    pub(crate) fn source<'a>(&'a self, rows: &'a [usize]) -> Source<'a> {
        let inner = || {
            let weights = rows.iter().map(|&row| self.learning_weight(row)).collect();
            let clusters = self.dependence.select(rows).clusters(rows.len());
            Inner::new(&self.targets(rows), weights, &clusters)
        };
        Source {
            columns: self.columns.iter().collect(),
            imputation: self.imputation,
            series: self.dependence.series.as_ref().map(|series| &series.columns[..]).zip(self.times()),
            pools_lone_levels: self.pools_lone_levels,
            rows,
            inner: Box::new(inner),
        }
    }

    /// The task with a further feature, before the others.
    pub(crate) fn with_first_feature(mut self, column: Column) -> Self {
        self.columns.insert(0, column);
        self
    }

    /// The task with a further column of text, after the others.
    pub(crate) fn add_text(&mut self, column: Column) {
        self.columns.push(column.of_kind(ColumnKind::Text));
    }

    /// The parts of its rows that folds and samples keep in proportion.
    pub fn strata(&self) -> &Strata {
        &self.strata
    }

    /// Each stratum's share of the weight, or without weights, of the rows.
    pub fn shares(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.strata.count()];
        self.strata
            .of_rows()
            .iter()
            .enumerate()
            .for_each(|(row, &own)| sums[own as usize] += self.weight(row));
        sums.iter().map(|sum| sum / self.n_rows() as f64).collect()
    }

    /// Each row's weight, if they differ. Their mean is 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The column that gave the weights, if one did.
    pub fn weight_column(&self) -> Option<&str> {
        self.weight_column.as_deref()
    }

    fn normalise_weights(&mut self) {
        self.weights = self.weights.take().and_then(|mut weights| {
            let (least, greatest) = extremes(weights.iter().copied());
            weights.iter_mut().for_each(|weight| *weight = (*weight / greatest).max(MIN_WEIGHT));
            let mean = mean(&weights);
            (least < greatest).then(|| weights.iter().map(|weight| weight / mean).collect())
        });
    }

    /// For each row, the number of its group, if there are groups.
    pub fn groups(&self) -> Option<&[u32]> {
        self.dependence.groups.as_deref()
    }

    /// For each row, how many distinct times are before its own, if there is an order.
    pub fn times(&self) -> Option<&[u32]> {
        self.dependence.times.as_deref()
    }

    /// The split of one fold, counted over repeats. See [`Dependence::split`].
    pub(crate) fn split(&self, n_folds: usize, seed: u64, index: usize) -> Split {
        self.dependence.split(self.strata.of_rows(), n_folds, seed, index)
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
        let (strata, used) = self.strata.select(rows);
        let target = match &self.target {
            Target::Absent => Target::Absent,
            Target::Classes { positive } => Target::Classes {
                positive: used.iter().position(|&old| *positive == Some(old as u32)).map(|new| new as u32),
            },
            Target::Numbers { values, inliers } => {
                Target::Numbers { values: rows.iter().map(|&row| values[row]).collect(), inliers: *inliers }
            }
        };
        let select = |columns: &[Column]| columns.iter().map(|column| column.select(rows)).collect();
        let mut task = Self {
            columns: select(&self.columns),
            spare: select(&self.spare),
            target,
            target_name: self.target_name.clone(),
            strata,
            source_rows: rows.iter().map(|&row| self.source_rows[row]).collect(),
            dependence: self.dependence.select(rows),
            aim: self.aim.select(rows),
            weights: self.weights.as_ref().map(|weights| rows.iter().map(|&row| weights[row]).collect()),
            weight_column: self.weight_column.clone(),
            total_count: None,
            ..*self
        };
        task.normalise_weights();
        task
    }

    /// The task with other groups, copies, times or series.
    pub(crate) fn with_dependence(&self, dependence: &Dependence) -> Cow<'_, Self> {
        match self.dependence == *dependence {
            true => Cow::Borrowed(self),
            false => Cow::Owned(Self { dependence: dependence.clone(), ..self.clone() }),
        }
    }

    /// The task without the features that fail a test; `None` if none is left.
    pub(crate) fn retaining(&self, mut keeps: impl FnMut(&Column) -> bool) -> Option<Self> {
        let mut task = self.clone();
        task.columns.retain(|column| column.is_text() || keeps(column));
        (!task.features().is_empty()).then_some(task)
    }

    /// The task under another policy for missing values.
    pub(crate) fn under(&self, imputation: Imputation) -> Result<Cow<'_, Self>> {
        if imputation == self.imputation {
            return Ok(Cow::Borrowed(self));
        }
        let mut task = Self { imputation, ..self.clone() };
        task.columns.retain(|column| column.is_text() || screen::uninformative(column, imputation).is_none());
        if task.features().is_empty() {
            return Err(Error::NoFeatures {
                dropped: format!("under the missing-value policy '{imputation}'"),
            });
        }
        Ok(Cow::Owned(task))
    }

    /// All rows as numbers: scaled, filled in and one-hot encoded.
    ///
    /// # Errors
    /// [`Error::TooLarge`] if unscaled values are too large to compute with.
    pub fn matrix(&self, scale: Scale) -> Result<Matrix> {
        let rows: Vec<usize> = (0..self.n_rows()).collect();
        Ok(self.whole_encoder(scale)?.encode(self.features(), &rows))
    }

    /// The encoder that these rows alone determine.
    pub(crate) fn encoder(&self, rows: impl Iterator<Item = usize> + Clone, scaling: Scaling) -> Encoder {
        Encoder::fit(self.features(), rows, scaling, self.imputation)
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
            && let Some(column) = self.features().iter().find(|column| too_large(&column.values))
        {
            return Err(Error::TooLarge { column: column.name.clone() });
        }
        Ok(self.encoder(0..self.n_rows(), scale.into()))
    }

    /// Refuses a task that has no target, or fewer rows than `purpose` needs.
    pub(crate) fn require(&self, needed: usize, purpose: &'static str) -> Result<()> {
        if self.target == Target::Absent {
            return Err(Error::Setting(format!("{purpose} needs a target column")));
        }
        if self.n_rows() < needed {
            return Err(Error::TooFewRows { rows: self.n_rows(), needed, purpose });
        }
        Ok(())
    }
}
