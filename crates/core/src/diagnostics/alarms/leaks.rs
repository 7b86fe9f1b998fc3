//! Columns that all but give the label away.
//!
//! A column's *error* is the balanced error of predicting each row from the other rows that have its level or lie in
//! its bin, as a share of the error of guessing. A column that is merely a good feature has rivals; a leak has none.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::base::shell::quoted;
use crate::data::table::{Column, Values};
use crate::data::{Sampling, Task, determines_label};
use crate::diagnostics::probe::Probe;
use crate::measures::{Measure, TrueClasses, Truth};
use crate::numeric::statistics::{argmax, counts, sorted};
use crate::validation::OutOfFold;

/// In fewer rows than this, a column may well separate the classes by chance.
pub(super) const MIN_ROWS: usize = 20;

/// Columns are screened on a sample of this many cells, but within these numbers of rows.
const CELLS: usize = 200_000;
const ROWS: (usize, usize) = (200, 2000);

/// A class with fewer rows is left out of the error.
const MIN_CLASS_ROWS: usize = 5;

/// A column has at most this many bins or levels, and on average this many rows in each.
const MAX_BINS: usize = 64;
const ROWS_A_BIN: usize = 10;

/// A column is suspect up to this error, and a leak if the unsuspected columns together err this many times as much.
const MAX_ERROR: f64 = 0.13;
pub(super) const LEAD: f64 = 6.0;

/// Whether a value is there should not depend on the label, so missing values are a leak up to this error.
const MAX_ERROR_OF_MISSING: f64 = 0.25;

/// The rows on which columns are screened.
pub(super) fn sample(task: &Task, seed: u64) -> Cow<'_, Task> {
    let max_rows = (CELLS / task.features().len()).clamp(ROWS.0, ROWS.1);
    task.draw(Sampling { max_rows, favours_rare_classes: true, min_groups: usize::MAX, seed })
}

pub(super) fn alarm(name: &str, evidence: &str) -> String {
    format!(
        "Column '{name}' all but gives the label away, so it may be a leak: {evidence}. If it is not known before \
         the label is, pass --ignore {}.",
        quoted(name)
    )
}

/// An alarm for each leak. The columns that are `excused` have another alarm.
pub(super) fn alarms(task: &Task, excused: &[&str], seed: u64) -> Vec<String> {
    if task.n_rows() < MIN_ROWS {
        return Vec::new();
    }
    let sample = sample(task, seed);
    let sizes = sample.class_counts();
    let weights =
        Vec::from_iter(sizes.iter().map(|&size| if size < MIN_CLASS_ROWS { 0.0 } else { 1.0 / size as f64 }));
    let n_classes = weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
    if n_classes < 2.0 {
        return Vec::new();
    }
    let error = |recall: f64| (1.0 - recall) / (1.0 - 1.0 / n_classes);
    let recall_of = |task: &Task, out_of_fold: &OutOfFold| {
        let mut truth = TrueClasses::of(task, out_of_fold.rows.iter().copied());
        let is_counted = |label: u32| {
            sample
                .classes()
                .iter()
                .zip(&weights)
                .any(|(class, &weight)| weight > 0.0 && *class == task.classes()[label as usize])
        };
        let counted = Vec::from_iter((0..task.n_classes() as u32).map(is_counted));
        truth.weights = truth.labels.iter().map(|&label| f64::from(counted[label as usize])).collect();
        Measure::BalancedAccuracy.judge(&Truth::Classes(truth), &out_of_fold.predictions).score
    };
    let screen = |(column, whole): (&Column, &Column)| {
        let missing = Vec::from_iter((0..column.n_rows()).map(|row| usize::from(column.is_missing(row))));
        let by_missing =
            if missing.contains(&1) { recall(&missing, sample.labels(), &weights) / n_classes } else { 0.0 };
        let by_values =
            match determines_label(column, &sample) && determines_label(whole, task) && is_coarse(whole) {
                true => 1.0,
                false => recall(&bins(column), sample.labels(), &weights) / n_classes,
            };
        (by_missing, by_values)
    };
    let screened: Vec<(f64, f64)> = sample.features().par_iter().zip(task.features()).map(screen).collect();
    let is_suspect = |&(by_missing, by_values): &(f64, f64)| {
        error(by_missing) <= MAX_ERROR_OF_MISSING || error(by_values) <= MAX_ERROR
    };
    let by_others = std::cell::LazyCell::new(|| {
        let mut suspicions = screened.iter().map(is_suspect);
        let others = sample.retaining(|_| suspicions.next() == Some(false));
        others.map_or(1.0 / n_classes, |others| {
            let others = Probe::Glance.sample(&others, seed);
            let predictions = Probe::Glance.predictions(&others, seed);
            recall_of(&others, &predictions.decided(&others, Measure::BalancedAccuracy))
        })
    });
    let percent = |recall: f64| Measure::BalancedAccuracy.written(recall);
    let alarm = |(Column { name, .. }, &(by_missing, by_values)): (&Column, &(f64, f64))| {
        let evidence = if error(by_missing) <= MAX_ERROR_OF_MISSING {
            format!("whether it has a value at all scores {} balanced accuracy", percent(by_missing))
        } else if by_values == 1.0
            || (error(by_values) <= MAX_ERROR && error(*by_others) >= LEAD * error(by_values))
        {
            format!(
                "alone it scores {} balanced accuracy, and the other columns {}",
                percent(by_values),
                percent(*by_others)
            )
        } else {
            return None;
        };
        Some(self::alarm(name, &evidence))
    };
    sample
        .features()
        .iter()
        .zip(&screened)
        .filter(|(column, _)| !excused.contains(&&*column.name))
        .filter_map(alarm)
        .collect()
}

