//! The answer to "give me the model".

use serde::{Deserialize, Serialize};

use super::pipeline::Pipeline;
use super::recommendation::race::{failures, race, shortlist};
use super::recommendation::reasons::{imbalance, no_better_than};
use super::recommendation::{Measured, Request};
use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::base::{Error, Result};
use crate::data::{Scaling, Task};
use crate::experience::Experience;
use crate::learners::{Effort, Learner, Shape, most_probable};
use crate::measures::Measure;
use crate::numeric::Matrix;
use crate::numeric::statistics::{descending_order, extremes};
use crate::validation::{Attempt, Calibration, Candidate, Entrant, Fold, MIN_ROWS, Predicted, range};

/// A larger table is raced on a stratified sample of this many rows. The winner is fitted on all.
const MAX_RACED_ROWS: usize = 20_000;

/// Each fold of the first repeat gives at most this many rows' probabilities to the calibration.
const CALIBRATION_ROWS: usize = 1000;
const CALIBRATION_FOLDS: usize = 5;

/// A learner is not raced if fitting it on all rows would take this many times the work of boosting, and more than the
/// second figure, which is about half a minute. That leaves out the quadratic ones on very tall tables.
const MAX_WORK_RATIO: f64 = 20.0;
const ALWAYS_AFFORDABLE: f64 = 30e9;

/// How to choose and fit a model.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Fitting {
    /// The learner to fit; the winner of a race if `None`.
    pub learner: Option<String>,
    /// The measure that the model should be good at.
    pub measure: Measure,
    /// The seed of every random choice.
    pub seed: u64,
}

/// What to expect of a model on new rows from the same source.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Expectation {
    /// The measure of the scores.
    pub measure: Measure,
    /// Its score on rows that were held out in cross-validation.
    pub expected_score: f64,
    /// The lower end of the 80% range.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The score of always answering the largest class.
    pub baseline: f64,
}

/// One learner's result in the race.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Raced {
    /// Its id.
    pub learner: &'static str,
    /// How it fared.
    #[serde(flatten)]
    pub measured: Measured,
}

/// A fitted pipeline, and how it was chosen.
#[non_exhaustive]
pub struct Fit {
    /// The winner, fitted on all rows.
    pub pipeline: Pipeline,
    /// What to expect of it.
    pub expectation: Expectation,
    /// The learners that raced, the winner first.
    pub race: Vec<Raced>,
    /// What should make the user doubt the model, or the question.
    pub warnings: Vec<String>,
    /// What was sampled or left out.
    pub notes: Vec<String>,
}

