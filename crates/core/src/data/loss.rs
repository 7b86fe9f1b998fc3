//! The losses that learners train on, and by which they are calibrated and blended.

use serde::{Deserialize, Serialize};

/// A mean counts as at least this, so that its logarithm is finite.
const LEAST_MEAN: f64 = 1e-30;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Loss {
    /// The log loss of probabilities.
    Log,
    Squared,
    Absolute,
    /// Tweedie's deviance of this power: 1 is Poisson's, 2 is that of the gamma distribution, and the only other is 1.5.
    Deviance(f64),
    /// The pinball loss of this quantile.
    Pinball(f64),
    /// The squared error of the logarithm of 1 plus the number.
    SquaredLog,
    /// The absolute error as a share of the true number.
    Percentage,
}

impl Loss {
    /// The loss of a regression's prediction for one row.
    pub(crate) fn of_number(self, number: f64, predicted: f64) -> f64 {
        let (error, mean) = (predicted - number, predicted.max(LEAST_MEAN));
        match self {
            Self::Log => unreachable!("log loss is a loss of classes"),
            Self::Squared => error * error,
            Self::Absolute => error.abs(),
            Self::Deviance(1.0) if number == 0.0 => 2.0 * mean,
            Self::Deviance(1.0) => 2.0 * (number * (number / mean).ln() - number + mean),
            Self::Deviance(2.0) => 2.0 * ((mean / number).ln() + number / mean - 1.0),
            Self::Deviance(_) => 4.0 * (mean.sqrt() - number.sqrt()).powi(2) / mean.sqrt(),
            Self::Pinball(quantile) => (-quantile * error).max((1.0 - quantile) * error),
            Self::SquaredLog => (predicted.max(0.0).ln_1p() - number.ln_1p()).powi(2),
            Self::Percentage => (error / number).abs(),
        }
    }

    /// The quantile that has the least of it, if a quantile does.
    pub(crate) fn quantile(self) -> Option<f64> {
        match self {
            Self::Pinball(quantile) => Some(quantile),
            Self::Absolute | Self::Percentage => Some(0.5),
            _ => None,
        }
    }

    /// What it needs of a true number, in words, unless this one has that.
    pub(crate) fn objection(self, number: f64) -> Option<&'static str> {
        match self {
            Self::Deviance(2.0) => (number <= 0.0).then_some("numbers above 0"),
            Self::Deviance(_) | Self::SquaredLog => (number < 0.0).then_some("numbers of 0 or more"),
            Self::Percentage => (number == 0.0).then_some("numbers other than 0"),
            _ => None,
        }
    }
}
