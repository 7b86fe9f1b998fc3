//! One candidate's predictions in one repeat, pooled over its folds.

use std::borrow::Cow;
use std::ops::Range;

use super::calibration::{Calibration, Temperature};
use super::decision::Decision;
use super::line::Line;
use super::loss::Loss;
use crate::data::Task;
use crate::learners::most_probable;
use crate::measures::{Measure, Scored, Truth};
use crate::numeric::Matrix;

/// Each learner's calibration is fitted on at most this many rows.
const CALIBRATION_ROWS: usize = 3000;

/// What was predicted for a fold's test rows, and the seconds that it took to fit and to predict.
#[derive(Clone, Default)]
pub(crate) struct Predicted {
    pub labels: Vec<u32>,
    pub fit_seconds: f64,
    pub predict_seconds: f64,
    /// If they were wanted. A regression has its predictions here, as one column.
    pub probabilities: Option<Matrix>,
}

impl Predicted {
    pub(crate) fn of(probabilities: Matrix) -> Self {
        Self { labels: most_probable(&probabilities), probabilities: Some(probabilities), ..Self::default() }
    }
}

/// What was predicted for each row when its fold was held out.
#[derive(Debug, Clone, Default)]
pub(crate) struct OutOfFold {
    /// The task's rows, fold after fold. All other lists are in this order, and a position in it is a *place*.
    pub rows: Vec<usize>,
    pub folds: Vec<Range<usize>>,
    /// The most probable classes.
    pub labels: Vec<u32>,
    pub probabilities: Option<Matrix>,
}

/// The [results](super::loss) of these rows, which got these outputs.
pub(crate) fn results(outputs: &Matrix, task: &Task, rows: &[usize]) -> Vec<f32> {
    let Some(numbers) = task.tame_numbers(rows) else {
        return outputs.rows().zip(rows).map(|(own, &row)| own[task.labels()[row] as usize] as f32).collect();
    };
    let unit = task.unit();
    outputs
        .values()
        .iter()
        .zip(numbers)
        .map(|(predicted, number)| ((predicted - number) / unit) as f32)
        .collect()
}

impl OutOfFold {
    pub(crate) fn add(&mut self, rows: &[usize], predicted: &Predicted) {
        self.folds.push(self.rows.len()..self.rows.len() + rows.len());
        self.rows.extend(rows);
        self.labels.extend(&predicted.labels);
        if let Some(new) = &predicted.probabilities {
            self.probabilities.get_or_insert_with(|| Matrix::zeros(0, new.n_columns())).append(new);
        }
    }

    /// The same rows with other probabilities.
    pub(crate) fn with(&self, probabilities: Matrix) -> Self {
        let (rows, folds) = (self.rows.clone(), self.folds.clone());
        Self { rows, folds, labels: most_probable(&probabilities), probabilities: Some(probabilities) }
    }

    /// Each row's [result](super::loss).
    pub(crate) fn results(&self, task: &Task) -> Vec<f32> {
        self.probabilities.as_ref().map_or(Vec::new(), |outputs| results(outputs, task, &self.rows))
    }

    pub(crate) fn truth(&self, task: &Task) -> Truth {
        Truth::of(task, self.rows.iter().copied())
    }

    fn part(&self, task: &Task, places: &[usize]) -> (Truth, Option<Matrix>) {
        let probabilities = self.probabilities.as_ref().map(|all| all.select_rows(places));
        (Truth::of(task, places.iter().map(|&place| self.rows[place])), probabilities)
    }

    /// The calibration of its outputs, and those outputs with each fold calibrated by the other folds alone. `None` if
    /// it has no outputs.
    pub(crate) fn cross_calibrated(&self, task: &Task, loss: Loss) -> Option<(Calibration, Self)> {
        self.cross_calibrated_on(CALIBRATION_ROWS, task, loss)
    }

