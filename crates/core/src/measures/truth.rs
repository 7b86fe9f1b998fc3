//! What predictions are judged against.

use std::borrow::Cow;

use crate::data::{Loss, Task};
use crate::numeric::statistics::{centre_and_scale, weighted_mean, weighted_quantile};

/// The true classes or numbers of some rows, with the rows' weights.
#[derive(Debug, Clone)]
pub(crate) enum Truth {
    Classes(TrueClasses),
    Numbers(TrueNumbers),
}

/// Each row's class and weight.
#[derive(Debug, Clone)]
pub(crate) struct TrueClasses {
    pub labels: Vec<u32>,
    pub weights: Vec<f64>,
    pub n_classes: usize,
    /// The class of interest.
    pub positive: Option<u32>,
}

/// Each row's number and weight.
#[derive(Debug, Clone)]
pub(crate) struct TrueNumbers {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
    /// If there are any, predictions are rates, which these multiply.
    pub exposures: Option<Vec<f64>>,
    /// The quantile of the pinball loss.
    pub quantile: f64,
}

impl Truth {
    /// The truth about these rows of a task.
    pub(crate) fn of(task: &Task, rows: impl Iterator<Item = usize>) -> Self {
        match task.numbers() {
            Some(_) => Self::Numbers(TrueNumbers::of(task, rows)),
            None => Self::Classes(TrueClasses::of(task, rows)),
        }
    }

    pub(crate) fn weights(&self) -> &[f64] {
        let (Self::Classes(TrueClasses { weights, .. }) | Self::Numbers(TrueNumbers { weights, .. })) = self;
        weights
    }
}

impl TrueClasses {
    /// The classes of these rows of a classification.
    pub(crate) fn of(task: &Task, rows: impl Iterator<Item = usize>) -> Self {
        let all = task.labels();
        let (labels, weights) = rows.map(|row| (all[row], task.weight(row))).unzip();
        Self { labels, weights, n_classes: task.n_classes(), positive: task.positive() }
    }

    /// Each row's class and weight.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (u32, f64)> + Clone {
        self.labels.iter().copied().zip(self.weights.iter().copied())
    }

    /// The weight of each class.
    pub(crate) fn class_weights(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.n_classes];
        self.rows().for_each(|(label, weight)| sums[label as usize] += weight);
        sums
    }

    /// The classes whose scores are averaged, of those that pass `is_present`.
    pub(super) fn scored_classes(&self, is_present: impl Fn(usize) -> bool) -> Vec<usize> {
        let every = || (0..self.n_classes).filter(|&class| is_present(class)).collect();
        self.positive.map_or_else(every, |positive| vec![positive as usize])
    }
}

impl TrueNumbers {
    /// The numbers of these rows of a regression.
    pub(crate) fn of(task: &Task, rows: impl Iterator<Item = usize>) -> Self {
        let rows = Vec::from_iter(rows);
        let (values, weights) = rows.iter().map(|&row| (task.target_cell(row), task.weight(row))).unzip();
        let exposures = task.aim.exposures.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect());
        Self { values, weights, exposures, quantile: task.aim.loss.and_then(Loss::quantile).unwrap_or(0.5) }
    }

    /// Each row's prediction times its exposure.
    pub(crate) fn totals<'a>(&self, rates: &'a [f64]) -> Cow<'a, [f64]> {
        self.exposures
            .as_ref()
            .map_or(rates.into(), |all| rates.iter().zip(all).map(|(rate, own)| rate * own).collect())
    }

    /// The one prediction for all rows that has the least of a loss.
    pub(crate) fn best_constant(&self, loss: Loss) -> f64 {
        match (loss, &self.exposures) {
            (Loss::Absolute, _) => weighted_quantile(self.rows().collect(), 0.5),
            (Loss::Pinball(quantile), _) => weighted_quantile(self.rows().collect(), quantile),
            (Loss::Percentage, _) => {
                weighted_quantile(self.rows().map(|(own, weight)| (own, weight / own.abs())).collect(), 0.5)
            }
            (Loss::SquaredLog, _) => {
                weighted_mean(self.rows().map(|(own, weight)| (own.ln_1p(), weight))).exp_m1()
            }
            (_, Some(exposures)) => {
                let power = if let Loss::Deviance(power) = loss { power } else { 0.0 };
                weighted_mean(
                    self.rows().zip(exposures).map(|((own, weight), exposure)| {
                        (own / exposure, weight * exposure.powf(2.0 - power))
                    }),
                )
            }
            _ => self.mean(),
        }
    }

    /// Each row's number and weight.
    pub(super) fn rows(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.values.iter().copied().zip(self.weights.iter().copied())
    }

    pub(super) fn mean(&self) -> f64 {
        centre_and_scale(self.rows()).0
    }
}
