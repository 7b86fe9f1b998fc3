//! The numbers that are stored of a task's trial runs.

use super::budget::FOLDS;
use crate::data::TaskKind;
use crate::learners::{Portfolio, TrialLevel};
use crate::measures::Measure;
use crate::numeric::statistics::extremes;

/// The values of the runs as a whole, which come first.
const OF_RUN: [&str; 6] = ["rows", "sampled_rows", "encoded_columns", "classes", "majority_share", "effort"];

/// The measures of the race in which learners give only their most probable classes. Each learner then has its score
/// under each, and its folds.
pub(super) const OF_CLASSES: [Measure; 2] = [Measure::Accuracy, Measure::BalancedAccuracy];

/// Each measure that needs probabilities has a race of its own, with these values and then each learner's score.
const OF_RACE: [&str; 3] = ["baseline", "error", "folds"];

/// The races whose values are stored together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Races {
    /// The one in which learners give only their most probable classes.
    Classes,
    /// One for each measure that needs probabilities.
    Probabilities,
    /// One for each measure of regression.
    Numbers,
}

impl Races {
    fn ids(self) -> Vec<&'static str> {
        let kind = if self == Self::Numbers { TaskKind::Regression } else { TaskKind::Classification };
        Portfolio::Standard.of(kind).iter().map(|learner| learner.id).collect()
    }

    /// The measure of each race.
    pub(super) fn measures(self) -> impl Iterator<Item = Measure> {
        Measure::ALL
            .iter()
            .copied()
            .filter(move |&measure| !measure.is_trained_on() && Self::of(measure) == self)
    }

    pub(crate) fn of(measure: Measure) -> Self {
        match measure {
            _ if measure.is_regression() => Self::Numbers,
            _ if measure.needs_probabilities() => Self::Probabilities,
            _ => Self::Classes,
        }
    }

    /// The values of one race, if there are several.
    pub(super) fn width(self) -> usize {
        OF_RACE.len() + self.ids().len()
    }
}

/// A score as it is stored. That of a regression is its oriented score, since an `f32` cannot hold every error.
pub(super) fn stored(measure: Measure, score: f64) -> f64 {
    if measure.is_regression() { measure.oriented(score) } else { score }
}

/// The names of the stored values.
pub(crate) fn keys(races: Races) -> Vec<String> {
    let (mut keys, ids) = (OF_RUN.map(str::to_owned).to_vec(), races.ids());
    if races != Races::Classes {
        for measure in races.measures().map(Measure::identifier) {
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
    /// The standard error of the best score's oriented score, if it is known.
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

    /// From the race of a measure that has its own.
    pub(crate) fn of_race(values: &'a [f64], measure: Measure) -> Self {
        let (run, rest) = values.split_at(OF_RUN.len());
        let mut races = Races::of(measure).measures().zip(rest.chunks(Races::of(measure).width()));
        let Some((_, &[baseline, error, folds, ref scores @ ..])) = races.find(|race| race.0 == measure)
        else {
            unreachable!("each such measure has a race")
        };
        let score = |&stored: &f64| if measure.is_regression() { measure.score_of(stored) } else { stored };
        Self {
            run,
            scores: scores.iter().map(score).collect(),
            baseline: score(&baseline),
            error: Some(error),
            folds,
        }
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
        self.run[5] / TrialLevel::LEAST.level as f64
    }
}

/// The stored values of unsampled trial runs without probabilities, in which each learner scored `score(id)`.
#[cfg(test)]
pub(crate) fn made_up(rows: f64, majority_share: f64, score: impl Fn(&str) -> f64) -> Vec<f64> {
    let of_learner = |id| [score(id), score(id), FOLDS as f64];
    let of_run = [rows, rows, 10.0, 2.0, majority_share, 0.0];
    of_run.into_iter().chain(Portfolio::Standard.ids().into_iter().flat_map(of_learner)).collect()
}
