//! `boosting`: gradient boosting on histograms, with one tree a round for all classes.
//!
//! A [`Run`] is one fit. Each round, its blocks of rows compute their gradients, a grower chooses splits from
//! histograms of those, and each leaf takes a Newton step for each class. Runs on several folds advance together, and
//! stop together when their pooled loss on the test rows no longer falls.

mod block;
mod grower;
mod layout;
mod objective;
mod plan;
mod run;
mod splits;
#[cfg(test)]
mod tests;

use std::time::Instant;

use rayon::prelude::*;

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
    cost: |shape, settings, _| BoostingPlan::of(settings, shape.rows).cost(shape),
    nearest: Some(|settings, shape| BoostingPlan::of(settings, shape.rows).call(shape)),
    is_bagged: true,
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
        let loss = |(n_trees, losses): &(usize, Vec<Option<[f64; 2]>>)| {
            let others = losses[..own].iter().chain(&losses[own + 1..]).copied();
            Some((pooled_loss(others).or(pooled_loss([losses[own]]))?, *n_trees))
        };
        let least = history.iter().filter_map(loss).min_by(|a, b| a.0.total_cmp(&b.0));
        let mut ensemble = run.ensemble;
        ensemble.trees.truncate(least.map_or(most, |least| least.1));
        ensemble.into()
    };
    (runs.into_iter().enumerate().map(finished).collect(), n_trees as f64 / plan.trees as f64)
}

/// The mean loss of some runs, from each one's sums of losses and of weights.
fn pooled_loss(sums: impl IntoIterator<Item = Option<[f64; 2]>>) -> Option<f64> {
    let [loss, weight] = sums.into_iter().flatten().reduce(|a, b| [a[0] + b[0], a[1] + b[1]])?;
    (weight > 0.0).then_some(loss / weight)
}
