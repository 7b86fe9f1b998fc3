//! `boosting`: gradient boosting on histograms, with one tree a round for all classes.
//!
//! A [`Run`] is one fit. Each round, its blocks of rows compute their gradients, a grower chooses splits from
//! histograms of those, and each leaf takes a Newton step for each class. Runs on several folds advance in step, and
//! stop together when their pooled loss on the test rows no longer falls.

mod block;
mod ensemble;
mod grower;
mod layout;
mod loss;
mod plan;
mod run;
mod search;
#[cfg(test)]
mod tests;

use std::time::Instant;

use rayon::prelude::*;

use super::{Boundary, Fitted, Learner, Lesson, PLAIN, Predictor, Regression, Settings, Training, load};
use crate::data::Encoding;
use ensemble::{Ensemble, Numeric};
use layout::Shelves;
use plan::{Plan, SETTINGS};
use run::Run;

/// The watched loss is looked at after this many trees.
const STRIDE: usize = 8;

/// It has fallen if it is lower by this share, and for classes by the second figure.
const RELATIVE_FALL: f64 = 2e-4;
const ABSOLUTE_FALL: f64 = 1e-4;

pub(super) const BOOSTING: Learner = Learner {
    id: "boosting",
    encoding: Encoding::Native,
    boundary: Boundary::Trees,
    settings: SETTINGS,
    fit,
    regression: Some(Regression { fit, load: load::<Numeric> }),
    in_step: Some(boost),
    load: load::<Ensemble>,
    cost: |shape, settings, _| Plan::of(settings, shape.rows).cost(shape),
    nearest: Some(|settings, shape| Plan::of(settings, shape.rows).call(shape)),
    is_bagged: true,
    ..PLAIN
};

fn fit(training: &Training, settings: Settings, seed: u64) -> Fitted {
    Ok(boost(&[&Lesson { training, watched: None, seed }], settings, None).0.remove(0))
}

fn boost(
    lessons: &[&Lesson<'_>],
    settings: Settings,
    deadline: Option<Instant>,
) -> (Vec<Box<dyn Predictor>>, f64) {
    let plan = Plan::of(settings, lessons[0].training.n_rows() as f64);
    let (mut runs, shelves): (Vec<_>, _) =
        (lessons.par_iter().map(|lesson| Run::new(lesson, plan)).collect(), Shelves::new());
    let is_regression = lessons[0].training.is_regression();
    let is_watched = pooled_loss(runs.iter().map(Run::watched_loss)).is_some();
    let (most, stride) = if is_watched { (plan.max_trees, STRIDE) } else { (plan.trees, 1) };
    let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    // The last loss that clearly fell, after how many trees; and each run's own loss after each number of trees.
    let (mut n_trees, mut fallen, mut history) = (0, (f64::INFINITY, 0), Vec::new());
    while n_trees < most && (n_trees == 0 || !is_late()) {
        let more = stride.min(most - n_trees);
        runs.par_iter_mut().with_max_len(1).for_each(|run| {
            (0..more).take_while(|&tree| tree == 0 || !is_late()).for_each(|_| run.add_tree(&shelves));
        });
        n_trees += more;
        let losses = Vec::from_iter(runs.iter().map(Run::watched_loss));
        let Some(loss) = pooled_loss(losses.iter().copied()) else { continue };
        history.push((n_trees, losses));
        if loss < fallen.0 * (1.0 - RELATIVE_FALL) - if is_regression { 0.0 } else { ABSOLUTE_FALL } {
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
        if is_regression { Box::new(Numeric(ensemble)) as Box<dyn Predictor> } else { Box::new(ensemble) }
    };
    (runs.into_iter().enumerate().map(finished).collect(), n_trees as f64 / plan.trees as f64)
}

/// The mean loss of some runs, from each one's sums of losses and of weights.
fn pooled_loss(sums: impl IntoIterator<Item = Option<[f64; 2]>>) -> Option<f64> {
    let [loss, weight] = sums.into_iter().flatten().reduce(|a, b| [a[0] + b[0], a[1] + b[1]])?;
    (weight > 0.0).then_some(loss / weight)
}
