//! The twins as landmarkers run them.

use super::budget::Effort;
use crate::cross_validation::Fold;
use crate::learners::boosting::Boosting;
use crate::learners::forest::Forest;
use crate::learners::linear::Logistic;
use crate::learners::mlp::Mlp;
use crate::learners::{Learner, Model, Training};
use crate::random::derive;
use crate::resampling::Split;
use crate::statistics::extremes;
use crate::task::Scaling;
use crate::{Matrix, Task};

/// Each forest's probabilities for every row, from the trees that did not see it.
pub(super) fn out_of_bag(task: &Task, n_trees: usize, seed: u64) -> Vec<(&'static str, Matrix)> {
    let all = Split { train: (0..task.n_rows()).collect(), test: Vec::new() };
    let training = Fold::new(task, &all, Scaling::Standard).training;
    let forests = [("random_forest", Forest::RANDOM), ("extra_trees", Forest::EXTRA)];
    forests
        .map(|(id, forest)| (id, Forest { n_trees, ..forest }.out_of_bag(&training, derive(seed, id, 0))))
        .into()
}

/// A learner at this effort, on this share of the rows. One that cannot be fitted answers the largest class.
pub(super) fn cut_down(
    learner: &Learner,
    training: &Training,
    effort: Effort,
    share: f64,
    seed: u64,
) -> Model {
    let fitted = match learner.id {
        "gradient_boosting" => Model::fit(training, || boosting(training, effort, share).fit(training, seed)),
        "mlp" => {
            let (Mlp { max_epochs, rate }, haste) = (Mlp::DEFAULT, effort.network_haste);
            Model::fit(training, || {
                Mlp { max_epochs: max_epochs / haste, rate: rate * haste as f32 }.fit(training, seed)
            })
        }
        "logistic_regression" => {
            Model::fit(training, || Logistic { max_iterations: effort.logistic_iterations }.fit(training))
        }
        _ => learner.fit(training, seed),
    };
    fitted.unwrap_or_else(|_| Model::of_priors(training))
}

fn boosting(training: &Training, effort: Effort, share: f64) -> Boosting {
    let (Boosting { rounds, rate, leaf_rows, .. }, haste) = (Boosting::DEFAULT, effort.boosting_haste);
    // The first Newton step of a class is the rate over its share, and long ones diverge.
    let safe_rate = (0.8 / training.n_classes() as f64).min(5.0 * extremes(training.priors()).0);
    let rate = (rate * (haste as f64).powf(0.75)).min(safe_rate).max(rate);
    // Leaves keep their share of the rows, which decides how fine the trees are and how far their steps overshoot.
    let leaf_rows = (leaf_rows as f64 * share.max(0.5)).round() as usize;
    Boosting { rounds: rounds / haste, rate, leaf_rows, max_bins: effort.max_bins(), ..Boosting::DEFAULT }
}
