//! A task: a table with a target, ready for numerics.
//!
//! [`Preparation::apply`] decides which rows and columns take part. The task keeps its columns as they
//! were read, missing values included; an [`Encoder`] turns them into numbers, and is fitted on the rows
//! that a model may see.

mod copies;
mod counts;
mod lone_levels;
mod prepare;
mod roles;
mod sample;
mod screen;
mod target;
mod variants;
mod warnings;

pub(crate) use copies::row_hashes;
pub use prepare::{Hints, Preparation, Prepared};
pub(crate) use roles::groups_of;
pub(crate) use sample::Sampling;
pub(crate) use screen::words_of;
pub use target::TaskKind;
pub use variants::Variant;
pub(crate) use warnings::determines_label;

use std::borrow::Cow;

use target::Numbers;

use crate::base::{Error, Result};
use crate::data::dependence::Dependence;
use crate::data::encode::{Inner, Source};
use crate::data::strata::Split;
use crate::data::table::{Column, Values, renumber};
use crate::data::{Encoder, Imputation, Scale, Scaling};
use crate::numeric::Matrix;
use crate::numeric::statistics::{centre_and_scale, counts, extremes, mean};

/// The largest unscaled magnitude whose square and cube are safe to sum.
const MAX_UNSCALED: f64 = 1e100;

/// The least share of the greatest weight that a row has, so that sums of weights in an `f32` do not vanish.
const MIN_WEIGHT: f64 = 1e-15;

