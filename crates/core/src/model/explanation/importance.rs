//! Permutation importance (Breiman, 2001): how much worse the score gets when one column's cells are shuffled.

use rayon::prelude::*;
use serde::Serialize;

use super::{Explaining, Judged, outputs_after, pick};
use crate::base::random::{permutation, stream};
use crate::base::runtime::Progress;
use crate::numeric::statistics::{descending_order, deviation, mean};

/// By default, a sample has at most the second number of rows. Each column costs a pass over all, so a wide table's has
/// fewer: enough that one repeat reads [`CELLS`], but at least the first number.
const ROWS: (usize, usize) = (200, 5000);
const CELLS: usize = 100_000_000;

/// How much a model rests on one column.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Importance {
    /// Its name.
    pub column: String,
    /// How much worse the score gets, in the measure's units.
    pub drop: f64,
    /// The standard deviation of that among the shuffles.
    pub sd: f64,
}

impl Explaining<'_> {
    /// The importances; the positions of the columns that have any, in the same order; and the size of the sample.
    pub(super) fn importances(
        &self,
        shuffled: &[usize],
        all: &Judged,
    ) -> (Vec<Importance>, Vec<usize>, usize) {
        let n_columns = self.columns.len();
        let max_rows = self.max_rows.unwrap_or((CELLS / n_columns.pow(2)).clamp(ROWS.0, ROWS.1));
        let rows = self.sample(shuffled, max_rows);
        let (columns, before) =
            (pick(self.columns, &rows), self.judge(self.truth(&rows), all.outputs.select_rows(&rows)));
        let (score, progress) = (
            before.score(self.measure).score,
            Progress::start("shuffling columns", (n_columns * self.repeats) as u64),
        );
        let drop = |job: usize| {
            let position = job / self.repeats;
            let replacement =
                columns[position].pick(&permutation(rows.len(), &mut stream(self.seed, "importance", job)));
            let outputs = outputs_after(self.outputs, &columns, &before.outputs, position, &replacement);
            progress.advance(1);
            self.measure.upward(score - self.judge(before.truth.clone(), outputs).score(self.measure).score)
        };
        let drops: Vec<f64> = (0..n_columns * self.repeats).into_par_iter().map(drop).collect();
        let (means, deviations): (Vec<f64>, Vec<f64>) = drops
            .chunks(self.repeats)
            .map(|drops| (without_rounding(mean(drops), score), deviation(drops)))
            .unzip();
        let mut order = descending_order(&means);
        let importance = |&own: &usize| Importance {
            column: columns[own].name.clone(),
            drop: means[own],
            sd: deviations[own],
        };
        let importances = order.iter().map(importance).collect();
        order.retain(|&own| means[own] > 0.0);
        (importances, order, rows.len())
    }

    /// So many rows, at even steps through the target, so that a rare class has its share.
    fn sample(&self, shuffled: &[usize], max_rows: usize) -> Vec<usize> {
        let mut rows = shuffled.to_vec();
        rows.sort_by(|&a, &b| self.target.cell(a).total_cmp(&self.target.cell(b)));
        let n_rows = max_rows.min(rows.len());
        (0..n_rows).map(|place| rows[place * (rows.len() - 1) / (n_rows - 1).max(1)]).collect()
    }
}

/// A drop, or zero if it is only what rounding leaves of drops that cancel.
fn without_rounding(drop: f64, score: f64) -> f64 {
    if drop.abs() < 1e-12 * score.abs() { 0.0 } else { drop }
}
