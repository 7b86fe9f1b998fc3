//! One network in training.

use std::borrow::Cow;

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::gradient::Shard;
use super::optimiser::{Optimiser, parts};
use super::plan::{MAX_EMBEDDED, MIXES, NetworkPlan, WAVES};
use crate::base::random::{Stream, normal, stream};
use crate::data::TaskKind;
use crate::learners::objective::{Objective, RegressionLoss, filled, loss_of};
use crate::learners::real_mlp::to_errors;
use crate::learners::stopping::LossSums;
use crate::learners::{Training, TrainingJob};
use crate::numeric::Matrix;
use crate::numeric::simd::periodic::{Dropout, combine};
use crate::predictors::network::periodic::{BATCH, DenseLayer, PeriodicNetwork};
use crate::predictors::{Predict, n_logits};

/// From this many rows on, a network that is given no validation rows holds out a tenth.
const HOLDS_OUT_FROM: usize = 200;

/// The rate rises over so many first steps.
const WARM_UP: f32 = 8.0;

/// The moving average spans about one in so many of the steps so far.
const AVERAGED: f32 = 8.0;

/// Rows whose loss tells when to stop.
struct Validation<'a> {
    x: Cow<'a, Matrix>,
    loss: Box<dyn Objective>,
    weights: Vec<f32>,
}

pub(super) struct Run<'a> {
    plan: NetworkPlan,
    training: &'a Training,
    /// A regression's loss.
    numbers: Option<RegressionLoss>,
    validation: Option<Validation<'a>>,
    /// The rows to learn from, and how many of them this epoch has used.
    order: Vec<usize>,
    n_used: usize,
    n_steps: i32,
    random: Stream,
    network: PeriodicNetwork,
    optimiser: Optimiser,
    shards: Vec<Shard>,
    /// The moving average of the network.
    pub average: PeriodicNetwork,
}

