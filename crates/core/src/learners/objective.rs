//! What boosters, networks and linear models minimise. They know little of it but its derivatives.

use super::Training;
use crate::data::{Loss, Targets};
use crate::numeric::simd::{ROWS, cross_entropy};
use crate::predictors::{Curve, n_logits};

/// The values, and zeros to fill the last strip.
pub(super) fn filled<T: Clone + Default>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values = Vec::from_iter(values);
    values.resize(values.len().next_multiple_of(ROWS), T::default());
    values
}

/// The loss of rows with these targets, for a learner of this training set. The rows are [`filled`] up.
pub(super) fn loss_of(targets: &Targets, training: &Training, curve: Curve) -> Box<dyn Objective> {
    match targets {
        Targets::Labels(labels) => Box::new(CrossEntropy {
            labels: filled(labels.iter().copied()),
            n_outputs: n_logits(training.n_classes()),
        }),
        Targets::Numbers(numbers) => Box::new(RegressionLoss::of(numbers, training, curve)),
    }
}

/// Scores hold a run of rows for each output.
pub(super) trait Objective: Send + Sync {
    /// Turns the scores of the rows from `first` on into their gradients, and fills in their Hessians.
    fn derive(&self, first: usize, scores: &mut [f32], hessians: &mut [f32]);

    /// The weighted sum of all rows' losses.
    fn total(&self, scores: Vec<f32>, weights: &[f32]) -> f64;

    /// The change in a score for this step of Newton's method.
    fn change(&self, step: f64) -> f64 {
        step
    }

    /// If a quantile has the least loss: that quantile, and the rows' targets as scores.
    fn quantile(&self) -> Option<(f64, &[f32])> {
        None
    }
}

/// The labels of all rows.
struct CrossEntropy {
    labels: Vec<u32>,
    n_outputs: usize,
}

impl Objective for CrossEntropy {
    fn derive(&self, first: usize, scores: &mut [f32], hessians: &mut [f32]) {
        cross_entropy(scores, &self.labels[first..][..scores.len() / self.n_outputs], None);
        for (hessian, gradient) in hessians.iter_mut().zip(scores) {
            *hessian = (gradient.abs() * (1.0 - gradient.abs())).max(1e-9);
        }
    }

    fn total(&self, mut scores: Vec<f32>, weights: &[f32]) -> f64 {
        cross_entropy(&mut scores, &self.labels, Some(weights))
    }
}

/// The logarithm of a mean stays within this of that of the training rows' mean.
const MAX_LOG_MEAN: f32 = 25.0;

/// The loss of a regression's rows. Its gradients are of about the size that squared error has on standardised targets.
pub(super) struct RegressionLoss {
    /// Standardised, or under a deviance as multiples of the training rows' mean.
    targets: Vec<f32>,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    Squared,
    Quantile(f32),
    /// A score times `scale` is the logarithm of a mean, and the deviance is divided by `dispersion`.
    Deviance {
        power: f32,
        scale: f32,
        dispersion: f32,
    },
}

impl RegressionLoss {
    /// The loss of rows with these numbers, for a learner of this training set. The rows are [`filled`] up.
    pub(super) fn of(numbers: &[f64], training: &Training, curve: Curve) -> Self {
        let (form, targets) = match training.loss {
            Some(Loss::Deviance(power)) => {
                let (mean, variation) = training.mean_and_variation();
                let (scale, dispersion) = (variation.min(1.0) as f32, variation.powi(2) as f32);
                let multiples = numbers.iter().map(|number| (number / mean).min(1e12)).collect();
                (Form::Deviance { power: power as f32, scale, dispersion }, multiples)
            }
            loss => {
                let form =
                    loss.and_then(Loss::quantile).map_or(Form::Squared, |own| Form::Quantile(own as f32));
                (form, training.transform(curve).apply(numbers))
            }
        };
        Self { targets: filled(targets.into_iter().map(|target| target as f32)), form }
    }

