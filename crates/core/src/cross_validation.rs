//! Cross-validation of learners on folds that they all share.

use std::collections::BTreeSet;
use std::time::Instant;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learners::{Failure, Learner, Portfolio, Training};
use crate::resampling::{Split, stratified_folds};
use crate::runtime::Progress;

use crate::task::{Encoder, Scaling};
use crate::{Error, Matrix, Measure, Result, Task, random};

/// The fewest rows on which comparing learners means anything.
pub(crate) const MIN_ROWS: usize = 10;

/// Repeated stratified cross-validation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrossValidation {
    /// The folds of one repeat.
    pub folds: usize,
    /// How often the rows are dealt anew.
    pub repeats: usize,
    /// The seed of the folds and of the learners.
    pub seed: u64,
}

/// One learner's scores, fold by fold within each repeat.
#[derive(Debug, Clone, PartialEq)]
pub struct Scores {
    /// The folds of one repeat.
    pub n_folds: usize,
    /// The accuracies.
    pub accuracy: Vec<f64>,
    /// The balanced accuracies; empty if they are not known.
    pub balanced_accuracy: Vec<f64>,
    /// The mean time of one fit, on one thread.
    pub fit_seconds: Option<f64>,
}

/// A learner's scores, or why it has none.
pub type Outcome = std::result::Result<Scores, Failure>;

impl Scores {
    /// No scores yet.
    pub fn new(n_folds: usize) -> Self {
        Self { n_folds, accuracy: Vec::new(), balanced_accuracy: Vec::new(), fit_seconds: None }
    }

    /// Adds a fold's predictions.
    pub fn record(&mut self, truth: &[u32], predicted: &[u32], fit_seconds: f64) {
        self.accuracy.push(Measure::Accuracy.score(truth, predicted));
        self.balanced_accuracy.push(Measure::BalancedAccuracy.score(truth, predicted));
        let so_far = self.fit_seconds.unwrap_or(0.0);
        self.fit_seconds = Some(so_far + (fit_seconds - so_far) / self.accuracy.len() as f64);
    }

    /// Each fold's score under this measure.
    pub fn of(&self, measure: Measure) -> &[f64] {
        match measure {
            Measure::Accuracy => &self.accuracy,
            Measure::BalancedAccuracy => &self.balanced_accuracy,
        }
    }
}

/// A split as learners see it: prepared by what its training rows alone show.
pub(crate) struct Fold {
    pub training: Training,
    pub test: Matrix,
}

impl Fold {
    pub(crate) fn new(task: &Task, split: &Split, scaling: Scaling) -> Self {
        let encoder = Encoder::fit(task, split.train.iter().copied(), scaling);
        let labels = |rows: &[usize]| rows.iter().map(|&row| task.labels()[row]).collect::<Vec<_>>();
        Self {
            training: Training::new(
                encoder.encode(task, &split.train),
                &labels(&split.train),
                task.n_classes(),
            ),
            test: encoder.encode(task, &split.test),
        }
    }
}

/// A learner's predictions for the test rows of a fold, and the seconds that it took to fit and to predict.
pub(crate) struct Predicted {
    pub labels: Vec<u32>,
    pub fit_seconds: f64,
    pub predict_seconds: f64,
}

pub(crate) type Attempt = std::result::Result<Predicted, Failure>;

/// For each fold, the test rows' labels and each learner's attempt.
pub(crate) type Attempts = Vec<(Vec<u32>, Vec<Attempt>)>;

/// Fits each learner on one split. Returns the test rows' labels and each attempt.
pub(crate) fn attempt_each(
    task: &Task,
    split: &Split,
    learners: &[&Learner],
    seed: u64,
) -> (Vec<u32>, Vec<Attempt>) {
    let mut folds: Vec<(Scaling, Fold)> = Vec::new();
    for learner in learners {
        if folds.iter().all(|(scaling, _)| *scaling != learner.scaling) {
            folds.push((learner.scaling, Fold::new(task, split, learner.scaling)));
        }
    }
    let attempts = learners.par_iter().map(|learner| {
        let (_, fold) = folds.iter().find(|(scaling, _)| *scaling == learner.scaling).expect("made above");
        let start = Instant::now();
        let model = learner.fit(&fold.training, seed)?;
        let (fit_seconds, labels) = (start.elapsed().as_secs_f64(), model.predict(&fold.test));
        Ok(Predicted { labels, fit_seconds, predict_seconds: start.elapsed().as_secs_f64() - fit_seconds })
    });
    (split.test.iter().map(|&row| task.labels()[row]).collect(), attempts.collect())
}

