//! A learner's fits on the folds of one repeat, which a search keeps.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::cross_validation::{Candidate, CrossValidation, Fold};
use super::out_of_fold::OutOfFold;
use crate::base::runtime::Progress;
use crate::data::{Encoding, Task};
use crate::learners::{Failure, Learner, TableSize, TrainingJob, ValidationRows};
use crate::measures::Predictions;
use crate::predictors::Predictor;

/// A learner's predictors on the first so many folds, and what they said of the test rows.
#[derive(Default)]
pub(crate) struct Bag {
    pub predictors: Vec<Predictor>,
    pub out_of_fold: OutOfFold,
    /// The fits that this took, each of the learner's usual cost.
    pub fits: f64,
}

/// The predictions for a fold, the predictor, and the share of its usual cost that the fit took.
pub(super) type FoldFit = (Predictions, Predictor, f64);

/// The work of this many fits of a learner on folds of a table, with calibrating what they predict.
pub(crate) fn work_of_fits(learner: &Learner, table: TableSize, fits: f64) -> f64 {
    const TRAINED: f64 = 0.8;
    const CALIBRATING_A_PROBABILITY: f64 = 250.0;
    fits * learner.search_cost(TableSize { rows: TRAINED * table.rows, ..table })
        + CALIBRATING_A_PROBABILITY * table.rows.min(4000.0) * table.classes
}

/// A learner whose predictors are kept. It may stop early by the folds' test rows, or at the deadline.
struct Bagged<'a> {
    learner: &'a Learner,
    task: &'a Task,
    deadline: Option<Instant>,
}

impl Bagged<'_> {
    fn fit<'f>(&self, folds: &[&'f Fold]) -> Vec<<Self as Candidate>::Output> {
        let job = |fold: &&'f Fold| TrainingJob {
            training: &fold.training,
            validation: Some(ValidationRows::of(self.task, &fold.test_rows, &fold.test)),
            seed: fold.seed,
        };
        match self.learner.fit_each(&Vec::from_iter(folds.iter().map(job)), self.deadline) {
            Ok((predictors, share)) => (predictors.into_par_iter().zip(folds))
                .map(|(predictor, fold)| Ok((fold.predict(&predictor).predictions, predictor, share)))
                .collect(),
            Err(failure) => folds.iter().map(|_| Err(failure.clone())).collect(),
        }
    }
}

impl Candidate for Bagged<'_> {
    type Output = Result<FoldFit, Failure>;

    fn encoding(&self) -> Encoding {
        self.learner.encoding
    }

    fn wants_all_folds(&self) -> bool {
        self.learner.fits_folds_together()
    }

    fn run(&self, folds: &[Arc<Fold>]) -> Vec<Self::Output> {
        self.fit(&Vec::from_iter(folds.iter().map(Arc::as_ref)))
    }

    fn run_fold(&self, fold: &Fold) -> Self::Output {
        self.fit(&[fold]).remove(0)
    }
}

/// A learner's fit on each of these folds, with the fold's test rows.
pub(super) fn fits_on(
    validation: CrossValidation<'_>,
    learner: &Learner,
    folds: Range<usize>,
    deadline: Option<Instant>,
) -> impl Iterator<Item = (Result<FoldFit, Failure>, Vec<usize>)> {
    let bagged = Bagged { learner, task: validation.task, deadline };
    validation
        .run(folds, &[&bagged], &Progress::silent())
        .into_iter()
        .map(|mut fold| (fold.outputs.remove(0), fold.test_rows))
}

impl Bag {
    /// A learner's fits on all folds.
    pub(crate) fn of(
        validation: CrossValidation<'_>,
        learner: &Learner,
        deadline: Option<Instant>,
    ) -> Result<Self, Failure> {
        Self::default().with(fits_on(validation, learner, 0..validation.n_folds(), deadline))
    }

    /// The bag with a learner's fits on further folds, each with its test rows.
    pub(super) fn with(
        mut self,
        fits: impl Iterator<Item = (Result<FoldFit, Failure>, Vec<usize>)>,
    ) -> Result<Self, Failure> {
        let (n_before, mut share) = (self.predictors.len(), 0.0);
        for (fit, test_rows) in fits {
            let (predictions, predictor);
            (predictions, predictor, share) = fit?;
            self.out_of_fold.add(&test_rows, &predictions);
            self.predictors.push(predictor);
        }
        self.fits += share * (self.predictors.len() - n_before) as f64;
        Ok(self)
    }
}
