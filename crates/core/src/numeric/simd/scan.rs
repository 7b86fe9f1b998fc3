//! Scans over one row of distances, and over sets of rows held as bits.

use fearless_simd::{f64x8, prelude::*};

use super::{MAX_LANES, Real};

/// The least value; infinite if there is none.
pub(crate) fn least<T: Real>(values: &[T]) -> T {
    with_simd!(simd => least_of(simd, values))
}

#[inline(always)]
fn least_of<S: Simd, T: Real>(simd: S, values: &[T]) -> T {
    let (lanes, mut least) = (T::Vector::<S>::LEN, [T::Vector::<S>::splat(simd, T::INFINITY); 2]);
    let chunks = values.chunks_exact(2 * lanes);
    let rest = chunks.remainder();
    for chunk in chunks {
        least[0] = least[0].min(T::Vector::<S>::from_slice(simd, &chunk[..lanes]));
        least[1] = least[1].min(T::Vector::<S>::from_slice(simd, &chunk[lanes..]));
    }
    rest.iter().fold(least[0].min(least[1]).reduce_min(), |least, &own| if own < least { own } else { least })
}

/// Of the sums `a[i] + b[i]`: the position of the least, the least, and the next least.
pub(crate) fn two_least(a: &[f64], b: &[f64]) -> (usize, f64, f64) {
    with_simd!(simd => {
        let [mut least, mut next, mut chunk_of_least] = [f64x8::splat(simd, f64::INFINITY); 3];
        for (index, (a, b)) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).enumerate() {
            let sums = f64x8::from_slice(simd, a) + f64x8::from_slice(simd, b);
            chunk_of_least = sums.simd_lt(least).select(f64x8::splat(simd, index as f64), chunk_of_least);
            (least, next) = (least.min(sums), next.min(least.max(sums)));
        }
        let in_lanes = (0..8).filter(|_| a.len() >= 8).map(|lane| 8 * chunk_of_least[lane] as usize + lane);
        let candidates = in_lanes.chain(a.len() / 8 * 8..a.len());
        candidates.fold((0, f64::INFINITY, next.reduce_min()), |(at, least, next), index| {
            let sum = a[index] + b[index];
            if sum < least { (index, sum, next.min(least)) } else { (at, least, next.min(sum)) }
        })
    })
}

/// The sum of the square roots.
pub(crate) fn sum_roots(values: &[f64]) -> f64 {
    with_simd!(simd => sum_of_roots::<_, false>(simd, values))
}

/// The sum of 1 / √value; infinite if a value is zero.
pub(crate) fn sum_inverse_roots(values: &[f64]) -> f64 {
    with_simd!(simd => sum_of_roots::<_, true>(simd, values))
}

#[inline(always)]
fn sum_of_roots<S: Simd, const INVERSE: bool>(simd: S, values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = f64x8::splat(simd, 0.0);
    for chunk in chunks {
        let roots = f64x8::from_slice(simd, chunk).sqrt();
        sums += if INVERSE { roots.recip() } else { roots };
    }
    let mut sum = sums.reduce_sum();
    for value in rest {
        sum += if INVERSE { value.sqrt().recip() } else { value.sqrt() };
    }
    sum
}

pub(crate) fn count_below(values: &[f64], bound: f64) -> usize {
    with_simd!(_ => {
        let mut count = 0;
        for &value in values {
            count += usize::from(value < bound);
        }
        count
    })
}

/// Sets the bit of each value below `bound`.
pub(crate) fn mark_below(values: &[f64], bound: f64, marks: &mut [u64]) {
    with_simd!(simd => {
        for (values, word) in values.chunks(64).zip(marks) {
            let (chunks, rest) = values.as_chunks::<8>();
            for (index, chunk) in chunks.iter().enumerate() {
                *word |= f64x8::from_slice(simd, chunk).simd_lt(bound).to_bitmask() << (8 * index);
            }
            for (index, &value) in rest.iter().enumerate() {
                *word |= u64::from(value < bound) << (8 * chunks.len() + index);
            }
        }
    });
}

