//! An interval for each row that a regression predicts, wider where the model errs more.
//!
//! A small booster learns the size of the out-of-fold errors from the columns and the prediction: a row's *spread*.
//! Errors divided by their spread then give the quantiles, as in normalised conformal prediction (Papadopoulos et al.,
//! 2008). Out-of-fold errors carry no guarantee, so the coverage is measured: see docs/regression.md.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::pipeline::{Member, Pipeline};
use crate::data::Task;
use crate::data::strata::Split;
use crate::data::table::Column;
use crate::learners::Learner;
use crate::measures::TrueNumbers;
use crate::numeric::graph::Tensor;
use crate::numeric::statistics::{extremes, quantile, weighted_mean};
use crate::validation::{Bag, Calibration, CrossValidation, KeptFolds, OutOfFold};

const SPREAD_LEARNER: &str = "boosting:leaves=8:bins=32:l2=20:pace=3:target=root";
/// In fewer rows, every row gets the same spread. It is learned from at most the second number.
const MIN_ROWS: usize = 50;
const MAX_ROWS: usize = 10_000;
/// The shares that the booster may have in a spread. The rest is the same for every row.
const SHARES: [f64; 7] = [0.0, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99];
/// Quantiles are kept at so many equal steps from 0 to 1.
const STEPS: usize = 200;

/// A prediction, and the ends of its interval.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Ranged {
    /// The predicted number.
    pub prediction: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// From a prediction and its row to its interval.
#[derive(Serialize, Deserialize)]
pub(super) struct Intervals {
    /// It reads the prediction, and then the model's columns.
    booster: Option<Pipeline>,
    scale: Scale,
}

#[derive(Serialize, Deserialize)]
struct Scale {
    /// A spread is `constant` plus `factor` times what the booster says.
    constant: f64,
    factor: f64,
    /// Of how far the true number is above the prediction, in spreads.
    quantiles: Vec<f64>,
    /// Whether no training row was negative, so that no prediction or interval is.
    is_positive: bool,
}

impl Scale {
    /// What is added to a prediction before the booster reads it. A forest's predictions of whole numbers often lie
    /// right on the booster's cuts, where the last bit, which an export rounds otherwise, would decide the side.
    fn nudge(&self) -> f64 {
        1e-5 * (self.quantiles[STEPS] - self.quantiles[0])
    }

    /// How many spreads above a prediction it is itself, and each end of its interval; and the least that any may be.
    fn reaches(&self, level: f64) -> ([f64; 3], f64) {
        let [below, above] =
            [0.5 - level / 2.0, 0.5 + level / 2.0].map(|level| quantile(&self.quantiles, level));
        ([0.0, below.min(0.0), above.max(0.0)], if self.is_positive { 0.0 } else { f64::MIN })
    }
}

impl Intervals {
    /// From the predictions on these folds. The model's errors are expected to be `shrinkage` times theirs.
    pub(super) fn fit(
        validation: CrossValidation<'_>,
        honest: &OutOfFold,
        shrinkage: f64,
        deadline: Option<Instant>,
    ) -> Self {
        let task = validation.task;
        let (truth, predicted) =
            (TrueNumbers::of(task, honest.rows.iter().copied()), honest.predictions.outputs());
        let errors =
            Vec::from_iter(truth.values.iter().zip(predicted).map(|(number, predicted)| number - predicted));
        let mean =
            |values: &mut dyn Iterator<Item = f64>| weighted_mean(values.zip(truth.weights.iter().copied()));
        let is_worth_it = errors.len() >= MIN_ROWS
            && honest.folds.len() > 1
            && deadline.is_none_or(|deadline| Instant::now() < deadline);
        let learned =
            is_worth_it.then(|| learn_sizes(validation, honest, predicted, &errors, deadline)).flatten();
        let sizes = learned.as_ref().map_or(vec![0.0; errors.len()], |(_, sizes)| sizes.clone());
        let usual = Some(mean(&mut sizes.iter().copied())).filter(|usual| usual.is_normal());
        let parts = |share: f64| usual.map_or((1.0, 0.0), |usual| (1.0 - share, share / usual));
        let spreads = |share: f64| sizes.iter().map(move |size| parts(share).0 + parts(share).1 * size);
        // Minus the likelihood of the errors, if they follow Laplace's distribution.
        let misfit = |&share: &f64| {
            mean(&mut errors.iter().zip(spreads(share)).map(|(error, spread)| error.abs() / spread)).ln()
                + mean(&mut spreads(share).map(f64::ln))
        };
        let share = SHARES.into_iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(0.0);
        let scaled = errors.iter().zip(spreads(share)).map(|(error, spread)| shrinkage * error / spread);
        let (constant, factor) = parts(share);
        Self {
            booster: learned.filter(|_| factor > 0.0).map(|(booster, _)| booster),
            scale: Scale {
                constant,
                factor,
                quantiles: quantiles(scaled.zip(truth.weights.iter().copied()).collect()),
                is_positive: false,
            },
        }
    }