impl CrossValidation {
    /// These folds and repeats, or where they are `None`, the portfolio's own.
    pub fn of(portfolio: Portfolio, folds: Option<usize>, repeats: Option<usize>, seed: u64) -> Self {
        let own = portfolio.folds_and_repeats();
        Self { folds: folds.unwrap_or(own.0), repeats: repeats.unwrap_or(own.1), seed }
    }

    /// Refuses senseless numbers of folds and repeats, and a task too small for them.
    pub fn check(&self, task: &Task) -> Result<()> {
        if self.folds < 2 || self.repeats < 1 {
            return Err(Error::Setting("cross-validation needs at least 2 folds and 1 repeat".to_owned()));
        }
        task.require(self.folds.max(MIN_ROWS), "cross-validation")
    }

    /// For each repeat, each row's fold.
    pub fn assignments(&self, task: &Task) -> Result<Vec<Vec<u32>>> {
        self.check(task)?;
        let repeat =
            |repeat| stratified_folds(task.labels(), task.n_classes(), self.folds, self.seed, repeat);
        Ok((0..self.repeats).map(repeat).collect())
    }

    /// The folds of a task, for learners that live outside this crate.
    pub fn prepared(&self, task: Task) -> Result<PreparedFolds> {
        Ok(PreparedFolds { assignments: self.assignments(&task)?, n_folds: self.folds, task })
    }

    pub(crate) fn attempts(&self, task: &Task, learners: &[&Learner]) -> Result<Attempts> {
        let assignments = self.assignments(task)?;
        let progress = Progress::start("cross-validation", (self.folds * self.repeats) as u64);
        let attempt = |index: usize| {
            let split = Split::holding_out(index % self.folds, &assignments[index / self.folds]);
            let attempts = attempt_each(task, &split, learners, random::derive(self.seed, "fit", index));
            progress.advance(1);
            attempts
        };
        Ok((0..self.folds * self.repeats).into_par_iter().with_max_len(1).map(attempt).collect())
    }

    /// For each fold, repeat by repeat, and each learner: its predictions for the fold's rows, unless it failed.
    pub fn predictions(&self, task: &Task, learners: &[&Learner]) -> Result<Vec<Vec<Option<Vec<u32>>>>> {
        let predicted = |attempt: Attempt| attempt.ok().map(|predicted| predicted.labels);
        Ok(self
            .attempts(task, learners)?
            .into_iter()
            .map(|(_, attempts)| attempts.into_iter().map(predicted).collect())
            .collect())
    }

    /// Each learner's outcome. A learner's scores do not depend on which others run beside it.
    pub fn run(&self, task: &Task, learners: &[&Learner]) -> Result<Vec<Outcome>> {
        let attempts = self.attempts(task, learners)?;
        Ok((0..learners.len()).map(|learner| self.outcome(&attempts, learner)).collect())
    }

    pub(crate) fn outcome(&self, attempts: &Attempts, learner: usize) -> Outcome {
        let mut scores = Scores::new(self.folds);
        for (truth, attempts) in attempts {
            let predicted = attempts[learner].as_ref().map_err(Clone::clone)?;
            scores.record(truth, &predicted.labels, predicted.fit_seconds);
        }
        Ok(scores)
    }
}

/// Folds as the `standard` portfolio gets them, repeat by repeat.
pub struct PreparedFolds {
    task: Task,
    assignments: Vec<Vec<u32>>,
    n_folds: usize,
}

impl PreparedFolds {
    /// The number of folds in all repeats.
    pub fn count(&self) -> usize {
        self.n_folds * self.assignments.len()
    }

    fn split(&self, index: usize) -> Split {
        Split::holding_out(index % self.n_folds, &self.assignments[index / self.n_folds])
    }

    /// A fold's training rows, their labels and its test rows. The labels count the classes that it has from 0.
    pub fn get(&self, index: usize) -> (Matrix, Vec<u32>, Matrix) {
        let Fold { training, test } = Fold::new(&self.task, &self.split(index), Scaling::Standard);
        (training.x, training.labels, test)
    }

    /// The test rows' labels, and these predictions of them in the task's terms; `None` if they are no such thing.
    pub fn resolve(&self, index: usize, predicted: &[u32]) -> Option<(Vec<u32>, Vec<u32>)> {
        let (Split { train, test }, labels) = (self.split(index), self.task.labels());
        let seen = Vec::from_iter(train.iter().map(|&row| labels[row]).collect::<BTreeSet<_>>());
        let predicted: Vec<u32> =
            predicted.iter().map(|&label| seen.get(label as usize).copied()).collect::<Option<_>>()?;
        (predicted.len() == test.len()).then(|| (test.iter().map(|&row| labels[row]).collect(), predicted))
    }
}