/// Labelled rows, perhaps with groups, an order and weights. Classes and levels are numbered by first appearance, so
/// their names decide nothing.
///
/// A regression has [`numbers`](Self::numbers) too. Its classes are the fifths of those, by which folds and samples
/// are stratified.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Task {
    features: Vec<Column>,
    /// Columns of free text, which only rich encodings read.
    #[serde(default)]
    texts: Vec<Column>,
    labels: Vec<u32>,
    classes: Vec<String>,
    numbers: Option<Numbers>,
    target: Option<String>,
    source_rows: Vec<usize>,
    imputation: Imputation,
    #[serde(default)]
    pub(crate) dependence: Dependence,
    /// Their mean is 1.
    weights: Option<Vec<f64>>,
    weight_column: Option<String>,
    /// The sum of the weights as they were given, if all were whole numbers.
    total_count: Option<f64>,
    positive: Option<u32>,
    #[serde(default)]
    pub(crate) hints: Hints,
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
        let (labels, used) =
            renumber(labels.iter().copied(), labels.iter().max().map_or(0, |&top| top as usize + 1));
        let mut task = Self {
            features,
            texts: Vec::new(),
            classes: used.iter().map(usize::to_string).collect(),
            numbers: None,
            target: Some("class".to_owned()),
            source_rows: (0..labels.len()).collect(),
            labels,
            imputation: Imputation::default(),
            dependence: Dependence::default(),
            weights: None,
            weight_column: None,
            total_count: None,
            positive: None,
            hints: Hints::default(),
        };
        task.positive = roles::default_positive(&task);
        task
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.labels.len()
    }

    /// The feature columns.
    pub fn features(&self) -> &[Column] {
        &self.features
    }

    /// The columns of free text. They are no features, since only some learners read them.
    pub fn texts(&self) -> &[Column] {
        &self.texts
    }

    /// Leaves out the columns of text, and gives their names.
    #[doc(hidden)]
    pub fn drop_texts(&mut self) -> Vec<String> {
        self.texts.drain(..).map(|column| column.name).collect()
    }

    /// The features, then the columns of text.
    pub(crate) fn inputs(&self) -> Vec<&Column> {
        self.features.iter().chain(&self.texts).collect()
    }

    /// How a model will use each feature, and then each column of text, in words.
    #[doc(hidden)]
    pub fn uses(&self) -> Vec<String> {
        self.source(&[]).uses()
    }

    /// These rows, for a rich encoder to be fitted on.
    pub(crate) fn source<'a>(&'a self, rows: &'a [usize]) -> Source<'a> {
        let inner = || {
            let weights = rows.iter().map(|&row| self.weight(row)).collect();
            let clusters = self.dependence.select(rows).clusters(rows.len());
            match self.tame_numbers(rows) {
                Some(numbers) => Inner::of_numbers(&numbers, weights, &clusters),
                None => Inner::new(&self.labels_of(rows), weights, &clusters),
            }
        };
        Source {
            columns: self.inputs(),
            n_features: self.features.len(),
            dates: &self.hints.dates,
            imputation: self.imputation,
            series: self.dependence.series.as_ref().map(|series| &series.columns[..]).zip(self.times()),
            pools_lone_levels: self.hints.pools_lone_levels,
            rows,
            inner: Box::new(inner),
        }
    }

    /// Whether it predicts classes or numbers.
    pub fn kind(&self) -> TaskKind {
        if self.numbers.is_some() { TaskKind::Regression } else { TaskKind::Classification }
    }

    /// Each row's target, if it is a regression.
    pub fn numbers(&self) -> Option<&[f64]> {
        self.numbers.as_ref().map(|numbers| &numbers.values[..])
    }

    /// The targets of these rows as learners get them: a wild one is clamped to the others. Scores count it in full.
    pub(crate) fn tame_numbers(&self, rows: &[usize]) -> Option<Vec<f64>> {
        let Numbers { values, tame } = self.numbers.as_ref()?;
        Some(rows.iter().map(|&row| values[row].clamp(tame.0, tame.1)).collect())
    }

    /// The least and the greatest target that is not wild.
    pub(crate) fn tame_span(&self) -> Option<(f64, f64)> {
        self.numbers.as_ref().map(|numbers| numbers.tame)
    }

    /// The standard deviation of the targets as learners get them; 1 for classes.
    pub(crate) fn unit(&self) -> f64 {
        self.numbers.as_ref().map_or(1.0, |Numbers { values, tame }| {
            centre_and_scale(values.iter().map(|value| (value.clamp(tame.0, tame.1), 1.0))).1
        })
    }

    /// The regression of the same rows and strata on other numbers.
    pub(crate) fn with_numbers(&self, values: Vec<f64>) -> Self {
        Self { numbers: Some(Numbers::new(values)), ..self.clone() }
    }

    /// The same with a further feature, before the others.
    pub(crate) fn with_first_feature(mut self, column: Column) -> Self {
        self.features.insert(0, column);
        self
    }

    /// The task of telling a regression's strata apart. A classification stays as it is.
    pub(crate) fn by_classes(&self) -> Cow<'_, Self> {
        if self.numbers.is_some() {
            Cow::Owned(Self { numbers: None, ..self.clone() })
        } else {
            Cow::Borrowed(self)
        }
    }

    /// The numbers that a model gives each row: a probability for each class, or the one prediction.
    pub(crate) fn n_outputs(&self) -> usize {
        if self.numbers.is_some() { 1 } else { self.n_classes() }
    }

    /// A row's class or number, as text.
    #[doc(hidden)]
    pub fn label(&self, row: usize) -> String {
        self.numbers()
            .map_or_else(|| self.classes[self.labels[row] as usize].clone(), |all| all[row].to_string())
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

    /// Each class's share of the weight, or without weights, of the rows.
    pub fn class_shares(&self) -> Vec<f64> {
        let mut shares = vec![0.0; self.n_classes()];
        self.labels.iter().enumerate().for_each(|(row, &label)| shares[label as usize] += self.weight(row));
        shares.iter().map(|sum| sum / self.n_rows() as f64).collect()
    }

    /// The class of interest: the one that was named, or else the rarer of two.
    pub fn positive(&self) -> Option<u32> {
        self.positive
    }

    /// Each row's weight, if they differ. Their mean is 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The column that gave the weights, if one did.
    #[doc(hidden)]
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

    /// Whether the class of interest is other than it would be by default.
    #[doc(hidden)]
    pub fn has_own_positive(&self) -> bool {
        self.positive != roles::default_positive(self)
    }

    /// The split of one fold, counted over repeats. See [`Dependence::split`].
    pub(crate) fn split(&self, n_folds: usize, seed: u64, index: usize) -> Split {
        self.dependence.split(&self.labels, n_folds, seed, index)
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
        let mut task = Self {
            features: self.features.iter().map(|column| column.select(rows)).collect(),
            texts: self.texts.iter().map(|column| column.select(rows)).collect(),
            labels,
            classes: used.iter().map(|&class| self.classes[class].clone()).collect(),
            numbers: (self.numbers.as_ref()).map(|Numbers { values, tame }| Numbers {
                values: rows.iter().map(|&row| values[row]).collect(),
                tame: *tame,
            }),
            target: self.target.clone(),
            source_rows: rows.iter().map(|&row| self.source_rows[row]).collect(),
            imputation: self.imputation,
            dependence: self.dependence.select(rows),
            weights: self.weights.as_ref().map(|weights| rows.iter().map(|&row| weights[row]).collect()),
            weight_column: self.weight_column.clone(),
            total_count: None,
            positive: (0..)
                .zip(&used)
                .find(|(_, old)| self.positive == Some(**old as u32))
                .map(|(new, _)| new),
            hints: self.hints.select(rows),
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
    pub(crate) fn retaining(&self, keeps: impl FnMut(&Column) -> bool) -> Option<Self> {
        let mut task = self.clone();
        task.features.retain(keeps);
        (!task.features.is_empty()).then_some(task)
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

    /// For each of its classes, the position among a sample's; one past the last for a class that the sample lacks.
    pub(crate) fn class_positions_in(&self, sample: &Self) -> Vec<usize> {
        let position =
            |class| sample.classes.iter().position(|own| own == class).unwrap_or(sample.n_classes());
        self.classes.iter().map(position).collect()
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
