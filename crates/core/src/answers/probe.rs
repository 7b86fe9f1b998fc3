//! Quick models, by which an alarm tests its suspicion.

use std::borrow::Cow;

use crate::data::{Sampling, Task};
use crate::learners::boosting::{Boosting, GRADIENT_BOOSTING};
use crate::learners::forest::Forest;
use crate::learners::{Effort, Learner, Model, Shape};
use crate::validation::{Attempt, Candidate, CrossValidation, Entrant, Fold, OutOfFold, Resampling};

const FOREST: Forest = Forest { n_trees: 16, ..Forest::RANDOM };
const BOOSTING: Boosting = Boosting { rounds: 40, rate: 0.2, ..Boosting::DEFAULT };
/// Their like for a regression.
const REGRESSORS: [&str; 2] =
    ["random_forest:trees=16:min_leaf=2", "boosting:shape=leafwise:leaves=31:rate=0.2:trees=40"];
const FOLDS: usize = 5;

/// The sizes of sample that are tried, to keep within a probe's work.
const ROWS: [usize; 10] = [12_000, 8000, 5000, 3500, 2500, 1800, 1200, 800, 500, 300];

/// A sample is made of whole groups if it can have this many.
const MIN_GROUPS: usize = 60;

#[derive(Clone, Copy)]
pub(super) enum Probe {
    /// A small forest, for a first look.
    Glance,
    /// Short boosting on more rows, which is better at using one column to tell rows' sources apart.
    CloseLook,
}

impl Candidate for Probe {
    type Output = Attempt;

    fn run(&self, fold: &Fold<'_>) -> Attempt {
        let fit = || match self {
            Self::Glance => FOREST.fit(&fold.training, fold.seed),
            Self::CloseLook => BOOSTING.fit(&fold.training, fold.seed),
        };
        Ok(fold.predict(&Model::fit(&fold.training, fit)?))
    }
}

impl Probe {
    /// Whether one fold of this shape is within its work, in the units of a learner's cost.
    fn affords(self, shape: Shape) -> bool {
        let share_of_rounds = BOOSTING.rounds as f64 / Boosting::DEFAULT.rounds as f64;
        match self {
            Self::Glance => shape.preparation() + FOREST.cost(shape) <= 10e6,
            Self::CloseLook => {
                shape.preparation() + share_of_rounds * GRADIENT_BOOSTING.cost(shape, Effort::FULL) <= 50e6
            }
        }
    }

    /// As many of the task's rows as it can afford.
    pub(super) fn sample(self, task: &Task, seed: u64) -> Cow<'_, Task> {
        let shape = Shape::of(&task.sample(ROWS[2], seed));
        let fits = |&rows: &usize| self.affords(Shape { rows: rows as f64, ..shape });
        let max_rows = ROWS.into_iter().find(fits).unwrap_or(ROWS[ROWS.len() - 1]);
        task.draw(Sampling { max_rows, favours_rare_classes: true, min_groups: MIN_GROUPS, seed })
    }

    /// Its predictions for the rows of each fold.
    pub(super) fn predictions(self, task: &Task, seed: u64) -> OutOfFold {
        let validation = CrossValidation::of_any_size(task, Resampling { folds: FOLDS, repeats: 1, seed });
        let mut predictions = OutOfFold::default();
        let regressor = task.numbers().and_then(|_| Learner::named(REGRESSORS[self as usize]).ok());
        let entrant = regressor.map_or(&self as &Entrant<'_>, |learner| learner as _);
        for fold in validation.run_all("checking", &[entrant]) {
            fold.outputs.iter().flatten().for_each(|predicted| predictions.add(&fold.test_rows, predicted));
        }
        predictions
    }
}
