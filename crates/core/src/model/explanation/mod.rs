//! How good a model is on labelled rows, what it rests on, and where it fails.

mod curves;
mod dependence;
mod effects;
mod errors;
mod groups;
mod importance;
mod reasons;
mod slices;

pub use curves::{CalibrationBin, Curve, RECALLS, Threshold};
pub use dependence::Dependence;
pub use effects::{Contribution, Contributions};
pub use errors::Residuals;
pub use groups::Group;
pub use importance::Importance;
pub use reasons::{Reason, reasons};
pub use slices::Slice;

use indexmap::IndexMap;
use serde::Serialize;

use super::blend::{Blend, Replacement};
use super::naming::Naming;
use crate::base::random::{permutation, stream};
use crate::data::TaskKind;
use crate::data::table::Column;
use crate::measures::{Measure, Predictions, Scored, TrueClasses, TrueNumbers, Truth};
use crate::numeric::Matrix;
use crate::validation::{Consequences, Decision};

/// A model, and rows to explain it on. There is at least one.
pub struct Explaining<'a> {
    /// The model.
    pub blend: &'a Blend,
    /// For each of the `classes` that the model knows, its position among the blend's outputs. Any further class has a
    /// probability of 0.
    pub class_order: &'a [usize],
    /// Made-up rows of typical training cells.
    pub background: &'a [Column],
    /// How its probabilities become classes.
    pub decision: Decision,
    /// Its columns, as its schema has read them.
    pub columns: &'a [Column],
    /// How to name the cells of each.
    pub namings: Vec<Naming<'a>>,
    /// The classes, of which the model has a probability for each; none for a regression.
    pub classes: &'a [String],
    /// The class of interest.
    pub positive: Option<u32>,
    /// The class that contributions are about; `None` for a regression.
    pub explained: Option<usize>,
    /// Each row's number, or its code among the classes.
    pub target: &'a Column,
    /// Each row's weight, which is above 0.
    pub weights: Vec<f64>,
    /// The measure of the importances.
    pub measure: Measure,
    /// The measure that the model was fitted for, and the quantile of the pinball loss.
    pub fitted_for: (Measure, f64),
    /// Whether the last column is an exposure.
    pub has_exposure: bool,
    /// How many false alarms a missed row of the class of interest costs, if that is known.
    pub miss_cost: Option<f64>,
    /// Each row's group as text, if groups are to be scored apart.
    pub groups: Option<&'a Column>,
    /// How often each column is shuffled.
    pub repeats: usize,
    /// The most rows that importances rest on; if `None`, as many as suit the table's width.
    pub max_rows: Option<usize>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// What was found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Every measure on these rows; `None` where one is undefined.
    pub scores: IndexMap<Measure, Option<f64>>,
    /// The standard error of each.
    pub standard_errors: IndexMap<Measure, Option<f64>>,
    /// For each, the score of the best answer that is the same for all these rows.
    pub baselines: IndexMap<Measure, Option<f64>>,
    /// For each true class, its rows by predicted class. A regression has none.
    pub confusion: Option<Vec<Vec<usize>>>,
    /// The errors of a regression.
    pub residuals: Option<Residuals>,
    /// The measure of the importances.
    pub importance_measure: Measure,
    /// The rows that they rest on.
    pub importance_rows: usize,
    /// Each column's, the largest first.
    pub importances: Vec<Importance>,
    /// What each column adds to single predictions.
    pub contributions: Contributions,
    /// How the outputs follow each of the leading columns.
    pub dependence: Vec<Dependence>,
    /// The mean error of all rows: the share that is wrong, or the absolute error.
    pub error: f64,
    /// Where that is highest.
    pub slices: Vec<Slice>,
    /// For the class of interest, or else each of the largest classes, its ROC and precision-recall curves.
    pub curves: Vec<Curve>,
    /// What was predicted beside what came true.
    pub calibration: Vec<CalibrationBin>,
    /// What each threshold would give.
    pub thresholds: Vec<Threshold>,
    /// For the class of interest: what the model's decisions come to on these rows.
    pub decision: Option<Consequences>,
    /// How it fares in each group, if those were named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
}

/// The rows, and what the model made of them.
struct Judged {
    truth: Truth,
    outputs: Matrix,
    predictions: Predictions,
}

impl Judged {
    fn score(&self, measure: Measure) -> Scored {
        measure.judge(&self.truth, &self.predictions)
    }

    /// For a classification: the true classes, and the decided ones.
    fn classes(&self) -> Option<(&TrueClasses, &[u32])> {
        let (Truth::Classes(truth), Predictions::Classes { labels, .. }) = (&self.truth, &self.predictions)
        else {
            return None;
        };
        Some((truth, labels))
    }

    /// For a regression: the true numbers, and the predicted ones.
    fn numbers(&self) -> Option<(&TrueNumbers, &[f64])> {
        if let Truth::Numbers(truth) = &self.truth { Some((truth, self.outputs.values())) } else { None }
    }

