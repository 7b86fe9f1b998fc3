//! A sheet: named columns of cells whose meaning is not yet decided.

use serde::Serialize;

use crate::{Cells, DecimalMark};

/// Something decided about a source, and the flag that decides it otherwise.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Guess {
    /// What it is about.
    pub subject: String,
    /// What was decided.
    pub value: String,
    /// The flag that overrides it; empty if there is none.
    pub flag: &'static str,
}

/// What a format's reader gives.
#[derive(Debug, Default)]
pub struct Sheet {
    pub(crate) columns: Vec<Cells>,
    /// The position of the target, if the format declares one.
    pub(crate) target: Option<usize>,
    /// For each row, its line; empty if the format has no lines.
    pub(crate) lines: Vec<u32>,
    /// Whether no cell is bare, in which case quotes say nothing about `"NA"`.
    pub(crate) quotes_everything: bool,
    /// The decimal mark that the dialect suggests.
    pub(crate) likely_decimal: Option<DecimalMark>,
    pub(crate) guesses: Vec<Guess>,
    pub(crate) notes: Vec<String>,
}

impl Sheet {
    /// A sheet of these columns, which are equally long.
    pub fn new(columns: Vec<Cells>) -> Self {
        Self { columns, ..Self::default() }
    }

    /// Adds a column of labels, which is the target unless another is named.
    pub fn push_target(&mut self, labels: Cells) {
        self.target = Some(self.columns.len());
        self.columns.push(labels);
    }

    /// Whether it says which column is the target.
    pub fn declares_target(&self) -> bool {
        self.target.is_some()
    }

    pub(crate) fn guess(&mut self, subject: &str, value: impl Into<String>, flag: &'static str) {
        self.guesses.push(Guess { subject: subject.to_owned(), value: value.into(), flag });
    }
}
