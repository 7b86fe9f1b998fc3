//! Cross-validates the shortlist on the full table, and drops losers as soon as the evidence allows.

use super::Ranked;
use crate::base::random::derive;
use crate::base::{Error, Result};
use crate::data::Task;
use crate::learners::{Failure, Portfolio};
use crate::measures::Measure;
use crate::validation::{
    CrossValidation, Entrant, Estimate, Estimator, Evidence, FoldScore, Holdout, Measured, Race, Resampling,
    Standings, estimator,
};

const FOLDS: usize = 5;

/// The folds that are run together before losers drop out. The first three stages make one repeat.
const STAGES: [usize; 6] = [2, 1, 2, 5, 5, 5];

/// A table of up to this many rows is noisy and cheap, so more learners run, for up to four repeats.
const SMALL_ROWS: usize = 1000;

/// Beyond the first three, a learner runs if its chance of being about the best is at least this.
const MIN_CHANCE: f64 = 0.15;

/// How many of the first learners of a ranking are worth racing on this task.
fn shortlist(task: &Task, ranking: &[Ranked]) -> usize {
    let has_hope = |(place, ranked): &(usize, &Ranked)| {
        *place < 3 || ranked.forecast.is_none_or(|forecast| forecast.chance >= MIN_CHANCE)
    };
    ranking
        .iter()
        .enumerate()
        .take(if task.n_rows() <= SMALL_ROWS { 6 } else { 4 })
        .take_while(has_hope)
        .count()
}

/// The warning that a learner failed on a fold.
pub(crate) fn failed(name: &str, during: &str, failure: &Failure) -> String {
    format!("{name} failed in {during}, and lost each fold on which it did: {failure}")
}

/// Such a warning for each of these candidates of a race that needs one.
fn failures<'a>(standings: &Standings<'_>, names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let warning = |(candidate, name)| Some(failed(name, "the race", standings.failure(candidate)?));
    names.enumerate().filter_map(warning).collect()
}

/// What the race on a sample of this table, or on all of it, gives each candidate as its estimate. The holdout is that of
/// the first.
pub(crate) fn estimates(
    standings: &Standings<'_>,
    measure: Measure,
    table: &Task,
    holdout: Option<Holdout>,
) -> (Evidence, Vec<Estimate>) {
    let (evidence, rows) = (Evidence::of(standings, measure, table), standings.task().n_rows() as f64);
    let score = |score: f64| FoldScore { oriented: measure.oriented(score), spread: 0.0, rows };
    evidence.estimates_with(&Vec::from_iter(standings.estimates(measure).into_iter().map(score)), holdout)
}

/// Races these candidates on all rows of the task.
fn race<'a>(
    task: &'a Task,
    candidates: &[&Entrant<'_>],
    measure: Measure,
    seed: u64,
) -> Result<Standings<'a>> {
    let is_small = task.n_rows() <= SMALL_ROWS;
    let stages = &STAGES[..if is_small { STAGES.len() } else { 3 }];
    let resampling = Resampling {
        folds: FOLDS,
        repeats: stages.iter().sum::<usize>() / FOLDS,
        seed: derive(seed, "race", 0),
    };
    let (resampling, all_at_once) =
        (resampling.for_task(task), task.dependence.folds.as_ref().map(|given| [given.len()]));
    let stages = all_at_once.as_ref().map_or(stages, |one| &one[..]);
    let race = Race {
        name: "racing",
        stages,
        min_folds: FOLDS,
        measures: &[measure],
        margin: 0.003,
        standard_errors: |_| 2.0,
        exempt: &[],
    };
    resampling.check_some_fold(task)?;
    let validation = CrossValidation::of_any_size(task, resampling);
    Ok(race.run(validation.under(measure), candidates, |_, _| true))
}

/// Races the shortlist of a ranking, and those of the caller's estimators that the ranking lacks. They then lead the
/// ranking, in order of the result. Returns its evidence, and a warning for each that failed.
pub(super) fn rerank(
    task: &Task,
    ranking: &mut Vec<Ranked>,
    built_in: Option<Portfolio>,
    estimators: &[&dyn Estimator],
    measure: Measure,
    seed: u64,
) -> Result<(Evidence, Vec<String>)> {
    let learners = Vec::from_iter(built_in.iter().flat_map(|portfolio| portfolio.of(task.kind())));
    let mut n_raced = shortlist(task, ranking);
    for name in estimator::names(estimators, &learners)? {
        if ranking.iter().all(|ranked| ranked.learner != name) {
            ranking.insert(n_raced, Ranked::unranked(name));
            n_raced += 1;
        }
    }
    let raced = &mut ranking[..n_raced];
    let entrant = |Ranked { learner: name, .. }: &Ranked| {
        let own = estimators.iter().find(|estimator| estimator.name() == name).map(|own| own as &Entrant<'_>);
        own.or(learners.iter().find(|learner| learner.id == name).map(|&learner| learner as _)).ok_or_else(|| {
            Error::Setting(format!("--race runs built-in learners and the estimators that it is given, and '{name}' is neither"))
        })
    };
    let standings = race(task, &raced.iter().map(entrant).collect::<Result<Vec<_>>>()?, measure, seed)?;
    let warnings = failures(&standings, raced.iter().map(|ranked| &*ranked.learner));
    let (evidence, estimates) = estimates(&standings, measure, task, None);
    for (candidate, measured) in Measured::of_each(&standings, measure).into_iter().enumerate() {
        raced[candidate].measured = Some(measured);
        raced[candidate].set_estimate(estimates[candidate]);
        raced[candidate].decision = standings.predictions(candidate).decision(task, measure);
    }
    let standing = |ranked: &Ranked| ranked.measured.map_or(0.0, |measured| measured.standing(measure));
    raced.sort_by(|a, b| standing(b).total_cmp(&standing(a)));
    Ok((evidence, warnings))
}