    /// Each row's error: 1 if its class is wrong, or how far its number is off.
    fn errors(&self) -> Vec<f64> {
        let of_classes = self.classes().into_iter().flat_map(|(truth, own)| truth.labels.iter().zip(own));
        let pairs = self.numbers().into_iter().flat_map(|(truth, own)| truth.values.iter().zip(own));
        of_classes
            .map(|(label, own)| f64::from(label != own))
            .chain(pairs.map(|(number, own)| (number - own).abs()))
            .collect()
    }
}

impl Explaining<'_> {
    /// The score on these rows of the best answer that is the same for all of them.
    pub fn baseline(&self, measure: Measure) -> f64 {
        let mut truth = self.truth(&Vec::from_iter(0..self.target.n_rows()));
        if let (Truth::Numbers(truth), true) = (&mut truth, self.has_exposure) {
            truth.exposures =
                self.columns.last().map(|column| column.cells().map(|own| own.max(1e-30)).collect());
        }
        measure.baseline(&truth)
    }

    /// The measures that suit any task of its kind, and those that were asked for.
    fn measures(&self) -> impl Iterator<Item = Measure> {
        let is_shown = |own: &Measure| {
            own.kind() == self.measure.kind()
                && (!own.is_trained_on() || [self.measure, self.fitted_for.0].contains(own))
        };
        Measure::ALL.iter().copied().filter(is_shown)
    }

    /// What the decisions on some rows come to, if there is a class of interest.
    fn consequences(&self, judged: &Judged) -> Option<Consequences> {
        let (truth, decided) = judged.classes()?;
        Consequences::of(
            truth,
            decided,
            &Vec::from_iter(0..decided.len() as u32),
            self.miss_cost.unwrap_or(1.0),
        )
    }

    /// Does the work.
    pub fn run(&self) -> Explanation {
        let rows = Vec::from_iter(0..self.target.n_rows());
        let judged =
            self.judge(self.truth(&rows), self.in_order(self.blend.outputs(&Vec::from_iter(self.columns))));
        let scored = Vec::from_iter(self.measures().map(|own| (own, judged.score(own))));
        let each = |figure: fn(&Scored) -> f64| {
            let defined = |scored: &Scored| scored.score.is_finite().then(|| figure(scored));
            scored.iter().map(|(measure, scored)| (*measure, defined(scored))).collect()
        };
        let shuffled = permutation(rows.len(), &mut stream(self.seed, "explanation", 0));
        let (importances, leading, importance_rows) = self.importances(&shuffled, &judged);
        let errors = judged.errors();
        Explanation {
            scores: each(|scored| scored.score),
            standard_errors: each(|scored| scored.influences.iter().map(|own| own * own).sum::<f64>().sqrt()),
            baselines: self
                .measures()
                .map(|own| (own, Some(self.baseline(own)).filter(|own| own.is_finite())))
                .collect(),
            confusion: judged.classes().map(errors::confusion),
            residuals: judged.numbers().map(|numbers| Residuals::of(numbers, &shuffled)),
            importance_measure: self.measure,
            importance_rows,
            importances,
            contributions: self.contributions(&shuffled),
            dependence: self.dependence(&shuffled, &leading),
            error: crate::numeric::statistics::mean(&errors),
            slices: self.slices(&errors),
            curves: self.curves(&judged),
            calibration: curves::calibration(&judged),
            thresholds: curves::thresholds(&judged, self.decision.threshold(), self.miss_cost),
            decision: self.consequences(&judged),
            groups: self.groups.map_or(Vec::new(), |column| self.by_group(column, &judged)),
        }
    }

    /// The blend's outputs, with a column for each of the classes.
    fn in_order(&self, outputs: Matrix) -> Matrix {
        if self.classes.is_empty() {
            return outputs;
        }
        Matrix::from_fn(outputs.n_rows(), self.classes.len(), |row, class| {
            self.class_order.get(class).map_or(0.0, |&own| outputs.row(row)[own])
        })
    }

    /// The outputs for these columns after each replacement alone.
    fn outputs_after(&self, columns: &[Column], replacements: &[Replacement]) -> Vec<Matrix> {
        self.blend.outputs_after(columns, replacements).into_iter().map(|own| self.in_order(own)).collect()
    }

    fn truth(&self, rows: &[usize]) -> Truth {
        let (cells, weights) = (
            rows.iter().map(|&row| self.target.cell(row)),
            rows.iter().map(|&row| self.weights[row]).collect(),
        );
        match self.measure.kind() {
            TaskKind::Regression => Truth::Numbers(TrueNumbers {
                values: cells.collect(),
                weights,
                exposures: None,
                quantile: self.fitted_for.1,
            }),
            TaskKind::Classification => Truth::Classes(TrueClasses {
                labels: cells.map(|cell| cell as u32).collect(),
                weights,
                n_classes: self.classes.len(),
                positive: self.positive,
            }),
        }
    }

    fn judge(&self, truth: Truth, outputs: Matrix) -> Judged {
        let mut predictions = Predictions::of(self.measure.kind(), outputs.clone());
        if let Predictions::Classes { labels, .. } = &mut predictions {
            *labels = self.decision.decide(&outputs);
        }
        Judged { truth, outputs, predictions }
    }
}
