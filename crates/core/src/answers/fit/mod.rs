//! The answer to "give me the model".

mod members;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::alarms::{alarms, pooling};
use super::pipeline::Pipeline;
use super::ranges::Ranges;
use super::recommendation::race::promises;
use super::recommendation::reasons::{NEGLECT, imbalance, no_better_than_baseline};
use super::recommendation::{Measured, positive};
use super::searching::{self, Searching};
use crate::base::Result;
use crate::data::Task;
use crate::learners::{Learner, Shape};
use crate::measures::Measure;
use crate::validation::{Decision, Effort, MIN_ROWS, OutOfFold, Promise, Search, Standings};
use members::Members;

/// The share of the time left that a search may take, if it sees all rows and if it sees a sample; and the share of a
/// time limit that is kept for writing the model.
const FOR_SEARCHING: f64 = 0.85;
const FOR_SEARCHING_A_SAMPLE: f64 = 0.35;
const FOR_WRITING: f64 = 0.05;

/// Rows' ranges are at least this share of what the errors on the folds suggest.
const LEAST_SHRINKAGE: f64 = 0.8;

/// How to choose and fit a model.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Fitting {
    /// The measure that the model should be good at.
    pub measure: Measure,
    /// The budget of work; if `None`, `normal`, or with a deadline none at all.
    pub effort: Option<Effort>,
    /// When the model must be ready.
    pub deadline: Option<Instant>,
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

/// One learner's result on the folds.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Raced {
    /// Its id.
    pub learner: &'static str,
    /// How it fared.
    #[serde(flatten)]
    pub measured: Measured,
}

/// What blending and searching have gained. Each fold is predicted by the blend that the other folds chose.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Gains {
    /// The blend's score on the folds.
    pub blend_score: f64,
    /// The measure of the next three, by which learners were blended.
    pub loss_measure: Measure,
    /// Its loss there.
    pub loss: f64,
    /// The loss of the best single learner, which owes a little to being picked.
    pub single_loss: f64,
    /// The loss that the first half of the work had reached. What the second half gained is about what as much
    /// again is likely to gain at most.
    pub half_work_loss: f64,
    /// How many learners of the portfolio there was no room for.
    pub learners_left: usize,
}

/// A fitted pipeline, and how it was chosen.
#[non_exhaustive]
pub struct Fit {
    /// The blend.
    pub pipeline: Pipeline,
    /// For a regression, each row's range.
    pub ranges: Option<Ranges>,
    /// How its probabilities become classes, which are the task's.
    pub decision: Decision,
    /// The class of interest, if the measure or its threshold has one.
    pub positive: Option<String>,
    /// What to expect of it.
    pub expectation: Expectation,
    /// The learners that ran, the best first.
    pub race: Vec<Raced>,
    /// What the search gained.
    pub gains: Gains,
    /// What should make the user doubt the model, or the question.
    pub warnings: Vec<String>,
    /// What was sampled or left out.
    pub notes: Vec<String>,
}

