//! A small network after the RealMLP recipe (Holzmüller et al., 2024, in its simplified form).
//!
//! It has a learned scale for each input, SELU layers whose weights are divided by the root of their inputs, smoothed
//! labels, and a rate that rises and falls four times. It is narrower and trains for fewer epochs than the original.

use std::f32::consts::TAU;

use rand::seq::SliceRandom;

use super::objective::RegressionLoss;
use super::settings::{Allowed, Draw, ROBUST_ENCODING, Setting};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, TARGET, TableSize, Training, suffix};
use crate::base::random::{Stream, normal, stream};
use crate::data::{Encoding, TaskKind};
use crate::numeric::Matrix;
use crate::numeric::linalg::{Product, narrow_product};
use crate::numeric::simd::cross_entropy;
use crate::numeric::simd::deep::{activate, descend, lane_dot, pass_back};
use crate::predictors::network::SeluNetwork;
use crate::predictors::{Curve, n_logits};

const UNITS: Setting = Setting {
    name: "units",
    allowed: Allowed::Whole(1.0, 1024.0),
    default: Some(64.0),
    draw: Draw::Among(&[32.0, 32.0, 64.0, 64.0, 96.0]),
};
const LAYERS: Setting = Setting {
    name: "layers",
    allowed: Allowed::Whole(1.0, 6.0),
    default: Some(2.0),
    draw: Draw::Among(&[1.0, 2.0, 2.0, 3.0]),
};
const EPOCHS: Setting = Setting {
    name: "epochs",
    allowed: Allowed::Whole(1.0, 1e4),
    default: Some(20.0),
    draw: Draw::Between(6.0, 64.0),
};
const RATE: Setting = Setting {
    name: "rate",
    allowed: Allowed::Real(1e-4, 1.0),
    default: Some(0.06),
    draw: Draw::Between(0.025, 0.25),
};
const SMOOTHING: Setting = Setting {
    name: "smoothing",
    allowed: Allowed::Real(0.0, 0.5),
    default: Some(0.1),
    draw: Draw::Among(&[0.0, 0.03, 0.1]),
};

/// An epoch has about this many steps, with a batch within these numbers of rows.
const STEPS: usize = 12;
const BATCH: (usize, usize) = (16, 256);

/// The rates of the inputs' scales and of the intercepts, as multiples of that of the weights.
const OF_SCALES: f32 = 6.0;
const OF_INTERCEPTS: f32 = 0.1;

pub(super) const REAL_MLP: Learner = Learner {
    id: "real_mlp",
    encoding: Encoding::Robust,
    boundary: Boundary::Smooth,
    settings: Hyperparameters::of(&[UNITS, LAYERS, EPOCHS, RATE, SMOOTHING, ROBUST_ENCODING, TARGET]),
    classify: Some(fit),
    regress: Some(fit),
    cost: |shape, settings, _| cost(shape, settings),
    nearest: Some(|settings, shape| {
        let sizes = vec![settings.whole(&UNITS); settings.whole(&LAYERS)];
        format!(
            "sklearn.neural_network.MLP{}(hidden_layer_sizes={sizes:?}, early_stopping=True)",
            suffix(shape)
        )
    }),
    is_bagged: true,
    takes_any_loss: true,
    ..PLAIN
};

fn cost(shape: TableSize, settings: Hyperparameters) -> f64 {
    const A_WEIGHT_FOR_A_ROW: f64 = 0.035;
    const A_UNIT_FOR_A_ROW: f64 = 3.2;
    const UPDATING_A_WEIGHT: f64 = 1.8;
    let (units, layers) = (settings.real(&UNITS), settings.real(&LAYERS));
    let weights = units * (shape.width + (layers - 1.0) * units + shape.outputs());
    let row =
        A_WEIGHT_FOR_A_ROW * weights + A_UNIT_FOR_A_ROW * (shape.width + layers * units + shape.outputs());
    let steps = shape.rows / batch_rows(shape.rows as usize) as f64;
    settings.real(&EPOCHS) * (shape.rows * row + UPDATING_A_WEIGHT * weights * steps)
}

