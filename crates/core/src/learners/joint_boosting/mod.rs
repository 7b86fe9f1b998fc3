//! `boosting`: gradient boosting on histograms, with one tree a round for all classes.
//!
//! A [`Run`] is one fit. Each round, its blocks of rows compute their gradients, a grower chooses splits from
//! histograms of those, and each leaf takes a Newton step for each class. Runs on several folds advance together, and
//! stop together when their pooled loss on the test rows no longer falls.

mod block;
mod gathered;
mod grower;
mod layout;
mod monotone;

mod plan;
mod run;
mod splits;
#[cfg(test)]
mod tests;

use std::time::Instant;

use rayon::prelude::*;

use super::stopping::{LossSums, loss_of_others, pooled_loss};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, Training, TrainingJob};
use crate::data::{Encoding, TaskKind};
use crate::predictors::Shape;
use layout::Shelves;
use plan::{BoostingPlan, SETTINGS};
use run::Run;

/// The validation loss is looked at after this many trees.
const STRIDE: usize = 8;

/// It has fallen if it is lower by this share, and for classes by the second figure.
const RELATIVE_FALL: f64 = 2e-4;
const ABSOLUTE_FALL: f64 = 1e-4;

pub(super) const BOOSTING: Learner = Learner {
    id: "boosting",
    encoding: Encoding::Native,
    boundary: Boundary::Trees,
    settings: SETTINGS,
    classify: Some(fit),
    regress: Some(fit),
    together: Some(boost),
    cost: |shape, settings, _| {
        let is_widened = settings.encoding() == Some(Encoding::Generated);
        BoostingPlan::of(settings, shape.rows).cost(if is_widened { shape.with_generated() } else { shape })
    },
    nearest: Some(|settings, shape| BoostingPlan::of(settings, shape.rows).call(shape)),
    is_bagged: true,
    takes_any_loss: true,
    can_be_monotone: true,
    ..PLAIN
};

fn fit(training: &Training, settings: Hyperparameters, seed: u64) -> Fitted {
    Ok(boost(&[&TrainingJob { training, validation: None, seed }], settings, None).0.remove(0))
}

fn boost(
    jobs: &[&TrainingJob<'_>],
    settings: Hyperparameters,
    deadline: Option<Instant>,
) -> (Vec<Shape>, f64) {
    let plan = BoostingPlan::of(settings, jobs[0].training.n_rows() as f64);
    let (mut runs, shelves): (Vec<_>, _) =
        (jobs.par_iter().map(|job| Run::new(job, plan)).collect(), Shelves::new());
    let least_fall = if jobs[0].training.kind() == TaskKind::Regression { 0.0 } else { ABSOLUTE_FALL };
    let is_validated = pooled_loss(runs.iter().map(Run::validation_loss)).is_some();
    let (most, stride) = if is_validated { (plan.max_trees, STRIDE) } else { (plan.trees, 1) };
    let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    // The last loss that clearly fell, after how many trees; and each run's own loss after each number of trees.
    let (mut n_trees, mut fallen, mut history) = (0, (f64::INFINITY, 0), Vec::new());
    while n_trees < most && (n_trees == 0 || !is_late()) {
        let more = stride.min(most - n_trees);
        runs.par_iter_mut().with_max_len(1).for_each(|run| {
            (0..more).take_while(|&tree| tree == 0 || !is_late()).for_each(|_| run.add_tree(&shelves));
        });
        n_trees += more;
        let losses = Vec::from_iter(runs.iter().map(Run::validation_loss));
        let Some(loss) = pooled_loss(losses.iter().copied()) else { continue };
        history.push((n_trees, losses));
        if loss < fallen.0 * (1.0 - RELATIVE_FALL) - least_fall {
            fallen = (loss, n_trees);
        } else if n_trees - fallen.1 >= plan.patience {
            break;
        }
    }
    let finished = |(own, run): (usize, Run<'_>)| {
        // A fold keeps the trees that suit the other folds, so its own score owes nothing to that choice.
        let loss =
            |(n_trees, losses): &(usize, Vec<LossSums>)| Some((loss_of_others(own, losses)?, *n_trees));
        let least = history.iter().filter_map(loss).min_by(|a, b| a.0.total_cmp(&b.0));
        let mut ensemble = run.ensemble;
        ensemble.trees.truncate(least.map_or(most, |least| least.1));
        ensemble.into()
    };
    (runs.into_iter().enumerate().map(finished).collect(), n_trees as f64 / plan.trees as f64)
}

/// What a short run of the booster shows of its training set.
pub(super) struct Pilot {
    /// For each column, how far its splits lowered the loss.
    pub gains: Vec<f64>,
    /// For each output, the rows' weighted gradients at the end: what the trees have left to explain.
    pub gradients: Vec<Vec<f32>>,
}

impl Pilot {
    /// Grows all the trees of the booster with this id.
    pub(super) fn run(id: &str, training: &Training) -> Self {
        let plan =
            BoostingPlan::of(Learner::named(id).expect("it is a booster").settings, training.n_rows() as f64);
        let (mut run, shelves) =
            (Run::new(&TrainingJob { training, validation: None, seed: 0 }, plan), Shelves::new());
        (0..plan.trees).for_each(|_| run.add_tree(&shelves));
        let mut gains = vec![0.0; training.binned().len()];
        run.ensemble.columns.iter().zip(&run.gains).for_each(|((column, _), gain)| gains[*column] = *gain);
        Self { gains, gradients: run.gradients() }
    }
}
