//! Classifiers of the caller's own, on the folds of the built-in ones.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::cross_validation::{Attempt, Candidate, Fold, Predicted};
use crate::base::{Error, Result};
use crate::learners::{Failure, Learner};
use crate::numeric::Matrix;

/// A classifier that metakin does not have. It sees rows as the `standard` portfolio does.
pub trait Estimator: Sync {
    /// Its name in results.
    fn name(&self) -> &str;

    /// Fits anew on `train`, whose `labels` count from 0 without a gap. Returns a label for each row of `test`, and
    /// the seconds that fitting took.
    fn fit_and_predict(
        &self,
        train: &Matrix,
        labels: &[u32],
        test: &Matrix,
    ) -> std::result::Result<(Vec<u32>, f64), Failure>;
}

impl Candidate for &dyn Estimator {
    type Output = Attempt;

    fn run(&self, Fold { training, test, .. }: &Fold<'_>) -> Attempt {
        let start = Instant::now();
        let (predicted, fit_seconds) = self.fit_and_predict(&training.x, &training.labels, test)?;
        let labels: Option<Vec<u32>> = predicted
            .iter()
            .map(|&label| training.seen_classes.get(label as usize).map(|&class| class as u32))
            .collect();
        Ok(Predicted {
            labels: labels
                .filter(|labels| labels.len() == test.n_rows())
                .ok_or("it did not predict a known class for each row")?,
            fit_seconds,
            predict_seconds: (start.elapsed().as_secs_f64() - fit_seconds).max(0.0),
            ..Predicted::default()
        })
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
