//! What a task tells of its target.

use std::borrow::Cow;

use super::target::Target;
use super::{Task, TaskKind, roles};
use crate::data::table::Column;
use crate::data::{Loss, Targets};
use crate::numeric::statistics::{centre_and_scale, counts};

impl Task {
    /// The name of the target column, if there is one.
    pub fn target(&self) -> Option<&str> {
        self.target_name.as_deref()
    }

    /// Whether it predicts classes or numbers.
    pub fn kind(&self) -> TaskKind {
        if self.numbers().is_some() { TaskKind::Regression } else { TaskKind::Classification }
    }

    /// The targets of these rows as learners get them. An outlier is clipped to the others, though scores count it in
    /// full. A deviance is for targets with long tails, so there none is, and each is divided by its exposure.
    pub(crate) fn targets(&self, rows: &[usize]) -> Targets {
        match &self.target {
            Target::Numbers { values, .. } if matches!(self.aim.loss, Some(Loss::Deviance(_))) => {
                Targets::Numbers(rows.iter().map(|&row| values[row] / self.exposure(row)).collect())
            }
            Target::Numbers { values, inliers } => {
                Targets::Numbers(rows.iter().map(|&row| values[row].clamp(inliers.0, inliers.1)).collect())
            }
            _ => Targets::Labels(self.labels_of(rows)),
        }
    }

    /// The target as a column, if there is one.
    pub(crate) fn target_column(&self) -> Option<Column> {
        let name = self.target()?;
        Some(
            self.numbers()
                .map_or_else(|| self.strata.column(name), |all| Column::numeric(name, all.to_vec())),
        )
    }

    /// A row's number, or the position of its class.
    pub(crate) fn target_cell(&self, row: usize) -> f64 {
        self.numbers().map_or_else(|| self.strata.of_rows()[row].into(), |all| all[row])
    }

    /// A row's class or number, as text.
    pub fn label(&self, row: usize) -> String {
        let class = || self.strata.names()[self.strata.of_rows()[row] as usize].clone();
        self.numbers().map_or_else(class, |all| all[row].to_string())
    }

    /// How many numbers a model gives each row: a probability for each class, or the one prediction.
    pub(crate) fn n_outputs(&self) -> usize {
        self.n_classes().max(1)
    }
}

/// The target of a classification. Any other task has no classes and no labels.
impl Task {
    fn has_classes(&self) -> bool {
        matches!(self.target, Target::Classes { .. })
    }

    /// For each row, the position of its class in [`classes`](Self::classes).
    pub fn labels(&self) -> &[u32] {
        if self.has_classes() { self.strata.of_rows() } else { &[] }
    }

    /// The labels of these rows.
    pub(crate) fn labels_of(&self, rows: &[usize]) -> Vec<u32> {
        let labels = self.labels();
        rows.iter().map(|&row| labels[row]).collect()
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        if self.has_classes() { self.strata.names() } else { &[] }
    }

    /// The number of classes.
    pub fn n_classes(&self) -> usize {
        self.classes().len()
    }

    /// The number of rows in each class.
    pub fn class_counts(&self) -> Vec<usize> {
        counts(self.labels().iter().copied(), self.n_classes())
    }

    /// The class of interest: the one that was named, or else the rarer of two.
    pub fn positive(&self) -> Option<u32> {
        if let Target::Classes { positive } = self.target { positive } else { None }
    }

    pub(super) fn set_positive(&mut self, class: Option<u32>) {
        if let Target::Classes { positive } = &mut self.target {
            *positive = class;
        }
    }

    /// Whether the class of interest is other than it would be by default.
    pub fn has_own_positive(&self) -> bool {
        self.positive() != roles::default_positive(self)
    }

    /// For each of its classes, the position among a sample's; one past the last for a class that the sample lacks.
    pub(crate) fn class_positions_in(&self, sample: &Self) -> Vec<usize> {
        let position =
            |class| sample.classes().iter().position(|own| own == class).unwrap_or(sample.n_classes());
        self.classes().iter().map(position).collect()
    }
}

/// The target of a regression.
impl Task {
    /// Each row's target, if it is a regression.
    pub fn numbers(&self) -> Option<&[f64]> {
        if let Target::Numbers { values, .. } = &self.target { Some(values) } else { None }
    }

    /// The least and the greatest target that is no outlier.
    pub(crate) fn inlier_span(&self) -> Option<(f64, f64)> {
        if let Target::Numbers { inliers, .. } = self.target { Some(inliers) } else { None }
    }

    /// The standard deviation of the targets as learners get them; 1 for classes.
    pub(crate) fn unit(&self) -> f64 {
        self.numbers().zip(self.inlier_span()).map_or(1.0, |(values, (least, greatest))| {
            centre_and_scale(values.iter().map(|value| (value.clamp(least, greatest), 1.0))).1
        })
    }

    /// The regression of the same rows and strata on other numbers, by their squared error.
    pub(crate) fn with_numbers(&self, values: Vec<f64>) -> Self {
        Self { target: Target::numbers(values, &[]), aim: Default::default(), ..self.clone() }
    }

    /// The task of telling a regression's strata apart, for the measures that need classes. Any other stays as it is.
    pub(crate) fn by_classes(&self) -> Cow<'_, Self> {
        match self.target {
            Target::Numbers { .. } => {
                Cow::Owned(Self { target: Target::Classes { positive: None }, ..self.clone() })
            }
            _ => Cow::Borrowed(self),
        }
    }
}
