//! How the columns that two tables share by name have moved.

mod separability;
mod sketch;

pub use separability::Separability;
pub(crate) use sketch::{Distance, Sketch};

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::base::digits::significant;
use crate::data::Prepared;
use crate::data::table::{Column, MISSING, Values};
use crate::numeric::statistics::{argmax, counts, descending_order, quantile, sorted};

/// The chance of any alarm among the columns of two samples from one source.
const FALSE_ALARMS: f64 = 0.01;

/// A smaller shift raises no alarm, however sure it is: in a feature or a numeric target, and in a target of classes.
pub(crate) const MIN_SHIFT: f64 = 0.1;
const MIN_TARGET_SHIFT: f64 = 0.02;

/// So many new and vanished levels are named.
const MAX_LEVELS: usize = 20;

/// How one column has moved from the first table to the second.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Drift {
    /// Its name.
    pub column: String,
    /// From 0 for the same distribution to 1 for distributions that have nothing in common.
    pub shift: f64,
    /// Whether the shift is both large and beyond chance.
    pub alarm: bool,
    /// Whether it is the target.
    pub is_target: bool,
    /// What changed, in words.
    pub change: String,
    /// The most frequent levels that only the second table has.
    pub new_levels: Vec<String>,
    /// The most frequent levels that only the first has.
    pub vanished_levels: Vec<String>,
}

impl Distance {
    /// Whether it is at least this shift, and beyond chance when so many columns are tested.
    pub(crate) fn is_alarming(self, min_shift: f64, n_columns: usize) -> bool {
        self.shift >= min_shift && self.chance * (n_columns as f64) < FALSE_ALARMS
    }
}

/// Each shared column and the target, the largest shift first, and how well a model tells the tables apart. There is
/// neither unless they share a feature. The tables should have their uninformative columns.
pub fn drift(a: &Prepared, b: &Prepared, seed: u64) -> (Vec<Drift>, Option<Separability>) {
    let of_b: HashMap<&str, &Column> =
        b.task.features().iter().chain(&b.uninformative).map(|column| (&*column.name, column)).collect();
    let shared = a.task.features().iter().chain(&a.uninformative);
    let mut pairs = Vec::from_iter(shared.filter_map(|column| Some((column, *of_b.get(&*column.name)?))));
    if pairs.is_empty() {
        return (Vec::new(), None);
    }
    let (n_features, targets) = (pairs.len(), [a, b].map(|own| own.task.target_column()));
    pairs.extend(
        targets[0].as_ref().zip(targets[1].as_ref()).filter(|(a, b)| a.is_numeric() == b.is_numeric()),
    );

    let of_pair = |(index, &(a, b)): (usize, &(&Column, &Column))| {
        crate::base::runtime::checkpoint();
        let is_target = index == n_features;
        let (distance, mut change) = moved(a, b, is_target);
        let grown = is_target.then(|| multiplied_class(a, b, pairs.len())).flatten();
        if let Some(grown) = grown.as_ref().filter(|grown| !change.contains(*grown)) {
            change = format!("{grown}; {change}");
        }
        let min_shift = if is_target && !a.is_numeric() { MIN_TARGET_SHIFT } else { MIN_SHIFT };
        Drift {
            column: a.name.clone(),
            shift: distance.shift,
            alarm: distance.is_alarming(min_shift, pairs.len()) || grown.is_some(),
            is_target,
            change,
            new_levels: levels_only_in(b, a),
            vanished_levels: levels_only_in(a, b),
        }
    };
    let mut drifts: Vec<Drift> = pairs.par_iter().enumerate().map(of_pair).collect();
    let alarms = Vec::from_iter(drifts.iter().map(|drift| drift.alarm));
    drifts.sort_by(|a, b| b.shift.total_cmp(&a.shift));
    (drifts, Separability::of(&pairs[..n_features], &alarms, seed))
}

/// In words, a class whose share has doubled or halved beyond chance, however rare it is. So many columns are tested.
fn multiplied_class(a: &Column, b: &Column, n_columns: usize) -> Option<String> {
    let (both, [n, m]) = (shares_in_both(a, b), [a, b].map(|column| column.n_rows() as f64));
    let has_multiplied = |[a, b]: &[f64; 2]| {
        // Given a class's rows in both tables, those in the first are binomial (Przyborowski and Wilenski, 1940).
        let (first, second) = ((a * n).round() as u64, (b * m).round() as u64);
        let tail =
            |count: u64, share: f64| Binomial::new(share, first + second).map_or(1.0, |law| law.cdf(count));
        let chance = 2.0 * tail(first, n / (n + m)).min(tail(second, m / (n + m)));
        a.max(*b) >= 2.0 * a.min(*b) && chance * ((n_columns + both.len()) as f64) < FALSE_ALARMS
    };
    let (level, [a, b]) = both.iter().find(|(_, shares)| has_multiplied(shares))?;
    Some(format!("'{level}' {} to {}", percent(*a), percent(*b)))
}

