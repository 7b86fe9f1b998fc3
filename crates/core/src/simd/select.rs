//! Order statistics by a quickselect whose partitions are vector compressions.

use fearless_simd::prelude::*;

use super::{MAX_LANES, Real};

/// At this size a scalar selection is as fast.
const SMALL: usize = 16;

/// Scratch space for finding order statistics.
#[derive(Default)]
pub(crate) struct Selection<T> {
    buffers: [Vec<T>; 3],
}

impl<T: Real> Selection<T> {
    /// The value that would stand at position `rank` if `values`, which hold no NaN, were sorted.
    pub(crate) fn nth(&mut self, values: &[T], rank: usize) -> T {
        assert!(rank < values.len(), "the rank is that of a value");
        for buffer in &mut self.buffers {
            if buffer.len() < values.len() + MAX_LANES {
                buffer.resize(values.len() + MAX_LANES, T::ZERO);
            }
        }
        let [current, below, above] = &mut self.buffers;
        current[..values.len()].copy_from_slice(values);
        with_simd!(simd => select(simd, [&mut current[..], &mut below[..], &mut above[..]], values.len(), rank))
    }
}

#[inline(always)]
fn select<S: Simd, T: Real>(simd: S, buffers: [&mut [T]; 3], mut length: usize, mut rank: usize) -> T {
    let lanes = T::Vector::<S>::LEN;
    let [mut current, mut below, mut above] = buffers;
    // Unlucky pivots hand over to the scalar selection, whose worst case is linear.
    let mut rounds_left = 48;
    while length > SMALL && rounds_left > 0 {
        rounds_left -= 1;
        let pivot =
            median_of_three(current[length / 6], current[length / 2], current[length - 1 - length / 6]);
        // Padding with the pivot fills the last vector with values that go to neither side.
        let pivots = T::Vector::<S>::splat(simd, pivot);
        pivots.store_slice(&mut current[length..][..lanes]);
        let (mut n_below, mut n_above) = (0, 0);
        for chunk in current[..length.next_multiple_of(lanes)].chunks_exact(lanes) {
            let values = T::Vector::<S>::from_slice(simd, chunk);
            let (is_below, is_above) = (values.simd_lt(pivots), values.simd_gt(pivots));
            values.compress(is_below).store_slice(&mut below[n_below..][..lanes]);
            values.compress(is_above).store_slice(&mut above[n_above..][..lanes]);
            n_below += is_below.to_bitmask().count_ones() as usize;
            n_above += is_above.to_bitmask().count_ones() as usize;
        }
        if rank < n_below {
            std::mem::swap(&mut current, &mut below);
            length = n_below;
        } else if rank >= length - n_above {
            std::mem::swap(&mut current, &mut above);
            rank -= length - n_above;
            length = n_above;
        } else {
            return pivot;
        }
    }
    select_scalar(&mut current[..length], rank)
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
    use crate::statistics::sorted;

    #[test]
    fn agrees_with_sorting() {
        crate::runtime::at_every_simd_level(|| {
            let mut stream = crate::random::stream(0, "test", 0);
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
