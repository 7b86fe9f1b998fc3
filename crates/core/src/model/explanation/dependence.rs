//! Partial dependence (Friedman, 2001): the mean output when every row is given one value in a column.

use serde::Serialize;

use super::{Explaining, Naming};
use crate::data::table::pick;
use crate::numeric::Matrix;
use crate::numeric::statistics::{counts, descending_order, sorted, weighted_mean};

const MAX_COLUMNS: usize = 6;
const MAX_ROWS: usize = 400;

/// Numbers are taken at so many quantiles from 2.5% to 97.5%, and categories at their most frequent levels.
const QUANTILES: usize = 20;
const MAX_LEVELS: usize = 10;

/// How the outputs follow one column.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Dependence {
    /// Its name.
    pub column: String,
    /// The values that it was given, as text.
    pub labels: Vec<String>,
    /// The values that it was given, as numbers, with dates in days since 1970; `None` for categories.
    pub values: Option<Vec<f64>>,
    /// For each, the mean probability of each class, or the mean prediction.
    pub means: Vec<Vec<f64>>,
}

impl Explaining<'_> {
    pub(super) fn dependence(&self, shuffled: &[usize], leading: &[usize]) -> Vec<Dependence> {
        let rows = &shuffled[..shuffled.len().min(MAX_ROWS)];
        let columns = pick(self.columns, rows);
        let of_column = |&position: &usize| {
            let (naming, grid) = (self.namings[position], self.grid(position));
            let filled = Vec::from_iter(
                grid.iter().map(|&cell| (position, columns[position].filled(cell, rows.len()))),
            );
            let means = |outputs: &Matrix| {
                let mean = |output| {
                    weighted_mean(outputs.column(output).zip(rows.iter().map(|&row| self.weights[row])))
                };
                Vec::from_iter((0..outputs.n_columns()).map(mean))
            };
            (grid.len() > 1).then(|| Dependence {
                column: columns[position].name.clone(),
                labels: grid.iter().map(|&cell| naming.name(cell)).collect(),
                means: self.outputs_after(&columns, &filled).iter().map(means).collect(),
                values: columns[position].is_numeric().then_some(grid),
            })
        };
        leading.iter().filter_map(of_column).take(MAX_COLUMNS).collect()
    }

    fn grid(&self, position: usize) -> Vec<f64> {
        let cells = self.columns[position].cells().filter(|cell| !cell.is_nan());
        match self.namings[position] {
            Naming::Text => Vec::new(),
            Naming::Levels(levels) => {
                let counts = Vec::from_iter(
                    counts(cells.map(|cell| cell as u32), levels.len()).iter().map(|&own| own as f64),
                );
                let common = descending_order(&counts).into_iter().filter(|&level| counts[level] > 0.0);
                common.take(MAX_LEVELS).map(|level| level as f64).collect()
            }
            _ => {
                let rising = sorted(cells);
                let at = |step: usize| rising.get((2 * step + 1) * rising.len() / (2 * QUANTILES)).copied();
                let mut grid = Vec::from_iter((0..QUANTILES).filter_map(at));
                grid.dedup();
                // A column that is nearly constant matters by its rare values.
                if grid.len() == 1 {
                    grid = vec![rising[0], grid[0], rising[rising.len() - 1]];
                    grid.dedup();
                }
                grid
            }
        }
    }
}
