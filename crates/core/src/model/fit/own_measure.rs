//! A measure of the caller's own, by which a blend's members are chosen.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::base::random::stream;
use crate::base::{Error, Result};
use crate::data::Task;
use crate::measures::{Loss, Measure, Predictions, TrueNumbers};
use crate::numeric::Matrix;
use crate::numeric::statistics::{argmax, deviation};
use crate::validation::{Estimate, OutOfFold, Search, Z};

/// Members are chosen in so many steps, on at most the second number of rows.
const STEPS: usize = 8;
const MAX_ROWS: usize = 20_000;

/// The interval rests on so many resamples. Folds share training rows, so it is wider by the second figure.
const RESAMPLES: usize = 50;
const INFLATION: f64 = 1.25;

/// Some rows with their predictions, to be scored.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct ScoredRows<'a> {
    /// Their positions in the table, from 0.
    pub rows: &'a [usize],
    /// The name of the target.
    pub target: &'a str,
    /// Each class, with the position of a row of the table that has it. A regression has none.
    pub classes: &'a [(String, usize)],
    /// Each row's true number, or the position of its class.
    pub truth: &'a [f64],
    /// Each row's predicted number, or the position of its predicted class.
    pub predicted: &'a [f64],
    /// Each row's probability of each class.
    pub probabilities: Option<&'a Matrix>,
    /// The rows' weights, if they have any.
    pub weights: Option<&'a [f64]>,
}

/// A measure that metakin does not have. Whether high scores are good is told by those of perfect predictions.
pub trait Scorer: Send + Sync {
    /// Its name in results.
    fn name(&self) -> &str;

    /// The score of these rows, or what went wrong.
    fn score(&self, rows: ScoredRows<'_>) -> std::result::Result<f64, String>;
}

impl std::fmt::Debug for dyn Scorer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name().fmt(formatter)
    }
}

/// What to expect of a model under a measure of the caller's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OwnScore {
    /// The measure's name.
    pub name: String,
    /// Its score on the folds, each by the members that the others chose.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The score of the same answer for every row.
    pub baseline: f64,
}

/// A scorer that has been tried on a task.
pub(super) struct OwnMeasure<'a> {
    scorer: &'a dyn Scorer,
    classes: Vec<(String, usize)>,
    /// 1 if high scores are good, and else −1.
    sign: f64,
    baseline: f64,
}

impl<'a> OwnMeasure<'a> {
    pub(super) fn new(scorer: &'a dyn Scorer, task: &Task) -> Result<Self> {
        let first_row =
            |class: usize| task.labels().iter().position(|&label| label as usize == class).unwrap_or(0);
        let classes = task
            .classes()
            .iter()
            .enumerate()
            .map(|(class, name)| (name.clone(), task.source_rows()[first_row(class)]));
        let mut own = Self { scorer, classes: classes.collect(), sign: 1.0, baseline: 0.0 };
        let rows = Vec::from_iter(0..task.n_rows());
        let constant = match task.numbers() {
            Some(_) => vec![
                TrueNumbers::of(task, 0..task.n_rows()).best_constant(task.aim.loss.unwrap_or(Loss::Squared)),
            ],
            None => task.shares(),
        };
        let targets = task.targets(&rows);
        let score = |truth: f64| {
            let mixed = |row: usize, output: usize| {
                truth * targets.ideal_output(row, output) + (1.0 - truth) * constant[output]
            };
            let mut predictions = OutOfFold::default();
            predictions.add(
                &rows,
                &Predictions::of(task.kind(), Matrix::from_fn(rows.len(), constant.len(), mixed)),
            );
            own.score(task, &predictions, &rows)
        };
        let (baseline, nearly_perfect) = (score(0.0)?, score(0.999)?);
        if !nearly_perfect.is_finite() {
            return Err(Error::Setting(format!(
                "the measure {} gives {nearly_perfect} for predictions that are nearly right",
                scorer.name()
            )));
        }
        // A correlation with a constant is undefined, and counts as 0.
        own.baseline = if baseline.is_finite() { baseline } else { 0.0 };
        own.sign = if nearly_perfect < own.baseline { -1.0 } else { 1.0 };
        Ok(own)
    }

