//! The cross-validation loop: candidates run on folds that they all share.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;

use super::resampling::Resampling;
use super::scores::{Outcome, Scores};
use crate::base::Result;
use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::data::strata::{Split, stratified_sample};
use crate::data::{Scaling, Task};
use crate::learners::{Failure, Learner, Training};
use crate::numeric::Matrix;

/// A split as learners see it: encoded by what its training rows alone show.
pub(crate) struct Fold<'a> {
    /// Its number in the resampling.
    pub index: usize,
    /// The seed of whatever is fitted on it.
    pub seed: u64,
    pub test_rows: &'a [usize],
    pub training: Training,
    pub test: Matrix,
}

/// Something that is fitted and tested on each fold.
pub(crate) trait Candidate: Sync {
    /// What it makes of one fold.
    type Output: Send;

    /// How it wants numbers scaled. Candidates that agree share one encoding of the fold.
    fn scaling(&self) -> Scaling {
        Scaling::Standard
    }

    fn run(&self, fold: &Fold<'_>) -> Self::Output;
}

/// The labels that were predicted for a fold's test rows, and the seconds that it took to fit and to predict.
#[derive(Default)]
pub(crate) struct Predicted {
    pub labels: Vec<u32>,
    pub fit_seconds: f64,
    pub predict_seconds: f64,
    /// If they were asked for: some of the test rows, each with its probabilities.
    pub probabilities: Vec<(usize, Vec<f64>)>,
}

pub(crate) type Attempt = std::result::Result<Predicted, Failure>;

/// Any candidate that predicts labels.
pub(crate) type Entrant<'a> = dyn Candidate<Output = Attempt> + 'a;

impl Candidate for Learner {
    type Output = Attempt;

    fn scaling(&self) -> Scaling {
        self.scaling
    }

    fn run(&self, fold: &Fold<'_>) -> Attempt {
        let start = Instant::now();
        let model = self.fit(&fold.training, fold.seed)?;
        let (fit_seconds, labels) = (start.elapsed().as_secs_f64(), model.predict(&fold.test));
        let predict_seconds = start.elapsed().as_secs_f64() - fit_seconds;
        Ok(Predicted { labels, fit_seconds, predict_seconds, ..Predicted::default() })
    }
}

/// What each candidate made of one fold.
pub(crate) struct FoldResults<T> {
    pub test_rows: Vec<usize>,
    pub outputs: Vec<T>,
}

/// A task with its folds.
#[derive(Clone, Copy)]
pub struct CrossValidation<'a> {
    pub(crate) task: &'a Task,
    pub(crate) resampling: Resampling,
    /// A fold with more training rows keeps a stratified sample of this many.
    pub(crate) max_training_rows: usize,
}

impl<'a> CrossValidation<'a> {
    /// The folds of a task.
    ///
    /// # Errors
    /// If the numbers of folds and repeats are senseless, or the task is too small for them.
    pub fn new(task: &'a Task, resampling: Resampling) -> Result<Self> {
        resampling.check(task)?;
        Ok(Self::of_any_size(task, resampling))
    }

    /// The folds of a task that has at least one row for each.
    pub(crate) fn of_any_size(task: &'a Task, resampling: Resampling) -> Self {
        Self { task, resampling, max_training_rows: usize::MAX }
    }

    pub(crate) fn split(&self, index: usize) -> Split {
        let Split { mut train, test } = self.resampling.split(self.task, index);
        if train.len() > self.max_training_rows {
            let (labels, n_classes) = (self.task.labels_of(&train), self.task.n_classes());
            let kept = stratified_sample(&labels, n_classes, self.max_training_rows, self.resampling.seed);
            train = kept.into_iter().map(|place| train[place]).collect();
        }
        Split { train, test }
    }

    fn fold<'s>(&self, index: usize, split: &'s Split, scaling: Scaling) -> Fold<'s> {
        let (encoder, training) = Training::of_rows(self.task, &split.train, scaling);
        Fold {
            index,
            seed: derive(self.resampling.seed, "fit", index),
            test_rows: &split.test,
            training,
            test: encoder.encode(self.task.features(), &split.test),
        }
    }

    /// Runs each candidate on each of these folds. Each such run is one unit of `progress`.
    ///
    /// What a candidate makes of a fold does not depend on which others run beside it.
    pub(crate) fn run<C: Candidate + ?Sized>(
        &self,
        folds: Range<usize>,
        candidates: &[&C],
        progress: &Progress,
    ) -> Vec<FoldResults<C::Output>> {
        let scalings: BTreeSet<Scaling> = candidates.iter().map(|candidate| candidate.scaling()).collect();
        let run_fold = |index: usize| {
            let split = self.split(index);
            let encoded: Vec<Fold<'_>> =
                scalings.iter().map(|&scaling| self.fold(index, &split, scaling)).collect();
            let outputs = candidates.par_iter().with_max_len(1).map(|candidate| {
                let output = candidate.run(&encoded[scalings.range(..candidate.scaling()).count()]);
                progress.advance(1);
                output
            });
            FoldResults { outputs: outputs.collect(), test_rows: split.test }
        };
        folds.into_par_iter().with_max_len(1).map(run_fold).collect()
    }

    /// Runs each candidate on every fold, as a stage of this name.
    pub(crate) fn run_all<C: Candidate + ?Sized>(
        &self,
        stage: &'static str,
        candidates: &[&C],
    ) -> Vec<FoldResults<C::Output>> {
        let n_folds = self.resampling.count();
        self.run(0..n_folds, candidates, &Progress::start(stage, (n_folds * candidates.len()) as u64))
    }

    /// Each learner's scores on every fold.
    pub fn scores(&self, learners: &[&Learner]) -> Vec<Outcome> {
        let folds = self.run_all("cross-validation", learners);
        (0..learners.len()).map(|learner| self.outcome(&folds, learner)).collect()
    }

    pub(crate) fn outcome(&self, folds: &[FoldResults<Attempt>], candidate: usize) -> Outcome {
        let mut scores = Scores::new(self.resampling.folds);
        for fold in folds {
            let predicted = fold.outputs[candidate].as_ref().map_err(Clone::clone)?;
            scores.record(&self.task.labels_of(&fold.test_rows), &predicted.labels, predicted.fit_seconds);
        }
        Ok(scores)
    }

    /// For an estimator in another process: a fold's training rows, their labels and its test rows, encoded as for
    /// the `standard` portfolio. The labels count the classes that the training rows have, from 0.
    pub fn export(&self, index: usize) -> (Matrix, Vec<u32>, Matrix) {
        let split = self.split(index);
        let Fold { training, test, .. } = self.fold(index, &split, Scaling::Standard);
        (training.x, training.labels, test)
    }

    /// The test rows' labels, and such an estimator's predictions of them in the task's terms; `None` unless there
    /// is a known class for each row.
    pub fn resolve(&self, index: usize, predicted: &[u32]) -> Option<(Vec<u32>, Vec<u32>)> {
        let Split { train, test } = self.split(index);
        let seen = Vec::from_iter(BTreeSet::from_iter(self.task.labels_of(&train)));
        let predicted: Vec<u32> =
            predicted.iter().map(|&label| seen.get(label as usize).copied()).collect::<Option<_>>()?;
        (predicted.len() == test.len()).then(|| (self.task.labels_of(&test), predicted))
    }
}
