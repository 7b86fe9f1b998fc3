//! What a race has shown so far.

use std::ops::Range;

use rayon::prelude::*;

use super::cross_validation::{Attempt, CrossValidation, FoldResults};
use super::out_of_fold::OutOfFold;
use crate::data::Task;
use crate::learners::Failure;
use crate::measures::{Measure, Predictions, Scored, Truth};
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::numeric::statistics::{argmax, mean, quantile, sorted};

/// The predictions so far, and their scores. A candidate has them for the first so many folds.
pub(crate) struct Standings<'a> {
    validation: CrossValidation<'a>,
    measures: Vec<Measure>,
    /// For each row, its cluster. Clusters are taken to be independent.
    pub(super) clusters: Vec<u32>,
    runs: Vec<Run>,
    /// The candidates that are still in.
    pub active: Vec<usize>,
}

/// One candidate's part.
#[derive(Clone, Default)]
struct Run {
    repeats: Vec<OutOfFold>,
    /// For each repeat and measure: the pooled score, with an influence for each of the task's rows.
    scored: Vec<Vec<Scored>>,
    /// For each stage that it lasted, and each measure, its score until then.
    history: Vec<Vec<f64>>,
    /// Why it first failed, if it has.
    failure: Option<Failure>,
}

impl<'a> Standings<'a> {
    pub(super) fn new(validation: CrossValidation<'a>, measures: &[Measure], n_candidates: usize) -> Self {
        let clusters = validation.task.dependence.clusters(validation.task.n_rows());
        let (runs, active) = (vec![Run::default(); n_candidates], (0..n_candidates).collect());
        Self { validation, measures: measures.to_vec(), clusters, runs, active }
    }

    /// The standings of candidates that have predicted the same folds, with probabilities.
    pub(crate) fn of(validation: CrossValidation<'a>, measure: Measure, candidates: &[&OutOfFold]) -> Self {
        let mut standings = Self::new(validation, &[measure], candidates.len());
        let fold = |places: &Range<usize>| {
            let own = |candidate: &&OutOfFold| Ok(candidate.of_fold(places).with_most_probable().into());
            FoldResults {
                index: 0,
                test_rows: candidates[0].rows[places.clone()].to_vec(),
                outputs: candidates.iter().map(own).collect(),
            }
        };
        standings.record(candidates[0].folds.iter().map(fold).collect());
        standings
    }

    /// Adds a stage: folds of one repeat, with the attempt of each candidate that is still in.
    pub(super) fn record(&mut self, folds: Vec<FoldResults<Attempt>>) {
        let Some(repeat) = folds.first().map(|fold| fold.index / self.validation.resampling.folds) else {
            return;
        };
        let CrossValidation { task, wants_probabilities, .. } = self.validation;
        let score = |predictions: &OutOfFold, measure: Measure| {
            let Scored { score, influences: by_place } =
                predictions.decided(task, measure).pooled(task, measure);
            let mut influences = vec![0.0; task.n_rows()];
            predictions.rows.iter().zip(by_place).for_each(|(&row, influence)| influences[row] = influence);
            Scored { score, influences }
        };
        let running =
            self.runs.iter_mut().enumerate().filter(|(candidate, _)| self.active.contains(candidate));
        Vec::from_iter(running).into_par_iter().enumerate().for_each(|(place, (_, run))| {
            if repeat > 0 || run.repeats.is_empty() {
                run.repeats.push(OutOfFold::default());
            }
            let predictions = run.repeats.last_mut().expect("there is a repeat");
            for FoldResults { test_rows, outputs, .. } in &folds {
                match &outputs[place] {
                    Ok(predicted) => predictions.add(test_rows, &predicted.predictions),
                    Err(failure) => {
                        run.failure.get_or_insert_with(|| failure.clone());
                        predictions
                            .add(test_rows, &of_failed_fit(task, test_rows.len(), wants_probabilities));
                    }
                }
            }
            let scored = self.measures.iter().map(|&measure| score(predictions, measure)).collect();
            run.scored.truncate(run.repeats.len() - 1);
            run.scored.push(scored);
            let so_far =
                |index: usize| mean(&Vec::from_iter(run.scored.iter().map(|scored| scored[index].score)));
            run.history.push((0..self.measures.len()).map(so_far).collect());
        });
    }