fn batch_rows(n_rows: usize) -> usize {
    (n_rows / STEPS).next_multiple_of(BATCH.0).clamp(BATCH.0, BATCH.1)
}

/// Numbers that are learned, with their gradients and moments.
struct Parameters {
    values: Vec<f32>,
    gradients: Vec<f32>,
    moments: [Vec<f32>; 2],
}

impl Parameters {
    fn new(values: Vec<f32>) -> Self {
        let zeros = vec![0.0; values.len()];
        Self { values, gradients: zeros.clone(), moments: [zeros.clone(), zeros] }
    }

    fn step(&mut self, rate: f32) {
        descend(&mut self.values, &self.gradients, &mut self.moments, rate);
    }
}

/// A layer in training. A batch is held unit by unit, with a value for each row.
struct Layer {
    n_inputs: usize,
    /// The weights have been divided by the root of the inputs, so their rate is too.
    weights: Parameters,
    intercepts: Parameters,
    transposed: Vec<f32>,
}

impl Layer {
    fn new(n_inputs: usize, n_units: usize, spread: f64, random: &mut Stream) -> Self {
        let mut draw = |count, spread: f64| {
            Parameters::new((0..count).map(|_| (spread * normal(random)) as f32).collect())
        };
        let weights = draw(n_units * n_inputs, spread / (n_inputs as f64).sqrt());
        Self { n_inputs, transposed: weights.values.clone(), weights, intercepts: draw(n_units, spread) }
    }

    fn forward(&self, inputs: &[f32], outputs: &mut Vec<f32>) {
        let n_rows = inputs.len() / self.n_inputs;
        outputs.resize(self.intercepts.values.len() * n_rows, 0.0);
        narrow_product(outputs, &self.weights.values, inputs, self.n_inputs, Product::Plain);
        for (run, intercept) in outputs.chunks_mut(n_rows).zip(&self.intercepts.values) {
            run.iter_mut().for_each(|value| *value += intercept);
        }
    }

    /// Takes a step by its units' errors, and gives those of its inputs.
    fn backward(&mut self, inputs: &[f32], errors: &[f32], input_errors: &mut Vec<f32>, rate: f32) {
        let (n_rows, n_units) = (inputs.len() / self.n_inputs, self.intercepts.values.len());
        narrow_product(&mut self.weights.gradients, errors, inputs, n_rows, Product::OfRows);
        for (gradient, run) in self.intercepts.gradients.iter_mut().zip(errors.chunks(n_rows)) {
            *gradient = lane_dot(run, &[1.0; BATCH.1][..n_rows]);
        }
        for (unit, weights) in self.weights.values.chunks(self.n_inputs).enumerate() {
            self.transposed[unit..]
                .iter_mut()
                .step_by(n_units)
                .zip(weights)
                .for_each(|(out, &weight)| *out = weight);
        }
        input_errors.resize(inputs.len(), 0.0);
        narrow_product(input_errors, &self.transposed, errors, n_units, Product::Plain);
        self.weights.step(rate / (self.n_inputs as f32).sqrt());
        self.intercepts.step(OF_INTERCEPTS * rate);
    }
}

