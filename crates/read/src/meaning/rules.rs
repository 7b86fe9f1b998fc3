//! What a cell is worth under a column's rule. Inference and the reading of new rows both go through here.

use metakin_core::numeric::statistics::extremes;

use super::numbers;
use crate::cells::Spelling;
use crate::dates::{Calendar, Readings};
use crate::{Cells, DateOrder, DecimalMark};

/// A word as a number. The mark decides only where the word could be read under either.
pub(super) fn number(word: &str, mark: DecimalMark, unit: Option<&str>) -> Option<f64> {
    let other = if mark == DecimalMark::Point { DecimalMark::Comma } else { DecimalMark::Point };
    let word = unit.and_then(|unit| word.strip_suffix(unit)).unwrap_or(word);
    numbers::read(word, mark).or_else(|| numbers::read(word, other))
}

/// A measurement beyond what its instrument can detect. One below a positive limit counts as half of that, as is usual
/// for concentrations (Hornung and Reed, 1990), and any other as its limit.
pub(super) fn censored(word: &str, mark: DecimalMark, unit: Option<&str>) -> Option<f64> {
    let (is_below, limit) = numbers::limit(word)?;
    number(limit, mark, unit).map(|limit| if is_below && limit > 0.0 { limit / 2.0 } else { limit })
}

/// A word as days since 1970. Without an order, a date that could be either of two days is none.
pub(super) fn days(word: &str, order: Option<DateOrder>, calendar: Calendar) -> Option<f64> {
    match (Readings::under(word, calendar)?, order) {
        (date, Some(DateOrder::DayFirst)) => date.day_first,
        (date, Some(DateOrder::MonthFirst)) => date.month_first,
        (Readings { day_first: Some(a), month_first: Some(b) }, None) => (a == b).then_some(a),
        (date, None) => date.day_first.or(date.month_first),
    }
}

/// Whether a word, in any letter case, is one for "true" or one for "false".
pub(super) fn truth(word: &str) -> Option<bool> {
    let is_among = |list: [&str; 6]| list.iter().any(|own| own.eq_ignore_ascii_case(word.trim()));
    let (is_true, is_false) =
        (is_among(["true", "yes", "t", "y", "1", "1.0"]), is_among(["false", "no", "f", "n", "0", "0.0"]));
    (is_true || is_false).then_some(is_true)
}

/// The least and the greatest finite value, if there is one; and how many values are infinite.
pub(super) fn span(values: &[f64]) -> (Option<[f64; 2]>, usize) {
    let (mut ends, mut n_infinite) = (extremes(values.iter().copied()), 0);
    if ends.0.is_infinite() || ends.1.is_infinite() {
        ends = extremes(values.iter().copied().filter(|value| value.is_finite()));
        n_infinite = values.iter().filter(|value| value.is_infinite()).count();
    }
    // A column of infinities alone still has two signs.
    ((ends.0 <= ends.1).then_some(ends.into()).or((n_infinite > 0).then_some([0.0; 2])), n_infinite)
}

/// Puts these numbers for minus and plus infinity; without any, both are missing.
pub(super) fn replace_infinities(values: &mut [f64], by: Option<[f64; 2]>) {
    let by = by.unwrap_or([f64::NAN; 2]);
    values
        .iter_mut()
        .filter(|value| value.is_infinite())
        .for_each(|value| *value = by[usize::from(*value > 0.0)]);
}

/// The cells as numbers, given what each word is worth.
///
/// With `only_words`, as among dates in text, a cell that is a bare number is missing.
pub(super) fn numbers(cells: Cells, worth: &[Option<f64>], mark: DecimalMark, only_words: bool) -> Vec<f64> {
    let grouping = if mark == DecimalMark::Point { Spelling::CommaOrGroup } else { Spelling::PointOrGroup };
    let is_plain =
        !only_words && [Spelling::Word, Spelling::Literal, grouping].iter().all(|&own| cells.count(own) == 0);
    let Cells { mut values, spellings, .. } = cells;
    for (value, spelling) in values.iter_mut().zip(spellings).take_while(|_| !is_plain) {
        if matches!(spelling, Spelling::Word | Spelling::Literal) {
            *value = worth[*value as usize].unwrap_or(f64::NAN);
        } else if only_words {
            *value = f64::NAN;
        } else if spelling == grouping {
            *value = (*value * 1000.0).round();
        }
    }
    values
}
