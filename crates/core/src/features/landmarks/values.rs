//! The numbers that are stored of a task's trial runs.

use super::budget::FOLDS;
use crate::learners::{Effort, Portfolio};
use crate::measures::Measure;
use crate::numeric::statistics::extremes;

/// The values of the runs as a whole, which come first.
const OF_RUN: [&str; 6] = ["rows", "sampled_rows", "encoded_columns", "classes", "majority_share", "effort"];

/// The measures of the race in which learners give only their most probable classes. Each learner then has its score
/// under each, and its folds.
pub(super) const OF_CLASSES: [Measure; 2] = [Measure::Accuracy, Measure::BalancedAccuracy];

/// Each measure that needs probabilities has a race of its own, with these values and then each learner's score.
const OF_RACE: [&str; 3] = ["baseline", "error", "folds"];

pub(super) fn measures_of_probabilities() -> impl Iterator<Item = Measure> {
    Measure::ALL.iter().copied().filter(|measure| measure.needs_probabilities())
}

/// The values of one such race.
pub(super) fn race_width() -> usize {
    OF_RACE.len() + Portfolio::Standard.learners().len()
}

/// The names of the stored values, of the races with probabilities or of the one without.
pub(crate) fn keys(with_probabilities: bool) -> Vec<String> {
    let (mut keys, ids) = (OF_RUN.map(str::to_owned).to_vec(), Portfolio::Standard.ids());
    if with_probabilities {
        for measure in measures_of_probabilities().map(Measure::identifier) {
            keys.extend(OF_RACE.iter().chain(&ids).map(|key| format!("{key}.{measure}")));
        }
    } else {
        for id in ids {
            let own = OF_CLASSES.map(Measure::identifier).into_iter().chain(["folds".to_owned()]);
            keys.extend(own.map(|key| format!("{id}.{key}")));
        }
    }
    keys
}

/// The stored values under one measure. Learners are numbered as in the `standard` portfolio.
#[derive(Clone)]
pub(crate) struct Landmarks<'a> {
    run: &'a [f64],
    /// In the measure's own units.
    pub scores: Vec<f64>,
    /// The score of the best answer that is the same for every row.
    pub baseline: f64,
    /// The standard error of the best score's merit, if it is known.
    pub error: Option<f64>,
    /// The folds that the best learners lasted.
    folds: f64,
}

impl<'a> Landmarks<'a> {
    /// From the race without probabilities, under one of its two measures.
    pub(crate) fn of_classes(values: &'a [f64], measure: Measure) -> Self {
        let (run, rest) = values.split_at(OF_RUN.len());
        let of_each = |offset: usize| rest[offset..].iter().copied().step_by(OF_CLASSES.len() + 1);
        let baseline = if measure == Measure::Accuracy { run[4] } else { 1.0 / run[3] };
        let (scores, folds) = (of_each(measure as usize).collect(), extremes(of_each(OF_CLASSES.len())).1);
        Self { run, scores, baseline, error: None, folds }
    }

    /// From the race of a measure that needs probabilities.
    pub(crate) fn of_probabilities(values: &'a [f64], measure: Measure) -> Self {
        let (run, rest) = values.split_at(OF_RUN.len());
        let mut races = measures_of_probabilities().zip(rest.chunks(race_width()));
        let Some((_, &[baseline, error, folds, ref scores @ ..])) = races.find(|race| race.0 == measure)
        else {
            unreachable!("each such measure has a race")
        };
        Self { run, scores: scores.to_vec(), baseline, error: Some(error), folds }
    }

    /// The rows at which the advice aims: all, up to the knowledge base's cap.
    pub(crate) fn rows(&self) -> f64 {
        self.run[0]
    }

    /// The rows that the trial runs saw.
    pub(crate) fn sampled_rows(&self) -> f64 {
        self.run[1]
    }

    /// The rows of that sample on which the best learners were tested.
    pub(crate) fn tested_rows(&self) -> f64 {
        self.sampled_rows() * (self.folds / FOLDS as f64).min(1.0)
    }

    pub(crate) fn encoded_columns(&self) -> f64 {
        self.run[2]
    }

    pub(crate) fn classes(&self) -> f64 {
        self.run[3]
    }

    /// How far the learners were cut down: from 0 for not at all to 1 for the least effort.
    pub(crate) fn cut_down(&self) -> f64 {
        self.run[5] / Effort::LEAST.level as f64
    }
}

/// The stored values of unsampled trial runs without probabilities, in which each learner scored `score(id)`.
#[cfg(test)]
pub(crate) fn made_up(rows: f64, majority_share: f64, score: impl Fn(&str) -> f64) -> Vec<f64> {
    let of_learner = |id| [score(id), score(id), FOLDS as f64];
    let of_run = [rows, rows, 10.0, 2.0, majority_share, 0.0];
    of_run.into_iter().chain(Portfolio::Standard.ids().into_iter().flat_map(of_learner)).collect()
}
