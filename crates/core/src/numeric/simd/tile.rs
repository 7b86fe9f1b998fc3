//! The register tile of the distance pass.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Real;

/// The rows of one strip. A strip holds its first column for all these rows, then its second, and so on.
pub(crate) const STRIP: usize = 32;

/// The fewest query rows of one tile.
pub(super) const GROUP: usize = 8;

/// Wide rows are taken this many columns at a time, which stay in the first-level cache while a tile uses them.
const BLOCK: usize = 64;

/// A distance that is a sum over columns.
///
/// Differences are taken directly. Deriving them from norms and a dot product would be faster, but loses
/// the exact zeros and ties that the measures depend on.
pub(crate) trait Metric {
    const IS_SQUARED: bool = false;

    /// The compiler does not know that `one` is 1.
    fn accumulate<S: Simd, T: Real>(sum: T::Vector<S>, difference: T::Vector<S>, one: T) -> T::Vector<S>;
}

/// The square of the Euclidean distance.
pub(crate) struct SquaredEuclidean;

impl Metric for SquaredEuclidean {
    const IS_SQUARED: bool = true;

    #[inline(always)]
    fn accumulate<S: Simd, T: Real>(sum: T::Vector<S>, difference: T::Vector<S>, _: T) -> T::Vector<S> {
        difference.mul_add(difference, sum)
    }
}

/// Gower's distance times the number of columns, for numbers that span 0 to 1 and categories as whole numbers.
pub(crate) struct Gower;

impl Metric for Gower {
    #[inline(always)]
    fn accumulate<S: Simd, T: Real>(sum: T::Vector<S>, difference: T::Vector<S>, _: T) -> T::Vector<S> {
        sum + difference.abs().min(T::ONE)
    }
}

/// The sum of absolute differences. It is [`Gower`] where no column is categorical, and takes one step less.
pub(crate) struct Manhattan;

impl Metric for Manhattan {
    #[inline(always)]
    fn accumulate<S: Simd, T: Real>(sum: T::Vector<S>, difference: T::Vector<S>, one: T) -> T::Vector<S> {
        // The same sum, but the multipliers take it, while the adders are busy with differences.
        difference.abs().mul_add(one, sum)
    }
}

/// How many queries a tile should have, in strips of this many values. Wide references come from far caches, so all
/// queries of a strip share each visit.
pub(crate) fn tile_rows(strip_length: usize) -> usize {
    if strip_length > BLOCK * STRIP { STRIP } else { GROUP }
}

/// A way to compute many distances at once.
pub(crate) trait Tiles<T> {
    /// Writes the distances from these `rows` of the strip `queries`, a multiple of eight, to every row of the whole
    /// strips `references`: one row of `out` for each query.
    fn fill(queries: &[T], rows: Range<usize>, references: &[T], out: &mut [T]);
}

impl<T: Real, M: Metric> Tiles<T> for M {
    fn fill(queries: &[T], rows: Range<usize>, references: &[T], out: &mut [T]) {
        with_simd!(simd => {
            // Sixteen sums fit the 32 registers of AVX-512 and NEON; the other sets have room for eight.
            if has_many_registers(simd) {
                fill::<_, T, M, GROUP>(simd, queries, rows, references, out);
            } else {
                fill::<_, T, M, { GROUP / 2 }>(simd, queries, rows, references, out);
            }
        });
    }
}

/// Writes the distances from one row of the strip `queries`.
pub(crate) fn fill_row<T: Real, M: Metric>(queries: &[T], row: usize, references: &[T], out: &mut [T]) {
    with_simd!(simd => fill_strips::<_, T, M>(simd, queries, row, references, out));
}

#[inline(always)]
pub(super) fn has_many_registers<S: Simd>(_: S) -> bool {
    S::f32s::LEN == 16 || cfg!(target_arch = "aarch64")
}

/// The `N` cells of a strip's column from `first` on, a multiple of `N`. The remainder spares a check of the bounds.
#[inline(always)]
pub(super) fn group_at<T, const N: usize>(column: &[T; STRIP], first: usize) -> &[T; N] {
    &column.as_chunks().0[first % STRIP / N]
}