/// Whether it holds numbers, or levels that are too few to name single rows or small groups of them.
fn is_coarse(column: &Column) -> bool {
    match &column.values {
        Values::Numeric(_) => true,
        Values::Categorical { codes, levels } => levels.len() * ROWS_A_BIN <= codes.len(),
    }
}

/// Each row's bin: 0 for a missing value, and then one for each of the commonest levels or each stretch of the numbers.
fn bins(column: &Column) -> Vec<usize> {
    let n_bins = (column.n_rows() / ROWS_A_BIN).clamp(2, MAX_BINS);
    match &column.values {
        Values::Numeric(values) => {
            let rising = sorted(values.iter().copied().filter(|value| !value.is_nan()));
            let mut cuts = rising.clone();
            cuts.dedup();
            if cuts.len() > n_bins {
                cuts = (1..n_bins).map(|bin| rising[bin * rising.len() / n_bins]).collect();
            }
            // A value that a cut falls on has a bin to itself, since it may be that of many rows.
            let bin = |value: &f64| {
                1 + cuts.partition_point(|cut| cut < value) + cuts.partition_point(|cut| cut <= value)
            };
            values.iter().map(|value| if value.is_nan() { 0 } else { bin(value) }).collect()
        }
        Values::Categorical { codes, levels } => {
            let sizes = counts(codes.iter().copied(), levels.len());
            let mut falling = Vec::from_iter(0..levels.len());
            falling.sort_by_key(|&level| std::cmp::Reverse(sizes[level]));
            let mut bins = vec![0; levels.len()];
            falling.into_iter().enumerate().for_each(|(place, level)| bins[level] = 1 + place.min(n_bins));
            codes.iter().map(|&code| bins.get(code as usize).copied().unwrap_or(0)).collect()
        }
    }
}

/// The sum of the classes' recalls, if each row gets the class that weighs most among the other rows of its bin. A row
/// that is alone in its bin goes by the bin before.
fn recall(bins: &[usize], labels: &[u32], weights: &[f64]) -> f64 {
    let mut votes = vec![vec![0.0; weights.len()]; bins.iter().max().map_or(0, |last| last + 1)];
    bins.iter().zip(labels).for_each(|(&bin, &label)| votes[bin][label as usize] += 1.0);
    let (mut total, mut before) = (0.0, None);
    for counts in votes.iter().filter(|counts| counts.iter().any(|&count| count > 0.0)) {
        let mut weighed = Vec::from_iter(counts.iter().zip(weights).map(|(count, weight)| count * weight));
        let (winner, is_alone) = (argmax(&weighed), counts.iter().sum::<f64>() == 1.0);
        weighed[winner] -= weights[winner];
        let holds = if is_alone {
            before == Some(winner)
        } else {
            counts[winner] > 1.0 && argmax(&weighed) == winner
        };
        total += if holds { counts[winner] * weights[winner] } else { 0.0 };
        before = Some(winner);
    }
    total
}