/// A learner whose attempts keep some probabilities, to calibrate it by.
struct Probabilistic(&'static Learner);

impl Candidate for Probabilistic {
    type Output = Attempt;

    fn scaling(&self) -> Scaling {
        self.0.scaling
    }

    fn run(&self, fold: &Fold<'_>) -> Attempt {
        let all = self.0.fit(&fold.training, fold.seed)?.probabilities(&fold.test);
        let kept = fold.test_rows.iter().zip(all.rows()).step_by(all.n_rows().div_ceil(CALIBRATION_ROWS));
        let probabilities = kept
            .filter(|_| fold.index < CALIBRATION_FOLDS)
            .map(|(&row, values)| (row, values.to_vec()))
            .collect();
        Ok(Predicted { labels: most_probable(&all), probabilities, ..Predicted::default() })
    }
}

impl Fitting {
    /// Races the learners that `experience` shortlists, as a recommendation does, and fits the winner on all rows.
    pub fn fit(&self, task: &Task, experience: &Experience) -> Result<Fit> {
        task.require(MIN_ROWS, "a model")?;
        let (measure, seed, mut notes) = (self.measure, self.seed, Vec::new());
        let learners = match &self.learner {
            Some(id) => vec![Learner::named(id)?],
            None => self.shortlist(task, experience, &mut notes)?,
        };
        let sample = task.sample(MAX_RACED_ROWS, derive(seed, "raced rows", 0));
        if sample.n_rows() < task.n_rows() {
            notes.push(format!(
                "scored on a stratified sample of {} rows; the model is fitted on all {}, and may do better",
                sample.n_rows(),
                task.n_rows()
            ));
        }
        let candidates = Vec::from_iter(learners.iter().map(|learner| Probabilistic(learner)));
        let standings =
            race(&sample, &Vec::from_iter(candidates.iter().map(|one| one as &Entrant<'_>)), measure, seed)?;
        let measured = Measured::of_each(&standings, measure);
        let order = descending_order(&Vec::from_iter(measured.iter().map(|measured| measured.standing())));
        let (winner, score, out_of_fold) =
            (learners[order[0]], measured[order[0]].mean, &standings.probabilities[order[0]]);
        let failed = |failure: &str| {
            Error::Setting(format!("{} cannot be fitted: {failure}; name another with --learner", winner.id))
        };
        if let Some(failure) = standings.failures[order[0]].as_ref().filter(|_| out_of_fold.is_empty()) {
            return Err(failed(failure));
        }
        let calibration = Calibration::fit(
            &Matrix::from_fn(out_of_fold.len(), sample.n_classes(), |row, class| out_of_fold[row].1[class]),
            &Vec::from_iter(out_of_fold.iter().map(|(row, _)| sample.labels()[*row])),
        );
        let _stage = Progress::start("fitting", 1);
        let pipeline = Pipeline::fit(task, winner, calibration, derive(seed, "model", 0))
            .map_err(|failure| failed(&failure))?;

        let largest =
            extremes(task.class_counts().into_iter().map(|count| count as f64)).1 / task.n_rows() as f64;
        let (baseline, (low, high)) = (
            measure.baseline(largest, task.n_classes() as f64),
            range(score, measure, &sample.class_counts()),
        );
        let neglects_small_classes = score - standings.estimates(Measure::BalancedAccuracy)[order[0]] >= 0.1;
        let mut warnings = Vec::from_iter((low <= baseline).then(|| no_better_than(baseline)));
        warnings.extend(imbalance(task, measure, neglects_small_classes));
        warnings.extend(failures(&standings, learners.iter().map(|learner| learner.id)));
        Ok(Fit {
            pipeline,
            expectation: Expectation { measure, expected_score: score, low, high, baseline },
            race: order
                .iter()
                .map(|&index| Raced { learner: learners[index].id, measured: measured[index] })
                .collect(),
            warnings,
            notes,
        })
    }

    fn shortlist(
        &self,
        task: &Task,
        experience: &Experience,
        notes: &mut Vec<String>,
    ) -> Result<Vec<&'static Learner>> {
        if experience.built_in().is_none() {
            let portfolio = &experience.portfolio;
            return Err(Error::Setting(format!(
                "a model is made of built-in learners, and those of '{portfolio}' are not"
            )));
        }
        let request = Request { measure: self.measure, seed: self.seed, ..Request::default() };
        let (mut ranking, shape) = (request.recommend(task, experience)?.ranking, Shape::of(task));
        let work = |id: &str| Learner::named(id).map_or(0.0, |learner| (learner.cost)(shape, Effort::FULL));
        let most = (MAX_WORK_RATIO * work("gradient_boosting")).max(ALWAYS_AFFORDABLE);
        let least = extremes(ranking.iter().map(|ranked| work(&ranked.learner))).0;
        let too_slow = |id: &str| work(id) > most.max(least);
        for ranked in ranking[..shortlist(task, &ranking)].iter().filter(|ranked| too_slow(&ranked.learner)) {
            notes.push(format!(
                "left out {0}, which would take very long on this table; --learner {0} fits it",
                ranked.learner
            ));
        }
        ranking.retain(|ranked| !too_slow(&ranked.learner));
        ranking[..shortlist(task, &ranking)].iter().map(|ranked| Learner::named(&ranked.learner)).collect()
    }
}
