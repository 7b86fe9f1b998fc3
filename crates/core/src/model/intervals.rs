//! An interval for each row that a regression predicts, wider where the model errs more.
//!
//! A small booster learns the size of the out-of-fold errors from the columns and the prediction: a row's *spread*.
//! Errors divided by their spread then give the quantiles, as in normalised conformal prediction (Papadopoulos et al.,
//! 2008). Out-of-fold errors carry no guarantee, so the coverage is measured: see docs/benchmarks/quality.md.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use super::extrapolation::Trends;
use super::pipeline::{Member, Pipeline};
use crate::data::Task;
use crate::data::strata::Split;
use crate::data::table::Column;
use crate::learners::Learner;
use crate::measures::TrueNumbers;
use crate::numeric::Matrix;
use crate::numeric::graph::{GraphColumn, Tensor};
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
    #[serde(default)]
    trends: Trends,
    /// The mean target, from which squares are taken so that they keep their digits.
    #[serde(default)]
    origin: f64,
    /// Whether an interval lies around the prediction after that is brought within the bounds. In a model of format 1
    /// it lies around the one before.
    #[serde(default)]
    bounds_first: bool,
}

#[derive(Serialize, Deserialize)]
struct Scale {
    /// A spread is `constant` plus `factor` times what the booster says.
    constant: f64,
    factor: f64,
    /// Of how far the true number is above the prediction, in spreads.
    quantiles: Vec<f64>,
    /// The least and the greatest that the target can be.
    bounds: [f64; 2],
}

impl Scale {
    /// What is added to a prediction before the booster reads it. A forest's predictions of whole numbers often lie
    /// right on the booster's cuts, where the last bit, which an export rounds otherwise, would decide the side.
    fn nudge(&self) -> f64 {
        1e-5 * (self.quantiles[STEPS] - self.quantiles[0])
    }

    /// How many spreads below and above a prediction the ends of its interval are.
    ///
    /// As many errors lie below the interval as above it, unless that would leave the prediction itself out.
    fn reaches(&self, level: f64) -> [f64; 2] {
        let at_zero = self.quantiles.partition_point(|&quantile| quantile < 0.0) as f64 / STEPS as f64;
        let lower = (0.5 - level / 2.0).min(at_zero).max(at_zero - level).clamp(0.0, 1.0 - level);
        [-quantile(&self.quantiles, lower).min(0.0), quantile(&self.quantiles, lower + level).max(0.0)]
    }
}

/// The bounds that a task's target shows: zero, a round top that it nears, and any end at which its rows pile up.
fn bounds_of(task: &Task) -> [f64; 2] {
    if task.aim.exposures.is_some() {
        return [0.0, f64::MAX];
    }
    let numbers = task.numbers().unwrap_or_default();
    let (least, greatest) = extremes(numbers.iter().copied());
    // Later rows may well go beyond the earlier ones.
    let is_timeless = task.times().is_none();
    let is_pile = |end: f64| {
        is_timeless && numbers.iter().filter(|&&number| number == end).count() >= (numbers.len() / 50).max(5)
    };
    let is_top = |top: &f64| {
        least >= 0.0 && (greatest == *top || (is_timeless && (0.9 * top..*top).contains(&greatest)))
    };
    let below = is_pile(least).then_some(least).or((least >= 0.0).then_some(0.0));
    let above = is_pile(greatest).then_some(greatest).or([1.0, 100.0].into_iter().find(is_top));
    [below.unwrap_or(f64::MIN), above.or((greatest <= 0.0).then_some(0.0)).unwrap_or(f64::MAX)]
}

