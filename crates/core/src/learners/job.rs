//! One learner on several training sets at once, such as the folds of a repeat.

use std::time::Instant;

use rayon::prelude::*;

use super::settings::Hyperparameters;
use super::{Failure, Learner, Training};
use crate::data::{Targets, Task};
use crate::numeric::Matrix;
use crate::predictors::Predictor;
use crate::predictors::Shape;

/// What one fit is given.
pub(crate) struct TrainingJob<'a> {
    pub training: &'a Training,
    /// Rows by which all the fits together may tell when to stop.
    pub validation: Option<ValidationRows<'a>>,
    pub seed: u64,
}

/// Encoded rows that are not learned from, with their targets in the task and their weights.
pub(crate) struct ValidationRows<'a> {
    pub x: &'a Matrix,
    pub targets: Targets,
    pub weights: Vec<f32>,
}

impl<'a> ValidationRows<'a> {
    /// These rows of a task, which are encoded as `x`.
    pub(crate) fn of(task: &Task, rows: &[usize], x: &'a Matrix) -> Self {
        let weights = rows.iter().map(|&row| task.learning_weight(row) as f32).collect();
        Self { x, targets: task.targets(rows), weights }
    }

    /// Their targets and weights for a learner of this training set. A row of a class that it lacks has no say.
    pub(super) fn as_seen_by(&self, training: &Training) -> (Targets, Vec<f32>) {
        let (mut targets, mut weights) = (self.targets.clone(), self.weights.clone());
        if let Targets::Labels(labels) = &mut targets {
            for (label, weight) in labels.iter_mut().zip(&mut weights) {
                let seen = training.seen_classes.binary_search(&(*label as usize));
                (*label, *weight) = seen.map_or((0, 0.0), |class| (class as u32, *weight));
            }
        }
        (targets, weights)
    }
}

/// Fits each job, and ends at the deadline with what it has. It also gives the share of its usual cost that it took.
pub(super) type FitTogether = fn(&[&TrainingJob<'_>], Hyperparameters, Option<Instant>) -> (Vec<Shape>, f64);

impl Learner {
    /// Whether it wants all its folds at once, and can end at a deadline.
    pub(crate) fn fits_folds_together(&self) -> bool {
        self.together.is_some()
    }

    /// Whether a lone fit of it can tell by held-out rows when to stop.
    pub(crate) fn stops_early(&self) -> bool {
        self.fits_folds_together() && !self.is_readable()
    }

    /// A model for each job, and the share of its usual [`cost`](Self::cost) that each took.
    pub(crate) fn fit_each(
        &self,
        jobs: &[TrainingJob<'_>],
        deadline: Option<Instant>,
    ) -> Result<(Vec<Predictor>, f64), Failure> {
        let Some(together) = self.together else {
            let models = jobs.par_iter().with_max_len(1).map(|job| self.fit(job.training, job.seed));
            return Ok((models.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?, 1.0));
        };
        let learnable = Vec::from_iter(jobs.iter().filter(|job| job.training.is_learnable()));
        let (predictors, share) = if learnable.is_empty() {
            Default::default()
        } else {
            together(&learnable, self.settings, deadline)
        };
        let mut predictors = predictors.into_iter();
        let model = |job: &TrainingJob<'_>| {
            job.training.predictor_on(
                || self.scale(job.training),
                || Ok(predictors.next().expect("`together` fits every learnable job")),
            )
        };
        Ok((jobs.iter().map(model).collect::<Result<_, _>>()?, share))
    }
}
