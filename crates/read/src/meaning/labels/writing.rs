//! What the way in which a target's cells are written says about the task.

use std::collections::HashSet;

use metakin_core::data::TaskKind;

use crate::cells::Spelling;
use crate::dates::{Readings, durations};
use crate::meaning::numbers::{FEW_NUMBERS, is_placeholder, shared_unit};
use crate::meaning::rules;
use crate::{Cells, DecimalMark, Declared, Digits, Options};

/// How a target's cells are written.
#[derive(Clone, Copy)]
pub(crate) enum Writing {
    /// As words or plain numbers, or with too few values to tell anything.
    Labels,
    /// As numbers that repeat, some with leading zeros.
    Codes,
    /// As numbers, with words that stand for missing ones.
    NumbersWithPlaceholders,
    /// As numbers with a unit, or with limits such as `<5`.
    Measurements,
    /// As dates.
    Dates,
    /// As lengths of time.
    Durations,
}

impl Writing {
    /// The writing of a column that is not declared nominal. It is `Labels` if the user asks for classes.
    pub(crate) fn of(cells: &Cells, options: &Options) -> Self {
        let asked = &options.preparation;
        let wants_classes = asked.needs_classes || asked.positive.is_some();
        if asked.task.map_or(wants_classes, |task| task == TaskKind::Classification) {
            return Self::Labels;
        }
        let has_digits = cells.words.is_empty()
            && !cells.declared.is_time()
            && Digits::of_column(&cells.name, &cells.values).is_some();
        if cells.words.is_empty() && !cells.declared.is_time() && !has_digits {
            return Self::Labels;
        }
        let unit = shared_unit(cells);
        let words = Vec::from_iter(cells.words.iter().map(|word| Cell::of(word, unit, &options.missing)));
        let (mut rows, mut distinct) = ([0; Cell::KINDS], HashSet::new());
        for row in (0..cells.len()).filter(|&row| cells.spellings[row] != Spelling::Missing) {
            let word = cells.word_at(row);
            let cell = word.map_or(Cell::Number, |word| words[word]);
            rows[cell as usize] += 1;
            if !matches!(cell, Cell::Placeholder | Cell::Word) {
                distinct.insert((word.is_some(), cells.values[row].to_bits()));
            }
        }
        let [numbers, padded, limits, dates, lengths, placeholders, words] = rows;
        let filled = numbers + padded + limits + dates + lengths + words;
        let are_most = |rows: usize| rows > 0 && 5 * rows >= 4 * filled;
        if distinct.len() <= FEW_NUMBERS && asked.task.is_none() {
            Self::Labels
        } else if cells.declared == Declared::Duration || (lengths > 0 && are_most(lengths + dates)) {
            Self::Durations
        } else if cells.declared == Declared::Date || has_digits || are_most(dates) {
            Self::Dates
        } else if asked.task.is_some() {
            Self::Labels
        } else if padded > 0 {
            if numbers + padded == filled && 2 * distinct.len() <= filled {
                Self::Codes
            } else {
                Self::Labels
            }
        } else if (unit.is_some() || limits > 0) && are_most(numbers + limits) && 2 * numbers > filled {
            Self::Measurements
        } else if placeholders > 0 && numbers == filled {
            Self::NumbersWithPlaceholders
        } else {
            Self::Labels
        }
    }

    /// The task that it settles, if it settles one.
    pub(crate) fn task(self) -> Option<TaskKind> {
        match self {
            Self::Labels | Self::NumbersWithPlaceholders => None,
            Self::Codes => Some(TaskKind::Classification),
            Self::Measurements | Self::Dates | Self::Durations => Some(TaskKind::Regression),
        }
    }

    /// What to tell the user if it settles the task of the target with this name.
    pub(crate) fn note(self, name: &str) -> Option<String> {
        let regression = |holds: &str| {
            format!(
                "'{name}' holds {holds}, so the task is a regression; --task classification takes them as classes"
            )
        };
        match self {
            Self::Labels | Self::NumbersWithPlaceholders => None,
            Self::Codes => Some(format!(
                "'{name}' has codes with leading zeros, which are taken as classes; if they are a quantity, pass \
                 --task regression"
            )),
            Self::Measurements => Some(regression("measurements")),
            Self::Dates => Some(regression("dates, whose errors count in days")),
            Self::Durations => Some(regression("durations, which count in days")),
        }
    }
}

/// What one cell of a target is.
#[derive(Clone, Copy)]
enum Cell {
    Number,
    Padded,
    Limit,
    Date,
    Duration,
    Placeholder,
    Word,
}

impl Cell {
    const KINDS: usize = 7;

    fn of(word: &str, unit: Option<&str>, missing: &[String]) -> Self {
        if is_placeholder(word)
            || word.eq_ignore_ascii_case("unknown")
            || missing.iter().any(|mark| mark.trim() == word.trim())
        {
            Self::Placeholder
        } else if word.len() > 1 && word.starts_with('0') && word.bytes().all(|byte| byte.is_ascii_digit()) {
            Self::Padded
        } else if rules::number(word, DecimalMark::Point, unit).is_some() {
            Self::Number
        } else if rules::censored(word, DecimalMark::Point, unit).is_some() {
            Self::Limit
        } else if Readings::of(word).is_some() {
            Self::Date
        } else if durations::days(word, false).is_some() {
            Self::Duration
        } else {
            Self::Word
        }
    }
}
