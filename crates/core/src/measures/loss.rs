//! The loss by which learners are calibrated and blended, whatever measure then judges the model.
//!
//! It works on a *result* for each row: the probability of its true class, or its error in units of the target's
//! standard deviation. Under a deviance it is the prediction in those units, and under RMSLE the error as a share of 1
//! plus the number. In each case, a blend's result is the weighted mean of its members'.

use std::borrow::Cow;

use super::Measure;
use crate::base::{Error, Result};
use crate::data::{Loss, Targets, Task};
use crate::numeric::simd::mixture::{mixed_errors, mixed_loss};
use crate::numeric::statistics::entropy;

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
            let result = |(predicted, number): (&f64, f64)| match task.aim.loss {
                Some(Loss::Deviance(_)) => predicted / unit,
                Some(Loss::SquaredLog) => (predicted.max(0.0) - number) / (1.0 + number),
                _ => (predicted - number) / unit,
            } as f32;
            outputs.iter().zip(numbers).map(result).collect()
        }
    }
}

/// The log loss or the squared error, in the units of [`results`], of the best answer that is the same for every row.
pub(crate) fn baseline_loss(task: &Task) -> f64 {
    if task.numbers().is_some() { 1.0 } else { entropy(&task.class_counts()) * std::f64::consts::LN_2 }
}

impl Measure {
    /// The task whose learners train on this measure, if they do. `quantile` is that of the pinball loss.
    pub(crate) fn aimed<'a>(self, mut task: Cow<'a, Task>, quantile: Option<f64>) -> Result<Cow<'a, Task>> {
        if task.aim.exposures.is_some() && !self.is_deviance() {
            return Err(Error::Setting(format!(
                "--exposure needs --measure poisson, gamma or tweedie, and it is {self}"
            )));
        }
        if self.is_trained_on() {
            task.to_mut().train_on(quantile.map_or(Loss::of(self), Loss::Pinball), self.name())?;
        }
        Ok(task)
    }
}

impl Loss {
    /// The loss that serves this measure.
    pub(crate) fn of(measure: Measure) -> Self {
        match measure {
            Measure::Rmse | Measure::R2 => Self::Squared,
            Measure::Mae => Self::Absolute,
            Measure::Poisson => Self::Deviance(1.0),
            Measure::Tweedie => Self::Deviance(1.5),
            Measure::Gamma => Self::Deviance(2.0),
            Measure::Pinball => Self::Pinball(0.5),
            Measure::Rmsle => Self::SquaredLog,
            Measure::Mape => Self::Percentage,
            _ => Self::Log,
        }
    }

    /// The measure in which people read it.
    pub(crate) fn measure(self) -> Measure {
        match self {
            Self::Log => Measure::LogLoss,
            Self::Squared => Measure::Rmse,
            Self::Absolute => Measure::Mae,
            Self::Deviance(1.0) => Measure::Poisson,
            Self::Deviance(2.0) => Measure::Gamma,
            Self::Deviance(_) => Measure::Tweedie,
            Self::Pinball(_) => Measure::Pinball,
            Self::SquaredLog => Measure::Rmsle,
            Self::Percentage => Measure::Mape,
        }
    }

    /// The mean loss when `other` gets this share. Only a deviance needs the true `numbers`, in the results' units. A
    /// percentage has its divisor in the weights.
    pub(crate) fn mixed(
        self,
        [blend, other]: [&[f32]; 2],
        share: f32,
        weights: Option<&[f32]>,
        numbers: &[f32],
    ) -> f64 {
        let mean_of = |term: &dyn Fn(usize, f64) -> f64| {
            let of_row = |row: usize| {
                let result = (1.0 - share) * blend[row] + share * other[row];
                term(row, result.into()) * weights.map_or(1.0, |all| all[row].into())
            };
            (0..blend.len()).map(of_row).sum::<f64>() / blend.len() as f64
        };
        match self {
            Self::Log => mixed_loss(blend, other, share, weights),
            Self::Squared => mixed_errors(blend, other, share, weights)[0],
            Self::Absolute | Self::Percentage => mixed_errors(blend, other, share, weights)[1],
            Self::Deviance(_) => mean_of(&|row, predicted| self.of_number(numbers[row].into(), predicted)),
            Self::Pinball(_) => mean_of(&|_, error| self.of_number(0.0, error)),
            Self::SquaredLog => mean_of(&|_, share| share.max(f64::from(f32::EPSILON) - 1.0).ln_1p().powi(2)),
        }
    }

    /// The log loss, the squared error or the absolute error of one result, and its slope there.
    pub(crate) fn of_row(self, result: f32) -> (f64, f64) {
        let result = f64::from(result);
        match self {
            Self::Log => (-result.ln(), -1.0 / result),
            Self::Squared => (result * result, 2.0 * result),
            _ => (result.abs(), result.signum()),
        }
    }
}
