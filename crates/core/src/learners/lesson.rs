//! One learner on several training sets at once, such as the folds of a repeat.

use std::time::Instant;

use rayon::prelude::*;

use super::settings::Settings;
use super::{Curve, Failure, Learner, Model, Predictor, Training};
use crate::data::Task;
use crate::numeric::Matrix;

/// What one fit is given.
pub(crate) struct Lesson<'a> {
    pub training: &'a Training,
    /// Rows by which all the fits together may tell when to stop.
    pub watched: Option<Watched<'a>>,
    pub seed: u64,
}

/// Encoded rows that are not learned from, with their classes in the task and their weights.
pub(crate) struct Watched<'a> {
    pub x: &'a Matrix,
    pub labels: Vec<u32>,
    /// Empty unless it is a regression.
    pub numbers: Vec<f64>,
    pub weights: Vec<f32>,
}

impl<'a> Watched<'a> {
    /// These rows of a task, which are encoded as `x`.
    pub(crate) fn of(task: &Task, rows: &[usize], x: &'a Matrix) -> Self {
        let weights = rows.iter().map(|&row| task.weight(row) as f32).collect();
        Self {
            x,
            labels: task.labels_of(rows),
            numbers: task.tame_numbers(rows).unwrap_or_default(),
            weights,
        }
    }
}

/// Fits each lesson, and ends at the deadline with what it has. It also gives the share of its usual cost that it took.
pub(super) type InStep = fn(&[&Lesson<'_>], Settings, Option<Instant>) -> (Vec<Box<dyn Predictor>>, f64);

impl Learner {
    /// Whether it wants all its folds at once, and can end at a deadline.
    pub(crate) fn learns_in_step(&self) -> bool {
        self.in_step.is_some()
    }

    /// A model for each lesson, and the share of its usual [`cost`](Self::cost) that each took.
    pub(crate) fn fit_each(
        &self,
        lessons: &[Lesson<'_>],
        deadline: Option<Instant>,
    ) -> Result<(Vec<Model>, f64), Failure> {
        let Some(in_step) = self.in_step else {
            let models =
                lessons.par_iter().with_max_len(1).map(|lesson| self.fit(lesson.training, lesson.seed));
            return Ok((models.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?, 1.0));
        };
        let learnable = Vec::from_iter(lessons.iter().filter(|lesson| lesson.training.is_learnable()));
        let (predictors, share) = if learnable.is_empty() {
            Default::default()
        } else {
            in_step(&learnable, self.settings, deadline)
        };
        let mut predictors = predictors.into_iter();
        let model = |lesson: &Lesson<'_>| {
            Model::fit_on(Curve::of(self.settings), lesson.training, || {
                Ok(predictors.next().expect("`in_step` fits every learnable lesson"))
            })
        };
        Ok((lessons.iter().map(model).collect::<Result<_, _>>()?, share))
    }
}
