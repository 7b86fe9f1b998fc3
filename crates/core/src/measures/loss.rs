//! The loss by which learners are calibrated and blended, whatever measure then judges the model.
//!
//! It works on a *result* for each row: the probability of its true class, or its error in units of the target's
//! standard deviation. Either way, a blend's result is the weighted mean of its members'.

use super::Measure;
use crate::data::{Targets, Task};
use crate::numeric::simd::mixture::{mixed_errors, mixed_loss};
use crate::numeric::statistics::entropy;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    Log,
    Squared,
    Absolute,
}

/// The result of each of these rows of a task, which got these outputs, row after row.
pub(crate) fn results(outputs: &[f64], task: &Task, rows: &[usize]) -> Vec<f32> {
    match task.targets(rows) {
        Targets::Labels(labels) => outputs
            .chunks(task.n_classes())
            .zip(labels)
            .map(|(own, label)| own[label as usize] as f32)
            .collect(),
        Targets::Numbers(numbers) => {
            let unit = task.unit();
            outputs
                .iter()
                .zip(numbers)
                .map(|(predicted, number)| ((predicted - number) / unit) as f32)
                .collect()
        }
    }
}

/// The log loss or the squared error, in the units of [`results`], of the best answer that is the same for every row.
pub(crate) fn baseline_loss(task: &Task) -> f64 {
    if task.numbers().is_some() { 1.0 } else { entropy(&task.class_counts()) * std::f64::consts::LN_2 }
}

impl Loss {
    /// The loss that serves this measure.
    pub(crate) fn of(measure: Measure) -> Self {
        match measure {
            Measure::Rmse | Measure::R2 => Self::Squared,
            Measure::Mae => Self::Absolute,
            _ => Self::Log,
        }
    }

    /// The measure in which people read it.
    pub(crate) fn measure(self) -> Measure {
        [Measure::LogLoss, Measure::Rmse, Measure::Mae][self as usize]
    }

    /// A mean loss on this task, as a score of that measure.
    pub(crate) fn score(self, loss: f64, task: &Task) -> f64 {
        match self {
            Self::Log => loss,
            Self::Squared => loss.sqrt() * task.unit(),
            Self::Absolute => loss * task.unit(),
        }
    }

    /// The mean loss when `other` gets this share.
    pub(crate) fn mixed(self, blend: &[f32], other: &[f32], share: f32, weights: Option<&[f32]>) -> f64 {
        match self {
            Self::Log => mixed_loss(blend, other, share, weights),
            Self::Squared => mixed_errors(blend, other, share, weights)[0],
            Self::Absolute => mixed_errors(blend, other, share, weights)[1],
        }
    }

    /// The loss of one result, and its slope there.
    pub(crate) fn of_row(self, result: f32) -> (f64, f64) {
        let result = f64::from(result);
        match self {
            Self::Log => (-result.ln(), -1.0 / result),
            Self::Squared => (result * result, 2.0 * result),
            Self::Absolute => (result.abs(), result.signum()),
        }
    }
}