/// How many standard deviations from its mean the ends of a normal interval of this level are.
fn deviations(level: f64) -> f64 {
    Normal::standard().inverse_cdf(0.5 + level / 2.0)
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
        let truth = TrueNumbers::of(task, honest.rows.iter().copied());
        let predicted = &*truth.totals(honest.predictions.outputs());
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
                bounds: [f64::MIN, f64::MAX],
            },
            trends: Trends::default(),
            origin: mean(&mut truth.values.iter().copied()),
            bounds_first: true,
        }
    }

    /// Takes the quantiles from a finished model's predictions for held-out rows of a task, which have these columns.
    pub(super) fn measure(&mut self, held_out: &OutOfFold, task: &Task, columns: &[&Column]) {
        let truth = TrueNumbers::of(task, held_out.rows.iter().copied());
        let predicted = &*truth.totals(held_out.predictions.outputs());
        let errors = truth.values.iter().zip(predicted).map(|(number, predicted)| number - predicted);
        let scaled = errors.zip(self.spreads(predicted, columns)).map(|(error, spread)| error / spread);
        self.scale.quantiles = quantiles(scaled.zip(truth.weights.iter().copied()).collect());
    }

    /// The intervals that stay within the bounds of this task's target, and widen beyond the ends of these trends.
    pub(super) fn within(mut self, task: &Task, trends: Trends) -> Self {
        (self.scale.bounds, self.trends) = (bounds_of(task), trends);
        self
    }

    /// A number within the target's bounds.
    pub(super) fn bounded(&self, number: f64) -> f64 {
        number.max(self.scale.bounds[0]).min(self.scale.bounds[1])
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

    /// For the rows of these columns, which got these predictions: the terms from which [`ends`](Self::ends) makes their
    /// intervals. Their mean over several versions of a row gives that row's interval.
    ///
    /// They are the prediction, the square of its distance from an origin, the spread, and the square of the reach.
    pub(super) fn terms(&self, predictions: &[f64], columns: &[&Column]) -> Matrix {
        let spreads = self.spreads(predictions, columns);
        let of_row = |row: usize| {
            let prediction =
                if self.bounds_first { self.bounded(predictions[row]) } else { predictions[row] };
            [
                prediction,
                (prediction - self.origin).powi(2),
                spreads[row],
                self.trends.reach(columns, row).powi(2),
            ]
        };
        Matrix::new(predictions.len(), 4, (0..predictions.len()).flat_map(of_row).collect())
    }

    /// The interval that holds this share of true numbers, for each row of [`terms`](Self::terms).
    pub(super) fn ends(&self, terms: &Matrix, level: f64) -> Vec<Ranged> {
        let (reaches, deviations) = (self.scale.reaches(level), deviations(level));
        let of_row = |terms: &[f64]| {
            let (prediction, doubt) =
                (terms[0], (terms[1] - (terms[0] - self.origin).powi(2)).max(0.0) + terms[3]);
            let [below, above] = reaches.map(|reach| (reach * terms[2]).hypot(deviations * doubt.sqrt()));
            let [prediction, low, high] =
                [prediction, prediction - below, prediction + above].map(|own| self.bounded(own));
            Ranged { prediction, low, high }
        };
        terms.rows().map(of_row).collect()
    }

    /// The predictions and the two ends of their intervals, from such terms in a graph.
    pub(super) fn export_ends<'g>(&self, terms: Tensor<'g>, level: f64) -> [Tensor<'g>; 3] {
        let ([prediction, square, spread, reach], [least, greatest]) =
            ([0, 1, 2, 3].map(|term| terms.columns([term])), self.scale.bounds);
        let centred = prediction - self.origin;
        let doubt = ((square - centred * centred).with("Max", 0.0) + reach) * deviations(level).powi(2);
        let [below, above] =
            self.scale.reaches(level).map(|reach| (spread * spread * reach.powi(2) + doubt).map("Sqrt"));
        [prediction, prediction - below, prediction + above].map(|end| end.clamp(least, greatest))
    }

    /// The [`terms`](Self::terms) in an ONNX graph. See [`Pipeline::export`].
    pub(super) fn export_terms<'g>(
        &self,
        predictions: Tensor<'g>,
        inputs: &[GraphColumn<'g>],
    ) -> Option<Tensor<'g>> {
        let sizes = match &self.booster {
            Some(booster) => {
                booster.export(&[&[(predictions + self.scale.nudge(), None)], inputs].concat())?
            }
            None => predictions.repeat(&[0.0]),
        };
        let spreads = sizes.with("Max", 0.0) * self.scale.factor + self.scale.constant;
        let reach = self.trends.export(inputs).unwrap_or_else(|| predictions.repeat(&[0.0]));
        let [least, greatest] = self.scale.bounds;
        let bounded = if self.bounds_first { predictions.clamp(least, greatest) } else { predictions };
        let centred = bounded - self.origin;
        Some(predictions.graph.join(&[bounded, centred * centred, spreads, reach * reach]))
    }

    /// Checks that the intervals suit a model of such columns.
    pub(super) fn check(&self, columns: &[Column]) -> Result<(), String> {
        let Self { scale, booster, trends, origin, .. } = self;
        let is_sound = trends.are_sound(columns)
            && origin.abs() < 1e102
            && scale.bounds[0] <= scale.bounds[1]
            && scale.bounds.iter().all(|bound| bound.is_finite())
            && (0.0..=1.0).contains(&scale.constant)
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
    fn a_narrow_interval_of_skewed_errors_holds_its_share_and_the_prediction() {
        // Four errors in five are below zero.
        let quantiles = Vec::from_iter((0..=STEPS).map(|step| step as f64 - 160.0));
        let scale = Scale { constant: 1.0, factor: 0.0, quantiles, bounds: [f64::MIN, f64::MAX] };
        assert_eq!(
            [0.5, 0.8].map(|level| scale.reaches(level).map(f64::round)),
            [[100.0, 0.0], [140.0, 20.0]]
        );
    }

    #[test]
    fn nine_errors_give_an_80_percent_interval_from_the_least_to_the_greatest() {
        let found = quantiles((1..=9).rev().map(|value| (f64::from(value), 1.0)).collect());
        for (level, due) in [(0.0, 1.0), (0.1, 1.0), (0.25, 2.5), (0.5, 5.0), (0.9, 9.0), (1.0, 9.0)] {
            assert!((quantile(&found, level) - due).abs() < 1e-9, "{level}");
        }
    }
}
