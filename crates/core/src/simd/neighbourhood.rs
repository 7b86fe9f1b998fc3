//! Kernels that weigh a row's neighbours by their squared distances.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{MAX_LANES, Real};

/// Squared distances from `low` to `high`, both included, and the rows that share the query's class.
#[derive(Clone, Default)]
pub(crate) struct Bracket<T> {
    pub low: T,
    pub high: T,
    pub class_rows: Range<usize>,
}

/// What a scan has seen of one query's distances. A row's weight is 1 / (1 + its distance).
#[derive(Default)]
pub(crate) struct Gathered<T> {
    /// The weight of all rows.
    pub weight: f64,
    /// The number of rows below the bracket.
    pub n_below: usize,
    /// The weight of the rows below the bracket that share the query's class.
    pub class_weight_below: f64,
    n_within: usize,
    distances: Vec<T>,
    /// Row numbers, held as floats so that one mask compresses them along with the distances.
    rows: Vec<T>,
}

impl<T: Real> Gathered<T> {
    /// Forgets what it saw and keeps its memory.
    pub(crate) fn clear(&mut self) {
        (self.weight, self.n_below, self.class_weight_below, self.n_within) = (0.0, 0, 0.0, 0);
    }

    /// The squared distances within the bracket.
    pub(crate) fn distances(&self) -> &[T] {
        &self.distances[..self.n_within]
    }

    /// The rows within the bracket.
    pub(crate) fn rows(&self) -> &[T] {
        &self.rows[..self.n_within]
    }

    /// Scans the squared distances to the rows from `first` on. Their number is a multiple of the lanes.
    pub(crate) fn scan(&mut self, bracket: &Bracket<T>, first: usize, distances: &[T]) {
        self.reserve(distances.len());
        with_simd!(simd => scan(simd, self, bracket, distances, Consecutive(first)));
    }

    /// Scans what `wider` holds within its bracket.
    pub(crate) fn rescan(&mut self, bracket: &Bracket<T>, wider: &mut Self) {
        let padded = wider.n_within.next_multiple_of(MAX_LANES);
        wider.distances[wider.n_within..padded].fill(T::INFINITY);
        self.reserve(padded);
        with_simd!(simd => scan(simd, self, bracket, &wider.distances[..padded], &wider.rows[..padded]));
    }

    fn reserve(&mut self, more: usize) {
        let needed = self.n_within + more + MAX_LANES;
        if self.distances.len() < needed {
            self.distances.resize(needed, T::ZERO);
            self.rows.resize(needed, T::ZERO);
        }
    }
}

/// Where a scan finds the row numbers of its distances.
trait RowNumbers<T: Real>: Copy {
    fn at<S: Simd>(self, simd: S, offset: usize, previous: T::Vector<S>) -> T::Vector<S>;
    fn before_first<S: Simd>(self, simd: S) -> T::Vector<S>;
}

#[derive(Clone, Copy)]
struct Consecutive(usize);

impl<T: Real> RowNumbers<T> for Consecutive {
    #[inline(always)]
    fn at<S: Simd>(self, _: S, _: usize, previous: T::Vector<S>) -> T::Vector<S> {
        previous + T::narrow(T::Vector::<S>::LEN as f64)
    }

    #[inline(always)]
    fn before_first<S: Simd>(self, simd: S) -> T::Vector<S> {
        let lanes = T::Vector::<S>::LEN;
        let mut offsets = [T::ZERO; MAX_LANES];
        for (lane, offset) in offsets.iter_mut().enumerate() {
            *offset = T::narrow(lane as f64 - lanes as f64);
        }
        T::Vector::<S>::from_slice(simd, &offsets[..lanes]) + T::narrow(self.0 as f64)
    }
}

impl<T: Real> RowNumbers<T> for &[T] {
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, offset: usize, _: T::Vector<S>) -> T::Vector<S> {
        T::Vector::<S>::from_slice(simd, &self[offset..][..T::Vector::<S>::LEN])
    }

    #[inline(always)]
    fn before_first<S: Simd>(self, simd: S) -> T::Vector<S> {
        T::Vector::<S>::splat(simd, T::ZERO)
    }
}

#[inline(always)]
fn scan<S: Simd, T: Real>(
    simd: S,
    gathered: &mut Gathered<T>,
    bracket: &Bracket<T>,
    distances: &[T],
    numbers: impl RowNumbers<T>,
) {
    // Sums move to `f64` after this many vectors, which bounds their rounding error at any row count.
    const RUN: usize = 64;
    let lanes = T::Vector::<S>::LEN;
    let (zero, one) = (T::Vector::<S>::splat(simd, T::ZERO), T::Vector::<S>::splat(simd, T::ONE));
    let (low, high) = (T::Vector::<S>::splat(simd, bracket.low), T::Vector::<S>::splat(simd, bracket.high));
    let class_start = T::Vector::<S>::splat(simd, T::narrow(bracket.class_rows.start as f64));
    let class_end = T::Vector::<S>::splat(simd, T::narrow(bracket.class_rows.end as f64));
    let (kept_distances, kept_rows) = (&mut gathered.distances[..], &mut gathered.rows[..]);
    let (mut n_below, mut n_within) = (gathered.n_below, gathered.n_within);
    let (mut rows, mut offset) = (numbers.before_first(simd), 0);
    for run in distances.chunks(RUN * lanes) {
        let (mut total, mut class_below) = (zero, zero);
        for chunk in run.chunks_exact(lanes) {
            rows = numbers.at(simd, offset, rows);
            offset += lanes;
            let squared = T::Vector::<S>::from_slice(simd, chunk);
            let weight = one / (one + squared.sqrt());
            let below = squared.simd_lt(low);
            let within = squared.simd_le(high) & !below;
            total += weight;
            class_below += (below & rows.simd_ge(class_start) & rows.simd_lt(class_end)).select(weight, zero);
            squared.compress(within).store_slice(&mut kept_distances[n_within..][..lanes]);
            rows.compress(within).store_slice(&mut kept_rows[n_within..][..lanes]);
            n_below += below.to_bitmask().count_ones() as usize;
            n_within += within.to_bitmask().count_ones() as usize;
        }
        gathered.weight += total.reduce_sum().into();
        gathered.class_weight_below += class_below.reduce_sum().into();
    }
    (gathered.n_below, gathered.n_within) = (n_below, n_within);
}
