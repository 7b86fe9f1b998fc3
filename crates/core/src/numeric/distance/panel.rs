//! Rows laid out for the distance pass.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::numeric::Matrix;
use crate::numeric::simd::{Metric, Real, STRIP, fill_row, relax, tile_rows};

/// Rows in strips of [`STRIP`], each strip column by column, so that a vector holds one column of many rows.
pub(crate) struct Panel<T> {
    values: Vec<T>,
    /// Where the first strip starts: on a cache line, so that no load straddles two.
    start: usize,
    n_rows: usize,
    strip_length: usize,
}

impl<T: Real> Panel<T> {
    /// All rows of the matrix.
    pub(crate) fn of(x: &Matrix) -> Self {
        Self::from_rows(x.rows(), &vec![0.0; x.n_columns()])
    }

    /// These rows less `centre`. Centring changes no distance, and spares digits when `T` is narrow.
    pub(crate) fn from_rows<'a>(mut rows: impl ExactSizeIterator<Item = &'a [f64]>, centre: &[f64]) -> Self {
        let (n_rows, strip_length) = (rows.len(), STRIP * centre.len().max(1));
        let mut values = vec![T::ZERO; n_rows.div_ceil(STRIP) * strip_length + 64];
        let start = values.as_ptr().align_offset(64).min(64);
        let mut gathered = Vec::with_capacity(STRIP);
        for strip in values[start..].chunks_exact_mut(strip_length) {
            gathered.clear();
            gathered.extend(rows.by_ref().take(STRIP));
            for (column, (cells, centre)) in strip.chunks_exact_mut(STRIP).zip(centre).enumerate() {
                cells
                    .iter_mut()
                    .zip(&gathered)
                    .for_each(|(cell, row)| *cell = T::narrow(row[column] - centre));
            }
        }
        Self { values, start, n_rows, strip_length }
    }

    pub(crate) fn n_rows(&self) -> usize {
        self.n_rows
    }

    pub(crate) fn n_columns(&self) -> usize {
        self.strip_length / STRIP
    }

    pub(crate) fn to_matrix(&self) -> Matrix {
        let cell = |row: usize, column: usize| {
            self.strips(row / STRIP..row / STRIP + 1)[column * STRIP + row % STRIP].into()
        };
        Matrix::from_fn(self.n_rows, self.n_columns(), cell)
    }

    /// The rows, rounded up to whole strips.
    pub(crate) fn padded_rows(&self) -> usize {
        self.n_strips() * STRIP
    }

    /// Writes the distances from one row to all, for work that cannot know which rows it will need.
    pub(crate) fn distances_from<M: Metric>(&self, row: usize, out: &mut [T]) {
        let strip = row / STRIP;
        fill_row::<T, M>(self.strips(strip..strip + 1), row % STRIP, self.strips(0..self.n_strips()), out);
    }

    pub(super) fn tile_rows(&self) -> usize {
        tile_rows(self.strip_length)
    }

    pub(super) fn n_strips(&self) -> usize {
        self.n_rows.div_ceil(STRIP)
    }

    pub(super) fn strips(&self, strips: Range<usize>) -> &[T] {
        &self.values[self.start..][strips.start * self.strip_length..strips.end * self.strip_length]
    }
}

impl Panel<f64> {
    /// The edges of a minimum spanning tree, by Prim's algorithm from the first row.
    pub(crate) fn spanning_tree<M: Metric>(&self) -> Vec<(usize, usize)> {
        let mut reach = vec![f64::INFINITY; self.padded_rows()];
        reach[self.n_rows..].fill(f64::NAN);
        let (mut distances, mut parents, mut newest) = (reach.clone(), reach.clone(), 0);
        let next_edge = |_| {
            crate::base::runtime::checkpoint();
            reach[newest] = f64::NAN;
            self.distances_from::<M>(newest, &mut distances);
            newest = relax(&mut reach, &mut parents, &distances, newest as f64);
            (parents[newest] as usize, newest)
        };
        (1..self.n_rows).map(next_edge).collect()
    }
}

/// A panel is stored as its rows, so that no stored model depends on the layout.
impl<T: Real> Serialize for Panel<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_matrix().serialize(serializer)
    }
}

impl<'de, T: Real> Deserialize<'de> for Panel<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Without values, a matrix could claim any number of rows or columns.
        let rows = Some(Matrix::deserialize(deserializer)?).filter(|rows| !rows.values().is_empty());
        rows.as_ref().map(Self::of).ok_or_else(|| de::Error::custom("there are no rows"))
    }
}