    /// Takes the quantiles from a finished model's predictions for held-out rows of a task, which have these columns.
    pub(super) fn measure(&mut self, held_out: &OutOfFold, task: &Task, columns: &[&Column]) {
        let (truth, predicted) =
            (TrueNumbers::of(task, held_out.rows.iter().copied()), held_out.predictions.outputs());
        let errors = truth.values.iter().zip(predicted).map(|(number, predicted)| number - predicted);
        let scaled = errors.zip(self.spreads(predicted, columns)).map(|(error, spread)| error / spread);
        self.scale.quantiles = quantiles(scaled.zip(truth.weights.iter().copied()).collect());
    }

    /// The intervals that never go below zero if no target of this task does.
    pub(super) fn bounded_as(mut self, task: &Task) -> Self {
        self.scale.is_positive = extremes(task.numbers().into_iter().flatten().copied()).0 >= 0.0;
        self
    }

    /// The least that a prediction may be.
    pub(super) fn least(&self) -> f64 {
        self.scale.reaches(0.0).1
    }

    /// How many of the model's columns it reads.
    pub(super) fn n_inputs(&self) -> usize {
        self.booster.as_ref().map_or(0, |booster| booster.n_inputs() - 1)
    }

    /// The spread of each row of these columns, which got these predictions.
    fn spreads(&self, predictions: &[f64], columns: &[&Column]) -> Vec<f64> {
        let Scale { constant, factor, .. } = &self.scale;
        let Some(booster) = &self.booster else { return vec![*constant; predictions.len()] };
        let first = first_column(predictions.iter().map(|own| own + self.scale.nudge()).collect());
        let sizes = booster.outputs(&[&[&first], columns].concat());
        sizes.values().iter().map(|size| constant + factor * size.max(0.0)).collect()
    }

    /// For the rows of these columns, which got these predictions: intervals that hold this share of true numbers.
    pub(super) fn around(&self, predictions: &[f64], columns: &[&Column], level: f64) -> Vec<Ranged> {
        let (reaches, least) = self.scale.reaches(level);
        let of_row = |(prediction, spread): (&f64, f64)| {
            let [prediction, low, high] = reaches.map(|reach| (prediction + reach * spread).max(least));
            Ranged { prediction, low, high }
        };
        predictions.iter().zip(self.spreads(predictions, columns)).map(of_row).collect()
    }