/// A network for these rows that gives every score 0. Columns of over two values are embedded.
pub(super) fn initial(
    x: &Matrix,
    n_scores: usize,
    plan: NetworkPlan,
    random: &mut Stream,
) -> PeriodicNetwork {
    let has_many = |&column: &usize| {
        let mut others = x.column(column).filter(|&value| value != x.row(0)[column]);
        others.next().is_some_and(|second| others.any(|value| value != second))
    };
    let embedded = Vec::from_iter((0..x.n_columns()).filter(has_many).take(MAX_EMBEDDED));
    let (n_waves, n_mixes) = (WAVES, MIXES);
    let mut draw =
        |count: usize, spread: f64| Vec::from_iter((0..count).map(|_| (spread * normal(random)) as f32));
    let (n_inputs, n_sines) = (x.n_columns() + embedded.len() * n_mixes, embedded.len() * n_waves);
    let layer = |index: usize| {
        let n_inputs = if index == 0 { n_inputs } else { plan.units };
        let (n_units, spread) = if index < plan.layers { (plan.units, 1.0) } else { (n_scores, 0.0) };
        let weights = draw(n_units * n_inputs, spread * (2.0 / n_inputs as f64).sqrt());
        DenseLayer { weights, intercepts: draw(n_units, 0.3 * spread) }
    };
    PeriodicNetwork {
        layers: (0..=plan.layers).map(layer).collect(),
        frequencies: draw(n_sines, plan.frequency),
        phases: draw(n_sines, 1.0),
        mixes: draw(n_sines * n_mixes, 0.5 / (n_waves as f64).sqrt()),
        scales: vec![1.0; n_inputs],
        embedded,
        n_waves,
        n_mixes,
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(
        &TrainingJob { training, ref validation, seed }: &TrainingJob<'a>,
        plan: NetworkPlan,
    ) -> Self {
        let (mut random, mut order) = (stream(seed, "periodic_mlp", 0), Vec::from_iter(0..training.n_rows()));
        let held_out = || {
            let split = (training.n_rows() >= HOLDS_OUT_FROM && plan.patience > 0)
                .then(|| training.dependence.hold_out_tenth(&training.strata, seed));
            let split = split.filter(|split| split.is_usable())?;
            let weights = split.test.iter().map(|&row| training.weight(row) as f32).collect();
            order = split.train;
            Some((
                Cow::Owned(training.x.select_rows(&split.test)),
                (training.targets.select(&split.test), weights),
            ))
        };
        let given = validation.as_ref().map(|rows| (Cow::Borrowed(rows.x), rows.as_seen_by(training)));
        let validation =
            given.or_else(held_out).filter(|_| plan.patience > 0).map(|(x, (targets, weights))| Validation {
                x,
                loss: loss_of(&targets, training, plan.curve),
                weights: filled(weights.into_iter()),
            });
        let numbers = (training.kind() == TaskKind::Regression)
            .then(|| RegressionLoss::of(training.numbers(), training, plan.curve));
        let n_scores = if numbers.is_some() { 1 } else { n_logits(training.n_classes()) };
        let mut network = initial(&training.x, n_scores, plan, &mut random);
        network.layers[plan.layers].intercepts = training.baselines(plan.curve);
        Self {
            plan,
            training,
            numbers,
            validation,
            n_used: order.len(),
            order,
            n_steps: 0,
            random,
            optimiser: Optimiser::new(&mut network, plan.decay),
            shards: (0..plan.batch.div_ceil(BATCH)).map(|_| Shard::new(&network)).collect(),
            average: network.clone(),
            network,
        }
    }

    /// The loss of the moving average.
    pub(super) fn validation_loss(&self) -> LossSums {
        let Validation { x, loss, weights } = self.validation.as_ref()?;
        let scores = self.average.scores(x);
        let runs =
            (0..scores.n_columns()).flat_map(|score| filled(scores.column(score).map(|own| own as f32)));
        Some([loss.total(runs.collect(), weights), weights.iter().map(|&weight| f64::from(weight)).sum()])
    }

    /// The rows of the next step. Each epoch has them in a new order.
    fn batch(&mut self) -> Vec<usize> {
        let mut next = || {
            if self.n_used == self.order.len() {
                self.order.shuffle(&mut self.random);
                self.n_used = 0;
            }
            self.n_used += 1;
            self.order[self.n_used - 1]
        };
        (0..self.plan.batch.next_multiple_of(16)).map(|_| next()).collect()
    }

    /// Learns from one batch. Its shards have a fixed size and are summed in order, so threads change nothing.
    pub(super) fn step(&mut self) {
        crate::base::runtime::checkpoint();
        let (rows, seed) = (self.batch(), self.random.random());
        let Self { plan, training, ref numbers, ref network, .. } = *self;
        self.shards.par_iter_mut().zip(rows.par_chunks(BATCH)).enumerate().for_each(
            |(index, (shard, rows))| {
                let mut random = stream(seed, "dropout", index);
                network.forward(&training.x, rows, &mut shard.pass, || Dropout {
                    share: plan.dropout,
                    seed: random.random(),
                });
                shard.errors.clone_from(&shard.pass.values[network.layers.len()]);
                match numbers {
                    Some(numbers) => shard.errors.iter_mut().zip(rows).for_each(|(error, &row)| {
                        *error = numbers.derivatives(row, *error)[0] * training.weight(row) as f32;
                    }),
                    None => to_errors(&mut shard.errors, training, rows, 0.0),
                }
                shard.backward(network);
            },
        );
        let (Shard { gradient, .. }, others) = self.shards.split_first_mut().expect("a batch has rows");
        others.iter_mut().for_each(|other| combine_all(gradient, 1.0, &mut other.gradient, 1.0));

        self.n_steps += 1;
        let rate = plan.rate * (self.n_steps as f32 / WARM_UP).min(1.0);
        self.optimiser.step(&mut self.network, gradient, self.n_steps, rate);
        let share = (AVERAGED / self.n_steps as f32).min(1.0);
        combine_all(&mut self.average, 1.0 - share, &mut self.network, share);
    }
}

/// Sets each parameter of `sum` to `keep` times itself, plus `factor` times that of `addend`.
fn combine_all(sum: &mut PeriodicNetwork, keep: f32, addend: &mut PeriodicNetwork, factor: f32) {
    parts(sum)
        .into_iter()
        .zip(parts(addend))
        .for_each(|((_, sum), (_, addend))| combine(sum, keep, addend, factor));
}
