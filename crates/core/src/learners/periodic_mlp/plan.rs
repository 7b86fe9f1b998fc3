//! The network's settings, and what they come to on a table of some size.

use crate::learners::settings::{Draw, ROBUST_ENCODING, Setting, real, whole};
use crate::learners::{Hyperparameters, TARGET, TableSize, suffix};
use crate::predictors::Curve;

const UNITS: Setting = whole("units", 1.0, 1024.0, None, Draw::Never);
const LAYERS: Setting = whole("layers", 1.0, 6.0, Some(3.0), Draw::Never);
const EPOCHS: Setting = whole("epochs", 1.0, 1e4, None, Draw::Never);
const BATCH: Setting = whole("batch", 16.0, 65_536.0, None, Draw::Never);
const RATE: Setting = real("rate", 1e-5, 1.0, Some(0.015), Draw::Never);
const FREQUENCY: Setting = real("frequency", 1e-3, 100.0, Some(0.3), Draw::Never);
const DROPOUT: Setting = real("dropout", 0.0, 0.9, Some(0.1), Draw::Never);
const DECAY: Setting = real("decay", 0.0, 1.0, Some(0.1), Draw::Never);
const PATIENCE: Setting = whole("patience", 0.0, 1e5, Some(40.0), Draw::Never);

/// The waves of each embedding, and the numbers that they are mixed into.
pub(super) const WAVES: usize = 16;
pub(super) const MIXES: usize = 4;

/// At most so many columns are embedded.
pub(super) const MAX_EMBEDDED: usize = 128;

/// The rounds that orthogonalise a step.
pub(super) const ROUNDS: usize = 4;

pub(super) const SETTINGS: Hyperparameters = Hyperparameters::of(&[
    UNITS,
    LAYERS,
    EPOCHS,
    BATCH,
    RATE,
    FREQUENCY,
    DROPOUT,
    DECAY,
    ROBUST_ENCODING,
    TARGET,
    PATIENCE,
]);

#[derive(Clone, Copy)]
pub(super) struct NetworkPlan {
    pub units: usize,
    pub layers: usize,
    /// The rows of a step, and the most steps.
    pub batch: usize,
    pub steps: usize,
    pub rate: f32,
    /// The standard deviation of the waves' first frequencies, in turns for a standard deviation of the input.
    pub frequency: f64,
    pub dropout: f32,
    pub decay: f32,
    /// 0 if it does not stop early.
    pub patience: usize,
    pub curve: Curve,
}

impl NetworkPlan {
    pub(super) fn of(settings: Hyperparameters, n_rows: f64) -> Self {
        let batch =
            settings.get(&BATCH).unwrap_or((n_rows / 4096.0).round().clamp(1.0, 4.0) * 256.0).min(n_rows);
        let epochs = settings.get(&EPOCHS).unwrap_or((6000.0 / n_rows.sqrt()).clamp(8.0, 200.0));
        Self {
            units: settings
                .get(&UNITS)
                .map_or(((4.0 * n_rows.sqrt()) as usize).next_power_of_two().clamp(32, 256), |units| {
                    units as usize
                }),
            layers: settings.whole(&LAYERS),
            batch: batch as usize,
            steps: (epochs * n_rows / batch).ceil() as usize,
            rate: settings.real(&RATE) as f32,
            frequency: settings.real(&FREQUENCY),
            dropout: settings.real(&DROPOUT) as f32,
            decay: settings.real(&DECAY) as f32,
            patience: settings.whole(&PATIENCE),
            curve: Curve::of(settings),
        }
    }

    /// The steps until the validation loss is looked at again, after so many.
    pub(super) fn stride(self, n_steps: usize) -> usize {
        (n_steps / 8).max(8)
    }

    /// The steps for which the loss may fail to fall, if it last fell after so many.
    pub(super) fn patience(self, n_steps: usize) -> usize {
        if self.patience == 0 { usize::MAX } else { self.patience + n_steps / 2 }
    }

    /// The work of all its steps.
    pub(super) fn cost(self, shape: TableSize) -> f64 {
        const A_PRODUCT: f64 = 0.028;
        const AN_ACTIVATION: f64 = 1.2;
        let (units, layers, embedded) =
            (self.units as f64, self.layers as f64, shape.numeric.min(MAX_EMBEDDED as f64));
        let n_inputs = shape.width + MIXES as f64 * embedded;
        let weights = units * (n_inputs + (layers - 1.0) * units + shape.outputs());
        let row = 3.0 * A_PRODUCT * weights
            + AN_ACTIVATION * (n_inputs + layers * units + 3.0 * WAVES as f64 * embedded);
        let orthogonalising =
            |inputs: f64| inputs.min(units).powi(2) * (2.0 * inputs.max(units) + inputs.min(units));
        let step =
            ROUNDS as f64 * A_PRODUCT * (orthogonalising(n_inputs) + (layers - 1.0) * orthogonalising(units));
        self.steps as f64 * (self.batch as f64 * row + step)
    }

    /// Python for the nearest estimator of scikit-learn.
    pub(super) fn call(self, shape: TableSize) -> String {
        let (suffix, sizes) = (suffix(shape), vec![self.units; self.layers]);
        format!("sklearn.neural_network.MLP{suffix}(hidden_layer_sizes={sizes:?}, early_stopping=True)")
    }
}
