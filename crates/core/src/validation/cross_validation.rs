//! The cross-validation loop: candidates run on folds that they all share.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;

use super::out_of_fold::{OutOfFold, Predicted};
use super::resampling::Resampling;
use super::scores::{Outcome, Scores};
use crate::base::Result;
use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::data::strata::{Split, stratified_sample};
use crate::data::{Encoder, Encoding, Task};
use crate::learners::{Failure, Learner, Model, Training};
use crate::measures::Measure;
use crate::numeric::Matrix;
use crate::numeric::statistics::mean;

/// A split as learners see it: encoded by what its training rows alone show.
pub(crate) struct Fold<'a> {
    /// Its number in the resampling.
    pub index: usize,
    /// The seed of whatever is fitted on it.
    pub seed: u64,
    pub test_rows: &'a [usize],
    pub encoder: Encoder,
    pub training: Training,
    pub test: Matrix,
    /// Whether a candidate that predicts classes must give their probabilities too.
    pub wants_probabilities: bool,
}

impl Fold<'_> {
    /// What a model says of the test rows.
    pub(crate) fn predict(&self, model: &Model) -> Predicted {
        match self.wants_probabilities {
            true => Predicted::of(model.probabilities(&self.test)),
            false => Predicted { labels: model.predict(&self.test), ..Predicted::default() },
        }
    }
}

/// Something that is fitted and tested on each fold.
pub(crate) trait Candidate: Sync {
    /// What it makes of one fold.
    type Output: Send;

    /// How it wants its columns. Candidates that agree share one encoding of the fold.
    fn encoding(&self) -> Encoding {
        Encoding::STANDARD
    }

    fn run(&self, fold: &Fold<'_>) -> Self::Output;
}

pub(crate) type Attempt = std::result::Result<Predicted, Failure>;

/// Any candidate that predicts labels.
pub(crate) type Entrant<'a> = dyn Candidate<Output = Attempt> + 'a;

impl Candidate for Learner {
    type Output = Attempt;

    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn run(&self, fold: &Fold<'_>) -> Attempt {
        let start = Instant::now();
        let model = self.fit(&fold.training, fold.seed)?;
        let (fit_seconds, predicted) = (start.elapsed().as_secs_f64(), fold.predict(&model));
        let predict_seconds = start.elapsed().as_secs_f64() - fit_seconds;
        Ok(Predicted { fit_seconds, predict_seconds, ..predicted })
    }
}

/// What each candidate made of one fold.
pub(crate) struct FoldResults<T> {
    pub index: usize,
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
    pub(crate) wants_probabilities: bool,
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

    /// The folds of a task that has at least one row for each. Where its groups are fewer, some folds are left out.
    pub(crate) fn of_any_size(task: &'a Task, resampling: Resampling) -> Self {
        Self { task, resampling, max_training_rows: usize::MAX, wants_probabilities: true }
    }

    /// The same folds, on which candidates give only what this measure needs.
    pub(crate) fn under(self, measure: Measure) -> Self {
        Self { wants_probabilities: measure.needs_probabilities(), ..self }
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

    /// The splits of the first repeat that have rows on both sides.
    pub(crate) fn usable_splits(&self) -> Vec<Split> {
        (0..self.resampling.folds).map(|index| self.split(index)).filter(Split::is_usable).collect()
    }

    pub(super) fn fold<'s>(&self, index: usize, split: &'s Split, encoding: Encoding) -> Fold<'s> {
        let (encoder, training) = Training::of_rows(self.task, &split.train, encoding);
        Fold {
            index,
            seed: derive(self.resampling.seed, "fit", index),
            test_rows: &split.test,
            training,
            test: encoder.encode(&self.task.inputs(), &split.test),
            encoder,
            wants_probabilities: self.wants_probabilities,
        }
    }

    /// Runs each candidate on each of these folds that has rows on both sides. Each such run is one unit of `progress`.
    ///
    /// What a candidate makes of a fold does not depend on which others run beside it.
    pub(crate) fn run<C: Candidate + ?Sized>(
        &self,
        folds: Range<usize>,
        candidates: &[&C],
        progress: &Progress,
    ) -> Vec<FoldResults<C::Output>> {
        let encodings: BTreeSet<Encoding> = candidates.iter().map(|candidate| candidate.encoding()).collect();
        let run_fold = |index: usize| {
            let split = Some(self.split(index)).filter(Split::is_usable)?;
            let encoded: Vec<Fold<'_>> =
                encodings.iter().map(|&encoding| self.fold(index, &split, encoding)).collect();
            let outputs = candidates.par_iter().with_max_len(1).map(|candidate| {
                let output = candidate.run(&encoded[encodings.range(..candidate.encoding()).count()]);
                progress.advance(1);
                output
            });
            Some(FoldResults { index, outputs: outputs.collect(), test_rows: split.test })
        };
        folds.into_par_iter().with_max_len(1).filter_map(run_fold).collect()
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

    /// Each learner's scores under every measure.
    pub fn scores(&self, learners: &[&Learner]) -> Vec<Outcome> {
        let folds = self.run_all("cross-validation", learners);
        (0..learners.len())
            .map(|learner| self.outcome(&folds, learner, Measure::of(self.task.kind())))
            .collect()
    }

    /// The folds' results, repeat by repeat.
    pub(crate) fn repeats<'f, T>(
        &self,
        folds: &'f [FoldResults<T>],
    ) -> impl Iterator<Item = &'f [FoldResults<T>]> {
        let n_folds = self.resampling.folds;
        folds.chunk_by(move |a, b| a.index / n_folds == b.index / n_folds)
    }

    pub(crate) fn outcome(
        &self,
        folds: &[FoldResults<Attempt>],
        candidate: usize,
        measures: &[Measure],
    ) -> Outcome {
        let (task, n_folds) = (self.task, self.resampling.folds);
        let mut scores = Scores::new(n_folds);
        for folds in self.repeats(folds) {
            let mut predictions = OutOfFold::default();
            for fold in folds {
                predictions.add(&fold.test_rows, fold.outputs[candidate].as_ref().map_err(Clone::clone)?);
            }
            for &measure in measures {
                let decided = predictions.decided(task, measure);
                let pooled = predictions.pooled(task, measure, &decided).score;
                let own = predictions.fold_scores(task, measure, &decided, pooled);
                // Accuracy on folds of equal weight is their mean, as everywhere else.
                let is_even = !task.dependence.is_given() && task.weights().is_none();
                scores.add_repeat(
                    measure,
                    if measure == Measure::Accuracy && is_even { mean(&own) } else { pooled },
                );
                let mut of_folds = vec![f64::NAN; n_folds];
                folds.iter().zip(own).for_each(|(fold, score)| of_folds[fold.index % n_folds] = score);
                of_folds.into_iter().for_each(|score| scores.add_fold(measure, score));
            }
        }
        let attempts = folds.iter().flat_map(|fold| &fold.outputs[candidate]);
        scores.fit_seconds = Some(mean(&Vec::from_iter(attempts.map(|predicted| predicted.fit_seconds))));
        Ok(scores)
    }
}
