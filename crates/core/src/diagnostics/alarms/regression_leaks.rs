//! Columns that all but give a regression's target away.
//!
//! A column's *error* is how far apart in the target's ranks two rows are that are adjacent in the column, as a share
//! of how far apart any two are. So it does not matter how the target depends on the column.

use rayon::prelude::*;

use super::leaks::{LEAD, MIN_ROWS, alarm, sample};
use crate::base::random::{permutation, stream};
use crate::data::Task;
use crate::data::table::{Column, Values};
use crate::diagnostics::probe::Probe;
use crate::measures::Measure;
use crate::numeric::statistics::{mean, mean_ranks};

/// A column is suspect up to this error.
const MAX_ERROR: f64 = 0.04;
/// No column counts as erring less than this, so that one exact formula among other columns is no leak.
const LEAST_ERROR: f64 = 0.02;
/// Missing values are a leak if rows that have them lie to one side of the others this often, with this many of each.
const BY_MISSING: f64 = 0.98;
const MIN_MISSING: usize = 10;

/// An alarm for each leak. The columns that are `excused` have another alarm.
pub(super) fn alarms(task: &Task, excused: &[&str], seed: u64) -> Vec<String> {
    let sample = sample(task, seed);
    let Some(ranks) = sample.numbers().filter(|all| all.len() >= MIN_ROWS).map(mean_ranks) else {
        return Vec::new();
    };
    let shuffled = permutation(ranks.len(), &mut stream(seed, "leaks", 0));
    let distance = |rows: &[usize]| {
        mean(&Vec::from_iter(rows.windows(2).map(|pair| (ranks[pair[0]] - ranks[pair[1]]).abs())))
    };
    let (of_any, at_best) = (distance(&shuffled), distance(&in_order(&shuffled, |row| ranks[row])));
    let error = |column: &Column| {
        let rows = match &column.values {
            Values::Numeric(values) => in_order(&shuffled, |row| values[row]),
            Values::Categorical { codes, .. } => in_order(&shuffled, |row| codes[row].into()),
        };
        if of_any > 2.0 * at_best { ((distance(&rows) - at_best) / (of_any - at_best)).max(0.0) } else { 1.0 }
    };
    let screened: Vec<_> =
        sample.features().par_iter().map(|column| (by_missing(column, &ranks), error(column))).collect();
    let of_others = std::cell::LazyCell::new(|| {
        let mut suspicions =
            screened.iter().map(|&(missing, error)| missing >= BY_MISSING || error <= MAX_ERROR);
        sample.with_numbers(ranks.clone()).retaining(|_| suspicions.next() == Some(false)).map_or(
            1.0,
            |others| {
                let others = Probe::Glance.sample(&others, seed);
                let predictions = Probe::Glance.predictions(&others, seed);
                let score = predictions.pooled(&others, Measure::Mae).score;
                (score / Measure::Mae.baseline(&predictions.truth(&others))).min(1.0)
            },
        )
    });
    let of_column = |(Column { name, .. }, &(missing, error)): (&Column, &(f64, f64))| {
        let evidence = if missing >= BY_MISSING {
            format!(
                "whether it has a value at all tells the higher of two targets {:.1}% of the time",
                100.0 * missing
            )
        } else if error <= MAX_ERROR && *of_others >= LEAD * error.max(LEAST_ERROR) {
            format!(
                "alone it leaves {:.1}% of the error in ranking the rows, and the other columns {:.1}%",
                100.0 * error,
                100.0 * *of_others
            )
        } else {
            return None;
        };
        Some(alarm(name, &evidence))
    };
    let columns = sample.features().iter().zip(&screened);
    columns.filter(|(column, _)| !excused.contains(&&*column.name)).filter_map(of_column).collect()
}

fn in_order(rows: &[usize], key: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut rows = rows.to_vec();
    rows.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
    rows
}

/// The ROC AUC of the target for having a missing value in this column, or for having none.
fn by_missing(column: &Column, ranks: &[f64]) -> f64 {
    let of_missing =
        Vec::from_iter((0..ranks.len()).filter(|&row| column.is_missing(row)).map(|row| ranks[row]));
    let n_others = ranks.len() - of_missing.len();
    if of_missing.len().min(n_others) < MIN_MISSING {
        0.5
    } else {
        0.5 + (mean(&of_missing) - mean(ranks)).abs() / n_others as f64
    }
}
