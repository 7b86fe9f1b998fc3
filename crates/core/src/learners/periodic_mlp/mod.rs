//! `periodic_mlp`: a wide network with a periodic embedding of each number, after RealMLP (Holzmüller et al., 2024).
//!
//! Its layers take orthogonalised steps, and what is kept is a moving average of its weights. So its rate needs no
//! schedule, and it can stop at any time. The fits on several folds advance together, and stop when their pooled loss
//! on the test rows no longer falls.

mod gradient;
mod optimiser;
mod plan;
mod run;

use std::time::Instant;

use rayon::prelude::*;

use super::stopping::{loss_of_others, pooled_loss};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, Training, TrainingJob};
use crate::data::Encoding;
use crate::predictors::Shape;
use plan::{NetworkPlan, SETTINGS};
use run::Run;

/// The loss has fallen if it is lower by this share.
const RELATIVE_FALL: f64 = 1e-3;

pub(super) const PERIODIC_MLP: Learner = Learner {
    id: "periodic_mlp",
    encoding: Encoding::Robust,
    boundary: Boundary::Smooth,
    settings: SETTINGS,
    classify: Some(fit),
    regress: Some(fit),
    together: Some(train),
    cost: |shape, settings, _| NetworkPlan::of(settings, shape.rows).cost(shape),
    nearest: Some(|settings, shape| NetworkPlan::of(settings, shape.rows).call(shape)),
    is_bagged: true,
    takes_any_loss: true,
    ..PLAIN
};

fn fit(training: &Training, settings: Hyperparameters, seed: u64) -> Fitted {
    Ok(train(&[&TrainingJob { training, validation: None, seed }], settings, None).0.remove(0))
}

fn train(
    jobs: &[&TrainingJob<'_>],
    settings: Hyperparameters,
    deadline: Option<Instant>,
) -> (Vec<Shape>, f64) {
    let plan = NetworkPlan::of(settings, jobs[0].training.n_rows() as f64);
    let mut runs: Vec<_> = jobs.par_iter().map(|job| Run::new(job, plan)).collect();
    let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    // Each run's best network with the loss that it was chosen by; and the last loss that clearly fell, with its step.
    let mut best = Vec::from_iter(runs.iter().map(|run| (f64::INFINITY, run.average.clone())));
    let (mut n_steps, mut fallen) = (0, (f64::INFINITY, 0));
    while n_steps < plan.steps && (n_steps == 0 || !is_late()) {
        let more = plan.stride(n_steps).min(plan.steps - n_steps);
        let advance = |run: &mut Run<'_>| {
            (0..more).take_while(|&step| step == 0 || !is_late()).for_each(|_| run.step());
            run.validation_loss()
        };
        let losses: Vec<_> = runs.par_iter_mut().with_max_len(1).map(advance).collect();
        n_steps += more;
        for (own, (run, best)) in runs.iter().zip(&mut best).enumerate() {
            let loss = loss_of_others(own, &losses).unwrap_or(0.0);
            if loss <= best.0 {
                *best = (loss, run.average.clone());
            }
        }
        match pooled_loss(losses) {
            Some(loss) if loss < fallen.0 * (1.0 - RELATIVE_FALL) => fallen = (loss, n_steps),
            Some(_) if n_steps - fallen.1 >= plan.patience(fallen.1) => break,
            _ => {}
        }
    }
    (best.into_iter().map(|(_, network)| network.into()).collect(), n_steps as f64 / plan.steps as f64)
}
