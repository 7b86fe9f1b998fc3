//! A small forest, by which an alarm tests its suspicion.

use std::borrow::Cow;

use crate::data::{Sampling, Task};
use crate::learners::forest::Forest;
use crate::learners::{Model, Shape};
use crate::validation::{Attempt, Candidate, CrossValidation, Fold, OutOfFold, Resampling};

const FOREST: Forest = Forest { n_trees: 16, ..Forest::RANDOM };
const FOLDS: usize = 5;

/// The work of one fold, in the units of a learner's cost, and the numbers of rows that are tried to keep within it.
const WORK: f64 = 14e6;
const ROWS: [usize; 8] = [5000, 3500, 2500, 1800, 1200, 800, 500, 300];

/// A sample is made of whole groups if it can have this many.
const MIN_GROUPS: usize = 60;

impl Candidate for Forest {
    type Output = Attempt;

    fn run(&self, fold: &Fold<'_>) -> Attempt {
        Ok(fold.predict(&Model::fit(&fold.training, || self.fit(&fold.training, fold.seed))?))
    }
}

/// As many of the task's rows as the forest can afford.
pub(super) fn sample(task: &Task, seed: u64) -> Cow<'_, Task> {
    let shape = Shape::of(&task.sample(ROWS[0], seed));
    let fits = |&rows: &usize| {
        let shape = Shape { rows: rows as f64, ..shape };
        shape.preparation() + FOREST.cost(shape) <= WORK
    };
    let max_rows = ROWS.into_iter().find(fits).unwrap_or(ROWS[ROWS.len() - 1]);
    task.draw(Sampling { max_rows, favours_rare_classes: true, min_groups: MIN_GROUPS, seed })
}

/// The forest's probabilities for the rows of each fold.
pub(super) fn predictions(task: &Task, seed: u64) -> OutOfFold {
    let validation = CrossValidation::of_any_size(task, Resampling { folds: FOLDS, repeats: 1, seed });
    let mut predictions = OutOfFold::default();
    for fold in validation.run_all("checking", &[&FOREST]) {
        fold.outputs.iter().flatten().for_each(|predicted| predictions.add(&fold.test_rows, predicted));
    }
    predictions
}