/// Calls `visit(position, value)` for the values below `bound`, which `visit` returns anew.
#[inline]
pub(crate) fn each_below<T: Real>(values: &[T], mut bound: T, mut visit: impl FnMut(usize, T) -> T) {
    let (chunks, rest) = values.as_chunks::<MAX_LANES>();
    with_simd!(simd => {
        for (index, chunk) in chunks.iter().enumerate() {
            let mut below = bits_below(simd, chunk, bound);
            while below != 0 {
                let lane = below.trailing_zeros() as usize;
                below &= below - 1;
                if chunk[lane] < bound {
                    bound = visit(MAX_LANES * index + lane, chunk[lane]);
                }
            }
        }
    });
    for (position, &value) in (MAX_LANES * chunks.len()..).zip(rest) {
        if value < bound {
            bound = visit(position, value);
        }
    }
}

#[inline(always)]
fn bits_below<S: Simd, T: Real>(simd: S, values: &[T; MAX_LANES], bound: T) -> u64 {
    let (lanes, bound, mut bits) = (T::Vector::<S>::LEN, T::Vector::<S>::splat(simd, bound), 0);
    for (index, chunk) in values.chunks_exact(lanes).enumerate() {
        bits |= T::Vector::<S>::from_slice(simd, chunk).simd_lt(bound).to_bitmask() << (index * lanes);
    }
    bits
}

/// A step of Prim's algorithm: lowers each `reach` to its distance, noting `from` as its parent. Returns the first
/// position of the least reach. A reach of NaN takes no part, and the length is a multiple of 8.
pub(crate) fn relax(reach: &mut [f64], parents: &mut [f64], distances: &[f64], from: f64) -> usize {
    with_simd!(simd => {
        let (mut least, mut chunk_of_least) = (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, 0.0));
        let chunks = reach.chunks_exact_mut(8).zip(parents.chunks_exact_mut(8)).zip(distances.chunks_exact(8));
        for (index, ((reach, parents), distances)) in chunks.enumerate() {
            let (old, offered) = (f64x8::from_slice(simd, reach), f64x8::from_slice(simd, distances));
            let nearer = offered.simd_lt(old);
            let new = nearer.select(offered, old);
            new.store_slice(reach);
            nearer.select(f64x8::splat(simd, from), f64x8::from_slice(simd, parents)).store_slice(parents);
            let lowest = new.simd_lt(least);
            least = lowest.select(new, least);
            chunk_of_least = lowest.select(f64x8::splat(simd, index as f64), chunk_of_least);
        }
        let positions = chunk_of_least * 8.0 + f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        least.simd_eq(least.reduce_min()).select(positions, f64x8::splat(simd, f64::INFINITY)).reduce_min() as usize
    })
}

#[inline(always)]
fn common(a: &[u64], b: &[u64]) -> usize {
    let mut count = 0;
    for (a, b) in a.iter().zip(b) {
        count += (a & b).count_ones() as usize;
    }
    count
}

/// The size of the intersection of two sets.
pub(crate) fn count_common(a: &[u64], b: &[u64]) -> usize {
    with_simd!(_ => common(a, b))
}

/// How many pairs of the members of `set` are joined, among those rows whose `neighbours` are given.
pub(crate) fn count_joined_pairs(set: &[u64], neighbours: &[Vec<u64>]) -> usize {
    with_simd!(_ => {
        let mut count = 0;
        for (index, (&word, neighbours)) in set.iter().zip(neighbours.chunks(64)).enumerate() {
            let mut left = word;
            // Each pair is counted from its later member.
            while let Some(own) = neighbours.get(left.trailing_zeros() as usize) {
                count += common(&set[..index], own) + (word & !left & own[index]).count_ones() as usize;
                left &= left - 1;
            }
        }
        count
    })
}
