//! A network with 100 rectified hidden units, trained by Adam, as scikit-learn's `MLPClassifier`.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Boundary, CutDown, Fitted, Learner, PLAIN, TableSize, Training, TrialLevel};
use crate::base::random::{Stream, stream};
use crate::numeric::simd::{AdamStep, Finish, Units, combine, cross_entropy};
use crate::predictors::Shape;
use crate::predictors::n_logits;
use crate::predictors::network::{Batch, HIDDEN, Inputs, ReluNetwork};

const BATCH: usize = 200;
const PENALTY: f32 = 1e-4;

/// Training stops after more than `PATIENCE` epochs in a row that beat the best loss by less than `TOLERANCE`.
const TOLERANCE: f64 = 1e-4;
const PATIENCE: usize = 10;

pub(super) const MLP: Learner = Learner {
    id: "mlp",
    revision: 1,
    scikit_learn: Some(("neural_network", "MLPClassifier()")),
    boundary: Boundary::Smooth,
    classify: Some(|training, _, seed| Mlp::DEFAULT.fit(training, seed)),
    cost: |shape, _, effort| cost(shape, effort),
    cut_down: CutDown::Shortened(|training, effort, _, seed| Mlp::at(effort).fit(training, seed)),
    ..PLAIN
};

/// At each level of effort, it trains for this many times fewer epochs, at a rate that many times higher.
const SPEED_UP: [usize; TrialLevel::LEVELS] = [1, 2, 4, 8, 8];

fn cost(shape: TableSize, effort: TrialLevel) -> f64 {
    // The first three are for one row, forward and back.
    const HIDDEN_LAYER: f64 = 45.0;
    const AN_INPUT: f64 = 5.0;
    const AN_OUTPUT: f64 = 15.0;
    // Indicators that are zero are skipped, so a feature costs at most as much as this many inputs.
    const INPUTS_A_FEATURE: f64 = 2.5;
    const UPDATING_AN_INPUT: f64 = 16.0;
    let TableSize { rows, width, features, .. } = shape;
    let row = HIDDEN_LAYER + AN_INPUT * width.min(INPUTS_A_FEATURE * features) + AN_OUTPUT * shape.outputs();
    Mlp::at(effort).max_epochs as f64
        * (rows * row + UPDATING_AN_INPUT * width * (rows / BATCH as f64).ceil())
}

#[derive(Clone, Copy)]
pub(crate) struct Mlp {
    pub max_epochs: usize,
    pub rate: f32,
}

impl Mlp {
    pub(crate) const DEFAULT: Self = Self { max_epochs: 200, rate: 1e-3 };

    fn at(effort: TrialLevel) -> Self {
        let speed_up = effort.pick(SPEED_UP);
        Self { max_epochs: Self::DEFAULT.max_epochs / speed_up, rate: Self::DEFAULT.rate * speed_up as f32 }
    }

    pub(crate) fn fit(self, training: &Training, seed: u64) -> Fitted {
        let (mut random, n_outputs) = (stream(seed, "mlp", 0), n_logits(training.n_classes()));
        let mut network = ReluNetwork::new(training.x.n_columns(), n_outputs, &mut random);
        let inputs = Inputs::of(&training.x);
        let (mut gradients, mut moments) =
            (network.weights.clone(), vec![[Units::ZERO; 2]; network.weights.len()]);

        let (mut hidden, mut residuals) = (vec![Units::ZERO; BATCH], vec![0.0; n_outputs * BATCH]);
        let mut order: Vec<usize> = (0..training.n_rows()).collect();
        let (mut steps, mut best, mut stalled) = (0, f64::INFINITY, 0);
        for _ in 0..self.max_epochs {
            order.shuffle(&mut random);
            let mut loss =
                0.5 * f64::from(PENALTY) * network.squared_weights() * order.len().div_ceil(BATCH) as f64;
            for rows in order.chunks(BATCH) {
                crate::base::runtime::checkpoint();
                let batch = inputs.batch(rows);
                let labels: Vec<u32> = rows.iter().map(|&row| training.labels()[row]).collect();
                let (hidden, residuals) =
                    (&mut hidden[..rows.len()], &mut residuals[..n_outputs * rows.len()]);
                network.forward(&batch, hidden, residuals);
                let weights =
                    training.weights.as_ref().map(|all| Vec::from_iter(rows.iter().map(|&row| all[row])));
                loss += cross_entropy(residuals, &labels, weights.as_deref());
                network.backward(&batch, hidden, residuals, &mut gradients);
                steps += 1;
                let rate = self.rate * (1.0 - 0.999f32.powi(steps)).sqrt() / (1.0 - 0.9f32.powi(steps));
                let step = AdamStep { rate, scale: 1.0 / rows.len() as f32, penalty: PENALTY };
                step.apply(&mut network.weights, &gradients, &mut moments);
            }
            loss /= order.len() as f64;
            if !loss.is_finite() {
                return Err("the network's weights overflowed".to_owned());
            }
            stalled = if loss > best - TOLERANCE { stalled + 1 } else { 0 };
            best = best.min(loss);
            if stalled > PATIENCE {
                break;
            }
        }
        Ok(Shape::from(network))
    }
}

impl ReluNetwork {
    /// Glorot's uniform start.
    fn new(n_columns: usize, n_outputs: usize, random: &mut Stream) -> Self {
        let mut weights = vec![Units::ZERO; n_columns + 1 + n_outputs];
        for (index, units) in weights.iter_mut().enumerate() {
            let (fan, used) = if index <= n_columns { (n_columns, HIDDEN) } else { (n_outputs, HIDDEN + 1) };
            let bound = (6.0 / (fan + HIDDEN) as f32).sqrt();
            units.0[..used].fill_with(|| random.random_range(-bound..bound));
        }
        Self { weights, width: n_columns + 1 }
    }

    /// The sum that the penalty is on, intercepts aside.
    fn squared_weights(&self) -> f64 {
        let mut sums = [0.0; HIDDEN];
        for units in self.weights[..self.width - 1].iter().chain(&self.weights[self.width..]) {
            sums.iter_mut().zip(&units.0).for_each(|(sum, weight)| *sum += weight * weight);
        }
        sums.iter().sum::<f32>().into()
    }

    /// Sums the rows' gradients. The hidden units are overwritten by their errors.
    fn backward(&self, batch: &Batch<'_>, hidden: &mut [Units], residuals: &[f32], gradients: &mut [Units]) {
        let (n_rows, (incoming, outgoing)) = (hidden.len(), gradients.split_at_mut(self.width));
        combine(outgoing, residuals, (n_rows, 1), hidden, Finish::Store);
        combine(hidden, residuals, (1, n_rows), &self.weights[self.width..], Finish::Gate);
        batch.gradients(incoming, hidden);
        incoming.iter_mut().for_each(|units| units.0[HIDDEN] = 0.0);
    }
}