    pub(crate) fn task(&self) -> &'a Task {
        self.validation.task
    }

    pub(crate) fn n_candidates(&self) -> usize {
        self.runs.len()
    }

    /// The folds that have been run.
    pub(crate) fn n_folds(&self) -> usize {
        self.folds_of(self.active[0])
    }

    /// The folds that a candidate has lasted.
    pub(crate) fn folds_of(&self, candidate: usize) -> usize {
        self.runs[candidate].repeats.iter().map(|repeat| repeat.folds.len()).sum()
    }

    /// Why a candidate first failed, if it has.
    pub(crate) fn failure(&self, candidate: usize) -> Option<&Failure> {
        self.runs[candidate].failure.as_ref()
    }

    /// A candidate's predictions in the first repeat.
    pub(crate) fn predictions(&self, candidate: usize) -> &OutOfFold {
        &self.runs[candidate].repeats[0]
    }

    /// A candidate's score on each of its folds.
    pub(crate) fn fold_scores(&self, candidate: usize, measure: Measure) -> Vec<f64> {
        let (Run { repeats, scored, .. }, task) = (&self.runs[candidate], self.task());
        let of_repeat = |(repeat, scored): (&OutOfFold, &Vec<Scored>)| {
            repeat.decided(task, measure).fold_scores(task, measure, scored[self.index(measure)].score)
        };
        repeats.iter().zip(scored).flat_map(of_repeat).collect()
    }

    fn index(&self, measure: Measure) -> usize {
        self.measures.iter().position(|&own| own == measure).expect("the race is under this measure")
    }

    /// A candidate's score on the folds that it has lasted.
    pub(super) fn score(&self, candidate: usize, measure: Measure) -> f64 {
        self.runs[candidate].history.last().map_or(f64::NAN, |scores| scores[self.index(measure)])
    }

    /// Each row's influence on that score. A row is one row, however many repeats have tested it.
    pub(super) fn influences(&self, candidate: usize, measure: Measure) -> Vec<f64> {
        let (scored, mut influences) = (&self.runs[candidate].scored, vec![0.0; self.clusters.len()]);
        for repeat in scored {
            add_scaled(&mut influences, 1.0 / scored.len() as f64, &repeat[self.index(measure)].influences);
        }
        influences
    }

    /// The rows that the candidates still in have been tested on.
    pub(super) fn tested(&self) -> &[usize] {
        &self.predictions(self.active[0]).rows
    }

    /// The variance of a score on which the rows have these influences, and the number of clusters behind it.
    pub(super) fn variance(&self, influences: &[f64]) -> (f64, f64) {
        let mut sums = vec![None; self.clusters.len()];
        for &row in self.tested() {
            *sums[self.clusters[row] as usize].get_or_insert(0.0) += influences[row];
        }
        (sums.iter().flatten().map(|sum| sum * sum).sum(), sums.iter().flatten().count() as f64)
    }

    pub(super) fn effective_rows(&self, measure: Measure) -> f64 {
        measure.effective_rows(&Truth::of(self.task(), 0..self.clusters.len()))
    }

    /// The best of the candidates that are still in.
    pub(crate) fn leader(&self, measure: Measure) -> usize {
        let scores = self.active.iter().map(|&candidate| measure.upward(self.score(candidate, measure)));
        self.active[argmax(&Vec::from_iter(scores))]
    }

    /// How far the second of two candidates that are still in trails the first, and the standard error of that if
    /// they were in truth equal. Both are in the units of [`Measure::lead`].
    pub(crate) fn gap(&self, first: usize, second: usize, measure: Measure) -> (f64, f64) {
        let gap = measure.lead(self.score(first, measure), self.score(second, measure));
        let mut differences = vec![0.0; self.clusters.len()];
        for (candidate, sign) in [(first, 1.0), (second, -1.0)] {
            let slope = if measure.is_regression() {
                measure.oriented_slope(self.score(candidate, measure))
            } else {
                1.0
            };
            add_scaled(&mut differences, sign * slope, &self.influences(candidate, measure));
        }
        let (variance, n_clusters) = self.variance(&differences);
        (gap, (variance + gap * gap / n_clusters).sqrt())
    }

    /// Each candidate's score, corrected for how easy the folds were that it did not see; NaN before any fold.
    pub(crate) fn estimates(&self, measure: Measure) -> Vec<f64> {
        let oriented = |candidate: usize, stage: usize| {
            measure.oriented(self.runs[candidate].history[stage][self.index(measure)])
        };
        let estimate = |candidate: usize| {
            let Some(last) = self.runs[candidate].history.len().checked_sub(1) else { return f64::NAN };
            // Those still in tell how easy the later folds are: by their median, since one may have failed on them.
            let since = |&other: &usize| measure.oriented(self.score(other, measure)) - oriented(other, last);
            match quantile(&sorted(self.active.iter().map(since)), 0.5) {
                0.0 => self.score(candidate, measure),
                change => measure.score_of(oriented(candidate, last) + change),
            }
        };
        (0..self.runs.len()).map(estimate).collect()
    }
}

/// The predictions of a fit that has failed: no class, or the same number for all rows, so that it loses the fold.
fn of_failed_fit(task: &Task, n_rows: usize, wants_probabilities: bool) -> Predictions {
    match task.numbers() {
        Some(numbers) => Predictions::Numbers(vec![mean(numbers); n_rows]),
        None => Predictions::Classes {
            labels: vec![u32::MAX; n_rows],
            probabilities: wants_probabilities.then(|| Matrix::zeros(n_rows, task.n_classes())),
        },
    }
}
