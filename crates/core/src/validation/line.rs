//! The straight line that calibrates a regression. It undoes a learner's excess of boldness or caution, and the bias
//! that comes of learning a root or a logarithm.

use crate::measures::Loss;
use crate::numeric::statistics::{centre_and_scale, weighted_mean, weighted_quantile};

/// A slope differs from 1 only by what exceeds this many standard errors.
const ERRORS: f64 = 1.5;
const MAX_SLOPE: f64 = 2.0;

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
        let through_the_median = |slope: f64| {
            let line = Self {
                slope,
                offset: weighted_quantile(weighed(&|predicted, number| number - slope * predicted), 0.5),
            };
            (weighted_mean(weighed(&|predicted, number| (line.apply(predicted) - number).abs())), line)
        };
        let [plain, sloped] = [1.0, slope].map(through_the_median);
        if sloped.0 < plain.0 { sloped.1 } else { plain.1 }
    }

    pub(super) fn apply(self, predicted: f64) -> f64 {
        self.offset + self.slope * predicted
    }

    pub(super) fn is_sound(self) -> bool {
        (0.0..=MAX_SLOPE).contains(&self.slope) && self.offset.abs() < 1e103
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
