//! A sheet: named columns of cells whose meaning is not yet decided.

use serde::Serialize;

use crate::sample::{Reservoir, Sample};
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
#[derive(Debug, Clone, Default)]
pub struct Sheet {
    pub(crate) columns: Vec<Cells>,
    /// The position of the target, if the format declares one.
    pub(crate) target: Option<usize>,
    /// The position of the column that weights the rows, if the format declares one.
    pub(crate) weight: Option<usize>,
    /// For each row, its line; empty if the format has no lines.
    pub(crate) lines: Vec<u32>,
    /// Whether no cell is bare, in which case quotes say nothing about `"NA"`.
    pub(crate) quotes_everything: bool,
    /// The decimal mark that the dialect suggests.
    pub(crate) likely_decimal: Option<DecimalMark>,
    /// Whether the columns' names were made up, so that only their order tells them apart.
    pub(crate) is_unnamed: bool,
    /// The names of all its columns but the target, if it leaves some out.
    pub(crate) all_columns: Option<Vec<String>>,
    /// What about the source keeps plain scikit-learn from reading it alike, whatever its cells are.
    pub(crate) quirk: Option<&'static str>,
    /// For one batch of a longer source: the rows before it.
    pub(crate) rows_before: usize,
    /// Whether it leaves out columns that hold only zeros.
    pub(crate) omits_zeros: bool,
    /// Which of its source's rows it has, if those are sampled.
    pub(crate) reservoir: Box<Reservoir>,
    pub(crate) guesses: Vec<Guess>,
    pub(crate) notes: Vec<String>,
}

impl Sheet {
    /// A sheet of these columns, which are equally long.
    pub fn new(columns: Vec<Cells>) -> Self {
        Self { columns, ..Self::default() }
    }

    /// Says that its columns' names were made up, as those of an array are.
    pub fn unnamed(self) -> Self {
        Self { is_unnamed: true, ..self }
    }

    /// Says that its source has these columns beside the target, of which it leaves some out.
    pub fn among(self, all_columns: Vec<String>) -> Self {
        Self { all_columns: Some(all_columns), ..self }
    }

    /// Says what about its source keeps plain scikit-learn from taking it as it is, such as "it is sparse".
    pub fn with_quirk(self, quirk: &'static str) -> Self {
        Self { quirk: Some(quirk), ..self }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.columns.iter().map(Cells::len).max().unwrap_or(self.lines.len())
    }

    /// The names of its columns.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|cells| &*cells.name)
    }

    /// Where a row is, for a person who looks it up.
    pub(crate) fn place(&self, row: usize) -> String {
        self.lines.get(row).map_or_else(
            || format!("in row {}", self.rows_before + row + 1),
            |line| format!("on line {line}"),
        )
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

    /// Keeps only the rows of a sample.
    pub(crate) fn thin(&mut self, sample: Sample) {
        let n_rows = self.n_rows();
        self.reservoir.thin(sample, &mut self.columns, &mut self.lines, n_rows);
    }

    /// Records a layer of compression, outside those that it has.
    pub(crate) fn unpacked_from(mut self, kind: &str) -> Self {
        match self.guesses.iter_mut().find(|guess| guess.subject == "compression") {
            Some(guess) => guess.value = format!("{kind}, {}", guess.value),
            None => self.guess("compression", kind, ""),
        }
        self
    }

    pub(crate) fn guess(&mut self, subject: &str, value: impl Into<String>, flag: &'static str) {
        self.guesses.push(Guess { subject: subject.to_owned(), value: value.into(), flag });
    }
}
