//! What a model keeps of its training rows: enough to notice new rows that are unlike them, or the very same.

use std::borrow::{Borrow, Cow};
use std::collections::BTreeMap;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::contributions::ORDERS;
use crate::base::random::{permutation, stream};
use crate::data::table::{Column, MISSING, OTHER_LEVEL, Values};
use crate::data::{Task, row_hashes};
use crate::diagnostics::drift::{MIN_SHIFT, Sketch};
use crate::numeric::Matrix;
use crate::numeric::statistics::sorted;

/// Numbers are cut at their deciles and ends.
const CUTS: usize = 11;

/// [`ORDERS`] cells stand for a column, or so many times that in a table of many rows and few columns.
const FINER: usize = 3;
const MANY_ROWS: usize = 500;
const FEW_COLUMNS: usize = 256;

/// The least so many hashes of rows are kept, which makes them a random sample that any other table can draw too.
const HASHES: usize = 2048;

/// Fewer rows than this say nothing of their source.
const MIN_ROWS: usize = 30;

/// A number is far if it lies beyond the training rows' by this share of their span.
const FAR: f64 = 0.5;

/// The distribution of each feature, and a sample of the rows' hashes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TrainingSummary {
    sketches: Vec<Sketch>,
    /// For each feature, its cells at evenly spaced ranks; `None` for a missing value.
    typical: Vec<Vec<Option<f64>>>,
    /// Distinct and rising.
    hashes: Vec<u32>,
    /// The share of rows whose features another row has too.
    repeated: f64,
}

/// New rows so far, in the bins of a summary.
#[derive(Debug, Default)]
pub struct DriftCounts {
    counts: Vec<Vec<usize>>,
    n_rows: usize,
    /// For each column that has one, the first far number among the first few rows.
    far: BTreeMap<usize, Far>,
}

/// A number that is far outside those of the training rows.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Far {
    /// The position of its column.
    pub column: usize,
    /// Its row, counted from 0.
    pub row: usize,
    /// The number.
    pub value: f64,
    /// The least and the greatest of the training rows.
    pub span: [f64; 2],
}

impl DriftCounts {
    /// If the rows are too few to show drift: the first far number of each column.
    pub fn far(&self) -> Vec<Far> {
        self.far.values().copied().filter(|_| self.n_rows < MIN_ROWS).collect()
    }
}

/// A feature as a schema would read its rows again, to which the pooled levels are unknown.
fn as_read(column: &Column) -> Cow<'_, Column> {
    let Values::Categorical { codes, levels } = &column.values else { return Cow::Borrowed(column) };
    let other = levels.iter().position(|level| level == OTHER_LEVEL);
    let codes = codes.iter().map(|&code| if Some(code as usize) == other { MISSING } else { code }).collect();
    Cow::Owned(column.with_values(Values::Categorical { codes, levels: levels.clone() }))
}

fn short_hashes(features: &[impl Borrow<Column>]) -> Vec<u32> {
    let features = Vec::from_iter(features.iter().map(Borrow::borrow));
    let hashes = if features.is_empty() { Vec::new() } else { row_hashes(&features) };
    hashes.into_iter().map(|hash| (hash >> 32) as u32).collect()
}

impl TrainingSummary {
    /// The summary of a task's features.
    pub fn of(task: &Task) -> Self {
        let is_finer = task.n_rows() >= MANY_ROWS && task.features().len() <= FEW_COLUMNS;
        let n_typical = ORDERS * if is_finer { FINER } else { 1 };
        let of_column = |column: &Column| {
            let rising = sorted(column.cells().filter(|cell| !cell.is_nan()));
            let at = |place: usize| rising.get((2 * place + 1) * column.n_rows() / (2 * n_typical)).copied();
            let sketch = match &column.values {
                Values::Numeric(_) => Sketch::of_numbers(&rising, column.n_rows(), CUTS),
                Values::Categorical { codes, levels } => {
                    Sketch::of_levels(codes, levels.len(), 1 + usize::from(task.pools_lone_levels))
                }
            };
            (sketch, (0..n_typical).map(at).collect::<Vec<_>>())
        };
        let features = Vec::from_iter(task.features().iter().map(as_read));
        let (sketches, typical) = features.par_iter().map(|column| of_column(column)).unzip();
        let mut hashes = short_hashes(&features);
        hashes.par_sort_unstable();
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
            && self.typical.iter().zip(columns).all(|(cells, column)| {
                let is_cell =
                    |cell: &f64| column.is_numeric() || (0.0..column.n_levels() as f64).contains(cell);
                (1..=FINER * ORDERS).contains(&cells.len())
                    && cells.len() == self.typical[0].len()
                    && cells.iter().flatten().all(is_cell)
            })
            && self.sketches.iter().zip(columns).all(|(sketch, column)| sketch.is_sound(column))
    }