    /// As [`cross_calibrated`](Self::cross_calibrated), with probabilities calibrated on at most this many rows.
    pub(crate) fn cross_calibrated_on(
        &self,
        max_rows: usize,
        task: &Task,
        loss: Loss,
    ) -> Option<(Calibration, Self)> {
        let (mut outputs, n_rows) = (self.probabilities.clone()?, self.rows.len());
        let (whole, mut by_fold): (_, Vec<_>) = if let Some(numbers) = task.tame_numbers(&self.rows) {
            let weights = self.truth(task).weights;
            let without = |fold: &Range<usize>| {
                let [predicted, numbers, weights] = [outputs.values(), &numbers, &weights]
                    .map(|all| [&all[..fold.start], &all[fold.end..]].concat());
                Calibration::Line(Line::fit(&predicted, &numbers, &weights, loss))
            };
            (without(&(0..0)), self.folds.iter().filter(|fold| fold.len() < n_rows).map(without).collect())
        } else {
            let step = n_rows.div_ceil(max_rows).max(1);
            let part = |places: &Range<usize>| {
                let places = Vec::from_iter(places.clone().filter(|place| place % step == 0));
                (outputs.select_rows(&places), Truth::of(task, places.iter().map(|&place| self.rows[place])))
            };
            let (probabilities, truth) = part(&(0..n_rows));
            let whole = Temperature::fit(&probabilities, &truth);
            let by_fold = whole.without_each(&Vec::from_iter(self.folds.iter().map(part)));
            (Calibration::Temperature(whole), by_fold.into_iter().map(Calibration::Temperature).collect())
        };
        by_fold.resize(self.folds.len(), whole);
        for (fold, calibration) in self.folds.iter().zip(by_fold) {
            fold.clone().for_each(|place| calibration.apply(outputs.row_mut(place)));
        }
        Some((whole, Self { probabilities: Some(outputs), ..self.clone() }))
    }

    /// The predictions after this calibration, if there is one.
    pub(crate) fn calibrated(&self, calibration: Option<Calibration>) -> Self {
        let mut calibrated = self.clone();
        if let Some((probabilities, calibration)) = calibrated.probabilities.as_mut().zip(calibration) {
            (0..self.rows.len()).for_each(|place| calibration.apply(probabilities.row_mut(place)));
        }
        calibrated
    }

    /// The decision that suits the measure on all its rows.
    pub(crate) fn decision(&self, task: &Task, measure: Measure) -> Decision {
        let tune = |probabilities| Decision::tune(measure, &self.truth(task), probabilities);
        self.probabilities.as_ref().map_or(Decision::MostProbable, tune)
    }

    /// Each row's class under the measure, by a decision that was tuned without the row.
    ///
    /// A fold's is tuned on the other folds, or with an order on the earlier ones. Where there are none, each half of
    /// the fold is decided by the other.
    pub(crate) fn decided(&self, task: &Task, measure: Measure) -> Cow<'_, [u32]> {
        let Some(probabilities) = self.probabilities.as_ref().filter(|_| measure.has_threshold()) else {
            return Cow::Borrowed(&self.labels);
        };
        let mut decided = self.labels.clone();
        let mut decide = |tuning: &[usize], places: &[usize]| {
            let truth = Truth::of(task, tuning.iter().map(|&place| self.rows[place]));
            let decision = Decision::tune(measure, &truth, &probabilities.select_rows(tuning));
            let classes = decision.decide(&probabilities.select_rows(places));
            // The rows of a fold on which the candidate failed stay without a class.
            let predicted = places.iter().zip(classes).filter(|(place, _)| self.labels[**place] != u32::MAX);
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
        Cow::Owned(decided)
    }

    /// The score of all its rows together, whose classes were `decided` so. Where these rows leave the measure
    /// undefined, as if a class is lacking, it is that of an answer that tells nothing.
    pub(crate) fn pooled(&self, task: &Task, measure: Measure, decided: &[u32]) -> Scored {
        let scored = measure.judge(&self.truth(task), decided, self.probabilities.as_ref());
        let uninformed = || Scored {
            score: measure.baseline(&Truth::of(task, 0..task.n_rows())),
            influences: vec![0.0; decided.len()],
        };
        if scored.score.is_nan() || self.lacks_classes(task, measure, 0..decided.len()) {
            uninformed()
        } else {
            scored
        }
    }

    /// Each fold's own score. One that cannot tell it, since it lacks classes, gets the `pooled` score.
    pub(crate) fn fold_scores(
        &self,
        task: &Task,
        measure: Measure,
        decided: &[u32],
        pooled: f64,
    ) -> Vec<f64> {
        let score = |fold: &Range<usize>| {
            let (truth, probabilities) = self.part(task, &Vec::from_iter(fold.clone()));
            let score = measure.judge(&truth, &decided[fold.clone()], probabilities.as_ref()).score;
            if score.is_nan() || self.lacks_classes(task, measure, fold.clone()) { pooled } else { score }
        };
        self.folds.iter().map(score).collect()
    }

    /// Whether the measure sets classes against each other, and these places have just one, or not that of interest.
    fn lacks_classes(&self, task: &Task, measure: Measure, places: Range<usize>) -> bool {
        let labels = || self.rows[places.clone()].iter().map(|&row| task.labels()[row]);
        let wanted = task.positive().filter(|_| measure.has_positive()).or(labels().next());
        let has_both =
            labels().any(|label| Some(label) == wanted) && labels().any(|label| Some(label) != wanted);
        !has_both && !measure.is_of_rows()
    }
}
