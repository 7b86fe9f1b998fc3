//! Permutation importance (Breiman, 2001): how much worse the score gets when one column's cells are shuffled.

use rayon::prelude::*;
use serde::Serialize;

use super::{Explaining, Judged};
use crate::base::random::{permutation, stream};
use crate::base::runtime::Progress;
use crate::data::table::pick;
use crate::numeric::statistics::{descending_order, deviation, mean};

/// By default, a sample has at most the second number of rows. Each column costs a pass over them, so a wide table's
/// has fewer: enough for [`CELLS`] in the columns that the model uses, but at least the first number.
const ROWS: (usize, usize) = (200, 5000);
const CELLS: usize = 500_000;

/// The outputs of a batch of shuffles have about this many numbers.
const BATCH: usize = 1 << 21;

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
        let is_used = self.blend.uses(n_columns);
        let jobs = Vec::from_iter((0..n_columns * self.repeats).filter(|job| is_used[job / self.repeats]));
        let max_rows =
            self.max_rows.unwrap_or((CELLS * self.repeats / jobs.len().max(1)).clamp(ROWS.0, ROWS.1));
        let rows = self.sample(shuffled, max_rows);
        let (columns, before) =
            (pick(self.columns, &rows), self.judge(self.truth(&rows), all.outputs.select_rows(&rows)));
        let (score, progress) =
            (before.score(self.measure).score, Progress::start("shuffling columns", jobs.len() as u64));
        let shuffle = |&job: &usize| {
            let order = permutation(rows.len(), &mut stream(self.seed, "importance", job));
            (job / self.repeats, columns[job / self.repeats].pick(&order))
        };
        let drop = |outputs| {
            self.measure.upward(score - self.judge(before.truth.clone(), outputs).score(self.measure).score)
        };
        let mut drops = vec![0.0; n_columns * self.repeats];
        for jobs in jobs.chunks((BATCH / before.outputs.values().len()).max(1)) {
            let outputs = self.outputs_after(&columns, &jobs.par_iter().map(shuffle).collect::<Vec<_>>());
            let found: Vec<f64> = outputs.into_par_iter().map(drop).collect();
            jobs.iter().zip(found).for_each(|(&job, found)| drops[job] = found);
            progress.advance(jobs.len() as u64);
        }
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
