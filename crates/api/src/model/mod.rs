//! A model: a schema, fitted encoders and fitted learners. [`fit`](crate::fit) makes one.

mod description;
mod format;
mod labels;
mod onnx;

pub use description::{Description, Member, NeededColumn};
pub use format::{FORMAT, is_model_file};
pub use labels::LabelType;
pub use metakin_core::answers::fit::Expectation;
pub use onnx::Port;

use std::fmt;
use std::sync::Arc;

use metakin_core::answers::pipeline::Pipeline;
use metakin_core::answers::ranges::{Ranged, Ranges};
use metakin_core::answers::training_summary::{TrainingSummary, Watch};
use metakin_core::table::Column;
use metakin_core::validation::Decision;
use metakin_core::{Matrix, TaskKind};
use metakin_read::{Applier, Schema};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use labels::Labels;

/// Everything that is needed to predict new rows. A clone shares the fitted parts.
#[derive(Clone)]
pub struct Model {
    applier: Arc<Applier>,
    pipeline: Arc<Pipeline>,
    /// Those of a regression, which has no labels.
    ranges: Option<Arc<Ranges>>,
    labels: Labels,
    pub(crate) training: Training,
}

/// What is kept of how a model was made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Training {
    /// The release of metakin that fitted it.
    pub release: String,
    pub rows: usize,
    pub seed: u64,
    #[serde(flatten)]
    pub expectation: Expectation,
    pub warnings: Vec<String>,
    /// This and `decision` count classes in the pipeline's order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positive: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub decision: Decision,
    /// The column that weighted its rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight_by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<Arc<TrainingSummary>>,
}

fn is_default(decision: &Decision) -> bool {
    *decision == Decision::default()
}

impl Model {
    /// `labels` name the pipeline's classes, in its order.
    pub(crate) fn new(
        schema: Schema,
        pipeline: Pipeline,
        ranges: Option<Ranges>,
        labels: Vec<String>,
        are_text: bool,
        training: Training,
    ) -> Self {
        let (applier, labels) = (Arc::new(Applier::new(schema)), Labels::infer(labels, are_text));
        Self { applier, pipeline: Arc::new(pipeline), ranges: ranges.map(Arc::new), labels, training }
    }

    /// Whether it predicts classes or numbers.
    pub fn kind(&self) -> TaskKind {
        if self.ranges.is_some() { TaskKind::Regression } else { TaskKind::Classification }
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

    /// The same model with other labels: one for each of its [`classes`](Self::classes), in that order.
    pub fn with_labels(&self, labels: &[String], of_type: LabelType) -> Result<Self> {
        let labels =
            self.labels.renamed(labels, of_type).map_err(|problem| Error::Usage(problem.to_owned()))?;
        Ok(Self { labels, ..self.clone() })
    }

    pub(crate) fn applier(&self) -> &Applier {
        &self.applier
    }

    /// For each row of features that its schema has read, the probability of each class; and for a regression the
    /// prediction, with a range of this level.
    pub(crate) fn outputs(&self, features: &[Column], level: f64) -> (Matrix, Vec<Ranged>) {
        let own = self.pipeline.outputs(features);
        (
            self.in_order(&own),
            self.ranges.as_ref().map_or(Vec::new(), |ranges| ranges.around(own.values(), features, level)),
        )
    }

    /// Its outputs without ranges: the probabilities, or the prediction as the one column.
    pub(crate) fn points(&self, features: &[&Column]) -> Matrix {
        let own = self.pipeline.outputs(features);
        match self.ranges.as_ref().map(|ranges| ranges.least()) {
            Some(least) => Matrix::from_fn(own.n_rows(), 1, |row, _| own.row(row)[0].max(least)),
            None => self.in_order(&own),
        }
    }

    fn in_order(&self, outputs: &Matrix) -> Matrix {
        let order = &self.labels.order;
        Matrix::from_fn(outputs.n_rows(), order.len(), |row, class| outputs.row(row)[order[class]])
    }

    /// A warning, if the rows that were watched are unlike the training rows.
    pub(crate) fn drift_warning(&self, watch: &Watch) -> Option<String> {
        const NAMED: usize = 5;
        let drifted = Some(self.training.summary.as_ref()?.drifted(watch)).filter(|all| !all.is_empty())?;
        let named = drifted
            .iter()
            .take(NAMED)
            .map(|&(column, shift)| format!("'{}' (shift {shift:.2})", self.schema().features[column].name));
        let more = (drifted.len() > NAMED).then(|| format!("{} more", drifted.len() - NAMED));
        Some(format!(
            "these rows are unlike the training rows in {}, so the expected score may not hold; `compare` on the two \
             tables shows the drift",
            Vec::from_iter(named.chain(more)).join(", ")
        ))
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
