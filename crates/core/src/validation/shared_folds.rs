//! The folds of one repeat, encoded once for all the learners that run on them one after another.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;

use super::cross_validation::{CrossValidation, Fold};
use super::out_of_fold::{OutOfFold, Predicted};
use crate::data::strata::Split;
use crate::data::{Encoding, Task};
use crate::learners::{Failure, Learner, Lesson, Model, Shape, Watched};

pub(crate) struct SharedFolds<'a> {
    pub validation: CrossValidation<'a>,
    /// Each has rows on both sides.
    splits: &'a [Split],
    encoded: BTreeMap<Encoding, Vec<Fold<'a>>>,
}

/// A learner's models on the first so many folds, and what they said of the test rows.
#[derive(Default)]
pub(crate) struct Bag {
    pub models: Vec<Model>,
    pub predictions: OutOfFold,
    /// The fits that this took, each of the learner's usual cost.
    pub fits: f64,
}

/// The work of this many fits of a learner on folds of a table, with calibrating what they predict.
pub(crate) fn work_of_fits(learner: &Learner, table: Shape, fits: f64) -> f64 {
    const TRAINED: f64 = 0.8;
    const CALIBRATING_A_PROBABILITY: f64 = 250.0;
    fits * learner.full_cost(Shape { rows: TRAINED * table.rows, ..table })
        + CALIBRATING_A_PROBABILITY * table.rows.min(4000.0) * table.classes
}

impl<'a> SharedFolds<'a> {
    pub(crate) fn new(validation: CrossValidation<'a>, splits: &'a [Split]) -> Self {
        Self { validation, splits, encoded: BTreeMap::new() }
    }

    pub(crate) fn task(&self) -> &'a Task {
        self.validation.task
    }

    pub(crate) fn len(&self) -> usize {
        self.splits.len()
    }

    /// The folds as a learner has seen them; none if no learner has wanted that encoding yet.
    pub(crate) fn encoded(&self, encoding: Encoding) -> &[Fold<'a>] {
        self.encoded.get(&encoding).map_or(&[], Vec::as_slice)
    }

    /// Adds these folds to a learner's bag, which has all earlier ones.
    pub(crate) fn run(
        &mut self,
        learner: &Learner,
        range: Range<usize>,
        bag: &mut Bag,
        deadline: Option<Instant>,
    ) -> Result<(), Failure> {
        let (validation, splits, task) = (self.validation, self.splits, self.task());
        let encode = || {
            splits
                .par_iter()
                .enumerate()
                .map(|(index, split)| validation.fold(index, split, learner.encoding))
                .collect()
        };
        let folds = &self.encoded.entry(learner.encoding).or_insert_with(encode)[range];
        let lessons = Vec::from_iter(folds.iter().map(|fold| {
            let watched = Some(Watched::of(task, fold.test_rows, &fold.test));
            Lesson { training: &fold.training, watched, seed: fold.seed }
        }));
        let (models, share) = learner.fit_each(&lessons, deadline)?;
        let predicted: Vec<Predicted> =
            folds.par_iter().zip(&models).map(|(fold, model)| fold.predict(model)).collect();
        folds
            .iter()
            .zip(&predicted)
            .for_each(|(fold, predicted)| bag.predictions.add(fold.test_rows, predicted));
        bag.models.extend(models);
        bag.fits += share * folds.len() as f64;
        Ok(())
    }
}
