//! Cross-validates the shortlist on the full table, and drops losers as soon as the evidence allows.

use rayon::prelude::*;
use serde::Serialize;

use super::Ranked;
use crate::contest::{Bar, Contest};
use crate::cross_validation::{Attempt, attempt_each};
use crate::learners::Learner;
use crate::random::derive;
use crate::resampling::{Split, stratified_folds};
use crate::runtime::Progress;
use crate::statistics::deviation;
use crate::{Measure, Result, Task};

const FOLDS: usize = 5;
const BAR: Bar = Bar { margin: 0.003, errors: |_| 2.0 };

/// The folds that are run together before losers drop out.
const STAGES: [usize; 6] = [2, 1, 2, 5, 5, 5];

/// A table of up to this many rows is noisy and cheap, so more learners run, for up to four repeats.
const SMALL_ROWS: usize = 1000;

/// Beyond the first three, a learner runs if its chance of being about the best is at least this.
const MIN_CHANCE: f64 = 0.15;

/// A learner's result in the race.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// The mean of its fold scores, corrected for how easy the folds were that it did not see.
    pub mean: f64,
    /// The standard deviation of its fold scores.
    pub sd: f64,
    /// The folds that it lasted.
    pub folds: usize,
    /// Whether it dropped out.
    pub dropped: bool,
}

/// Races the head of the ranking, and orders it by the result: those that lasted first.
pub(super) fn run(task: &Task, ranking: &mut [Ranked], measure: Measure, seed: u64) -> Result<()> {
    let is_small = task.n_rows() <= SMALL_ROWS;
    let has_hope = |(place, ranked): &(usize, &Ranked)| {
        *place < 3 || ranked.forecast.is_none_or(|forecast| forecast.chance >= MIN_CHANCE)
    };
    let shortlist = ranking.iter().enumerate().take(if is_small { 6 } else { 4 }).take_while(has_hope);
    let learners: Vec<&Learner> =
        shortlist.map(|(_, ranked)| Learner::named(&ranked.learner)).collect::<Result<_>>()?;
    let (seed, stages) = (derive(seed, "race", 0), &STAGES[..if is_small { STAGES.len() } else { 3 }]);
    let (mut contest, progress) =
        (Contest::new(task, learners.len()), Progress::start("racing", stages.iter().sum::<usize>() as u64));
    for &n_folds in stages {
        let first = contest.truths.len();
        if first >= FOLDS && contest.active.len() < 2 {
            break;
        }
        let folds = stratified_folds(task.labels(), task.n_classes(), FOLDS, seed, first / FOLDS);
        let running: Vec<&Learner> = contest.active.iter().map(|&learner| learners[learner]).collect();
        let run = |index: usize| {
            let attempts = attempt_each(
                task,
                &Split::holding_out(index % FOLDS, &folds),
                &running,
                derive(seed, "fit", index),
            );
            progress.advance(1);
            attempts
        };
        for (truth, attempts) in (first..first + n_folds).into_par_iter().map(run).collect::<Vec<_>>() {
            // A fit that fails predicts no class, so it loses the fold.
            let labels =
                |attempt: Attempt| attempt.map_or(vec![u32::MAX; truth.len()], |predicted| predicted.labels);
            let predictions = attempts.into_iter().map(labels).collect();
            contest.record(truth, predictions);
        }
        contest.drop_losers(&[measure], BAR);
    }
    let raced = &mut ranking[..learners.len()];
    for (learner, (ranked, mean)) in raced.iter_mut().zip(contest.estimates(measure)).enumerate() {
        let (scores, dropped) = (contest.scores(learner, measure), !contest.active.contains(&learner));
        ranked.measured = Some(Measured { mean, sd: deviation(&scores), folds: scores.len(), dropped });
    }
    let standing =
        |ranked: &Ranked| ranked.measured.map_or(0.0, |measured| measured.mean - f64::from(measured.dropped));
    raced.sort_by(|a, b| standing(b).total_cmp(&standing(a)));
    Ok(())
}
