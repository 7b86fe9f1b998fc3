//! What probabilities are worth: ROC and precision-recall curves, calibration, and thresholds.
//!
//! Calibration and thresholds are about a *claim* on each row: that it is of the class of interest, or without one,
//! that it is of its most probable class.

use serde::Serialize;

use super::{Explaining, Judged};
use crate::measures::Truth;
use crate::numeric::statistics::{argmax, descending_order, sorted, weighted_mean};

const MAX_CLASSES: usize = 7;

/// A curve gets a point whenever it has moved this far.
const RESOLUTION: f64 = 0.01;

/// Calibration has up to so many bins, of at least so many rows.
const MAX_BINS: usize = 10;
const MIN_ROWS: usize = 15;

const THRESHOLDS: [f64; 13] = [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/// The shares of the class of interest for which the highest threshold that finds them is listed.
pub const RECALLS: [f64; 13] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0];

/// One class against all others, as the threshold falls.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Curve {
    /// The class.
    pub class: String,
    /// The share of the other rows that pass.
    pub false_positive_rate: Vec<f64>,
    /// The share of its rows that pass.
    pub recall: Vec<f64>,
    /// The share of the passing rows that are its own.
    pub precision: Vec<f64>,
}

/// Rows with similar predictions.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// Their number.
    pub rows: usize,
    /// The mean probability of their claims, or their mean prediction.
    pub predicted: f64,
    /// The share of those claims that are true, or their mean number.
    pub observed: f64,
}

/// The rows on both sides of a threshold, by whether their claims are true.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Threshold {
    /// The probability.
    pub threshold: f64,
    /// Above it, and true.
    pub true_positives: usize,
    /// Above it, and false.
    pub false_positives: usize,
    /// Not above it, and true.
    pub false_negatives: usize,
    /// Not above it, and false.
    pub true_negatives: usize,
    /// The cost of the false ones above it and the true ones that are not, in false alarms, if a miss has a cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

impl Explaining<'_> {
    pub(super) fn curves(&self, Judged { truth, outputs, .. }: &Judged) -> Vec<Curve> {
        let Truth::Classes(truth) = truth else { return Vec::new() };
        let sums = truth.class_weights();
        let curve = |class: usize| {
            let (probabilities, others) =
                (Vec::from_iter(outputs.column(class)), sums.iter().sum::<f64>() - sums[class]);
            let mut curve = Curve { class: self.classes[class].clone(), ..Curve::default() };
            let (order, mut passed, mut last) = (descending_order(&probabilities), [0.0; 2], f64::MIN);
            let mut ties = order.chunk_by(|&a, &b| probabilities[a] == probabilities[b]).peekable();
            while let Some(rows) = ties.next() {
                rows.iter().for_each(|&row| {
                    passed[usize::from(truth.labels[row] as usize == class)] += truth.weights[row]
                });
                let (rate, recall) = ((passed[0] / others).min(1.0), (passed[1] / sums[class]).min(1.0));
                if rate + recall >= last + RESOLUTION || ties.peek().is_none() {
                    last = rate + recall;
                    curve.false_positive_rate.push(rate);
                    curve.recall.push(recall);
                    curve.precision.push(passed[1] / (passed[0] + passed[1]));
                }
            }
            curve
        };
        if sums.iter().filter(|&&sum| sum > 0.0).count() < 2 {
            return Vec::new();
        }
        let classes = self.positive.map_or_else(|| descending_order(&sums), |class| vec![class as usize]);
        classes.into_iter().filter(|&class| sums[class] > 0.0).take(MAX_CLASSES).map(curve).collect()
    }
}

/// For each row: the probability of its claim and 1 if that is true, or its prediction and its number.
pub(super) fn claims(Judged { truth, outputs, .. }: &Judged) -> Vec<(f64, f64)> {
    let claim = |(row, outputs): (usize, &[f64])| match truth {
        Truth::Numbers(truth) => (outputs[0], truth.values[row]),
        Truth::Classes(truth) => {
            let class = truth.positive.map_or_else(|| argmax(outputs), |class| class as usize);
            (outputs[class], f64::from(truth.labels[row] as usize == class))
        }
    };
    outputs.rows().enumerate().map(claim).collect()
}

pub(super) fn calibration(judged: &Judged) -> Vec<CalibrationBin> {
    let (claims, weights) = (claims(judged), judged.truth.weights());
    let (rising, n_bins) =
        (sorted(claims.iter().map(|claim| claim.0)), (claims.len() / MIN_ROWS).clamp(1, MAX_BINS));
    let cuts = Vec::from_iter((1..n_bins).map(|bin| rising[bin * rising.len() / n_bins]));
    let mut bins = vec![Vec::new(); n_bins];
    claims
        .iter()
        .enumerate()
        .for_each(|(row, claim)| bins[cuts.partition_point(|&cut| cut <= claim.0)].push(row));
    let bin = |rows: &Vec<usize>| CalibrationBin {
        rows: rows.len(),
        predicted: weighted_mean(rows.iter().map(|&row| (claims[row].0, weights[row]))),
        observed: weighted_mean(rows.iter().map(|&row| (claims[row].1, weights[row]))),
    };
    bins.iter().filter(|rows| !rows.is_empty()).map(bin).collect()
}

/// The usual thresholds, the model's own, the one that suits the cost of a miss, and for a class of interest those that
/// find round shares of it.
pub(super) fn thresholds(judged: &Judged, own: Option<f64>, miss_cost: Option<f64>) -> Vec<Threshold> {
    let Truth::Classes(truth) = &judged.truth else { return Vec::new() };
    let claims = claims(judged);
    // A most probable class has at least an even share.
    let least = if truth.positive.is_some() { 0.0 } else { 1.0 / truth.n_classes as f64 };
    let cases =
        sorted(claims.iter().filter(|claim| claim.1 == 1.0 && truth.positive.is_some()).map(|claim| claim.0));
    // The greatest number of three significant digits that leaves this share of the cases above it.
    let finding = |recall: f64| {
        let lowest = *cases.get(cases.len().checked_sub((recall * cases.len() as f64).ceil() as usize)?)?;
        let unit = 10f64.powf(2.0 - lowest.log10().floor());
        Some(((lowest * unit).ceil() - 1.0) / unit).filter(|own| own.is_finite())
    };
    let miss_cost = miss_cost.filter(|_| truth.positive.is_some());
    let further =
        RECALLS.into_iter().filter_map(finding).chain(own).chain(miss_cost.map(|cost| 1.0 / (1.0 + cost)));
    let mut all = sorted(THRESHOLDS.into_iter().chain(further).filter(|&own| own >= least));
    all.dedup();
    let at = |threshold: f64| {
        let count =
            |side| claims.iter().filter(|claim| (claim.0 > threshold, claim.1 == 1.0) == side).count();
        Threshold {
            threshold,
            true_positives: count((true, true)),
            false_positives: count((true, false)),
            false_negatives: count((false, true)),
            true_negatives: count((false, false)),
            cost: miss_cost.map(|cost| count((true, false)) as f64 + cost * count((false, true)) as f64),
        }
    };
    all.into_iter().map(at).collect()
}
