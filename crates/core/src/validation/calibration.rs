//! Probabilities that mean what they say, and numbers that are neither too bold nor biased.

use serde::{Deserialize, Serialize};

use super::line::Line;
use crate::measures::Predictions;
use crate::measures::TrueClasses;
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::statistics::{extremes, softmax};

/// What may be added to every probability first. Votes and pure leaves give zeros, which no power can raise.
const FLOORS: [f64; 6] = [1e-30, 1e-6, 1e-3, 1e-2, 5e-2, 2e-1];

/// The exponent is sought between e to the minus this and e to this, until a step changes it by less than this share.
const MAX_LOG_EXPONENT: f64 = 4.0;
const PRECISION: f64 = 0.01;
const MAX_STEPS: usize = 20;

/// What corrects a learner's outputs. A file holds three numbers, of which the first is 0 for a line.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 3]", into = "[f64; 3]")]
pub(crate) enum Calibration {
    Temperature(Temperature),
    Line(Line),
}

impl From<[f64; 3]> for Calibration {
    fn from(numbers: [f64; 3]) -> Self {
        match numbers {
            [0.0, slope, offset] => Self::Line(Line { slope, offset }),
            [floor, exponent, uniform] => Self::Temperature(Temperature { floor, exponent, uniform }),
        }
    }
}

impl From<Calibration> for [f64; 3] {
    fn from(calibration: Calibration) -> Self {
        match calibration {
            Calibration::Line(Line { slope, offset }) => [0.0, slope, offset],
            Calibration::Temperature(Temperature { floor, exponent, uniform }) => [floor, exponent, uniform],
        }
    }
}

impl Calibration {
    /// The calibration of a regression which changes nothing.
    pub(crate) const NONE: Self = Self::Line(Line::NONE);

    /// The calibration of so many outputs which changes nothing.
    pub(crate) fn none(n_outputs: usize) -> Self {
        if n_outputs == 1 {
            Self::NONE
        } else {
            Self::Temperature(Temperature { floor: FLOORS[0], exponent: 1.0, uniform: 0.0 })
        }
    }

    /// The factor and the offset by which it changes a regression's number; `None` if it bends probabilities.
    pub(crate) fn as_line(self) -> Option<[f64; 2]> {
        match self {
            Self::Line(Line { slope, offset }) => Some([slope, offset]),
            _ => (self == Self::none(2)).then_some([1.0, 0.0]),
        }
    }

    /// Calibrates one row.
    pub(crate) fn apply(self, outputs: &mut [f64]) {
        match self {
            Self::Temperature(temperature) => temperature.apply(outputs),
            Self::Line(line) => outputs[0] = line.apply(outputs[0]),
        }
    }

    /// Calibrates the outputs of every row.
    pub(crate) fn apply_to_all(self, predictions: &mut Predictions) {
        predictions.rows_mut().for_each(|row| self.apply(row));
    }

    /// The calibrated outputs in an ONNX graph, for rows of so many outputs.
    pub(crate) fn export(self, outputs: Tensor<'_>, n_outputs: usize) -> Tensor<'_> {
        match self {
            Self::Temperature(Temperature { floor, exponent, uniform }) => {
                ((outputs + floor).map("Log") * exponent).map("Softmax") * (1.0 - uniform)
                    + uniform / n_outputs as f64
            }
            Self::Line(Line { slope, offset }) => outputs * slope + offset,
        }
    }

    /// Whether it suits a model of so many outputs.
    pub(crate) fn is_sound(self, n_outputs: usize) -> bool {
        match self {
            Self::Temperature(temperature) => n_outputs > 1 && temperature.is_sound(),
            Self::Line(line) => n_outputs == 1 && line.is_sound(),
        }
    }
}

/// Temperature scaling (Guo et al., 2017): probabilities in proportion to (p + floor) to the power of `exponent`, then
/// mixed with equal ones. It never changes which class is most probable.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Temperature {
    floor: f64,
    exponent: f64,
    /// The weight of the equal probabilities. It keeps a model from being surer than its rows can show.
    uniform: f64,
}

impl Temperature {
    /// The calibration of least log loss on these out-of-fold probabilities, of which there is at least one row.
    pub(crate) fn fit(probabilities: &Matrix, truth: &TrueClasses) -> Self {
        let (smallest, mut exponent) = (extremes(probabilities.values().iter().copied()).0, 1.0);
        let with_floor = |floor: f64| {
            let loss;
            (exponent, loss) = best_exponent(&logs(probabilities, floor), truth, exponent);
            (loss, Self { floor, exponent, uniform: 1.0 / (truth.labels.len() + 1) as f64 })
        };
        // A floor far below every probability changes nothing.
        let floors = FLOORS.into_iter().filter(|&floor| floor == FLOORS[0] || 10.0 * floor > smallest);
        floors.map(with_floor).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are floors").1
    }

