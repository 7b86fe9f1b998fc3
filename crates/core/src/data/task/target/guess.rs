//! Whether a target of numbers holds classes or a quantity, where the user has not said.

use super::TaskKind::{self, Classification, Regression};
use super::witnesses::testimony;
use crate::data::names::words_of;
use crate::data::table::Column;
use crate::numeric::statistics::{argmax, mean, variance};

/// Up to this many values that repeat are classes. So are up to the second number of whole ones that do not.
pub(super) const FEW_CLASSES: usize = 10;
const VERY_FEW_CLASSES: usize = 5;

/// The frequencies of a quantity's neighbouring values have at least this correlation, if they are to show it.
const SMOOTH_FREQUENCIES: f64 = 0.6;

/// Words in a target's name that settle a doubt.
const QUANTITY_WORDS: &[&str] =
    &["age", "amount", "cost", "count", "days", "height", "price", "quantity", "score", "total", "weight"];
const CODE_WORDS: &[&str] = &["category", "class", "code", "id", "postcode", "type", "zip", "zipcode"];

/// A column of numbers, by its distinct values.
pub(super) struct Tally {
    /// The distinct values, in rising order.
    pub values: Vec<f64>,
    /// The rows, in rising order of their values, and how many of them each value has.
    rows: Vec<usize>,
    counts: Vec<usize>,
}

impl Tally {
    /// There is at least one cell, and none is missing.
    pub(super) fn of(cells: &[f64]) -> Self {
        let mut pairs = Vec::from_iter(cells.iter().map(|cell| cell + 0.0).zip(0..));
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (values, counts) = pairs.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run.len())).unzip();
        Self { values, counts, rows: pairs.into_iter().map(|pair| pair.1).collect() }
    }

    /// Whether the numbers repeat too seldom to be classes, even if a measure asks for classes.
    pub(super) fn is_continuous(&self) -> bool {
        2 * self.values.len() > self.rows.len() && !(self.values.len() <= FEW_CLASSES && self.is_whole())
    }

    /// The kind of task, or `None` in real doubt. `name` is the target's.
    pub(super) fn guess(&self, name: &str, features: &[Column]) -> Option<TaskKind> {
        let (n_values, least) = (self.values.len(), self.values[0]);
        // The commonest value may be a case of its own, as zero is among amounts, so the others are judged.
        let commonest = argmax(&self.counts);
        let mostly_distinct = 2 * (n_values - 1) > self.rows.len() - self.counts[commonest];
        if n_values <= FEW_CLASSES {
            let is_short =
                n_values <= VERY_FEW_CLASSES || self.values[n_values - 1] - least < FEW_CLASSES as f64;
            let are_classes = !mostly_distinct || (self.is_whole() && is_short);
            return Some(if are_classes { Classification } else { Regression });
        }
        if mostly_distinct || !self.is_whole() || least < -1.0 {
            return Some(Regression);
        }
        let mut rest = &self.rows[..];
        let mut rows_of = Vec::from_iter(self.counts.iter().filter_map(|&count| rest.split_off(..count)));
        rows_of.remove(commonest);
        // A run may lack some values, and have stragglers such as 99.
        let is_run = least <= 1.0 && self.values[n_values / 2] <= n_values as f64;
        let kind = match is_run {
            true => testimony(&rows_of, features)
                .or_else(|| (self.has_many_lone_values() || is_smooth(&rows_of)).then_some(Regression)),
            false => self.guess_without_run(|| testimony(&rows_of, features)),
        };
        kind.or_else(|| by_name(name))
    }

    /// Whole numbers that are no run from 0 or 1 are a quantity, unless they are written or behave as codes.
    fn guess_without_run(&self, testimony: impl Fn() -> Option<TaskKind>) -> Option<TaskKind> {
        let (least, greatest) = (self.values[0], self.values[self.values.len() - 1]);
        let is_round = |value: &&f64| [0.0, 5.0, 9.0].contains(&(*value % 10.0));
        let are_round = 4 * self.values.iter().filter(is_round).count() >= 3 * self.values.len();
        // Codes such as 101 and 98103 have one length, and are a closed set in which few occur only once.
        let have_one_length = least >= 100.0 && least.log10().floor() == greatest.log10().floor();
        let is_closed = !self.has_many_lone_values();
        if are_round || !(have_one_length || is_closed) {
            return Some(Regression);
        }
        // A quantity whose values all repeat would also take those between them.
        let is_sparse = greatest - least > 3.0 * self.values.len() as f64;
        match testimony() {
            Some(Classification) => (have_one_length && (is_closed || is_sparse)).then_some(Classification),
            _ if have_one_length && is_closed && is_sparse => None,
            _ => Some(Regression),
        }
    }

    fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }

    /// Whether over a quarter of the values occur only once.
    fn has_many_lone_values(&self) -> bool {
        4 * self.counts.iter().filter(|&&count| count == 1).count() > self.counts.len()
    }
}

/// Whether neighbouring values are about equally frequent, beside how much all differ.
fn is_smooth(rows_of: &[&[usize]]) -> bool {
    let logs = Vec::from_iter(rows_of.iter().map(|rows| (rows.len() as f64).ln()));
    let steps = Vec::from_iter(logs.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)));
    let are_equal = rows_of.iter().all(|rows| rows.len() == rows_of[0].len());
    !are_equal && mean(&steps) < 2.0 * (1.0 - SMOOTH_FREQUENCIES) * variance(&logs)
}

/// The kind that the last telling word of a name such as `price_class` suggests.
fn by_name(name: &str) -> Option<TaskKind> {
    words_of(name).iter().rev().find_map(|word| {
        let kinds = [(QUANTITY_WORDS, Regression), (CODE_WORDS, Classification)];
        kinds.into_iter().find(|(words, _)| words.contains(&&**word)).map(|(_, kind)| kind)
    })
}
