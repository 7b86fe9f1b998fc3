//! A model: a schema, fitted encoders and fitted learners. [`fit`](crate::fit) makes one.

mod contents;
mod cost;
mod decision;
mod description;
mod format;
mod labels;
mod new_rows;
mod onnx;

pub use contents::Contents;
pub use cost::Cost;
pub use decision::Demands;
pub use description::{Description, Member, NeededColumn};
pub(crate) use format::encoding;
pub use format::{FORMAT, is_model_file};
pub use labels::LabelType;
pub use metakin_core::diagnostics::new_rows::NewRows;
pub use metakin_core::model::fit::Expectation;
pub use metakin_core::model::terms::{Axis, Term, Terms};
pub use metakin_core::validation::{Consequences, Estimate};
pub use onnx::Port;

use std::fmt;
use std::sync::Arc;

use metakin_core::data::TaskKind;
use metakin_core::data::table::Column;
use metakin_core::model::blend::Blend;
use metakin_core::model::intervals::Ranged;
use metakin_core::model::naming::Naming;
use metakin_core::model::training_summary::TrainingSummary;
use metakin_core::numeric::Matrix;
use metakin_core::validation::Decision;
use metakin_read::{Applier, Feature, Rule, Schema};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use labels::Labels;

/// The share of true numbers that a regression's intervals hold, unless a request says otherwise.
pub const DEFAULT_LEVEL: f64 = 0.8;

/// Everything that is needed to predict new rows. A clone shares the fitted parts.
#[derive(Clone)]
pub struct Model {
    applier: Arc<Applier>,
    blend: Arc<Blend>,
    labels: Labels,
    pub(crate) training: Provenance,
}

/// What is kept of how a model was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Provenance {
    /// The release of metakin that fitted it.
    pub release: String,
    pub rows: usize,
    pub seed: u64,
    #[serde(flatten)]
    pub expectation: Expectation,
    pub warnings: Vec<String>,
    /// This and `decision` count classes in the blend's order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positive: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub decision: Decision,
    /// The column that weighted its rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight_by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<Arc<TrainingSummary>>,
    /// Whether levels that one row alone had were left out.
    #[serde(default)]
    pub pools_lone_levels: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<metakin_core::model::fit::Account>,
    /// Each member's score alone, on the folds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alone: Vec<(String, f64)>,
    /// The class of interest, even if neither the measure nor a threshold has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interest: Option<usize>,
    #[serde(flatten)]
    pub demands: Demands,
}

fn is_default(decision: &Decision) -> bool {
    *decision == Decision::default()
}

impl Model {
    /// `labels` name the blend's classes, in its order.
    pub(crate) fn new(
        schema: Schema,
        blend: Blend,
        labels: Vec<String>,
        are_text: bool,
        training: Provenance,
    ) -> Self {
        let (applier, labels) = (Arc::new(Applier::new(schema)), Labels::infer(labels, are_text));
        Self { applier, blend: Arc::new(blend), labels, training }
    }

    /// Whether it predicts classes or numbers.
    pub fn kind(&self) -> TaskKind {
        if self.blend.is_regression() { TaskKind::Regression } else { TaskKind::Classification }
    }

    /// The classes as the training rows wrote them, in rising order. Probabilities come in this order. A regression
    /// has none.
    pub fn classes(&self) -> &[String] {
        &self.labels.sorted
    }

    /// What the classes are in a language that has types.
    pub fn label_type(&self) -> LabelType {
        self.labels.of_type
    }

    /// How it reads rows, and which columns it needs.
    pub fn schema(&self) -> &Schema {
        self.applier.schema()
    }

    /// The column that weighted its training rows, if any did.
    pub fn weight_column(&self) -> Option<&str> {
        self.training.weight_by.as_deref()
    }

    /// The same model with other labels: one for each of its [`classes`](Self::classes), in that order.
    pub fn with_labels(&self, labels: &[String], of_type: LabelType) -> Result<Self> {
        let labels =
            self.labels.renamed(labels, of_type).map_err(|problem| Error::Usage(problem.to_owned()))?;
        Ok(Self { labels, ..self.clone() })
    }

    pub(crate) fn blend(&self) -> &Blend {
        &self.blend
    }

    pub(crate) fn applier(&self) -> &Applier {
        &self.applier
    }

    /// For each row of features that its schema has read, the probability of each class; and for a regression the
    /// prediction, with an interval of this level.
    pub(crate) fn outputs(&self, features: &[Column], level: f64) -> (Matrix, Vec<Ranged>) {
        let features = Vec::from_iter(features);
        match self.blend.is_regression() {
            true => (Matrix::zeros(features[0].n_rows(), 0), self.blend.with_intervals(&features, level)),
            false => (self.in_order(&self.blend.outputs(&features)), Vec::new()),
        }
    }

    pub(crate) fn in_order(&self, outputs: &Matrix) -> Matrix {
        let order = &self.labels.order;
        Matrix::from_fn(outputs.n_rows(), order.len(), |row, class| outputs.row(row)[order[class]])
    }

    /// Whether predicting one record may use rayon's threads. Otherwise it runs on the caller's alone.
    pub fn may_use_threads(&self) -> bool {
        self.blend.may_use_threads()
    }

    /// The column that its predictions are proportional to, if it has one. It is the last of its schema.
    pub(crate) fn exposure(&self) -> Option<&Feature> {
        self.schema().features.last().filter(|_| self.blend.has_exposure())
    }

    /// Its columns with their kinds and levels, and without rows.
    fn empty_columns(&self) -> Vec<Column> {
        self.schema().features.iter().map(Feature::empty_column).collect()
    }

    /// Made-up rows of typical training cells.
    pub(crate) fn background(&self) -> Vec<Column> {
        TrainingSummary::background(self.training.summary.as_deref(), &self.empty_columns())
    }

    /// How the cells of each of its columns are named.
    pub(crate) fn namings(&self) -> Vec<Naming<'_>> {
        let features = self.schema().features.iter();
        features
            .map(|feature| match feature.rule {
                Rule::Categories { .. } => Naming::Levels(&feature.levels),
                Rule::Dates { .. } => {
                    Naming::Dates(|days| metakin_read::date_as_text(days).unwrap_or_default())
                }
                Rule::Text => Naming::Text,
                _ => Naming::Numbers,
            })
            .collect()
    }

    /// The class at this position of the blend's outputs, or if `None` its rarest.
    pub(crate) fn explained_class(&self, class: Option<usize>) -> Option<(usize, &String)> {
        let class = class.or_else(|| self.blend.rarest_class())?;
        Some((class, &self.classes()[self.class_order().iter().position(|&own| own == class)?]))
    }

    /// For each row: a base, and the contribution of each column but any exposure, to the output at this position of the blend's.
    pub(crate) fn contributions(&self, features: &[Column], output: usize) -> Matrix {
        let all = self.blend.contributions(&Vec::from_iter(features), &self.background(), output);
        Matrix::from_fn(all.n_rows(), all.n_columns() - usize::from(self.blend.has_exposure()), |row, own| {
            all.row(row)[own]
        })
    }

    /// How its probabilities become classes.
    pub(crate) fn decision(&self) -> Decision {
        self.training.decision.reordered(&self.labels.order)
    }

    /// For each of its [`classes`](Self::classes), its position among those of the task that it was fitted on.
    pub(crate) fn class_order(&self) -> &[usize] {
        &self.labels.order
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Model").field(&self.describe()).finish()
    }
}