impl Fitting {
    /// Runs as many of these learners as the effort allows, in order, and blends them. There is at least one.
    pub fn fit(&self, task: &Task, order: &[&'static Learner]) -> Result<Fit> {
        task.require(MIN_ROWS, "a model")?;
        let (measure, seed, shape) = (self.measure.for_kind(task.kind())?, self.seed, Shape::with_text(task));
        let (deadline, mut notes) = (share_of(self.deadline, 1.0 - FOR_WRITING), Vec::new());
        let mut warnings = alarms(task, measure, seed);
        let effort = self
            .effort
            .unwrap_or_else(|| deadline.map_or(Effort::Normal, |deadline| effort_within(deadline, shape)));
        let is_bounded = self.effort.is_some() || deadline.is_none();
        let is_sampled = task.n_rows() > effort.max_rows();
        let searching = Searching {
            measure,
            max_rows: effort.max_rows(),
            effort: is_bounded.then_some(effort),
            deadline: share_of(deadline, if is_sampled { FOR_SEARCHING_A_SAMPLE } else { FOR_SEARCHING }),
            seed,
        };
        let members = Members {
            task,
            shape,
            budget: if is_bounded { effort.budget(shape) } else { f64::INFINITY },
            deadline,
            seed,
        };
        searching.run(task, &members.affordable(order, is_sampled), |search| {
            let sample = search.folds.task();
            let (among, shares) = members.choose(&search);
            let blended = search.blended(&among, &shares);
            let is_blend = shares.iter().filter(|&&share| share > 0.0).count() > 1;
            let calibration = is_blend.then(|| blended.calibration(sample, search.loss)).flatten();
            let calibrated = |predictions: OutOfFold| {
                calibration.map(|own| predictions.calibrated(own)).unwrap_or(predictions)
            };
            let decision = calibrated(blended).decision(sample, measure);

            let (validation, honest) = (search.folds.validation, search.cross_fitted(&among));
            let (loss, honest) =
                (honest.pooled(sample, search.loss.measure(), &honest.labels).score, calibrated(honest));
            let standings = Standings::of(validation, measure, &[&honest]);
            let (evidence, promises) = promises(&standings, measure, task);
            let (Promise { expected_score, low, high }, baseline) = (promises[0], evidence.baseline);
            let score = |measure| honest.pooled(sample, measure, &honest.labels).score;
            warnings.extend(pooling(task, search.finished.iter().map(|tried| tried.learner)));
            warnings.extend(no_better_than_baseline(&evidence, measure));
            warnings.extend(imbalance(
                task,
                measure,
                measure == Measure::Accuracy
                    && score(Measure::Accuracy) - score(Measure::BalancedAccuracy) >= NEGLECT,
            ));
            warnings.extend(searching::failures(&search));
            let race = searching::measured(&search, measure)
                .into_iter()
                .map(|(tried, measured)| Raced { learner: tried.learner.id, measured });
            let (race, gains) =
                (race.collect(), gains(&search, &among, standings.estimates(measure)[0], loss));

            let pipeline = members.fit(search, among.into_iter().zip(shares), calibration, &mut notes)?;
            // What the model gains from more rows than a fold has, by its promise.
            let shrinkage =
                (-measure.lead(expected_score, gains.blend_score)).exp().clamp(LEAST_SHRINKAGE, 1.0);
            Ok(Fit {
                pipeline,
                ranges: measure
                    .is_of_numbers()
                    .then(|| Ranges::fit(validation, &honest, shrinkage, deadline)),
                decision,
                positive: positive(task, measure),
                expectation: Expectation { measure, expected_score, low, high, baseline },
                race,
                gains,
                warnings,
                notes,
            })
        })
    }
}

/// The moment at which this share of the time until the deadline has passed.
fn share_of(deadline: Option<Instant>, share: f64) -> Option<Instant> {
    deadline
        .map(|deadline| deadline - deadline.saturating_duration_since(Instant::now()).mul_f64(1.0 - share))
}

/// The greatest effort whose usual work on its sample would end by the deadline.
fn effort_within(deadline: Instant, shape: Shape) -> Effort {
    let fits = |effort: &Effort| {
        let sample = Shape { rows: shape.rows.min(effort.max_rows() as f64), ..shape };
        Instant::now() + Duration::from_nanos((effort.search_budget(sample) / FOR_SEARCHING_A_SAMPLE) as u64)
            < deadline
    };
    Effort::ALL.iter().copied().rfind(fits).unwrap_or(Effort::Quick)
}

fn gains(search: &Search<'_>, among: &[usize], blend_score: f64, loss: f64) -> Gains {
    let is_early =
        |&index: &usize| index == among[0] || 2.0 * search.finished[index].work_so_far <= search.clock.work;
    let early = search.cross_fitted(&Vec::from_iter(among.iter().copied().filter(is_early)));
    let loss_measure = search.loss.measure();
    let loss_of = |predictions: &OutOfFold| {
        predictions.pooled(search.folds.task(), loss_measure, &predictions.labels).score
    };
    Gains {
        blend_score,
        loss_measure,
        loss,
        single_loss: search
            .finished
            .iter()
            .map(|tried| loss_of(&tried.bag.predictions))
            .fold(f64::INFINITY, f64::min),
        half_work_loss: loss_of(&early),
        learners_left: search.n_skipped,
    }
}
