//! Tells labels that only look alike from spellings of one label.

mod writing;

use std::collections::HashMap;

use metakin_core::data::table::Column;
use metakin_core::diagnostics::drift::rows_differ;
use metakin_core::numeric::statistics::counts;

pub(super) use writing::Writing;

use super::categories::{folded, spellings};
use crate::Cells;
use crate::cells::Spelling;

/// Labels of two letters whose case never matters.
const ANSWERS: [&str; 6] = ["no", "ok", "ja", "si", "sí", "up"];

/// A spelling is a label of its own only if it has this many rows, and this share of those that are spelled alike.
const MIN_ROWS: usize = 2;
const MIN_SHARE: f64 = 0.03;

/// Whether some labels differ by letter case as codes do, such as `RR` and `Rr`, or `hid` and `hId`.
pub(super) fn case_matters(cells: &Cells) -> bool {
    let (codes, spellings) = spellings(cells);
    let mut alike = HashMap::<String, Vec<(&str, usize)>>::new();
    for (spelling, count) in spellings.iter().zip(counts(codes, spellings.len())) {
        alike.entry(folded(spelling)).or_default().push((spelling.trim_end_matches('.'), count));
    }
    // In `hId` and `AaBb`, a capital follows a small letter. No way of typing a word gives that by itself.
    let is_mixed = |word: &str| {
        word.chars().zip(word.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase())
    };
    let are_codes = |(folded, all): (&String, &Vec<(&str, usize)>)| {
        let least = MIN_SHARE * all.iter().map(|own| own.1).sum::<usize>() as f64;
        let common = Vec::from_iter(
            all.iter().filter(|own| own.1 >= MIN_ROWS && own.1 as f64 >= least).map(|own| own.0),
        );
        let is_short = folded.chars().count() == 2 && !ANSWERS.contains(&&**folded);
        common.iter().any(|own| *own != common[0]) && (is_short || common.iter().any(|own| is_mixed(own)))
    };
    alike.iter().any(are_codes)
}

/// Whether some labels are one letter in two cases, such as `m` and `M`, whose rows differ in these features.
pub(super) fn letters_differ(cells: &Cells, features: &[&Column]) -> bool {
    let rows = |word: usize| Vec::from_iter((0..cells.len()).filter(|&row| cells.word_at(row) == Some(word)));
    let differs = |(word, text): (usize, &str)| {
        let is_small_letter = text.chars().count() == 1 && text.chars().all(char::is_lowercase);
        let capital = is_small_letter.then(|| cells.words.get_index_of(&*text.to_uppercase())).flatten();
        capital.is_some_and(|capital| capital != word && rows_differ(features, &rows(word), &rows(capital)))
    };
    cells.words.iter().map(|word| &**word).enumerate().any(differs)
}

/// Two cells that are one number, and different text.
pub(super) struct Twins {
    pub texts: [String; 2],
    /// Whether no way of writing numbers explains them: they differ in leading zeros or beyond a float's digits, or their
    /// source says that they are text.
    pub differ: bool,
}

impl Twins {
    /// The first that differ, or else the first. `quotes_mean_text` unless the source quotes every cell.
    pub(super) fn among(cells: &Cells, quotes_mean_text: bool) -> Option<Self> {
        let written = cells.written_numbers.iter().flatten();
        let mut firsts: HashMap<u64, &str> = written.map(|(&bits, text)| (bits, &**text)).collect();
        let (mut is_seen, mut found) = (vec![false; cells.words.len()], None);
        for (row, word) in (0..cells.len()).filter_map(|row| Some((row, cells.word_at(row)?))) {
            let text = &*cells.words[word];
            let is_digits =
                text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
            let Some(value) = (is_digits && !std::mem::replace(&mut is_seen[word], true))
                .then(|| text.parse::<f64>().ok())
                .flatten()
            else {
                continue;
            };
            let first = *firsts.entry((value + 0.0).to_bits()).or_insert(text);
            let is_text = quotes_mean_text && cells.spellings[row] == Spelling::Literal;
            let twins =
                Self { texts: [first, text].map(str::to_owned), differ: is_text || !text.contains('.') };
            match (first != text, twins.differ) {
                (true, true) => return Some(twins),
                (true, false) => found = found.or(Some(twins)),
                _ => {}
            }
        }
        found
    }
}

/// Whether a cell is a whole number with more digits than a float holds.
pub(super) fn has_long_integer(cells: &Cells) -> bool {
    cells
        .words
        .iter()
        .any(|word| word.parse::<i128>().is_ok_and(|value| value.unsigned_abs() > 1 << f64::MANTISSA_DIGITS))
}
