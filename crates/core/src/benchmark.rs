//! Cross-validation of learners on folds that they all share.

use std::collections::BTreeSet;
use std::time::Instant;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learners::{Failure, Learner, Portfolio, Training};
use crate::resampling::{Split, stratified_folds};
use crate::runtime::Progress;
use crate::significance::{SUPERIOR, TTest};
use crate::statistics::{appropriate, descending_order, deviation, extremes, mean};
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

/// A learner's predictions for the test rows of a fold, and the seconds that its fit took.
pub(crate) type Attempt = std::result::Result<(Vec<u32>, f64), Failure>;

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
        let seconds = start.elapsed().as_secs_f64();
        Ok((model.predict(&fold.test), seconds))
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

    /// For each fold, the test rows' labels and each learner's attempt.
    fn attempts(&self, task: &Task, learners: &[&Learner]) -> Result<Vec<(Vec<u32>, Vec<Attempt>)>> {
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
        let predicted = |attempt: Attempt| attempt.ok().map(|(predicted, _)| predicted);
        Ok(self
            .attempts(task, learners)?
            .into_iter()
            .map(|(_, attempts)| attempts.into_iter().map(predicted).collect())
            .collect())
    }

    /// Each learner's outcome. A learner's scores do not depend on which others run beside it.
    pub fn run(&self, task: &Task, learners: &[&Learner]) -> Result<Vec<Outcome>> {
        let attempts = self.attempts(task, learners)?;
        let outcome = |learner: usize| {
            let mut scores = Scores::new(self.folds);
            for (truth, attempts) in &attempts {
                let (predicted, seconds) = attempts[learner].as_ref().map_err(Clone::clone)?;
                scores.record(truth, predicted, *seconds);
            }
            Ok(scores)
        };
        Ok((0..learners.len()).map(outcome).collect())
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

/// What trying every learner says.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Benchmark {
    /// The portfolio that was tried.
    pub portfolio: Portfolio,
    /// The measure of the scores.
    pub measure: Measure,
    /// The folds, repeats and seed.
    #[serde(flatten)]
    pub cross_validation: CrossValidation,
    /// The test behind the p-values and the meta-label.
    pub t_test: TTest,
    /// Best first; learners that failed come last.
    pub results: Vec<LearnerResult>,
    /// For the `paper` portfolio, the label of Table 2; `None` if the t-tests contradict each other.
    pub meta_label: Option<u8>,
    /// The learners that the meta-label calls superior.
    pub superior: Vec<&'static str>,
}

/// One learner's line of a [`Benchmark`].
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct LearnerResult {
    /// The learner's id.
    pub learner: &'static str,
    /// The mean of its fold scores.
    pub mean: Option<f64>,
    /// Their standard deviation.
    pub sd: Option<f64>,
    /// The p-value of its difference from the best learner.
    pub p_value: Option<f64>,
    /// Whether it is within one standard deviation, across learners, of the best.
    pub appropriate: bool,
    /// Each fold's score.
    pub scores: Vec<f64>,
    /// The mean time of one fit. It varies between runs, so it is left out of serialised results.
    #[serde(skip)]
    pub fit_seconds: Option<f64>,
    /// Why it has no scores.
    pub failed: Option<Failure>,
}

impl Benchmark {
    /// Cross-validates the portfolio on the task.
    pub fn run(
        task: &Task,
        portfolio: Portfolio,
        cross_validation: CrossValidation,
        measure: Measure,
        t_test: TTest,
    ) -> Result<Self> {
        let n_folds = cross_validation.folds;
        if t_test == TTest::Paper && cross_validation.repeats < 2 {
            return Err(Error::Setting(
                "the paper's t-test compares repeats; pass --repeats 2 or more".to_owned(),
            ));
        }
        let learners: Vec<&Learner> = portfolio.learners().iter().collect();
        let outcomes = cross_validation.run(task, &learners)?;
        let scores: Vec<&[f64]> = outcomes
            .iter()
            .map(|outcome| outcome.as_ref().map_or(&[][..], |scores| scores.of(measure)))
            .collect();
        let means: Vec<f64> = scores.iter().map(|scores| mean(scores).max(f64::NEG_INFINITY)).collect();
        let order = descending_order(&means);
        let worst = extremes(means.iter().copied().filter(|mean| mean.is_finite())).0;
        let appropriate = appropriate(&means.iter().map(|mean| mean.max(worst)).collect::<Vec<_>>());
        let result = |&index: &usize| match &outcomes[index] {
            Ok(Scores { fit_seconds, .. }) => LearnerResult {
                learner: learners[index].id,
                mean: Some(means[index]),
                sd: Some(deviation(scores[index])),
                p_value: t_test.p_value(scores[order[0]], scores[index], n_folds),
                appropriate: appropriate[index],
                scores: scores[index].to_vec(),
                fit_seconds: *fit_seconds,
                failed: None,
            },
            Err(failure) => LearnerResult {
                learner: learners[index].id,
                failed: Some(failure.clone()),
                ..Default::default()
            },
        };
        let meta_label = match (portfolio, &scores[..]) {
            (Portfolio::Paper, &[knn, bayes, tree]) => t_test.meta_label([knn, bayes, tree], n_folds),
            _ => None,
        };
        let superior =
            meta_label.iter().flat_map(|&label| SUPERIOR[label as usize]).map(|&index| learners[index].id);
        let (results, superior) = (order.iter().map(result).collect(), superior.collect());
        Ok(Self { portfolio, measure, cross_validation, t_test, results, meta_label, superior })
    }
}
