//! Numbers that are codes, as their spelling or their column's name shows.

use std::collections::HashSet;

use metakin_core::data::names;
use metakin_core::numeric::statistics::counts;

use crate::cells::Spelling;
use crate::{Cells, Declared};

/// Whether the column has no fraction, and its source does not declare what it is.
fn may_hold_codes(cells: &Cells) -> bool {
    let is_whole = |spelling: &Spelling| {
        matches!(spelling, Spelling::Missing | Spelling::Plain | Spelling::Word | Spelling::Literal)
    };
    let has_fraction = |word: &str| word.parse::<f64>().is_ok_and(|number| number.fract() > 0.0);
    cells.declared == Declared::Nothing
        && cells.spellings.iter().all(is_whole)
        && !cells.words.iter().any(|word| has_fraction(word))
}

/// A cell such as `02134`, if the column has one and may hold codes.
pub(super) fn padded_code(cells: &Cells) -> Option<&str> {
    let is_padded = |word: &str| {
        word.len() > 1 && word.starts_with('0') && word.bytes().all(|byte| byte.is_ascii_digit())
    };
    if !cells.words.iter().any(|word| is_padded(word)) || !may_hold_codes(cells) {
        return None;
    }
    (0..cells.len()).filter_map(|row| Some(&*cells.words[cells.word_at(row)?])).find(|word| is_padded(word))
}

/// The words of these rows that occur in more than one of them.
pub(super) fn repeated_words<'a>(cells: &'a Cells, rows: &[usize]) -> Vec<&'a str> {
    let counts = counts(rows.iter().filter_map(|&row| Some(cells.word_at(row)? as u32)), cells.words.len());
    cells.words.iter().zip(counts).filter(|(_, count)| *count > 1).map(|(word, _)| &**word).collect()
}

/// Whether the cells that are no numbers, which are in these rows, are ids such as `50810A`. Unlike typing errors,
/// most of those repeat.
pub(super) fn are_lettered_ids(cells: &Cells, strays: &[usize]) -> bool {
    let is_id = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && word.bytes().filter(u8::is_ascii_digit).count() >= 3
    };
    let words = || strays.iter().filter_map(|&row| Some(&*cells.words[cells.word_at(row)?]));
    if strays.is_empty() || !words().all(is_id) || !may_hold_codes(cells) {
        return false;
    }
    let repeated = HashSet::<&str>::from_iter(repeated_words(cells, strays));
    2 * words().filter(|word| repeated.contains(word)).count() > strays.len()
}

/// Whether what looks like a unit is a capital letter that closes a few such ids. Most cells would have a unit.
pub(super) fn is_letter_of_ids(cells: &Cells, unit: &str) -> bool {
    let has_it = |&row: &usize| cells.word_at(row).is_some_and(|word| cells.words[word].ends_with(unit));
    matches!(unit.as_bytes(), [b'A'..=b'Z']) && {
        let rows = Vec::from_iter((0..cells.len()).filter(has_it));
        3 * rows.len() < cells.len() - cells.count(Spelling::Missing) && are_lettered_ids(cells, &rows)
    }
}

/// Whether the column is named like `store_id`, and holds whole numbers of which some repeat, or has words among them.
/// The cells that are no numbers are in the rows `strays`. Two numbers are the same to a learner either way.
pub(super) fn are_named_ids(cells: &Cells, strays: &[usize]) -> bool {
    let numbers = || (0..cells.len()).filter(|&row| cells.spellings[row] != Spelling::Missing);
    let is_whole = |row: usize| {
        cells.word_at(row).is_some()
            || (cells.spellings[row] == Spelling::Plain && cells.values[row].fract() == 0.0)
    };
    if !names::labels_things(&cells.name) || !numbers().all(is_whole) {
        return false;
    }
    let distinct =
        HashSet::<_>::from_iter(numbers().map(|row| (cells.word_at(row), cells.values[row].to_bits())));
    distinct.len() > 2 && (distinct.len() < numbers().count() || !strays.is_empty())
}
