//! The scale on which a learner sees a regression's target, and the way back.

use serde::{Deserialize, Serialize};

use crate::numeric::graph::Tensor;
use crate::numeric::statistics::{centre_and_scale, extremes, mean};

/// A prediction stays within this share of the training rows' span beyond them, and at 0 or more if they all do.
const MARGIN: f64 = 0.5;

/// Before a logarithm, numbers are raised until the least is this share of their mean.
const LEAST_FOR_LOGARITHM: f64 = 0.05;

/// A row that is not learned from counts up to this many standard deviations.
const MAX_DEVIATIONS: f64 = 1e3;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Curve {
    Raw,
    Root,
    Log,
}

/// A curve of a number's distance from `origin`, standardised.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Transform {
    curve: Curve,
    origin: f64,
    centre: f64,
    scale: f64,
    /// The least and the greatest of the training rows.
    span: (f64, f64),
}

impl Transform {
    /// The transform of these training targets, of which each has a weight.
    pub(crate) fn fit(numbers: &[f64], weight: impl Fn(usize) -> f64 + Clone, curve: Curve) -> Self {
        let span = extremes(numbers.iter().copied());
        let zero = span.0.min(0.0);
        let origin = match curve {
            Curve::Log => {
                zero.min(span.0 - (LEAST_FOR_LOGARITHM * (mean(numbers) - zero)).max(f64::MIN_POSITIVE))
            }
            _ => zero,
        };
        let unscaled = Self { curve, origin, centre: 0.0, scale: 1.0, span };
        let rows = numbers.iter().enumerate();
        let (centre, scale) =
            centre_and_scale(rows.map(|(row, &number)| (unscaled.curved(number), weight(row))));
        Self { centre, scale, ..unscaled }
    }

    /// The transform of these training targets to the logarithm of 1 plus each.
    pub(crate) fn of_log1p(numbers: &[f64], weight: impl Fn(usize) -> f64 + Clone) -> Self {
        let (centre, scale) =
            centre_and_scale(numbers.iter().enumerate().map(|(row, own)| (own.ln_1p(), weight(row))));
        Self { curve: Curve::Log, origin: -1.0, centre, scale, span: extremes(numbers.iter().copied()) }
    }

    /// The transform under which an output of s stands for `mean` times e to the power of `scale` times s.
    pub(crate) fn of_log_link(numbers: &[f64], mean: f64, scale: f64) -> Self {
        Self {
            curve: Curve::Log,
            origin: 0.0,
            centre: mean.ln(),
            scale,
            span: extremes(numbers.iter().copied()),
        }
    }

    /// Its curve and that curve's origin; then the value on the curve that an output of 0 stands for, and its slope.
    pub(crate) fn parts(self) -> (Curve, f64, [f64; 2]) {
        (self.curve, self.origin, [self.centre, self.scale])
    }

    fn curved(self, number: f64) -> f64 {
        let above = (number.max(self.span.0) - self.origin).max(f64::MIN_POSITIVE);
        match self.curve {
            Curve::Raw => number,
            Curve::Root => above.sqrt(),
            Curve::Log => above.ln(),
        }
    }

    pub(crate) fn apply(self, numbers: &[f64]) -> Vec<f64> {
        let scaled = |&number: &f64| (self.curved(number) - self.centre) / self.scale;
        numbers.iter().map(|number| scaled(number).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS)).collect()
    }

    /// The number that an output stands for. It is finite, whatever the output.
    pub(crate) fn invert(self, output: f64) -> f64 {
        let curved = self.centre + if output.is_nan() { 0.0 } else { self.scale * output };
        let number = match self.curve {
            Curve::Raw => curved,
            Curve::Root => self.origin + curved.max(0.0).powi(2),
            Curve::Log => self.origin + curved.exp(),
        };
        let (least, greatest) = self.bounds();
        number.max(least).min(greatest)
    }

    /// The numbers that outputs stand for, in an ONNX graph.
    pub(crate) fn export(self, output: Tensor<'_>) -> Tensor<'_> {
        let (curved, (least, greatest)) = (output.or(0.0) * self.scale + self.centre, self.bounds());
        let number = match self.curve {
            Curve::Raw => curved,
            Curve::Root => curved.with("Max", 0.0).with("Pow", 2.0) + self.origin,
            Curve::Log => curved.map("Exp") + self.origin,
        };
        number.clamp(least, greatest)
    }

    fn bounds(self) -> (f64, f64) {
        let (least, greatest) = self.span;
        let margin = MARGIN * (greatest - least);
        (if least < 0.0 { least - margin } else { (least - margin).max(0.0) }, greatest + margin)
    }

    pub(crate) fn is_sound(self) -> bool {
        [self.origin, self.centre, self.scale, self.span.0, self.span.1]
            .iter()
            .all(|value| value.abs() < 1e102)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_curve_comes_back_at_any_size_and_sign() {
        for (size, shift) in [(1.0, 0.0), (1e12, 0.0), (1e-9, 0.0), (1.0, -30.0)] {
            let numbers = [0.0, 1.0, 2.0, 5.0, 40.0].map(|number| size * (number + shift));
            for curve in [Curve::Raw, Curve::Root, Curve::Log] {
                let transform = Transform::fit(&numbers, |_| 1.0, curve);
                let targets = transform.apply(&numbers);
                assert!(mean(&targets).abs() < 1e-12);
                for (target, number) in targets.into_iter().zip(numbers) {
                    assert!((transform.invert(target) - number).abs() < 1e-12 * size, "{curve:?}");
                }
                assert_eq!(transform.invert(f64::INFINITY), numbers[4] + 20.0 * size);
            }
        }
    }
}
