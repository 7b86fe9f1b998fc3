//! Quick models, by which an alarm tests its suspicion.

use std::borrow::Cow;

use crate::data::{Sampling, Task};
use crate::learners::forest::Forest;
use crate::learners::{Learner, TableSize};
use crate::validation::{Attempt, Candidate, CrossValidation, Entrant, Fold, OutOfFold, Resampling};

const FOREST: Forest = Forest { n_trees: 16, ..Forest::RANDOM };
const REGRESSION_FOREST: &str = "random_forest:trees=16:min_leaf=2";
const BOOSTER: &str = "boosting:shape=leafwise:leaves=31:rate=0.2:trees=40:patience=0";
const FOLDS: usize = 5;

/// The sizes of sample that are tried, to keep within a probe's work.
const ROWS: [usize; 10] = [12_000, 8000, 5000, 3500, 2500, 1800, 1200, 800, 500, 300];

/// A sample is made of whole groups if it can have this many.
const MIN_GROUPS: usize = 60;

#[derive(Clone, Copy)]
pub(super) enum Probe {
    /// A small forest, for a first look.
    Glance,
    /// Short boosting on more rows. It has each level's target statistics, so one column can tell it a row's group.
    CloseLook,
}

/// The forest of a glance at a classification.
struct SmallForest;

impl Candidate for SmallForest {
    type Output = Attempt;

    fn run_fold(&self, fold: &Fold) -> Attempt {
        Ok(fold.predict(&fold.training.predictor(|| FOREST.fit(&fold.training, fold.seed))?))
    }
}

fn learner(id: &str) -> &'static Learner {
    Learner::named(id).expect("each setting is allowed")
}

impl Probe {
    /// Whether one fold of this shape is within its work, in the units of a learner's cost.
    fn affords(self, shape: TableSize) -> bool {
        match self {
            Self::Glance => shape.preparation() + FOREST.cost(shape) <= 10e6,
            Self::CloseLook => shape.preparation() + learner(BOOSTER).full_cost(shape) <= 30e6,
        }
    }

    /// As many of the task's rows as it can afford.
    pub(super) fn sample(self, task: &Task, seed: u64) -> Cow<'_, Task> {
        let shape = TableSize::of(&task.sample(ROWS[2], seed));
        let fits = |&rows: &usize| self.affords(TableSize { rows: rows as f64, ..shape });
        let max_rows = ROWS.into_iter().find(fits).unwrap_or(ROWS[ROWS.len() - 1]);
        task.draw(Sampling { max_rows, favours_rare_classes: true, min_groups: MIN_GROUPS, seed })
    }

    /// Its predictions for the rows of each fold.
    pub(super) fn predictions(self, task: &Task, seed: u64) -> OutOfFold {
        let validation = CrossValidation::of_any_size(task, Resampling { folds: FOLDS, repeats: 1, seed });
        let mut predictions = OutOfFold::default();
        let entrant: &Entrant<'_> = match (self, task.numbers()) {
            (Self::Glance, None) => &SmallForest,
            (Self::Glance, Some(_)) => learner(REGRESSION_FOREST),
            (Self::CloseLook, _) => learner(BOOSTER),
        };
        for fold in validation.run_all("checking", &[entrant]) {
            fold.outputs
                .iter()
                .flatten()
                .for_each(|predicted| predictions.add(&fold.test_rows, &predicted.predictions));
        }
        predictions
    }
}
