//! How much work a search may do, and what a gain may cost.
//!
//! Work is predicted from shapes, in about nanoseconds, so a budget of it gives the same model on every machine.
//! Budgets are multiples of a table's *reference*: about what a thousand boosted trees take in other libraries.

use crate::learners::TableSize;
use crate::named;

named! {
    /// How much work a gain may cost.
    #[derive(Default)]
    pub enum Effort as "effort" {
        /// Only what gains much at once: tenths of a second on a small table.
        Quick = "quick",
        /// One or two seconds for 1,000 rows.
        #[default]
        Normal = "normal",
        /// All that is likely to gain anything: seconds on a small table, and minutes on a large one.
        Thorough = "thorough",
    }
}

impl Effort {
    /// The unit of its budget and its price. Beyond `quick`, it grows faster with the rows than the reference does,
    /// since costly learners gain more from many rows.
    fn unit(self, shape: TableSize) -> f64 {
        const GROWS_FROM: f64 = 2500.0;
        const A_ROW: f64 = 1.4e6;
        reference(shape) + if self == Self::Quick { 0.0 } else { A_ROW * (shape.rows - GROWS_FROM).max(0.0) }
    }

    /// The most work of a search.
    pub(crate) fn budget(self, shape: TableSize) -> f64 {
        let (units, most) = [(0.1, 10e9), (0.8, 50e9), (8.0, 220e9)][self as usize];
        (units * self.unit(shape)).min(most)
    }

    /// The share of the loss that a unit of work must promise to save.
    pub(crate) fn price(self, shape: TableSize) -> f64 {
        [0.03, 0.002, 0.0001][self as usize] / self.unit(shape)
    }

    /// The most work of fitting a blend's members on all rows, after a search on a sample.
    pub(crate) fn final_budget(self, shape: TableSize) -> f64 {
        let (share, a_row, most) = [(0.06, 0.0, 0.0), (0.15, 0.6e6, 45e9), (1.0, 7e6, 150e9)][self as usize];
        (share * reference(shape)).max((a_row * shape.rows).min(most))
    }

    /// A taller table is searched on a sample of this many rows.
    pub(crate) fn max_rows(self) -> usize {
        [5000, 50_000, 100_000][self as usize]
    }

    /// The work to which the scoring of texts is held.
    pub(crate) fn text_budget(self, shape: TableSize) -> f64 {
        const MOST: f64 = 80e9;
        let reference = reference(shape);
        ([0.24, 1.44, 28.0][self as usize] * reference).min(MOST.max(4.8 * reference))
    }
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
