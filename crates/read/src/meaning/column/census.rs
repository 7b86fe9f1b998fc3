//! How many of a column's cells are numbers, and which are not.

use std::collections::{BTreeSet, HashSet};

use crate::Cells;
use crate::cells::Spelling;
use crate::meaning::numbers::{self, FEW_NUMBERS};

/// How a column's cells divide into numbers and words, given what each word is worth.
pub(super) struct Census {
    pub n_numbers: usize,
    /// Counted up to twice [`FEW_NUMBERS`], or fully for a target.
    pub n_distinct: usize,
    /// The rows of words that are no numbers.
    pub strays: Vec<usize>,
    stray_words: HashSet<usize>,
    /// Whether any cell is a word, a number or not.
    pub has_words: bool,
}

impl Census {
    pub(super) fn of(cells: &Cells, worth: &[Option<f64>], most_distinct: usize) -> Self {
        let (mut distinct, mut strays, mut stray_words) = (BTreeSet::new(), Vec::new(), HashSet::new());
        let has_words = cells.count(Spelling::Word) + cells.count(Spelling::Literal) > 0;
        for row in (0..cells.len()).filter(|&row| cells.spellings[row] != Spelling::Missing) {
            match cells.word_at(row).map_or(Ok(cells.values[row]), |word| worth[word].ok_or(word)) {
                Ok(number) if distinct.len() < most_distinct => _ = distinct.insert(number.to_bits()),
                Ok(_) if has_words => {}
                Ok(_) => break,
                Err(word) => {
                    strays.push(row);
                    stray_words.insert(word);
                }
            }
        }
        let n_numbers = cells.len() - cells.count(Spelling::Missing) - strays.len();
        Self { n_numbers, n_distinct: distinct.len(), strays, stray_words, has_words }
    }

    /// Whether the column is one of numbers, whatever words stand among them.
    pub(super) fn is_numeric(&self, cells: &Cells, may_hold_classes: bool) -> bool {
        let placeholders =
            || self.stray_words.iter().all(|&word| numbers::is_placeholder(&cells.words[word]));
        let n_strays = self.strays.len();
        if n_strays == 0 {
            true
        } else if may_hold_classes {
            let only_dots = self.stray_words.iter().all(|&word| numbers::is_dot(&cells.words[word]));
            (only_dots && self.n_distinct > 1)
                || (self.n_distinct > FEW_NUMBERS && 2 * self.n_distinct > self.n_numbers + n_strays)
        } else if self.n_distinct > FEW_NUMBERS {
            4 * n_strays <= self.n_numbers || self.stray_words.len() <= 3
        } else {
            self.n_distinct > 1 && placeholders()
        }
    }
}
