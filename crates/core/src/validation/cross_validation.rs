//! The one runner of folds. Benchmarks, races, searches and probes all run their candidates through it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::prelude::*;

use super::out_of_fold::OutOfFold;
use super::resampling::Resampling;
use super::scores::{Outcome, Scores};
use crate::base::Result;
use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::data::encode::ScoredTexts;
use crate::data::strata::{Split, stratified_sample};
use crate::data::{Encoder, Encoding, Task};
use crate::learners::{Failure, Learner, Training};
use crate::measures::{Measure, Predictions};
use crate::numeric::Matrix;
use crate::numeric::statistics::mean;
use crate::predictors::Predictor;

/// A split as learners see it: encoded by what its training rows alone show.
pub(crate) struct Fold {
    /// Its number in the resampling.
    pub index: usize,
    /// The seed of whatever is fitted on it.
    pub seed: u64,
    pub test_rows: Vec<usize>,
    pub encoder: Encoder,
    pub training: Training,
    pub test: Matrix,
    /// Whether a candidate that predicts classes must give their probabilities too.
    pub wants_probabilities: bool,
}

/// What was predicted for a fold's test rows, and the seconds that it took to fit and to predict.
#[derive(Clone)]
pub(crate) struct Predicted {
    pub predictions: Predictions,
    pub fit_seconds: f64,
    pub predict_seconds: f64,
}

impl From<Predictions> for Predicted {
    fn from(predictions: Predictions) -> Self {
        Self { predictions, fit_seconds: 0.0, predict_seconds: 0.0 }
    }
}

