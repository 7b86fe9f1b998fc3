//! The binned columns in groups, and the histograms over them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::data::bins::Binned;
use crate::numeric::simd::ROWS;
use crate::numeric::simd::gains::{Cells, LANES};

const CACHE_LINE: usize = 64;

/// Columns that are summed and scanned together.
pub(super) struct Group {
    /// Positions in [`Layout::columns`].
    pub columns: Range<usize>,
    /// Its part of each plane of a histogram.
    pub bins: Range<usize>,
    /// −1 for each column of numbers, and 0 for each of levels.
    pub ordered: [i32; LANES],
    /// Whether a column of numbers has missing values.
    pub has_missing: bool,
}

pub(super) struct Layout<'a> {
    /// The columns that vary, with their positions in the matrix. Those with most bins come first.
    pub columns: Vec<(usize, Cow<'a, Binned>)>,
    pub groups: Vec<Group>,
    /// The [rows](Self::rows), after so many places that they start a cache line.
    padded: Vec<[u8; LANES]>,
    n_skipped: usize,
    /// The length of one plane of a histogram.
    pub n_bins: usize,
}

impl<'a> Layout<'a> {
    pub(super) fn new(binned: &'a [Binned], max_bins: usize) -> Self {
        let coarse = |(index, column): (usize, &'a Binned)| {
            (index, column.coarser(max_bins).map_or(Cow::Borrowed(column), Cow::Owned))
        };
        let mut columns: Vec<_> =
            binned.par_iter().enumerate().map(coarse).filter(|(_, column)| column.varies()).collect();
        columns.sort_by_key(|(_, column)| std::cmp::Reverse(column.n_bins()));
        let (mut groups, mut n_bins) = (Vec::new(), 0);
        for (index, own) in columns.chunks(LANES).enumerate() {
            groups.push(Group {
                columns: index * LANES..index * LANES + own.len(),
                bins: n_bins..n_bins + own[0].1.n_bins(),
                ordered: std::array::from_fn(|lane| {
                    -i32::from(own.get(lane).is_none_or(|(_, column)| !column.is_category))
                }),
                has_missing: own.iter().any(|(_, column)| column.has_missing() && !column.is_category),
            });
            n_bins += own[0].1.n_bins();
        }
        let length = binned[0].strips.len() * ROWS * groups.len();
        let mut padded = vec![[0; LANES]; length + CACHE_LINE / LANES];
        let n_skipped = padded.as_ptr().addr().wrapping_neg() % CACHE_LINE / LANES;
        padded.truncate(n_skipped + length);
        padded[n_skipped..].par_chunks_mut(ROWS * groups.len().max(1)).with_min_len(64).enumerate().for_each(
            |(strip, rows)| {
                for (index, (_, column)) in columns.iter().enumerate() {
                    let own = rows[index / LANES..].iter_mut().step_by(groups.len());
                    own.zip(column.strips[strip]).for_each(|(bins, bin)| bins[index % LANES] = bin);
                }
            },
        );
        Self { columns, groups, padded, n_skipped, n_bins }
    }

    /// The columns' bins again: row by row, and group by group.
    pub(super) fn rows(&self) -> &[[u8; LANES]] {
        &self.padded[self.n_skipped..]
    }
}

type Shelf = Mutex<Vec<Vec<Cells>>>;

fn open(shelf: &Shelf) -> MutexGuard<'_, Vec<Vec<Cells>>> {
    shelf.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The memory of histograms, which all trees use again. Each thread has its own, so that it stays in one core's cache.
pub(super) struct Shelves(Vec<Shelf>);

/// For each plane, the sums in each bin of each group.
pub(super) struct Histogram<'a> {
    pub cells: Vec<Cells>,
    home: &'a Shelf,
}

impl Shelves {
    pub(super) fn new() -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Shelf::default()).collect())
    }

    pub(super) fn zeros(&self, length: usize) -> Histogram<'_> {
        let home = &self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()];
        let mut cells = open(home).pop().unwrap_or_default();
        cells.clear();
        cells.resize(length, Cells::default());
        Histogram { cells, home }
    }
}

impl Drop for Histogram<'_> {
    fn drop(&mut self) {
        open(self.home).push(std::mem::take(&mut self.cells));
    }
}
