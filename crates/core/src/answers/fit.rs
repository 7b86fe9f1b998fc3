//! The answer to "give me the model".

use serde::{Deserialize, Serialize};

use super::alarms::alarms;
use super::pipeline::Pipeline;
use super::recommendation::race::{failures, promises, race, shortlist};
use super::recommendation::reasons::{NEGLECT, imbalance, no_better_than_baseline};
use super::recommendation::{Measured, Request, positive};
use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::base::{Error, Result};
use crate::data::Task;
use crate::experience::Experience;
use crate::learners::boosting::GRADIENT_BOOSTING;
use crate::learners::{Effort, Learner, Shape};
use crate::measures::Measure;
use crate::numeric::statistics::{descending_order, extremes};
use crate::validation::{Decision, Entrant, MIN_ROWS, Promise};

/// A larger table is raced on a stratified sample of this many rows. The winner is fitted on all.
const MAX_RACED_ROWS: usize = 20_000;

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
    /// Its score on new rows.
    pub expected_score: f64,
    /// The lower end of the 80% range.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The score of the best answer that is the same for every row.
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
    /// How its probabilities become classes, which are the task's.
    pub decision: Decision,
    /// The class of interest, if the measure or its threshold has one.
    pub positive: Option<String>,
    /// What to expect of it.
    pub expectation: Expectation,
    /// The learners that raced, the winner first.
    pub race: Vec<Raced>,
    /// What should make the user doubt the model, or the question.
    pub warnings: Vec<String>,
    /// What was sampled or left out.
    pub notes: Vec<String>,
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
        let sample = task.sample_for_scoring(MAX_RACED_ROWS, derive(seed, "raced rows", 0));
        if sample.n_rows() < task.n_rows() {
            notes.push(format!(
                "scored on a stratified sample of {} rows; the model is fitted on all {}",
                sample.n_rows(),
                task.n_rows()
            ));
        }
        let candidates = Vec::from_iter(learners.iter().map(|&learner| learner as &Entrant<'_>));
        let standings = race(&sample, &candidates, measure, true, seed)?;
        let measured = Measured::of_each(&standings, measure);
        let order =
            descending_order(&Vec::from_iter(measured.iter().map(|measured| measured.standing(measure))));
        let (winner, out_of_fold) = (learners[order[0]], standings.predictions(order[0]).successes());
        let failed = |failure: &str| {
            Error::Setting(format!("{} cannot be fitted: {failure}; name another with --learner", winner.id))
        };
        let Some(calibration) = out_of_fold.calibration(&sample) else {
            return Err(failed(
                standings.failure(order[0]).map_or("it gave no probabilities", String::as_str),
            ));
        };
        let decision = out_of_fold.calibrated(calibration).decision(&sample, measure);
        let stage = Progress::start("fitting", 1);
        let (pipeline, mut warnings) = rayon::join(
            || Pipeline::fit(task, winner, calibration, derive(seed, "model", 0)),
            || alarms(task, measure, seed),
        );
        drop(stage);

        let (evidence, promises) = promises(&standings, measure, task);
        let (Promise { expected_score, low, high }, baseline) = (promises[order[0]], evidence.baseline);
        let score = |measure| out_of_fold.pooled(&sample, measure, &out_of_fold.labels).score;
        warnings.extend(no_better_than_baseline(&evidence, measure));
        warnings.extend(imbalance(
            task,
            measure,
            score(Measure::Accuracy) - score(Measure::BalancedAccuracy) >= NEGLECT,
        ));
        warnings.extend(failures(&standings, learners.iter().map(|learner| learner.id)));
        Ok(Fit {
            pipeline: pipeline.map_err(|failure| failed(&failure))?,
            decision: decision.reordered(&task.class_positions_in(&sample)),
            positive: positive(task, measure),
            expectation: Expectation { measure, expected_score, low, high, baseline },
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
        // A model is calibrated, which mends the scale of a learner's probabilities but not their order.
        let measure = if self.measure == Measure::LogLoss { Measure::RocAuc } else { self.measure };
        let request = Request { measure, seed: self.seed, ..Request::default() };
        let (mut ranking, shape) = (request.rank(task, experience)?, Shape::of(task));
        let work = |id: &str| Learner::named(id).map_or(0.0, |learner| (learner.cost)(shape, Effort::FULL));
        let most = (MAX_WORK_RATIO * work(GRADIENT_BOOSTING.id)).max(ALWAYS_AFFORDABLE);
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
