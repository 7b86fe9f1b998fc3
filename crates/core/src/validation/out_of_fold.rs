//! One candidate's predictions in one repeat, pooled over its folds.

use std::borrow::Cow;
use std::ops::Range;

use super::calibration::{Calibration, Temperature};
use super::decision::Decision;
use super::line::Line;
use crate::data::{Targets, Task};
use crate::measures::{Loss, Measure, Predictions, Scored, TrueClasses, Truth, results};
use crate::numeric::Matrix;

/// Each learner's calibration is fitted on at most this many rows.
const CALIBRATION_ROWS: usize = 3000;

/// What was predicted for each row when its fold was held out.
#[derive(Debug, Clone)]
pub(crate) struct OutOfFold {
    /// The task's rows, fold after fold. The predictions are in this order, and a position in it is a *place*.
    pub rows: Vec<usize>,
    pub folds: Vec<Range<usize>>,
    pub predictions: Predictions,
}

impl Default for OutOfFold {
    fn default() -> Self {
        Self { rows: Vec::new(), folds: Vec::new(), predictions: Predictions::of_labels(Vec::new()) }
    }
}

impl OutOfFold {
    /// Adds a fold's test rows, and what was predicted for them.
    pub(crate) fn add(&mut self, rows: &[usize], predictions: &Predictions) {
        match self.folds.is_empty() {
            true => self.predictions = predictions.clone(),
            false => self.predictions.append(predictions),
        }
        self.folds.push(self.rows.len()..self.rows.len() + rows.len());
        self.rows.extend(rows);
    }

    /// The same rows with other predictions.
    pub(crate) fn with(&self, predictions: Predictions) -> Self {
        Self { rows: self.rows.clone(), folds: self.folds.clone(), predictions }
    }

    /// The predictions of one fold.
    pub(crate) fn of_fold(&self, fold: &Range<usize>) -> Predictions {
        self.predictions.select(&Vec::from_iter(fold.clone()))
    }

    /// Its first so many folds.
    pub(crate) fn first(&self, n_folds: usize) -> Self {
        let end = self.folds[n_folds - 1].end;
        Self {
            rows: self.rows[..end].to_vec(),
            folds: self.folds[..n_folds].to_vec(),
            predictions: self.of_fold(&(0..end)),
        }
    }

    /// Each row's [result](results).
    pub(crate) fn results(&self, task: &Task) -> Vec<f32> {
        results(self.predictions.outputs(), task, &self.rows)
    }

    pub(crate) fn truth(&self, task: &Task) -> Truth {
        Truth::of(task, self.rows.iter().copied())
    }

    /// The probabilities and the true classes at these places.
    fn part(&self, task: &Task, places: &[usize]) -> (Matrix, TrueClasses) {
        let probabilities = self.predictions.probabilities().expect("the folds want probabilities");
        (
            probabilities.select_rows(places),
            TrueClasses::of(task, places.iter().map(|&place| self.rows[place])),
        )
    }

    /// The calibration of its outputs, and those outputs with each fold calibrated by the other folds alone.
    pub(crate) fn cross_calibrated(&self, task: &Task, loss: Loss) -> (Calibration, Self) {
        self.cross_calibrated_on(CALIBRATION_ROWS, task, loss)
    }

    /// The calibration of its outputs, and those outputs with each fold calibrated by the other folds alone.
    /// Probabilities are calibrated on at most this many rows.
    pub(crate) fn cross_calibrated_on(
        &self,
        max_rows: usize,
        task: &Task,
        loss: Loss,
    ) -> (Calibration, Self) {
        let (whole, mut by_fold) = match task.targets(&self.rows) {
            Targets::Labels(_) => self.temperatures(task, max_rows),
            Targets::Numbers(numbers) => self.lines(task, &numbers, loss),
        };
        by_fold.resize(self.folds.len(), whole);
        let mut calibrated = self.clone();
        let of_rows =
            self.folds.iter().zip(by_fold).flat_map(|(fold, own)| std::iter::repeat_n(own, fold.len()));
        calibrated.predictions.rows_mut().zip(of_rows).for_each(|(row, calibration)| calibration.apply(row));
        (whole, calibrated)
    }

    /// The line that all folds give, and that without each fold unless it is the only one.
    fn lines(&self, task: &Task, numbers: &[f64], loss: Loss) -> (Calibration, Vec<Calibration>) {
        let weights = Vec::from_iter(self.rows.iter().map(|&row| task.learning_weight(row)));
        let without = |fold: &Range<usize>| {
            let [predicted, numbers, weights] = [self.predictions.outputs(), numbers, &weights]
                .map(|all| [&all[..fold.start], &all[fold.end..]].concat());
            Calibration::Line(Line::fit(&predicted, &numbers, &weights, loss))
        };
        (
            without(&(0..0)),
            self.folds.iter().filter(|fold| fold.len() < self.rows.len()).map(without).collect(),
        )
    }