#[inline(always)]
fn fill<S: Simd, T: Real, M: Metric, const N: usize>(
    simd: S,
    queries: &[T],
    rows: Range<usize>,
    references: &[T],
    out: &mut [T],
) {
    let width = out.len() / rows.len();
    for (index, strip) in references.chunks_exact(queries.len()).enumerate() {
        for (block, columns) in queries.chunks(BLOCK * STRIP).zip(strip.chunks(BLOCK * STRIP)).enumerate() {
            for part in 0..rows.len() / N {
                let out = &mut out[part * N * width + index * STRIP..];
                fill_rows::<S, T, M, N>(simd, columns, rows.start + part * N, (out, width), block > 0);
            }
        }
    }
}

/// Sums over one block of the columns of two strips, going on from what `out` holds if `resumes`.
#[inline(always)]
fn fill_rows<S: Simd, T: Real, M: Metric, const N: usize>(
    simd: S,
    (queries, references): (&[T], &[T]),
    first: usize,
    (out, width): (&mut [T], usize),
    resumes: bool,
) {
    let (lanes, one) = (T::Vector::<S>::LEN, std::hint::black_box(T::ONE));
    for pair in 0..STRIP / (2 * lanes) {
        let lane = 2 * lanes * pair;
        let mut sums = [[T::Vector::<S>::splat(simd, T::ZERO); 2]; N];
        if resumes {
            for (row, sums) in sums.iter_mut().enumerate() {
                let (left, right) = out[row * width + lane..][..2 * lanes].split_at(lanes);
                *sums = [T::Vector::<S>::from_slice(simd, left), T::Vector::<S>::from_slice(simd, right)];
            }
        }
        for (query, reference) in queries.as_chunks::<STRIP>().0.iter().zip(references.as_chunks::<STRIP>().0)
        {
            let left = T::Vector::<S>::from_slice(simd, &reference[lane..][..lanes]);
            let right = T::Vector::<S>::from_slice(simd, &reference[lane + lanes..][..lanes]);
            for (sums, &value) in sums.iter_mut().zip(group_at::<_, N>(query, first)) {
                let value = T::Vector::<S>::splat(simd, value);
                sums[0] = M::accumulate::<S, T>(sums[0], left - value, one);
                sums[1] = M::accumulate::<S, T>(sums[1], right - value, one);
            }
        }
        for (row, sums) in sums.iter().enumerate() {
            let out = &mut out[row * width + lane..][..2 * lanes];
            sums[0].store_slice(&mut out[..lanes]);
            sums[1].store_slice(&mut out[lanes..]);
        }
    }
}

/// One query has too few sums to hide their latency in a pair of vectors, so it takes a whole strip at a time.
#[inline(always)]
fn fill_strips<S: Simd, T: Real, M: Metric>(
    simd: S,
    queries: &[T],
    row: usize,
    references: &[T],
    out: &mut [T],
) {
    let (lanes, one) = (T::Vector::<S>::LEN, std::hint::black_box(T::ONE));
    for (strip, out) in references.chunks_exact(queries.len()).zip(out.as_chunks_mut::<STRIP>().0) {
        let mut sums = [T::Vector::<S>::splat(simd, T::ZERO); STRIP / 2];
        for (query, reference) in queries.as_chunks::<STRIP>().0.iter().zip(strip.as_chunks::<STRIP>().0) {
            let value = T::Vector::<S>::splat(simd, query[row % STRIP]);
            for (index, sum) in sums[..STRIP / lanes].iter_mut().enumerate() {
                let reference = T::Vector::<S>::from_slice(simd, &reference[index * lanes..][..lanes]);
                *sum = M::accumulate::<S, T>(*sum, reference - value, one);
            }
        }
        for (index, sum) in sums[..STRIP / lanes].iter().enumerate() {
            sum.store_slice(&mut out[index * lanes..][..lanes]);
        }
    }
}
