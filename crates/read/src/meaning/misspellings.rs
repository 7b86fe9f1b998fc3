//! Levels that are typing errors of others.

use metakin_core::data::table::{Column, MISSING, Values};
use metakin_core::numeric::statistics::counts;

use super::Remarks;
use super::categories::folded;
use crate::error::excerpt;

/// A level is spelt right if it has this many rows. It takes in a spelling that is this many times rarer.
const COMMON: usize = 5;

/// A column with more common levels than this has no one right spelling near a wrong one.
const MAX_COMMON: usize = 500;

/// Typing errors are a habit of the column if at least so many levels of one row, and half of them, are such.
const MIN_ERRORS: usize = 4;
const SAMPLE: usize = 100;

/// A spelling, in the form in which it is compared.
#[derive(Debug)]
pub(super) struct Spelt {
    letters: Vec<char>,
    /// Its digits, its words of one or two letters, its Roman numerals and its codes of three capitals. These tell
    /// `Type A` from `Type B`.
    marks: String,
}

impl Spelt {
    pub(super) fn new(spelling: &str) -> Self {
        let text = folded(spelling);
        let is_mark =
            |word: &&str| word.chars().count() <= 2 || word.chars().all(|letter| "ivx".contains(letter));
        let mut marks =
            String::from_iter(text.split(|letter: char| !letter.is_alphanumeric()).filter(is_mark));
        marks.extend(text.chars().filter(char::is_ascii_digit));
        let is_code = |word: &&str| word.len() == 3 && word.chars().all(|letter| letter.is_ascii_uppercase());
        marks.extend(spelling.split(|letter: char| !letter.is_alphanumeric()).filter(is_code));
        Self { letters: text.chars().collect(), marks }
    }

    /// The position of the one spelling that is nearest, if at most a quarter of its letters, and three, would have to change.
    pub(super) fn nearest(&self, among: &[Self]) -> Option<usize> {
        let distance = |(position, other): (usize, &Self)| {
            let (length, most) = (other.letters.len(), (other.letters.len() / 4).min(3));
            (length > 4 && length.abs_diff(self.letters.len()) <= most && other.marks == self.marks)
                .then(|| (strsim::generic_damerau_levenshtein(&self.letters, &other.letters), position))
                .filter(|&(distance, _)| distance <= most)
        };
        let mut near = Vec::from_iter(among.iter().enumerate().filter_map(distance));
        near.sort_unstable();
        near.first().filter(|first| near.get(1).is_none_or(|second| second.0 > first.0)).map(|first| first.1)
    }
}

/// If most of a column's rarest levels are nearly a common one, makes them that one.
pub(super) fn mend(column: &mut Column, remarks: &mut Remarks) {
    let Values::Categorical { codes, levels } = &mut column.values else { return };
    let counts = counts(codes.iter().copied(), levels.len());
    let common = Vec::from_iter((0..levels.len()).filter(|&level| counts[level] >= COMMON));
    let lone = Vec::from_iter((0..levels.len()).filter(|&level| counts[level] == 1).take(SAMPLE));
    if common.len() > MAX_COMMON || lone.len() < MIN_ERRORS {
        return;
    }
    let right = Vec::from_iter(common.iter().map(|&level| Spelt::new(&levels[level])));
    let meant = |level: usize| {
        let meant =
            common[(counts[level] < COMMON).then(|| Spelt::new(&levels[level]).nearest(&right))??];
        (counts[meant] >= COMMON * counts[level]).then_some(meant)
    };
    let errors = Vec::from_iter(lone.iter().filter_map(|&level| Some((level, meant(level)?))));
    if errors.len() < MIN_ERRORS || 2 * errors.len() < lone.len() {
        return;
    }
    let meant = Vec::from_iter((0..levels.len()).map(meant));
    let repeated = (0..levels.len()).filter(|&level| counts[level] > 1);
    remarks
        .habits
        .aliases
        .extend(repeated.filter_map(|level| Some((levels[level].clone(), levels[meant[level]?].clone()))));
    remarks.notes.push(format!(
        "in column '{}', {} rare spelling(s) count as the level that they nearly are, such as '{}' for '{}'; \
         --case-sensitive keeps them apart",
        column.name,
        meant.iter().flatten().count(),
        excerpt(&levels[errors[0].0]),
        excerpt(&levels[errors[0].1])
    ));
    (remarks.habits.has_misspellings, remarks.quirk) = (true, Some("has misspelt levels"));
    for code in codes.iter_mut().filter(|code| **code != MISSING) {
        *code = meant[*code as usize].map_or(*code, |meant| meant as u32);
    }
    *column = column.select(&Vec::from_iter(0..column.n_rows()));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels_after(common: &[&str], rare: &[&str]) -> usize {
        let mut column = Column::categorical("", common.repeat(9).iter().chain(rare).map(Some));
        mend(&mut column, &mut Remarks::default());
        let Values::Categorical { levels, .. } = column.values else { unreachable!() };
        levels.len()
    }

    #[test]
    fn typing_errors_join_their_level_and_other_rare_levels_stay() {
        assert_eq!(
            levels_after(&["Hamburg", "Stuttgart"], &["Hambrug", "Hamburk", "Stutgart", "Stuttgard", "Bonn"]),
            3
        );
        assert_eq!(levels_after(&["Australia", "Nigeria"], &["Austria", "Niger", "Chad", "Peru", "Laos"]), 7);
        let grades = ["Officer III", "Officer IV", "Officer I", "Model B12", "Model C11", "Model B13"];
        assert_eq!(levels_after(&["Officer II", "Model B11"], &grades), 8);
        let routes = ["BOM → GOI → HYD", "BOM → PNQ → HYD", "BLR → IDR → DEL", "BLR → BDQ → DEL"];
        assert_eq!(levels_after(&["BOM → DEL → HYD", "BLR → BOM → DEL"], &routes), 6);
    }
}