    /// Counts a batch of rows, as the model's schema has read them.
    pub fn count(&self, columns: &[Column], new_rows: &mut DriftCounts) {
        let n_rows = columns.first().map_or(0, Column::n_rows);
        if new_rows.counts.is_empty() {
            new_rows.counts = self.sketches.iter().map(Sketch::blank).collect();
        }
        let is_small = new_rows.n_rows + n_rows < MIN_ROWS;
        for (position, ((sketch, column), counts)) in
            self.sketches.iter().zip(columns).zip(&mut new_rows.counts).enumerate()
        {
            sketch.count(column.cells(), counts);
            let Some(&[least, .., greatest]) = sketch.cuts().filter(|_| is_small) else { continue };
            let reach = FAR * (greatest - least);
            if let Some(row) = column.cells().position(|cell| cell < least - reach || cell > greatest + reach)
            {
                let far = Far {
                    column: position,
                    row: new_rows.n_rows + row,
                    value: column.cell(row),
                    span: [least, greatest],
                };
                new_rows.far.entry(position).or_insert(far);
            }
        }
        new_rows.n_rows += n_rows;
    }

    /// Whether the outputs of a model of such columns clearly change when the ones at these positions do. It is tried
    /// on made-up rows, whose cells are drawn from all over the training rows' range.
    pub fn matters(
        &self,
        outputs: &dyn Fn(&[&Column]) -> Matrix,
        columns: &[Column],
        positions: &[usize],
    ) -> bool {
        const ROWS: usize = 128;
        // The change, as a share of that between two such rows.
        const CLEAR: f64 = 0.03;
        let draw = |position: usize, round: usize| {
            let (column, random) = (&columns[position], &mut stream(round as u64, "made-up rows", position));
            let values = match &column.values {
                Values::Numeric(_) => {
                    // A column of numbers without a sketch is an exposure.
                    let cuts =
                        self.sketches.get(position).map_or(&[1.0][..], |own| own.cuts().unwrap_or_default());
                    Values::Numeric(
                        (0..ROWS).map(|_| cuts.choose(random).copied().unwrap_or(f64::NAN)).collect(),
                    )
                }
                Values::Categorical { levels, .. } => {
                    let mut code = || {
                        if levels.is_empty() { MISSING } else { random.random_range(0..levels.len() as u32) }
                    };
                    Values::Categorical { codes: (0..ROWS).map(|_| code()).collect(), levels: Vec::new() }
                }
            };
            column.with_values(values)
        };
        let with = |round: &dyn Fn(usize) -> usize| {
            outputs(&Vec::from_iter(&Vec::from_iter(
                (0..columns.len()).map(|position| draw(position, round(position))),
            )))
        };
        let first = with(&|_| 0);
        let change = |other: Matrix| {
            first.values().iter().zip(other.values()).map(|(a, b)| (a - b).abs()).sum::<f64>()
        };
        change(with(&|position| usize::from(positions.contains(&position)))) > CLEAR * change(with(&|_| 1))
    }

    /// The positions of the columns that are clearly unlike the training rows', with their shifts, the largest first.
    pub fn drifted(&self, new_rows: &DriftCounts) -> Vec<(usize, f64)> {
        let distances =
            self.sketches.iter().zip(&new_rows.counts).map(|(sketch, counts)| sketch.distance(counts));
        let alarming = distances.enumerate().filter(|(_, own)| {
            new_rows.n_rows >= MIN_ROWS && own.is_alarming(MIN_SHIFT, self.sketches.len())
        });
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

    /// Made-up rows of such columns, each of which has its typical cells in an order of its own. The first [`ORDERS`] rows
    /// alone span each column too. Without a summary, and in a column of text, the cells are missing.
    pub fn background(summary: Option<&Self>, columns: &[Column]) -> Vec<Column> {
        let typical = summary.map_or(&[][..], |summary| &summary.typical);
        let n_rows = typical.first().map_or(ORDERS, Vec::len);
        let of_column = |(position, column): (usize, &Column)| {
            let mut ranks = permutation(n_rows, &mut stream(0, "background", position));
            ranks.sort_by_key(|rank| n_rows > ORDERS && rank % FINER != FINER / 2);
            column.with_cells(
                ranks
                    .into_iter()
                    .map(|rank| typical.get(position).and_then(|cells| cells[rank]).unwrap_or(f64::NAN)),
            )
        };
        columns.iter().enumerate().map(of_column).collect()
    }
}