impl Fold {
    /// What a predictor says of the test rows.
    pub(crate) fn predict(&self, predictor: &Predictor) -> Predicted {
        predictor.predictions(&self.test, self.wants_probabilities).into()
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

    /// Whether it must have all folds at once. Otherwise folds are encoded and dropped one by one.
    fn wants_all_folds(&self) -> bool {
        false
    }

    /// What it makes of each of these folds, of which there is one unless it wants all.
    fn run(&self, folds: &[Arc<Fold>]) -> Vec<Self::Output> {
        folds.par_iter().with_max_len(1).map(|fold| self.run_fold(fold)).collect()
    }

    /// What it makes of one fold.
    fn run_fold(&self, fold: &Fold) -> Self::Output;
}

pub(crate) type Attempt = std::result::Result<Predicted, Failure>;

/// Any candidate that predicts labels.
pub(crate) type Entrant<'a> = dyn Candidate<Output = Attempt> + 'a;

impl Candidate for Learner {
    type Output = Attempt;

    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn run_fold(&self, fold: &Fold) -> Attempt {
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

/// Splits that stay, with each encoding of them that a candidate has wanted, for candidates that run one after another.
pub(crate) struct KeptFolds {
    /// Each has rows on both sides.
    splits: Vec<Split>,
    encoded: Mutex<BTreeMap<(Encoding, usize), Arc<Fold>>>,
    texts: Vec<ScoredTexts>,
    /// The encoders of folds that were encoded in another process.
    encoders: Mutex<BTreeMap<(Encoding, usize), Encoder>>,
}

impl KeptFolds {
    pub(crate) fn new(splits: Vec<Split>) -> Self {
        Self {
            texts: splits.iter().map(|_| ScoredTexts::default()).collect(),
            splits,
            encoded: Mutex::default(),
            encoders: Mutex::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.splits.len()
    }

    /// A fold as a candidate with this encoding has seen it, if one has.
    pub(crate) fn get(&self, encoding: Encoding, index: usize) -> Option<Arc<Fold>> {
        self.encoded().get(&(encoding, index)).cloned()
    }

    /// Keeps the encoder of a fold that another process has encoded.
    pub(super) fn remember(&self, encoding: Encoding, index: usize, encoder: Encoder) {
        self.encoders().insert((encoding, index), encoder);
    }

    fn encoders(&self) -> MutexGuard<'_, BTreeMap<(Encoding, usize), Encoder>> {
        self.encoders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn encoded(&self) -> MutexGuard<'_, BTreeMap<(Encoding, usize), Arc<Fold>>> {
        self.encoded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A task with its folds.
#[derive(Clone, Copy)]
pub struct CrossValidation<'a> {
    pub(crate) task: &'a Task,
    pub(crate) resampling: Resampling,
    /// A fold with more training rows keeps a stratified sample of this many.
    pub(crate) max_training_rows: usize,
    pub(crate) wants_probabilities: bool,
    /// If there are any, they take the place of the resampling's own folds.
    pub(crate) kept: Option<&'a KeptFolds>,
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
        Self { task, resampling, max_training_rows: usize::MAX, wants_probabilities: true, kept: None }
    }

    /// The same folds, on which candidates give only what this measure needs.
    pub(crate) fn under(self, measure: Measure) -> Self {
        Self { wants_probabilities: measure.needs_probabilities(), ..self }
    }

    /// The same task on these folds, whose encodings are kept.
    pub(crate) fn on(self, kept: &'a KeptFolds) -> Self {
        Self { kept: Some(kept), ..self }
    }

    /// The number of folds in all repeats.
    pub(crate) fn n_folds(&self) -> usize {
        self.kept.map_or(self.resampling.count(), KeptFolds::len)
    }

    pub(crate) fn split(&self, index: usize) -> Split {
        if let Some(kept) = self.kept {
            return kept.splits[index].clone();
        }
        let Split { mut train, test } = self.resampling.split(self.task, index);
        if train.len() > self.max_training_rows {
            let (labels, n_classes) = (self.task.strata().subset(&train), self.task.strata().count());
            let kept =
                stratified_sample(labels.of_rows(), n_classes, self.max_training_rows, self.resampling.seed);
            train = kept.into_iter().map(|place| train[place]).collect();
        }
        Split { train, test }
    }

    /// The splits of the first repeat that have rows on both sides.
    pub(crate) fn usable_splits(&self) -> Vec<Split> {
        (0..self.resampling.folds).map(|index| self.split(index)).filter(Split::is_usable).collect()
    }

    /// A split under an encoding.
    pub(crate) fn fold(&self, index: usize, split: &Split, encoding: Encoding) -> Arc<Fold> {
        self.kept.and_then(|kept| kept.get(encoding, index)).unwrap_or_else(|| {
            let (encoder, training) = match self.kept {
                Some(kept) => Training::sharing(self.task, &split.train, encoding, &kept.texts[index]),
                None => Training::of_rows(self.task, &split.train, encoding),
            };
            let fold = Arc::new(Fold {
                index,
                seed: derive(self.resampling.seed, "fit", index),
                test_rows: split.test.clone(),
                training,
                test: encoder.encode(self.task.inputs(), &split.test),
                encoder,
                wants_probabilities: self.wants_probabilities,
            });
            self.kept.inspect(|kept| drop(kept.encoded().insert((encoding, index), fold.clone())));
            fold
        })
    }

    /// The encoder of a fold.
    pub(crate) fn encoder(&self, index: usize, encoding: Encoding) -> Encoder {
        let known = self.kept.and_then(|kept| kept.encoders().get(&(encoding, index)).cloned());
        known.unwrap_or_else(|| self.fold(index, &self.split(index), encoding).encoder.clone())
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
        let run_batch = |indices: &[usize]| {
            let splits = indices.iter().map(|&index| (index, self.split(index)));
            let splits = Vec::from_iter(splits.filter(|(_, split)| split.is_usable()));
            let encode = |&encoding| {
                splits.par_iter().map(|(index, split)| self.fold(*index, split, encoding)).collect()
            };
            let encoded: Vec<Vec<Arc<Fold>>> = encodings.iter().map(encode).collect();
            let run = |candidate: &&C| {
                let outputs = candidate.run(&encoded[encodings.range(..candidate.encoding()).count()]);
                progress.advance(splits.len() as u64);
                outputs.into_iter()
            };
            let mut outputs: Vec<_> = candidates.par_iter().with_max_len(1).map(run).collect();
            let results = |(index, split): (usize, Split)| FoldResults {
                index,
                test_rows: split.test,
                outputs: outputs.iter_mut().filter_map(Iterator::next).collect(),
            };
            Vec::from_iter(splits.into_iter().map(results))
        };
        let at_once = if candidates.iter().any(|own| own.wants_all_folds()) { folds.len().max(1) } else { 1 };
        Vec::from_iter(folds).par_chunks(at_once).with_max_len(1).flat_map_iter(run_batch).collect()
    }

    /// Runs each candidate on every fold, as a stage of this name.
    pub(crate) fn run_all<C: Candidate + ?Sized>(
        &self,
        stage: &'static str,
        candidates: &[&C],
    ) -> Vec<FoldResults<C::Output>> {
        let n_folds = self.n_folds();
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
                predictions.add(
                    &fold.test_rows,
                    &fold.outputs[candidate].as_ref().map_err(Clone::clone)?.predictions,
                );
            }
            for &measure in measures {
                let decided = predictions.decided(task, measure);
                let pooled = decided.pooled(task, measure).score;
                let own = decided.fold_scores(task, measure, pooled);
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
