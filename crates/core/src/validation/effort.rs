//! How much work a search may do.
//!
//! Work is predicted from shapes, in about nanoseconds, so a budget of it gives the same model on every machine.
//! Budgets are multiples of a table's *reference*: about what a thousand boosted trees take in other libraries.

use crate::learners::TableSize;
use crate::named;

named! {
    /// How much work goes into a model.
    #[derive(Default)]
    pub enum Effort as "effort" {
        /// A sixth of `normal`.
        Quick = "quick",
        /// About a second on a small table.
        #[default]
        Normal = "normal",
        /// Also generated features, deep trees and wide networks: seconds on a small table, and minutes on a large one.
        Thorough = "thorough",
    }
}

/// The work of `thorough` is held to this, or to the second multiple of the reference if that is more.
const THOROUGH_WORK: f64 = 20e9;
const THOROUGH_AT_SIZE: f64 = 1.2;

impl Effort {
    /// Its budget in references, on a small table.
    pub(crate) fn share(self) -> f64 {
        [0.06, 0.36, 7.0][self as usize]
    }

    pub(crate) fn budget(self, shape: TableSize) -> f64 {
        (self.share() * reference(shape)).min(THOROUGH_WORK.max(THOROUGH_AT_SIZE * reference(shape)))
    }

    /// The budget of a search on so many rows. It is up to four times as large where they are many, since costly
    /// learners gain more there.
    pub(crate) fn search_budget(self, shape: TableSize) -> f64 {
        const GROWS_FROM: f64 = 4000.0;
        self.budget(shape) * (shape.rows / GROWS_FROM).clamp(1.0, 4.0)
    }

    /// A taller table is searched on a sample of this many rows.
    pub(crate) fn max_rows(self) -> usize {
        [5000, 25_000, 100_000][self as usize]
    }
}

/// The work that the costly learners of `thorough` may take together.
pub(crate) fn costly_budget(shape: TableSize) -> f64 {
    const STARTING: f64 = 10e9;
    const A_ROW: f64 = 7e6;
    const MOST: f64 = 200e9;
    (STARTING + A_ROW * shape.rows).min(MOST)
}

pub(crate) fn reference(shape: TableSize) -> f64 {
    const STARTING: f64 = 0.5e9;
    const A_BIN: f64 = 2.5e5;
    const A_CELL: f64 = 4e3;
    // A row costs as much again as this many cells.
    const A_ROW: f64 = 20.0;
    // A category costs as much as this many cells, for its statistics.
    const A_CATEGORY: f64 = 8.0;
    const GROWTH_WITH_CLASSES: f64 = 0.7;
    let cells = shape.numeric + A_CATEGORY * (shape.features - shape.numeric) + A_ROW;
    let bins = shape.numeric * shape.rows.min(255.0) + shape.width - shape.numeric;
    STARTING + shape.outputs().powf(GROWTH_WITH_CLASSES) * (A_BIN * bins + A_CELL * shape.rows * cells)
}
