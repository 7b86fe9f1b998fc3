//! Order statistics by a quickselect whose partitions are vector compressions.

use fearless_simd::prelude::*;

use super::{MAX_LANES, Real};

/// At this size a scalar selection is as fast.
const SMALL: usize = 4;

/// From this many values on, a sample first narrows the search to those near the rank.
const MIN_SAMPLED: usize = 1024;
const SAMPLE: usize = 64;

/// Scratch space for finding order statistics.
#[derive(Default)]
pub(crate) struct Selection<T> {
    kept: Vec<T>,
}

impl<T: Real> Selection<T> {
    /// The value that would stand at position `rank` if `values`, which hold no NaN, were sorted.
    pub(crate) fn nth(&mut self, values: &[T], rank: usize) -> T {
        assert!(rank < values.len(), "the rank is that of a value");
        self.kept.resize(self.kept.len().max(values.len() + MAX_LANES), T::ZERO);
        let narrowed = (values.len() >= MIN_SAMPLED).then(|| self.keep_near(values, rank)).flatten();
        let (length, rank) = narrowed.unwrap_or_else(|| {
            self.kept[..values.len()].copy_from_slice(values);
            (values.len(), rank)
        });
        self.select(length, rank)
    }

    fn select(&mut self, length: usize, rank: usize) -> T {
        with_simd!(simd => select(simd, &mut self.kept, length, rank))
    }

    /// Keeps the values that a sample puts near the rank. Returns their number and the rank among them, unless it missed.
    fn keep_near(&mut self, values: &[T], rank: usize) -> Option<(usize, usize)> {
        let share = rank as f64 / values.len() as f64;
        let (expected, margin) =
            (share * SAMPLE as f64, 2.0 * (SAMPLE as f64 * share * (1.0 - share)).sqrt());
        let mut of_sample = |rank: f64| {
            let sample = values.iter().step_by(values.len() / SAMPLE);
            self.kept[..SAMPLE].iter_mut().zip(sample).for_each(|(kept, &value)| *kept = value);
            (0.0..SAMPLE as f64).contains(&rank).then(|| self.select(SAMPLE, rank as usize))
        };
        let low = of_sample(expected - margin - 0.5).unwrap_or(T::narrow(f64::NEG_INFINITY));
        let high = of_sample(expected + margin + 0.5).unwrap_or(T::INFINITY);
        let (n_below, n_kept) = with_simd!(simd => keep_between(simd, values, (low, high), &mut self.kept));
        Some((n_kept, rank.checked_sub(n_below).filter(|&rank| rank < n_kept)?))
    }
}

/// Copies the values from `low` to `high`, both included. Returns the number of those below, and theirs.
#[inline(always)]
fn keep_between<S: Simd, T: Real>(
    simd: S,
    values: &[T],
    (low, high): (T, T),
    kept: &mut [T],
) -> (usize, usize) {
    let (lanes, mut n_below, mut n_kept) = (T::Vector::<S>::LEN, 0, 0);
    let (lows, highs) = (T::Vector::<S>::splat(simd, low), T::Vector::<S>::splat(simd, high));
    for chunk in values.chunks_exact(lanes) {
        let vector = T::Vector::<S>::from_slice(simd, chunk);
        let below = vector.simd_lt(lows);
        let within = vector.simd_le(highs) & !below;
        vector.compress(within).store_slice(&mut kept[n_kept..][..lanes]);
        n_below += below.to_bitmask().count_ones() as usize;
        n_kept += within.to_bitmask().count_ones() as usize;
    }
    for &value in values.chunks_exact(lanes).remainder() {
        kept[n_kept] = value;
        n_below += usize::from(value < low);
        n_kept += usize::from(low <= value && value <= high);
    }
    (n_below, n_kept)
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
    fn a_misleading_sample_changes_nothing() {
        let values = Vec::from_iter((0..2048).map(|at| f64::from(if at % 32 == 0 { at - 5000 } else { at })));
        for (rank, expected) in sorted(values.clone()).into_iter().enumerate() {
            assert_eq!(Selection::default().nth(&values, rank), expected);
        }
    }

    #[test]
    fn agrees_with_sorting() {
        crate::base::runtime::at_every_simd_level(|| {
            let mut stream = crate::base::random::stream(0, "test", 0);
            for (length, distinct) in [(1, 5), (17, 3), (100, 1), (333, 7), (1027, 4), (2501, 100_000)] {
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
