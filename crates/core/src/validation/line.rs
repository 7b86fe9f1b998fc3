//! The straight line that calibrates a regression. It undoes a learner's excess of boldness or caution, and the bias
//! that comes of learning a root or a logarithm.

use crate::measures::Loss;
use crate::numeric::statistics::{centre_and_scale, weighted_mean, weighted_quantile};

/// A slope differs from 1 only by what exceeds this many standard errors.
const ERRORS: f64 = 1.5;
const MAX_SLOPE: f64 = 2.0;

/// The slopes that are tried for a quantile, which may lie far above a learner's mean.
const QUANTILE_SLOPES: [f64; 9] = [1.0, 0.4, 0.7, 0.9, 1.05, 1.15, 1.35, 1.75, 2.5];
const STEEPEST: f64 = 100.0;

/// Under a deviance: the shares that the overall mean may get, which keep a prediction from being next to 0.
const SHARES_OF_MEAN: [f64; 6] = [1e-9, 0.003, 0.02, 0.1, 0.3, 0.7];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Line {
    pub slope: f64,
    pub offset: f64,
}

impl Line {
    pub(super) const NONE: Self = Self { slope: 1.0, offset: 0.0 };

    /// From out-of-fold predictions to the true numbers. There is at least one row.
    pub(super) fn fit(predicted: &[f64], numbers: &[f64], weights: &[f64], loss: Loss) -> Self {
        let weighed = |of_row: &dyn Fn(f64, f64) -> f64| {
            let values = predicted.iter().zip(numbers).map(|(&predicted, &number)| of_row(predicted, number));
            Vec::from_iter(values.zip(weights.iter().copied()))
        };
        let least = |lines: &mut dyn Iterator<Item = Self>, loss: Loss| {
            let of_line = |line: Self| {
                (weighted_mean(weighed(&|own, number| loss.of_number(number, line.apply(own)))), line)
            };
            lines.map(of_line).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Self::NONE, |best| best.1)
        };
        let through = |slope: f64, quantile: f64| Self {
            slope,
            offset: weighted_quantile(weighed(&|predicted, number| number - slope * predicted), quantile),
        };
        match loss {
            Loss::Deviance(power) => {
                let mean = weighted_mean(weighed(&|_, number| number)).max(1e-100);
                let with_share = |share: f64| {
                    let mixed = |own: f64| (1.0 - share) * own + share * mean;
                    let factor = weighted_mean(weighed(&|own, number| number * mixed(own).powf(1.0 - power)))
                        / weighted_mean(weighed(&|own, _| mixed(own).powf(2.0 - power)));
                    let factor = factor.clamp(STEEPEST.recip(), STEEPEST);
                    Self { slope: factor * (1.0 - share), offset: factor * share * mean }
                };
                return least(&mut SHARES_OF_MEAN.into_iter().map(with_share), loss);
            }
            Loss::SquaredLog => {
                let slope = weighted_mean(weighed(&|own, number| number.ln_1p() - own.max(0.0).ln_1p()))
                    .exp()
                    .min(STEEPEST);
                return Self { slope, offset: slope - 1.0 };
            }
            Loss::Pinball(_) | Loss::Percentage => {
                // A percentage has its divisor in the weights.
                let quantile = loss.quantile().unwrap_or(0.5);
                return least(
                    &mut QUANTILE_SLOPES.into_iter().map(|slope| through(slope, quantile)),
                    Loss::Pinball(quantile),
                );
            }
            Loss::Log | Loss::Squared | Loss::Absolute => {}
        }
        let (centre, unit) = centre_and_scale(weighed(&|predicted, _| predicted).into_iter());
        let target = weighted_mean(weighed(&|_, number| number));
        let moment = |predicted: f64, number: f64| (predicted - centre) / unit * ((number - target) / unit);
        let least_squares = weighted_mean(weighed(&moment));
        let pulls = weighed(&|predicted, number| {
            moment(predicted, number) - least_squares * ((predicted - centre) / unit).powi(2)
        });
        let variance = pulls.iter().map(|(pull, weight)| (pull * weight).powi(2)).sum::<f64>()
            / weights.iter().sum::<f64>().powi(2);
        let believed = (1.0 - ERRORS * ERRORS * variance / (least_squares - 1.0).powi(2)).max(0.0);
        let slope = (1.0 + believed * (least_squares - 1.0)).clamp(0.0, MAX_SLOPE);
        if loss == Loss::Squared {
            return Self { slope, offset: target - slope * centre };
        }
        least(&mut [1.0, slope].into_iter().map(|slope| through(slope, 0.5)), loss)
    }

    pub(super) fn apply(self, predicted: f64) -> f64 {
        self.offset + self.slope * predicted
    }

    pub(super) fn is_sound(self) -> bool {
        (0.0..=STEEPEST).contains(&self.slope) && self.offset.abs() < 1e103
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_line_is_found_in_any_units() {
        for unit in [1e-60, 1.0, 1e60] {
            let predicted = [1.0, 2.0, 3.0, 4.0].map(|value| unit * value);
            let numbers = predicted.map(|value| 0.5 * value + 3.0 * unit);
            for loss in [Loss::Squared, Loss::Absolute] {
                let Line { slope, offset } = Line::fit(&predicted, &numbers, &[1.0; 4], loss);
                assert!((slope - 0.5).abs() < 1e-9 && (offset / unit - 3.0).abs() < 1e-9, "{slope} {offset}");
            }
        }
    }

    #[test]
    fn a_slope_that_chance_explains_stays_one() {
        // Least squares gives 1.2, with a standard error of 0.4.
        let line = Line::fit(&[-1.0, -1.0, 1.0, 1.0], &[-2.0, -0.4, 0.4, 2.0], &[1.0; 4], Loss::Squared);
        assert!(line.slope == 1.0 && line.offset.abs() < 1e-12);
    }
}
