//! Tells a row of names from a row of data, by the rows below it.

use std::collections::HashSet;

use super::Record;
use crate::meaning::{is_missing_mark, is_placeholder, looks_like_number};

/// How a row differs from those below it, column by column.
#[derive(Default)]
pub(super) struct Evidence {
    /// Words above numbers.
    words_over_numbers: usize,
    /// Cells above a few recurring categories, which are none of them.
    novel: usize,
    /// Words that recur below, and marks for "missing".
    recurring: usize,
    /// Words that every row has, such as the name of a file.
    constant: usize,
    /// Numbers above numbers.
    numbers: usize,
    /// Numbers that are whole, and far outside the numbers below.
    outlying: usize,
    /// The marks for "missing" and the dashes among all those words, and among the recurring ones.
    placeholders: [usize; 2],
    /// Cells above words that seldom recur, such as identifiers.
    others: usize,
}

impl Evidence {
    pub(super) fn of(first: &Record, body: &[Record]) -> Self {
        let mut evidence = Self::default();
        let repeats_first = |record: &Record| record.fields().eq(first.fields());
        let body: Vec<&Record> =
            body.iter().filter(|record| record.len() >= first.len() && !repeats_first(record)).collect();
        for (index, cell) in first.fields().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let below = || {
                body.iter()
                    .map(|record| record.get(index))
                    .filter(|cell| !cell.is_empty() && !is_missing_mark(cell))
            };
            let n_numbers = below().take(50).filter(|cell| looks_like_number(cell)).count();
            let over_numbers = 2 * n_numbers > below().take(50).count();
            let before = [evidence.words_over_numbers + evidence.novel, evidence.recurring];
            if over_numbers && looks_like_number(cell) {
                evidence.numbers += 1;
                evidence.outlying += usize::from(is_outlying(cell, below()));
            } else if is_missing_mark(cell) {
                evidence.recurring += 1;
            } else if over_numbers && below().all(|other| other != cell) {
                evidence.words_over_numbers += 1;
            } else if below().any(|other| other.trim_end_matches('.') == cell.trim_end_matches('.')) {
                evidence.recurring += 1;
                evidence.constant += usize::from(!is_placeholder(cell) && below().all(|other| other == cell));
            } else if (1..=below().count() / 2).contains(&below().collect::<HashSet<_>>().len()) {
                evidence.novel += 1;
            } else {
                evidence.others += 1;
            }
            // A value beyond a detection limit is no name either.
            if is_placeholder(cell) || (over_numbers && cell.starts_with(['<', '>', '≤', '≥'])) {
                evidence.placeholders[0] += evidence.words_over_numbers + evidence.novel - before[0];
                evidence.placeholders[1] += evidence.recurring - before[1];
            }
        }
        evidence
    }

    /// Whether a row under the header holds units, descriptions or the like: nothing in it is like the rows below.
    pub(super) fn is_second_header(&self, n_below: usize) -> bool {
        /// Words that no row below has are common in a short table.
        const ENOUGH: usize = 10;
        let names = self.words_over_numbers + self.novel - self.placeholders[0];
        let is_clear = names >= 2 && (self.words_over_numbers > 0 || n_below >= ENOUGH);
        // A quantity without a unit may have `1` for one.
        self.recurring == self.placeholders[1] + self.constant
            && 3 * self.numbers <= self.words_over_numbers
            && (is_clear
                || (names == 1 && self.words_over_numbers > 0 && self.others == 0 && n_below >= ENOUGH))
    }

    pub(super) fn is_clear_header(&self) -> bool {
        self.numbers + self.recurring == 0 && self.words_over_numbers + self.novel >= 2
    }

    pub(super) fn is_header(&self, first: &Record) -> bool {
        let numbers: Vec<f64> = first.fields().filter_map(|field| field.parse().ok()).collect();
        // Numbers make names if they rise or fall steadily: pandas' 0, 1, 2, years, wavelengths.
        let counts =
            numbers.len() >= 2 && numbers.iter().zip(0..).all(|(&number, index)| number == f64::from(index));
        let steady = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
        let names = self.words_over_numbers + self.novel;
        let is_series = numbers.len() >= 3
            && steady
            && numbers.windows(3).all(|own| (own[0] + own[2] - 2.0 * own[1]).abs() < 1e-9);
        let stand_apart = self.numbers > 0 && self.outlying == self.numbers;
        let are_names =
            if names > self.placeholders[0] { is_series || stand_apart } else { is_series && stand_apart };
        if self.recurring == 0 && (are_names || counts && (numbers.len() >= 3 || names > 0)) {
            true
        } else if steady && self.recurring == 0 && names > 0 {
            self.novel > 0
                || self.words_over_numbers >= self.numbers
                || numbers.len() >= 4
                || self.words_over_numbers == 1 && ends_with_word(first)
        } else {
            self.numbers + self.recurring == 0 || names > self.numbers + self.recurring
        }
    }
}

/// A label's name commonly closes a header of numbers.
fn ends_with_word(first: &Record) -> bool {
    !looks_like_number(first.get(first.len() - 1))
}

/// Whether a whole number lies beyond some others by more than half their span.
fn is_outlying<'a>(cell: &str, below: impl Iterator<Item = &'a str>) -> bool {
    let others = Vec::from_iter(below.filter_map(|other| other.parse::<f64>().ok()));
    let (least, greatest) = metakin_core::numeric::statistics::extremes(others.iter().copied());
    let beyond = |value: i64| (least - value as f64).max(value as f64 - greatest);
    others.len() >= 8 && cell.parse().is_ok_and(|value| beyond(value) > (greatest - least) / 2.0)
}