    /// The score of the predictions at these places. Classes are decided as the model's are.
    fn score(&self, task: &Task, all: &OutOfFold, places: &[usize]) -> Result<f64> {
        let (rows, mut own) =
            (Vec::from_iter(places.iter().map(|&place| all.rows[place])), OutOfFold::default());
        own.add(&rows, &all.predictions.select(places));
        let (probabilities, truth) =
            (own.predictions.probabilities(), TrueNumbers::of(task, rows.iter().copied()));
        let predicted = match probabilities {
            Some(all) => {
                own.decision(task, Measure::Accuracy).decide(all).into_iter().map(f64::from).collect()
            }
            None => truth.totals(own.predictions.outputs()).into_owned(),
        };
        let scored = self.scorer.score(ScoredRows {
            rows: &Vec::from_iter(rows.iter().map(|&row| task.source_rows()[row])),
            target: task.target().unwrap_or_default(),
            classes: &self.classes,
            truth: &truth.values,
            predicted: &predicted,
            probabilities,
            weights: task.weights().map(|_| &truth.weights[..]),
        });
        scored.map_err(|problem| {
            Error::Setting(format!("the measure {} failed: {problem}", self.scorer.name()))
        })
    }

    /// The shares of these finished learners that score best on the rows at these places, by greedy selection with
    /// replacement. A tie goes to the learner of least loss.
    fn select(
        &self,
        search: &Search<'_>,
        among: &[usize],
        places: impl Iterator<Item = usize>,
    ) -> Result<Vec<f64>> {
        let places = Vec::from_iter(places.step_by(search.folds.task.n_rows().div_ceil(MAX_ROWS)));
        let (mut counts, mut best) = (vec![0.0; among.len()], (f64::NEG_INFINITY, Vec::new()));
        let with = |counts: &[f64], added: usize| {
            let total = counts.iter().sum::<f64>() + 1.0;
            Vec::from_iter(
                counts.iter().enumerate().map(|(own, count)| (count + f64::from(own == added)) / total),
            )
        };
        for _ in 0..if among.len() == 1 { 1 } else { STEPS } {
            let merit = |added: usize| {
                let shares = with(&counts, added);
                let score =
                    self.sign * self.score(search.folds.task, &search.blended(among, &shares), &places)?;
                Ok((score.max(f64::NEG_INFINITY), -search.blending(among).loss(&shares)))
            };
            let merits = (0..among.len()).map(merit).collect::<Result<Vec<_>>>()?;
            let added = argmax(&merits);
            if merits[added].0 >= best.0 {
                best = (merits[added].0, with(&counts, added));
            }
            counts[added] += 1.0;
        }
        Ok(best.1)
    }

    /// The shares of these finished learners; and each fold's predictions by those that the other folds choose.
    pub(super) fn choose(&self, search: &Search<'_>, among: &[usize]) -> Result<(Vec<f64>, OutOfFold)> {
        let OutOfFold { rows, folds, .. } = &search.finished[0].bag.out_of_fold;
        let shares = self.select(search, among, 0..rows.len())?;
        // Of many folds, each fifth is chosen for at once.
        let runs = Vec::from_iter(
            folds.chunks(folds.len().div_ceil(5)).map(|run| run[0].start..run[run.len() - 1].end),
        );
        let without = |run: &std::ops::Range<usize>| match runs.len() {
            1 => Ok(shares.clone()),
            _ => self.select(search, among, (0..rows.len()).filter(|place| !run.contains(place))),
        };
        let by_run = runs.iter().map(without).collect::<Result<Vec<_>>>()?;
        Ok((
            shares,
            search
                .blended_by(among, |fold| by_run[runs.partition_point(|run| run.end <= fold.start)].clone()),
        ))
    }

    /// The score of these predictions, with an interval by resampling their clusters of rows.
    pub(super) fn estimate(&self, task: &Task, honest: &OutOfFold) -> Result<OwnScore> {
        let (clusters, mut members) =
            (task.dependence.clusters(task.n_rows()), indexmap::IndexMap::<u32, Vec<usize>>::new());
        honest
            .rows
            .iter()
            .enumerate()
            .for_each(|(place, &row)| members.entry(clusters[row]).or_default().push(place));
        let (expected_score, mut random) =
            (self.score(task, honest, &Vec::from_iter(0..honest.rows.len()))?, stream(0, "own measure", 0));
        let resampled = |_| {
            let drawn = (0..members.len())
                .flat_map(|_| members[random.random_range(0..members.len() as u32) as usize].clone());
            // A resample may lack a class that the measure needs.
            self.score(task, honest, &Vec::from_iter(drawn)).ok().filter(|score| score.is_finite())
        };
        let reach =
            (Z * INFLATION * deviation(&Vec::from_iter((0..RESAMPLES).filter_map(resampled)))).max(0.0);
        if !expected_score.is_finite() {
            return Err(Error::Setting(format!(
                "the measure {} gives {expected_score} on the folds",
                self.scorer.name()
            )));
        }
        let estimate = Estimate { expected_score, low: expected_score - reach, high: expected_score + reach };
        Ok(OwnScore { name: self.scorer.name().to_owned(), estimate, baseline: self.baseline })
    }
}