fn fit(training: &Training, settings: Hyperparameters, seed: u64) -> Fitted {
    let (mut random, x) = (stream(seed, "real_mlp", 0), &training.x);
    let loss = (training.kind() == TaskKind::Regression)
        .then(|| RegressionLoss::of(training.numbers(), training, Curve::of(settings)));
    let n_classes = if loss.is_some() { 1 } else { training.n_classes() };
    let mut sizes = vec![x.n_columns()];
    sizes.extend(vec![settings.whole(&UNITS); settings.whole(&LAYERS)]);
    let mut layers =
        Vec::from_iter(sizes.windows(2).map(|pair| Layer::new(pair[0], pair[1], 1.0, &mut random)));
    layers.push(Layer::new(settings.whole(&UNITS), n_logits(n_classes), 0.0, &mut random));
    let mut scales = Parameters::new(vec![1.0; x.n_columns()]);

    let (mut order, batch) = (Vec::from_iter(0..x.n_rows()), batch_rows(x.n_rows()));
    let (n_steps, mut step) = (settings.whole(&EPOCHS) * order.len().div_ceil(batch), 0);
    // The inputs of each layer; and the scores, which become the errors of one layer after another.
    let (mut inputs, mut unscaled, mut errors, mut earlier) =
        (vec![Vec::new(); layers.len()], Vec::new(), Vec::new(), Vec::new());
    for _ in 0..settings.whole(&EPOCHS) {
        order.shuffle(&mut random);
        for rows in order.chunks(batch) {
            crate::base::runtime::checkpoint();
            unscaled.resize(x.n_columns() * rows.len(), 0.0);
            for (place, &row) in rows.iter().enumerate() {
                unscaled[place..]
                    .iter_mut()
                    .step_by(rows.len())
                    .zip(x.row(row))
                    .for_each(|(out, &value)| *out = value as f32);
            }
            inputs[0].clone_from(&unscaled);
            for (run, scale) in inputs[0].chunks_mut(rows.len()).zip(&scales.values) {
                run.iter_mut().for_each(|value| *value *= scale);
            }
            for (index, layer) in layers.iter().enumerate() {
                layer.forward(&inputs[index], &mut errors);
                if let Some(next) = inputs.get_mut(index + 1) {
                    activate(&mut errors);
                    std::mem::swap(next, &mut errors);
                }
            }
            match &loss {
                Some(loss) => errors.iter_mut().zip(rows).for_each(|(error, &row)| {
                    *error = loss.derivatives(row, *error)[0] * training.weight(row) as f32;
                }),
                None => to_errors(&mut errors, training, rows, settings.real(&SMOOTHING) as f32),
            }

            step += 1;
            let wave = (1.0 - (TAU * (1.0 + 15.0 * (step as f32 - 0.5) / n_steps as f32).log2()).cos()) / 2.0;
            let rate = settings.real(&RATE) as f32 * wave * (1.0 - 0.95f32.powi(step)).sqrt()
                / (1.0 - 0.9f32.powi(step));
            for (index, layer) in layers.iter_mut().enumerate().rev() {
                layer.backward(&inputs[index], &errors, &mut earlier, rate);
                std::mem::swap(&mut errors, &mut earlier);
                if index > 0 {
                    pass_back(&mut errors, &inputs[index]);
                }
            }
            let runs = errors.chunks(rows.len()).zip(unscaled.chunks(rows.len()));
            for (gradient, (errors, values)) in scales.gradients.iter_mut().zip(runs) {
                *gradient = lane_dot(errors, values);
            }
            scales.step(OF_SCALES * rate);
        }
    }
    let weights = layers[0].weights.values.iter_mut();
    weights.zip(scales.values.iter().cycle()).for_each(|(weight, scale)| *weight *= scale);
    let wide =
        |parameters: &Parameters| Vec::from_iter(parameters.values.iter().map(|&value| f64::from(value)));
    let stored = |layer: &Layer| {
        (
            Matrix::new(layer.intercepts.values.len(), layer.n_inputs, wide(&layer.weights)),
            wide(&layer.intercepts),
        )
    };
    Ok(SeluNetwork { layers: layers.iter().map(stored).collect() }.into())
}

/// Turns the scores of a batch into the gradient of the cross-entropy against smoothed labels.
pub(super) fn to_errors(scores: &mut [f32], training: &Training, rows: &[usize], smoothing: f32) {
    let (labels, n_classes) =
        (Vec::from_iter(rows.iter().map(|&row| training.labels()[row])), training.n_classes());
    cross_entropy(scores, &labels, None);
    for (run, class) in scores.chunks_mut(rows.len()).zip(u32::from(n_classes == 2)..) {
        for ((error, &label), &row) in run.iter_mut().zip(&labels).zip(rows) {
            *error = (*error + smoothing * (f32::from(label == class) - 1.0 / n_classes as f32))
                * training.weight(row) as f32;
        }
    }
}