/// Whether two sets of a table's rows differ beyond chance in some column.
pub fn rows_differ(columns: &[&Column], a: &[usize], b: &[usize]) -> bool {
    let differs = |column: &&Column| {
        moved(&column.select(a), &column.select(b), false).0.is_alarming(MIN_SHIFT, columns.len())
    };
    !a.is_empty() && !b.is_empty() && columns.par_iter().any(differs)
}

/// Each level's share of the rows of either column.
fn shares_in_both<'a>(a: &'a Column, b: &'a Column) -> indexmap::IndexMap<&'a String, [f64; 2]> {
    let mut both = indexmap::IndexMap::<&String, [f64; 2]>::new();
    for (side, column) in [a, b].into_iter().enumerate() {
        for (level, share) in levels(column).1.iter().zip(shares(column)) {
            both.entry(level).or_default()[side] = share;
        }
    }
    both
}

fn levels(column: &Column) -> (&[u32], &[String]) {
    match &column.values {
        Values::Categorical { codes, levels } => (codes, levels),
        Values::Numeric(_) => (&[], &[]),
    }
}

/// For each level of one column, its code in the other, or [`MISSING`].
fn codes_in(own: &Column, other: &Column) -> Vec<u32> {
    let codes: HashMap<&String, u32> = levels(other).1.iter().zip(0..).collect();
    levels(own).1.iter().map(|level| codes.get(level).copied().unwrap_or(MISSING)).collect()
}

fn shares(column: &Column) -> Vec<f64> {
    let (codes, levels) = levels(column);
    counts(codes.iter().copied(), levels.len())
        .iter()
        .map(|&count| count as f64 / codes.len() as f64)
        .collect()
}

fn levels_only_in(own: &Column, other: &Column) -> Vec<String> {
    let codes = codes_in(own, other);
    let alone = descending_order(&shares(own)).into_iter().filter(|&level| codes[level] == MISSING);
    alone.take(MAX_LEVELS).map(|level| levels(own).1[level].clone()).collect()
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// The distance, and the change in words.
fn moved(a: &Column, b: &Column, is_target: bool) -> (Distance, String) {
    let missing = [a, b].map(|column| column.n_missing() as f64 / column.n_rows() as f64);
    if a.is_numeric() != b.is_numeric() && !missing.contains(&1.0) {
        return (Distance { shift: 1.0, chance: 0.0 }, format!("{} to {}", a.values.name(), b.values.name()));
    }
    let (sketch, codes) = (Sketch::of(a, usize::MAX), codes_in(b, a));
    let in_a = |cell: f64| match codes.get(cell as usize) {
        _ if cell.is_nan() || a.is_numeric() != b.is_numeric() => f64::NAN,
        Some(&MISSING) => f64::NAN,
        code => code.map_or(cell, |&code| code.into()),
    };
    let mut counts = sketch.blank();
    sketch.count(b.cells().map(in_a), &mut counts);
    let mut distance = sketch.distance(&counts);
    if missing.contains(&1.0) {
        distance.shift = (missing[0] - missing[1]).abs();
    }
    let values = match a.is_numeric() {
        _ if missing.contains(&1.0) => None,
        true => Some(quartiles_moved(a, b)),
        false => Some(level_moved(a, b, is_target)),
    };
    let missing = (values.is_none() || (missing[0] - missing[1]).abs() >= 0.01)
        .then(|| format!("missing {} to {}", percent(missing[0]), percent(missing[1])));
    (distance, Vec::from_iter(values.into_iter().chain(missing)).join("; "))
}

/// The median; or the middle half's span or the mean, if that says more.
fn quartiles_moved(a: &Column, b: &Column) -> String {
    let of_column = |column: &Column| {
        let rising = sorted(column.cells().filter(|value| !value.is_nan()));
        let [low, median, high] = [0.25, 0.5, 0.75].map(|level| quantile(&rising, level));
        [median, high - low, crate::numeric::statistics::mean(&rising)]
    };
    let (is_date, a, b) = (a.is_date(), of_column(a), of_column(b));
    if is_date {
        let days = b[0] - a[0];
        return format!(
            "median {} days {}",
            significant(days.abs()),
            if days < 0.0 { "earlier" } else { "later" }
        );
    }
    let moves: [f64; 3] =
        std::array::from_fn(|figure| (a[figure] - b[figure]).abs() * [1.0, 0.5, 0.25][figure]);
    let figure = argmax(&moves);
    format!(
        "{} {} to {}",
        ["median", "interquartile range", "mean"][figure],
        significant(a[figure]),
        significant(b[figure])
    )
}

/// The level whose share has changed most. Of a target's two, it is the rarer.
fn level_moved(a: &Column, b: &Column, is_target: bool) -> String {
    let both = shares_in_both(a, b);
    let weight = |[a, b]: &[f64; 2]| if is_target && both.len() == 2 { -a } else { (a - b).abs() };
    let (level, [a, b]) =
        both.get_index(argmax(&Vec::from_iter(both.values().map(weight)))).expect("cells have levels");
    format!("'{level}' {} to {}", percent(*a), percent(*b))
}
