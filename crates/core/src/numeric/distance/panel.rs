//! Rows laid out for the distance pass.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::numeric::Matrix;
use crate::numeric::simd::{Metric, OnGrid, Real, STRIP, fill_row, relax, tile_rows};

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
        let mut panel = Self::zeros(rows.len(), centre.len());
        let mut gathered = Vec::with_capacity(STRIP);
        for strip in panel.values[panel.start..].chunks_exact_mut(panel.strip_length) {
            gathered.clear();
            gathered.extend(rows.by_ref().take(STRIP));
            for (column, (cells, centre)) in strip.chunks_exact_mut(STRIP).zip(centre).enumerate() {
                cells
                    .iter_mut()
                    .zip(&gathered)
                    .for_each(|(cell, row)| *cell = T::narrow(row[column] - centre));
            }
        }
        panel
    }

    fn zeros(n_rows: usize, n_columns: usize) -> Self {
        let strip_length = STRIP * n_columns.max(1);
        let values = vec![T::ZERO; n_rows.div_ceil(STRIP) * strip_length + 64];
        Self { start: values.as_ptr().align_offset(64).min(64), values, n_rows, strip_length }
    }

    /// Where a row's cells are.
    fn places(&self, row: usize) -> impl Iterator<Item = usize> + use<T> {
        let first = self.start + row / STRIP * self.strip_length + row % STRIP;
        (first..first + self.strip_length).step_by(STRIP)
    }

    /// Only these rows.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let mut panel = Self::zeros(rows.len(), self.n_columns());
        for (index, &row) in rows.iter().enumerate() {
            panel
                .places(index)
                .zip(self.places(row))
                .for_each(|(to, from)| panel.values[to] = self.values[from]);
        }
        panel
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

impl Panel<f32> {
    /// These rows less `centre`, rounded to multiples of `step`, as [`OnGrid`] takes them.
    pub(crate) fn on_grid<'a>(
        rows: impl ExactSizeIterator<Item = &'a [f64]>,
        centre: &[f64],
        step: f64,
    ) -> Self {
        let (mut panel, mut steps) =
            (Self::zeros(rows.len(), OnGrid::packed_width(centre.len())), Vec::new());
        for (index, row) in rows.enumerate() {
            steps.clear();
            steps
                .extend(row.iter().zip(centre).map(|(value, centre)| OnGrid::round((value - centre) / step)));
            panel
                .places(index)
                .zip(OnGrid::pack(&steps, step))
                .for_each(|(place, cell)| panel.values[place] = cell);
        }
        panel
    }
}

impl Panel<f64> {
    /// The edges of a minimum spanning tree, by Prim's algorithm from the first row.
    pub(crate) fn spanning_tree<M: Metric>(mut self) -> Vec<(usize, usize)> {
        let mut rows = Vec::from_iter(0..self.n_rows);
        let (mut reach, mut parents) = (vec![f64::INFINITY; rows.len()], vec![0.0; rows.len()]);
        let (mut edges, mut newest) = (Vec::new(), 0);
        while rows.len() > 1 {
            let mut distances = vec![0.0; self.padded_rows()];
            reach.resize(distances.len(), f64::NAN);
            parents.resize(distances.len(), f64::NAN);
            // Rows that have joined the tree are cleared out from time to time, which halves the work.
            for _ in 0..(rows.len() / 8).max(2 * STRIP).min(rows.len() - 1) {
                crate::base::runtime::checkpoint();
                reach[newest] = f64::NAN;
                self.distances_from::<M>(newest, &mut distances);
                newest = relax(&mut reach, &mut parents, &distances, rows[newest] as f64);
                edges.push((parents[newest] as usize, rows[newest]));
            }
            let left = Vec::from_iter((0..rows.len()).filter(|&place| !reach[place].is_nan()));
            [reach, parents] = [reach, parents].map(|all| left.iter().map(|&place| all[place]).collect());
            rows = left.iter().map(|&place| rows[place]).collect();
            (self, newest) = (self.select(&left), left.partition_point(|&place| place < newest));
        }
        edges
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
