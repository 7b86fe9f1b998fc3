//! Rows that deserve a look whatever their labels: those that repeat, and those with a cell far from all others.

use rayon::prelude::*;

use crate::data::table::Column;
use crate::data::{Task, row_hashes};
use crate::numeric::statistics::{quantile, sorted};

/// A cell is outlying if it is beyond the middle 90% of its column by this many times their span. Among normal values
/// that is over eight standard deviations from the mean.
const SPANS: f64 = 2.0;

/// Each set of rows that are equal in every feature, the largest first.
pub fn duplicates(task: &Task) -> Vec<Vec<usize>> {
    let mut keyed: Vec<(u64, usize)> =
        row_hashes(&Vec::from_iter(task.features())).into_iter().zip(0..).collect();
    keyed.sort_unstable();
    let sets = keyed.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
    let mut sets = Vec::from_iter(sets.map(|same| Vec::from_iter(same.iter().map(|&(_, row)| row))));
    sets.sort_by_key(|rows| (std::cmp::Reverse(rows.len()), rows[0]));
    sets
}

/// A cell far from the others of its column.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outlier {
    /// Its row among the task's.
    pub row: usize,
    /// Its column's name.
    pub column: String,
    /// Its number.
    pub value: f64,
    /// The ends of the middle 90% of its column.
    pub usual: [f64; 2],
    /// How far it is beyond those, in their spans.
    pub distance: f64,
}

/// Each outlying row's farthest cell, the farthest first. A regression's target counts as a column.
pub fn outliers(task: &Task) -> Vec<Outlier> {
    let of_column = |column: &Column| {
        let rising = sorted(column.cells().filter(|value| !value.is_nan()));
        let usual @ [low, high] = [0.05, 0.95].map(|level| quantile(&rising, level));
        let outlier = |(row, value): (usize, f64)| {
            let distance = (low - value).max(value - high) / (high - low);
            (low < high && distance > SPANS).then(|| Outlier {
                row,
                column: column.name.clone(),
                value,
                usual,
                distance,
            })
        };
        Vec::from_iter(column.cells().enumerate().filter_map(outlier))
    };
    let target = task.target_column();
    let columns = Vec::from_iter(task.features().iter().chain(&target).filter(|column| column.is_numeric()));
    let mut all: Vec<Outlier> = columns.into_par_iter().flat_map_iter(of_column).collect();
    all.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    let mut is_listed = vec![false; task.n_rows()];
    all.retain(|outlier| !std::mem::replace(&mut is_listed[outlier.row], true));
    all
}