    /// The predictions and the two ends of their intervals, in an ONNX graph. See [`Pipeline::export`].
    pub(super) fn export<'g>(
        &self,
        predictions: Tensor<'g>,
        inputs: &[(Tensor<'g>, Option<usize>)],
        level: f64,
    ) -> Option<[Tensor<'g>; 3]> {
        let sizes = match &self.booster {
            Some(booster) => {
                booster.export(&[&[(predictions + self.scale.nudge(), None)], inputs].concat())?
            }
            None => predictions.repeat(&[0.0]),
        };
        let (spreads, (reaches, least)) =
            (sizes.with("Max", 0.0) * self.scale.factor + self.scale.constant, self.scale.reaches(level));
        Some(reaches.map(|reach| (predictions + spreads * reach).with("Max", least)))
    }

    /// Checks that the intervals suit a model of such columns.
    pub(super) fn check(&self, columns: &[Column]) -> Result<(), String> {
        let Self { scale, booster } = self;
        let is_sound = (0.0..=1.0).contains(&scale.constant)
            && (0.0..f64::INFINITY).contains(&scale.factor)
            && scale.quantiles.len() == STEPS + 1
            && scale.quantiles.iter().all(|quantile| quantile.is_finite());
        if !is_sound {
            return Err("its intervals cannot be read".to_owned());
        }
        let columns = [&[first_column(Vec::new())], columns].concat();
        booster.as_ref().map_or(Ok(()), |booster| booster.check(&columns, 1))
    }
}

fn first_column(predictions: Vec<f64>) -> Column {
    Column::numeric("", predictions)
}

/// The booster that predicts how large errors are, and what it says of each when its fold is held out.
fn learn_sizes(
    validation: CrossValidation<'_>,
    honest: &OutOfFold,
    predicted: &[f64],
    errors: &[f64],
    deadline: Option<Instant>,
) -> Option<(Pipeline, Vec<f64>)> {
    let by_row = |values: &mut dyn Iterator<Item = f64>, task: &Task| {
        let mut all = vec![0.0; task.n_rows()];
        honest.rows.iter().zip(values).for_each(|(&row, value)| all[row] = value);
        all
    };
    let task = validation.task;
    let task = task
        .with_numbers(by_row(&mut errors.iter().map(|error| error.abs()), task))
        .with_first_feature(first_column(by_row(&mut predicted.iter().copied(), task)));
    let split = |fold: &std::ops::Range<usize>| {
        let others = honest.rows[..fold.start].iter().chain(&honest.rows[fold.end..]);
        let mut train = Vec::from_iter(others.copied().step_by(honest.rows.len().div_ceil(MAX_ROWS)));
        train.sort_unstable();
        Split { train, test: honest.rows[fold.clone()].to_vec() }
    };
    let (kept, learner) =
        (KeptFolds::new(honest.folds.iter().map(split).collect()), Learner::named(SPREAD_LEARNER).ok()?);
    let folds = CrossValidation { task: &task, ..validation }.on(&kept);
    let bag = Bag::of(folds, learner, deadline).ok()?;
    let (weight, calibration) = (1.0 / kept.len() as f64, Calibration::NONE);
    let part = |(fold, predictor)| {
        let member = Member { learner: learner.id.to_owned(), weight, calibration, predictor };
        (folds.encoder(fold, learner.encoding), vec![member])
    };
    let parts = bag.predictors.into_iter().enumerate().map(part).collect();
    Some((
        Pipeline { parts, calibration: None, n_outputs: 1 },
        bag.out_of_fold.predictions.outputs().to_vec(),
    ))
}

/// The quantiles of `(value, weight)` pairs for one more value: of n equal ones, the k-th is at k / (n + 1).
fn quantiles(mut pairs: Vec<(f64, f64)>) -> Vec<f64> {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = pairs.iter().map(|pair| pair.1).sum();
    let (usual, mut so_far) = (total / pairs.len() as f64, 0.0);
    let levels = Vec::from_iter(pairs.iter().map(|(_, weight)| {
        so_far += weight;
        (so_far + (usual - weight) / 2.0) / (total + usual)
    }));
    let at = |level: f64| {
        let above = levels.partition_point(|&own| own < level).min(pairs.len() - 1);
        let below = above.saturating_sub(1);
        let share = ((level - levels[below]) / (levels[above] - levels[below]).max(f64::MIN_POSITIVE))
            .clamp(0.0, 1.0);
        pairs[below].0 + share * (pairs[above].0 - pairs[below].0)
    };
    (0..=STEPS).map(|step| at(step as f64 / STEPS as f64)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nine_errors_give_an_80_percent_range_from_the_least_to_the_greatest() {
        let found = quantiles((1..=9).rev().map(|value| (f64::from(value), 1.0)).collect());
        for (level, due) in [(0.0, 1.0), (0.1, 1.0), (0.25, 2.5), (0.5, 5.0), (0.9, 9.0), (1.0, 9.0)] {
            assert!((quantile(&found, level) - due).abs() < 1e-9, "{level}");
        }
    }
}
