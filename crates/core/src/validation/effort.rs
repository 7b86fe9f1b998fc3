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

// HOOK
pub(crate) fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
// END

impl Effort {
    /// The unit of its budget and its price. Beyond `quick`, it grows faster with the rows than the reference does,
    /// since costly learners gain more from many rows.
    fn unit(self, shape: TableSize) -> f64 {
        const GROWS_FROM: f64 = 1500.0;
        const A_ROW: f64 = 1e6;
        reference(shape)
            + if self == Self::Quick {
                0.0
            } else {
                knob("A_ROW", A_ROW) * (shape.rows - GROWS_FROM).max(0.0)
            }
    }

    /// The most work of a search.
    pub(crate) fn budget(self, shape: TableSize) -> f64 {
        const MOST: f64 = 280e9;
        (knob("CAP", [0.13, 1.3, 12.0][self as usize]) * self.unit(shape)).min(MOST)
    }

    /// The share of the loss that a unit of work must promise to save.
    pub(crate) fn price(self, shape: TableSize) -> f64 {
        knob("PRICE", [0.02, 0.001, 0.00002][self as usize]) / self.unit(shape)
    }

    /// The most work of fitting a blend's members on all rows, after a search on a sample.
    pub(crate) fn final_budget(self, shape: TableSize) -> f64 {
        let (share, a_row, most) = [(0.06, 0.0, 0.0), (0.15, 0.6e6, 45e9), (1.2, 7e6, 200e9)][self as usize];
        (share * reference(shape)).max((a_row * shape.rows).min(most))
    }

    /// A taller table is searched on a sample of this many rows.
    pub(crate) fn max_rows(self) -> usize {
        knob("ROWS", [5000.0, 25_000.0, 100_000.0][self as usize]) as usize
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
