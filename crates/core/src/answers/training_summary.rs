//! What a model keeps of its training rows: enough to notice new rows that are unlike them, or the very same.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::drift::{MIN_SHIFT, Sketch};
use crate::data::table::Column;
use crate::data::{Task, row_hashes};
use crate::numeric::statistics::sorted;

/// Numbers are cut at their deciles and ends.
const CUTS: usize = 11;

/// So many cells stand for a column.
pub(super) const TYPICAL: usize = 5;

/// The least so many hashes of rows are kept, which makes them a random sample that any other table can draw too.
const HASHES: usize = 2048;

/// Fewer rows than this say nothing of their source. Of one batch, at most the second number are counted.
const MIN_ROWS: usize = 30;
const MAX_ROWS_OF_A_BATCH: usize = 8192;

/// The distribution of each feature, and a sample of the rows' hashes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TrainingSummary {
    sketches: Vec<Sketch>,
    /// For each feature, its cells at evenly spaced ranks; `None` for a gap.
    typical: Vec<[Option<f64>; TYPICAL]>,
    /// Distinct and rising.
    hashes: Vec<u32>,
    /// The share of rows whose features another row has too.
    repeated: f64,
}

/// New rows so far, in the bins of a summary.
#[derive(Debug, Default)]
pub struct Watch {
    counts: Vec<Vec<usize>>,
    n_rows: usize,
}

fn short_hashes(features: &[Column]) -> Vec<u32> {
    let hashes = if features.is_empty() { Vec::new() } else { row_hashes(features) };
    hashes.into_iter().map(|hash| (hash >> 32) as u32).collect()
}

impl TrainingSummary {
    /// That of a task's features.
    pub fn of(task: &Task) -> Self {
        let of_column = |column: &Column| {
            let rising = sorted(column.cells().filter(|cell| !cell.is_nan()));
            let at = |place: usize| rising.get((2 * place + 1) * column.n_rows() / (2 * TYPICAL)).copied();
            (Sketch::of(column, CUTS), std::array::from_fn(at))
        };
        let (sketches, typical) = task.features().par_iter().map(of_column).unzip();
        let mut hashes = short_hashes(task.features());
        hashes.sort_unstable();
        let repeated =
            hashes.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(<[u32]>::len).sum::<usize>();
        hashes.dedup();
        hashes.truncate(HASHES);
        Self { sketches, typical, hashes, repeated: repeated as f64 / task.n_rows() as f64 }
    }

    /// Whether it suits a model of such columns.
    pub fn is_sound(&self, columns: &[Column]) -> bool {
        self.sketches.len() <= columns.len()
            && self.typical.len() == self.sketches.len()
            && self.sketches.iter().zip(columns).all(|(sketch, column)| sketch.is_sound(column))
    }

    /// Counts a batch of rows, as the model's schema has read them.
    pub fn watch(&self, columns: &[Column], watch: &mut Watch) {
        let n_rows = columns.first().map_or(0, Column::n_rows);
        if watch.n_rows + n_rows < MIN_ROWS {
            return;
        }
        if watch.counts.is_empty() {
            watch.counts = self.sketches.iter().map(Sketch::blank).collect();
        }
        watch.n_rows += n_rows;
        // The golden ratio spreads rows evenly without following any period of theirs.
        let spread = |draw: usize| ((draw as f64 * 0.618_033_988_749_895).fract() * n_rows as f64) as usize;
        let row = |draw: usize| if n_rows <= MAX_ROWS_OF_A_BATCH { draw } else { spread(draw) };
        for ((sketch, column), counts) in self.sketches.iter().zip(columns).zip(&mut watch.counts) {
            sketch.count((0..n_rows.min(MAX_ROWS_OF_A_BATCH)).map(|draw| column.cell(row(draw))), counts);
        }
    }

    /// The positions of the columns that are clearly unlike the training rows', with their shifts, the largest first.
    pub fn drifted(&self, watch: &Watch) -> Vec<(usize, f64)> {
        let distances =
            self.sketches.iter().zip(&watch.counts).map(|(sketch, counts)| sketch.distance(counts));
        let alarming =
            distances.enumerate().filter(|(_, own)| own.is_alarming(MIN_SHIFT, self.sketches.len()));
        let mut drifted = Vec::from_iter(alarming.map(|(column, distance)| (column, distance.shift)));
        drifted.sort_by(|a, b| b.1.total_cmp(&a.1));
        drifted
    }

    /// About what share of these rows the model was fitted on. Where rows repeat by chance, only the excess counts.
    pub fn share_seen(&self, columns: &[Column]) -> f64 {
        let reach = self.hashes.last().copied().filter(|_| self.hashes.len() == HASHES).unwrap_or(u32::MAX);
        let sample = Vec::from_iter(
            short_hashes(&columns[..self.sketches.len()]).into_iter().filter(|&hash| hash <= reach),
        );
        let n_seen = sample.iter().filter(|hash| self.hashes.binary_search(hash).is_ok()).count();
        let (n, by_chance) = (sample.len() as f64, self.repeated);
        let excess = n_seen as f64 - n * by_chance;
        match excess > 3.0 * (n * by_chance * (1.0 - by_chance)).sqrt() {
            true => excess / (n * (1.0 - by_chance)),
            false => 0.0,
        }
    }

    /// Cells that stand for a column; NaN for a gap, and for all of a column of text.
    pub(super) fn typical(&self, column: usize) -> [f64; TYPICAL] {
        self.typical
            .get(column)
            .map_or([f64::NAN; TYPICAL], |cells| cells.map(|cell| cell.unwrap_or(f64::NAN)))
    }
}