    /// The temperature that all folds give, and that without each fold.
    fn temperatures(&self, task: &Task, max_rows: usize) -> (Calibration, Vec<Calibration>) {
        let step = self.rows.len().div_ceil(max_rows).max(1);
        let part = |places: &Range<usize>| {
            self.part(task, &Vec::from_iter(places.clone().filter(|place| place % step == 0)))
        };
        let (probabilities, truth) = part(&(0..self.rows.len()));
        let whole = Temperature::fit(&probabilities, &truth);
        let by_fold = whole.without_each(&Vec::from_iter(self.folds.iter().map(part)));
        (Calibration::Temperature(whole), by_fold.into_iter().map(Calibration::Temperature).collect())
    }

    /// The predictions after this calibration, if there is one.
    pub(crate) fn calibrated(&self, calibration: Option<Calibration>) -> Self {
        let mut calibrated = self.clone();
        calibration.inspect(|calibration| calibration.apply_to_all(&mut calibrated.predictions));
        calibrated
    }

    /// The decision that suits the measure on all its rows.
    pub(crate) fn decision(&self, task: &Task, measure: Measure) -> Decision {
        let tune = |own| {
            Decision::under(task.aim.cutoff, measure, &TrueClasses::of(task, self.rows.iter().copied()), own)
        };
        self.predictions.probabilities().map_or(Decision::MostProbable, tune)
    }

    /// The predictions with each row's class under the measure, by a decision that was tuned without the row.
    ///
    /// A fold's is tuned on the other folds, or with an order on the earlier ones. Where there are none, each half of
    /// the fold is decided by the other.
    pub(crate) fn decided(&self, task: &Task, measure: Measure) -> Cow<'_, Self> {
        let (Predictions::Classes { labels, probabilities: Some(probabilities) }, true) = (
            &self.predictions,
            measure.has_threshold() || (task.aim.cutoff.is_some() && !measure.needs_probabilities()),
        ) else {
            return Cow::Borrowed(self);
        };
        let mut decided = labels.clone();
        let mut decide = |tuning: &[usize], places: &[usize]| {
            let (tuned_on, truth) = self.part(task, tuning);
            let classes = Decision::under(task.aim.cutoff, measure, &truth, &tuned_on)
                .decide(&probabilities.select_rows(places));
            // The rows of a fold on which the candidate failed stay without a class.
            let predicted = places.iter().zip(classes).filter(|(place, _)| labels[**place] != u32::MAX);
            predicted.for_each(|(&place, class)| decided[place] = class);
        };
        for fold in &self.folds {
            // With an order, the folds that come first are the later ones.
            let before = if task.times().is_some() { 0..0 } else { 0..fold.start };
            let others = Vec::from_iter(before.chain(fold.end..self.rows.len()));
            if others.is_empty() {
                let clusters = task.dependence.clusters(task.n_rows());
                let (even, odd): (Vec<usize>, Vec<usize>) =
                    fold.clone().partition(|&place| clusters[self.rows[place]].is_multiple_of(2));
                decide(&even, &odd);
                decide(&odd, &even);
            } else {
                decide(&others, &Vec::from_iter(fold.clone()));
            }
        }
        Cow::Owned(
            self.with(Predictions::Classes { labels: decided, probabilities: Some(probabilities.clone()) }),
        )
    }

    /// The score of all its rows together. Where these rows leave the measure undefined, as if a class is lacking, it
    /// is that of an answer that tells nothing.
    pub(crate) fn pooled(&self, task: &Task, measure: Measure) -> Scored {
        let uninformed = || Scored {
            score: measure.baseline(&Truth::of(task, 0..task.n_rows())),
            influences: vec![0.0; self.rows.len()],
        };
        defined_score(task, measure, &self.rows, &self.predictions).unwrap_or_else(uninformed)
    }

    /// Each fold's own score. One that cannot tell it, since it lacks classes, gets the `pooled` score.
    pub(crate) fn fold_scores(&self, task: &Task, measure: Measure, pooled: f64) -> Vec<f64> {
        let score =
            |fold: &Range<usize>| defined_score(task, measure, &self.rows[fold.clone()], &self.of_fold(fold));
        self.folds.iter().map(|fold| score(fold).map_or(pooled, |scored| scored.score)).collect()
    }
}

/// The score of these rows' predictions. It is `None` if it is undefined, or if the measure sets classes against each
/// other and the rows have just one, or not that of interest.
fn defined_score(task: &Task, measure: Measure, rows: &[usize], predictions: &Predictions) -> Option<Scored> {
    let truth = Truth::of(task, rows.iter().copied());
    if let (Truth::Classes(TrueClasses { labels, positive, .. }), false) = (&truth, measure.is_of_rows()) {
        let wanted = positive.filter(|_| measure.has_positive()).or(labels.first().copied())?;
        (labels.contains(&wanted) && labels.iter().any(|&label| label != wanted)).then_some(())?;
    }
    (!rows.is_empty()).then(|| measure.judge(&truth, predictions)).filter(|scored| !scored.score.is_nan())
}