    /// For each fold of these rows, about the calibration that the other folds give. It is one step of Newton's method
    /// from this one, which was fitted on them all.
    pub(super) fn without_each(self, folds: &[(Matrix, TrueClasses)]) -> Vec<Self> {
        let of_fold = |(probabilities, truth): &(Matrix, TrueClasses)| {
            loss_and_derivatives(&logs(probabilities, self.floor), truth, self.exponent)
        };
        let sums = Vec::from_iter(folds.iter().map(of_fold));
        let without = |own: &[f64; 3]| {
            let [slope, curvature] =
                [1, 2].map(|order| sums.iter().map(|sum| sum[order]).sum::<f64>() - own[order]);
            let exponent = self.exponent - slope / curvature.max(f64::MIN_POSITIVE);
            Self { exponent: exponent.clamp(self.exponent / 2.0, 2.0 * self.exponent), ..self }
        };
        sums.iter().map(without).collect()
    }

    fn apply(self, probabilities: &mut [f64]) {
        probabilities.iter_mut().for_each(|value| *value = self.exponent * (*value + self.floor).ln());
        softmax(probabilities);
        let equal = self.uniform / probabilities.len() as f64;
        probabilities.iter_mut().for_each(|value| *value = (1.0 - self.uniform) * *value + equal);
    }

    /// Whether it turns probabilities into probabilities.
    fn is_sound(self) -> bool {
        (f64::MIN_POSITIVE..=1.0).contains(&self.floor)
            && (0.0..=MAX_LOG_EXPONENT.exp()).contains(&self.exponent)
            && (0.0..=1.0).contains(&self.uniform)
    }
}

fn logs(probabilities: &Matrix, floor: f64) -> Matrix {
    let mut logs = probabilities.clone();
    logs.values_mut().iter_mut().for_each(|value| *value = (*value + floor).ln());
    logs
}

/// The exponent of least loss, and that loss, by Newton's method from this one. The loss is convex in the exponent.
fn best_exponent(logs: &Matrix, truth: &TrueClasses, mut exponent: f64) -> (f64, f64) {
    let (mut low, mut high, mut steps) = ((-MAX_LOG_EXPONENT).exp(), MAX_LOG_EXPONENT.exp(), 0);
    loop {
        let [loss, slope, curvature] = loss_and_derivatives(logs, truth, exponent);
        *if slope > 0.0 { &mut high } else { &mut low } = exponent;
        let next = Some(exponent - slope / curvature).filter(|next| (low..=high).contains(next));
        let next = next.unwrap_or((low * high).sqrt().clamp(low, high));
        steps += 1;
        if (next - exponent).abs() < PRECISION * exponent || steps == MAX_STEPS {
            return (next, loss);
        }
        exponent = next;
    }
}

/// The weighted sum of the log loss of the softmax of `exponent` times each row, and its first two derivatives.
fn loss_and_derivatives(logs: &Matrix, truth: &TrueClasses, exponent: f64) -> [f64; 3] {
    let (mut sums, mut shares) = ([0.0; 3], vec![0.0; logs.n_columns()]);
    for (row, (label, weight)) in logs.rows().zip(truth.rows()) {
        shares.iter_mut().zip(row).for_each(|(share, log)| *share = exponent * (log - row[label as usize]));
        sums[0] += weight * softmax(&mut shares);
        let moment = |power| {
            shares
                .iter()
                .zip(row)
                .map(|(share, log)| share * (log - row[label as usize]).powi(power))
                .sum::<f64>()
        };
        let mean = moment(1);
        (sums[1], sums[2]) = (sums[1] + weight * mean, sums[2] + weight * (moment(2) - mean * mean));
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What becomes of the probability `stated`, given that it came true in `right` of 1,000 rows.
    fn calibrated(stated: f64, right: usize) -> f64 {
        let probabilities = Matrix::from_fn(1000, 2, |_, class| [stated, 1.0 - stated][class]);
        let labels = Vec::from_iter((0..1000).map(|row| u32::from(row >= right)));
        let mut row = [stated, 1.0 - stated];
        let truth = TrueClasses { labels, weights: vec![1.0; 1000], n_classes: 2, positive: None };
        Temperature::fit(&probabilities, &truth).apply(&mut row);
        row[0]
    }

    #[test]
    fn stated_probabilities_become_observed_ones() {
        for (stated, right) in [(1.0, 800), (0.999, 700), (0.55, 900), (0.8, 800)] {
            assert!((calibrated(stated, right) - right as f64 / 1000.0).abs() < 2e-3, "{stated}");
        }
    }

    #[test]
    fn it_is_never_certain_and_never_changes_sides() {
        assert!((calibrated(0.9, 1000) - (1.0 - 0.5 / 1001.0)).abs() < 1e-6);
        assert!(calibrated(0.9, 100) > 0.5);
    }
}
