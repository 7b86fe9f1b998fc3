//! Order statistics by a quickselect whose partitions are vector compressions.

use fearless_simd::prelude::*;

use super::{MAX_LANES, Real};

/// At this size a scalar selection is as fast.
const SMALL: usize = 4;

/// Scratch space for finding order statistics.
#[derive(Default)]
pub(crate) struct Selection<T> {
    kept: Vec<T>,
}

impl<T: Real> Selection<T> {
    /// The value that would stand at position `rank` if `values`, which hold no NaN, were sorted.
    pub(crate) fn nth(&mut self, values: &[T], rank: usize) -> T {
        assert!(rank < values.len(), "the rank is that of a value");
        self.kept.clear();
        self.kept.extend_from_slice(values);
        self.kept.extend([T::ZERO; MAX_LANES]);
        with_simd!(simd => select(simd, &mut self.kept, values.len(), rank))
    }
}

#[inline(always)]
fn select<S: Simd, T: Real>(simd: S, kept: &mut [T], mut length: usize, mut rank: usize) -> T {
    let lanes = T::Vector::<S>::LEN;
    // Unlucky pivots hand over to the scalar selection, whose worst case is linear.
    let mut rounds_left = 48;
    while length > SMALL && rounds_left > 0 {
        rounds_left -= 1;
        let pivot = median_of_three(kept[length / 6], kept[length / 2], kept[length - 1 - length / 6]);
        // Padding with the pivot fills the last vector with values that go to neither side.
        let pivots = T::Vector::<S>::splat(simd, pivot);
        pivots.store_slice(&mut kept[length..][..lanes]);
        let padded = &mut kept[..length.next_multiple_of(lanes)];
        let mut n_below = 0;
        for chunk in padded.chunks_exact(lanes) {
            n_below +=
                T::Vector::<S>::from_slice(simd, chunk).simd_lt(pivots).to_bitmask().count_ones() as usize;
        }
        if rank < n_below {
            length = keep_side::<S, T, true>(simd, padded, pivots);
        } else {
            let n_above = keep_side::<S, T, false>(simd, padded, pivots);
            let Some(above) = rank.checked_sub(length - n_above) else { return pivot };
            (length, rank) = (n_above, above);
        }
    }
    select_scalar(&mut kept[..length], rank)
}

/// Moves the values below the pivot, or else those above it, to the front. Returns their number.
#[inline(always)]
fn keep_side<S: Simd, T: Real, const BELOW: bool>(simd: S, values: &mut [T], pivots: T::Vector<S>) -> usize {
    let (lanes, mut n_kept) = (T::Vector::<S>::LEN, 0);
    for index in 0..values.len() / lanes {
        let vector = T::Vector::<S>::from_slice(simd, &values[index * lanes..][..lanes]);
        let wanted = if BELOW { vector.simd_lt(pivots) } else { vector.simd_gt(pivots) };
        vector.compress(wanted).store_slice(&mut values[n_kept..][..lanes]);
        n_kept += wanted.to_bitmask().count_ones() as usize;
    }
    n_kept
}

fn select_scalar<T: Real>(values: &mut [T], rank: usize) -> T {
    *values.select_nth_unstable_by(rank, |&a, &b| a.into().total_cmp(&b.into())).1
}

#[inline(always)]
fn median_of_three<T: Real>(a: T, b: T, c: T) -> T {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    let capped = if c < high { c } else { high };
    if capped > low { capped } else { low }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::statistics::sorted;

    #[test]
    fn agrees_with_sorting() {
        crate::base::runtime::at_every_simd_level(|| {
            let mut stream = crate::base::random::stream(0, "test", 0);
            for (length, distinct) in [(1, 5), (17, 3), (100, 1), (333, 7), (2500, 100_000)] {
                let values: Vec<f64> = (0..length).map(|_| stream.random_range(0..distinct).into()).collect();
                let narrow: Vec<f32> = values.iter().map(|&value| value as f32).collect();
                for (rank, expected) in
                    sorted(values.clone()).into_iter().enumerate().step_by(1 + length / 40)
                {
                    assert_eq!(Selection::default().nth(&values, rank), expected);
                    assert_eq!(Selection::default().nth(&narrow, rank), expected as f32);
                }
            }
        });
    }
}
