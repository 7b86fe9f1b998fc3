//! What a learner costs, and how it is cut down for a trial run.
//!
//! Work is predicted from a table's shape, in units of about a nanosecond on one recent core. It is never measured,
//! so that results are the same on every machine. Each learner's formula counts the steps of its inner loops and
//! gives each a price. The prices are rough, since they only decide what fits a budget.

use crate::data::encode::{MAX_LETTERS, screening};
use crate::data::table::{Column, Values};
use crate::data::{Encoding, Scaling, Task};

/// So many generated features are kept, and their candidates are judged on at most the second number of rows.
pub(super) const GENERATED: usize = 32;
pub(super) const MAX_JUDGED: usize = 10_000;

/// How far the costly learners are cut down, from level 0, which is not at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct TrialLevel {
    pub level: usize,
}

impl TrialLevel {
    pub(crate) const LEVELS: usize = 5;
    pub(crate) const FULL: Self = Self { level: 0 };
    pub(crate) const LEAST: Self = Self { level: Self::LEVELS - 1 };

    /// Every level, from full effort down.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..Self::LEVELS).map(|level| Self { level })
    }

    /// This level's entry in a learner's table of settings.
    pub(super) fn pick<T: Copy>(self, by_level: [T; Self::LEVELS]) -> T {
        by_level[self.level]
    }
}

/// The size of a training set.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TableSize {
    pub rows: f64,
    /// The columns before encoding, and those of them that hold numbers.
    pub features: f64,
    pub numeric: f64,
    /// The columns after encoding.
    pub width: f64,
    /// 1 for a regression.
    pub classes: f64,
}

impl TableSize {
    /// All rows of a task.
    pub(crate) fn of(task: &Task) -> Self {
        Self {
            rows: task.n_rows() as f64,
            features: task.features().len() as f64,
            numeric: task.features().iter().filter(|column| column.is_numeric()).count() as f64,
            width: task.encoder(0..task.n_rows(), Scaling::None).width() as f64,
            classes: task.n_outputs() as f64,
        }
    }

    /// The size of a task under a rich encoding: with the few numbers that each column of text becomes, and without the
    /// columns that are screened out.
    pub(crate) fn with_text(task: &Task) -> Self {
        let plain = Self::of(task);
        let added = task.texts().len() as f64 * (plain.outputs() + 1.0);
        let n_kept = screening::n_kept(plain.rows, plain.features);
        let kept = n_kept / plain.features.max(1.0);
        Self {
            features: n_kept + added,
            numeric: kept * plain.numeric + added,
            width: kept * plain.width + added,
            ..plain
        }
    }

    /// The work of encoding the rows in this way.
    pub(crate) fn encoding(self, encoding: Encoding) -> f64 {
        const STARTING: f64 = 40e6;
        const A_JUDGED_ROW: f64 = 30e3;
        const A_ROW: f64 = 3e3;
        let of_columns = (self.features / 12.0).clamp(0.3, 1.0) + self.features / 200.0;
        let of_rows = STARTING + A_JUDGED_ROW * self.rows.min(MAX_JUDGED as f64) + A_ROW * self.rows;
        let generating = self.outputs().sqrt() * of_columns * of_rows;
        self.preparation() + if encoding == Encoding::Generated { generating } else { 0.0 }
    }

    /// The size with the generated features.
    pub(super) fn with_generated(self) -> Self {
        let added = GENERATED as f64;
        Self {
            features: self.features + added,
            numeric: self.numeric + added,
            width: self.width + added,
            ..self
        }
    }

    pub(crate) fn is_regression(self) -> bool {
        self.classes < 2.0
    }

    /// The scores that a model keeps for each row: one for two classes, else one for each.
    pub(crate) fn outputs(self) -> f64 {
        if self.classes > 2.0 { self.classes } else { 1.0 }
    }

    /// The work of encoding the rows and sorting their columns, which all learners share.
    pub(crate) fn preparation(self) -> f64 {
        const ENCODING_A_CELL: f64 = 16.0;
        const SORTING_A_NUMBER: f64 = 15.0;
        self.rows * (ENCODING_A_CELL * self.width + SORTING_A_NUMBER * self.numeric)
    }
}

/// The work of scoring the texts of one row of a task, which all rich encodings of a fold share.
pub(crate) fn text_work(task: &Task) -> f64 {
    const A_LETTER: f64 = 70.0;
    const A_LETTER_AND_OUTPUT: f64 = 15.0;
    let n_letters = |column: &Column| match &column.values {
        Values::Categorical { codes, levels } => codes
            .iter()
            .filter_map(|&code| levels.get(code as usize))
            .map(|text| text.len().min(MAX_LETTERS))
            .sum(),
        Values::Numeric(_) => 0,
    };
    let a_letter = A_LETTER + A_LETTER_AND_OUTPUT * task.n_outputs().min(32) as f64;
    a_letter * task.texts().iter().map(n_letters).sum::<usize>() as f64 / task.n_rows() as f64
}
