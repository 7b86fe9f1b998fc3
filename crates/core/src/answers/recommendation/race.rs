//! Cross-validates the shortlist on the full table, and drops losers as soon as the evidence allows.

use serde::Serialize;

use super::Ranked;
use crate::base::Result;
use crate::base::random::derive;
use crate::data::Task;
use crate::learners::Learner;
use crate::measures::Measure;
use crate::numeric::statistics::deviation;
use crate::validation::{CrossValidation, Race, Resampling};

const FOLDS: usize = 5;

/// The folds that are run together before losers drop out. The first three stages make one repeat.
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
    let stages = &STAGES[..if is_small { STAGES.len() } else { 3 }];
    let resampling = Resampling {
        folds: FOLDS,
        repeats: stages.iter().sum::<usize>() / FOLDS,
        seed: derive(seed, "race", 0),
    };
    let race = Race {
        name: "racing",
        stages,
        min_folds: FOLDS,
        measures: &[measure],
        margin: 0.003,
        standard_errors: |_| 2.0,
        exempt: &[],
    };
    let standings = race.run(CrossValidation::new(task, resampling)?, &learners, |_, _| true);
    let raced = &mut ranking[..learners.len()];
    for (learner, (ranked, mean)) in raced.iter_mut().zip(standings.estimates(measure)).enumerate() {
        let (scores, dropped) = (standings.scores(learner, measure), !standings.active.contains(&learner));
        ranked.measured = Some(Measured { mean, sd: deviation(&scores), folds: scores.len(), dropped });
    }
    let standing =
        |ranked: &Ranked| ranked.measured.map_or(0.0, |measured| measured.mean - f64::from(measured.dropped));
    raced.sort_by(|a, b| standing(b).total_cmp(&standing(a)));
    Ok(())
}