    /// The gradient of one row's loss, and its expected Hessian.
    #[inline]
    pub(super) fn derivatives(&self, row: usize, score: f32) -> [f32; 2] {
        let target = self.targets[row];
        match self.form {
            Form::Squared => [score - target, 1.0],
            Form::Quantile(quantile) => {
                [(f32::from(score > target) - quantile) / (quantile * (1.0 - quantile)).sqrt(), 1.0]
            }
            Form::Deviance { power, scale, dispersion } => {
                let mean = (scale * score).clamp(-MAX_LOG_MEAN, MAX_LOG_MEAN).exp();
                let information = scale / dispersion
                    * match power {
                        1.0 => mean,
                        2.0 => 1.0,
                        _ => mean.sqrt(),
                    };
                [information * (1.0 - target / mean), information * scale]
            }
        }
    }

    /// Twice the loss that [`derivatives`](Self::derivatives) are of.
    fn of_row(&self, row: usize, score: f32) -> f64 {
        let target = f64::from(self.targets[row]);
        match self.form {
            Form::Squared => (score - self.targets[row]).powi(2).into(),
            Form::Quantile(quantile) => {
                2.0 * Loss::Pinball(quantile.into()).of_number(target, score.into())
                    / f64::from(quantile * (1.0 - quantile)).sqrt()
            }
            Form::Deviance { power, scale, dispersion } => {
                let mean = f64::from((scale * score).clamp(-MAX_LOG_MEAN, MAX_LOG_MEAN)).exp();
                let target = if power == 2.0 { target.max(1e-30) } else { target };
                Loss::Deviance(power.into()).of_number(target, mean) / f64::from(dispersion)
            }
        }
    }
}

impl Objective for RegressionLoss {
    fn derive(&self, first: usize, scores: &mut [f32], hessians: &mut [f32]) {
        if let Form::Squared = self.form {
            scores.iter_mut().zip(&self.targets[first..]).for_each(|(score, target)| *score -= target);
            return hessians.fill(1.0);
        }
        for (row, (score, hessian)) in (first..).zip(scores.iter_mut().zip(hessians)) {
            [*score, *hessian] = self.derivatives(row, *score);
        }
    }

    fn total(&self, scores: Vec<f32>, weights: &[f32]) -> f64 {
        let rows = scores.iter().zip(weights).enumerate().filter(|(_, (_, weight))| **weight > 0.0);
        rows.map(|(row, (&score, weight))| f64::from(weight * self.of_row(row, score) as f32)).sum()
    }

    /// Under a deviance, a step changes the mean by a share of itself. That keeps totals, and tames rare large targets.
    fn change(&self, step: f64) -> f64 {
        let Form::Deviance { scale, .. } = self.form else { return step };
        (f64::from(scale) * step).max(-0.9).ln_1p() / f64::from(scale)
    }

    fn quantile(&self) -> Option<(f64, &[f32])> {
        if let Form::Quantile(quantile) = self.form { Some((quantile.into(), &self.targets)) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::Matrix;

    #[test]
    fn each_gradient_is_the_slope_of_its_loss() {
        let numbers = [0.5, 1.0, 2.0, 30.0];
        for loss in
            [1.0, 1.5, 2.0].map(Loss::Deviance).into_iter().chain([Loss::Pinball(0.8), Loss::SquaredLog])
        {
            let mut training = Training::of(Matrix::zeros(4, 1), Targets::Numbers(numbers.to_vec()), 0);
            training.loss = Some(loss);
            let own = RegressionLoss::of(&numbers, &training, Curve::Raw);
            for row in 0..4 {
                let slope = (own.of_row(row, 0.31) - own.of_row(row, 0.29)) / 0.04;
                assert!((slope - f64::from(own.derivatives(row, 0.3)[0])).abs() < 1e-3, "{loss:?} {row}");
            }
        }
    }
}
