//! Estimators of the caller's own, on the folds of the built-in ones.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::cross_validation::{Attempt, Candidate, CrossValidation, Fold, FoldResults, Predicted};

use super::scores::Outcome;
use crate::base::{Error, Result};
use crate::data::{Encoding, Targets};
use crate::learners::{Failure, Learner};
use crate::measures::{Measure, Predictions, certain};
use crate::numeric::Matrix;

/// One fold, encoded as for the `standard` portfolio.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct FoldRows<'a> {
    /// The training rows.
    pub train: &'a Matrix,
    /// Their classes, which count from 0 and skip none. A regression has none.
    pub labels: &'a [u32],
    /// For a regression: their targets, to be learned in place of the classes.
    pub numbers: Option<&'a [f64]>,
    /// Their weights, if they have any.
    pub weights: Option<&'a [f32]>,
    /// The rows to predict.
    pub test: &'a Matrix,
    /// Whether the measure needs probabilities.
    pub wants_probabilities: bool,
}

/// What an [`Estimator`] says of a fold's test rows.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Estimates {
    /// Each row's class.
    pub labels: Vec<u32>,
    /// For each row, the probability of each class. Without them, its class is taken as certain.
    pub probabilities: Option<Matrix>,
    /// For a regression: each row's prediction, in place of those two.
    pub numbers: Vec<f64>,
    /// The time that fitting took.
    pub fit_seconds: f64,
}

/// A classifier or a regressor that metakin does not have.
pub trait Estimator: Sync {
    /// Its name in results.
    fn name(&self) -> &str;

    /// Fits anew on the training rows, and predicts the test rows.
    fn fit_and_predict(&self, rows: FoldRows<'_>) -> std::result::Result<Estimates, Failure>;
}

impl std::fmt::Debug for dyn Estimator + '_ {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name().fmt(formatter)
    }
}

impl Candidate for &dyn Estimator {
    type Output = Attempt;

    fn run_fold(&self, &Fold { ref training, ref test, wants_probabilities, .. }: &Fold) -> Attempt {
        let (start, weights) = (Instant::now(), training.weights.as_deref());
        let (labels, numbers) = match &training.targets {
            Targets::Labels(labels) => (&labels[..], None),
            Targets::Numbers(numbers) => (&[][..], Some(&numbers[..])),
        };
        let rows = FoldRows { train: &training.x, labels, numbers, weights, test, wants_probabilities };
        let Estimates { labels, probabilities, numbers, fit_seconds } = self.fit_and_predict(rows)?;
        let (seen, n_rows) = (&training.seen_classes, test.n_rows());
        let predict_seconds = (start.elapsed().as_secs_f64() - fit_seconds).max(0.0);
        if rows.numbers.is_some() {
            if numbers.len() != n_rows || !numbers.iter().all(|number| number.abs() < 1e150) {
                return Err("it did not predict a finite number for each row".to_owned());
            }
            return Ok(Predicted {
                predictions: Predictions::Numbers(numbers),
                fit_seconds,
                predict_seconds,
            });
        }
        if labels.len() != n_rows || labels.iter().any(|&label| label as usize >= seen.len()) {
            return Err("it did not predict a known class for each row".to_owned());
        }
        let probabilities = wants_probabilities.then(|| {
            let own = probabilities.unwrap_or_else(|| certain(&labels, seen.len()));
            if own.shape() != (n_rows, seen.len())
                || !own.values().iter().all(|p| (0.0..=1.0 + 1e-6).contains(p))
            {
                return Err("it did not give each row a probability for each class");
            }
            let mut all = Matrix::zeros(n_rows, training.n_task_classes);
            for (row, own) in own.rows().enumerate() {
                own.iter().zip(seen).for_each(|(&probability, &class)| all.row_mut(row)[class] = probability);
            }
            Ok(all)
        });
        let labels = labels.iter().map(|&label| seen[label as usize] as u32).collect();
        Ok(Predicted {
            predictions: Predictions::Classes { labels, probabilities: probabilities.transpose()? },
            fit_seconds,
            predict_seconds,
        })
    }
}

impl CrossValidation<'_> {
    /// An estimator's scores under every measure. It runs on the caller's thread, and not again once it has failed.
    pub fn scores_of(&self, estimator: &dyn Estimator) -> Outcome {
        let mut folds = Vec::new();
        for index in 0..self.resampling.count() {
            let split = self.split(index);
            if split.is_usable() {
                let predicted = estimator.run_fold(&self.fold(index, &split, Encoding::STANDARD))?;
                folds.push(FoldResults { index, test_rows: split.test, outputs: vec![Ok(predicted)] });
            }
        }
        self.outcome(&folds, 0, Measure::of(self.task.kind()))
    }
}

/// The estimators' names, which must differ from each other and from the ids of the `learners` that run beside them.
pub(crate) fn names(estimators: &[&dyn Estimator], learners: &[&Learner]) -> Result<Vec<&'static str>> {
    // Results name learners for the life of the program, so each distinct name is kept once.
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let (mut kept, mut names) = (KEPT.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
    for name in estimators.iter().map(|estimator| estimator.name()) {
        if names.contains(&name) || learners.iter().any(|learner| learner.id == name) {
            return Err(Error::Setting(format!(
                "two learners are named '{name}'; give your estimator another name"
            )));
        }
        let name = kept.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
        kept.insert(name);
        names.push(name);
    }
    Ok(names)
}
