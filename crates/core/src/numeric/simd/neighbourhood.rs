//! The kernel that weighs a row's neighbours by their squared distances.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{Real, STRIP};

/// Squared distances from `low` to `high`, both included, and the places that share the query's class.
#[derive(Clone, Default)]
pub(crate) struct Bracket<T> {
    pub low: T,
    pub high: T,
    pub class_places: Range<usize>,
}

/// Which places of one strip lie within the bracket, and how many of the earlier strips' do.
#[derive(Clone, Copy, Default)]
struct Marks {
    within: u32,
    earlier: u32,
}

/// What a scan has seen of one query's distances. A row's weight is 1 / (1 + its distance).
///
/// A *place* counts all the distances that were scanned, and a *position* those within the bracket.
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
    strips: Vec<Marks>,
}

impl<T: Real> Gathered<T> {
    /// Forgets what it saw and keeps its memory.
    pub(crate) fn clear(&mut self) {
        (self.weight, self.n_below, self.class_weight_below, self.n_within) = (0.0, 0, 0.0, 0);
        self.strips.clear();
    }

    /// The squared distances within the bracket.
    pub(crate) fn distances(&self) -> &[T] {
        &self.distances[..self.n_within]
    }

    /// The squared distances within the bracket, with infinity added to fill whole strips.
    pub(crate) fn padded_distances(&mut self) -> &[T] {
        let padded = self.n_within.next_multiple_of(STRIP);
        self.distances[self.n_within..padded].fill(T::INFINITY);
        &self.distances[..padded]
    }

    /// The positions that these places have.
    pub(crate) fn positions_of(&self, places: &Range<usize>) -> Range<usize> {
        let before = |place: usize| {
            self.strips.get(place / STRIP).map_or(self.n_within, |marks| {
                (marks.earlier + (marks.within & lowest_bits(place % STRIP)).count_ones()) as usize
            })
        };
        before(places.start)..before(places.end)
    }

    /// The places of these rising positions.
    pub(crate) fn places_of(&self, positions: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        let (mut strip, mut left) = (0, self.strips.first().copied().unwrap_or_default());
        positions.map(move |position| {
            while let Some(&next) = self.strips.get(strip + 1)
                && next.earlier as usize <= position
            {
                (strip, left) = (strip + 1, next);
            }
            while (left.earlier as usize) < position {
                left = Marks { within: left.within & (left.within - 1), earlier: left.earlier + 1 };
            }
            strip * STRIP + left.within.trailing_zeros() as usize
        })
    }

    /// Scans the next whole strips of squared distances.
    pub(crate) fn scan(&mut self, bracket: &Bracket<T>, distances: &[T]) {
        // Sums move to `f64` after this many distances, which bounds their rounding error at any row count.
        const RUN: usize = 512;
        let needed = self.n_within + distances.len() + STRIP;
        if self.distances.len() < needed {
            self.distances.resize(needed, T::ZERO);
        }
        for run in distances.chunks(RUN) {
            with_simd!(simd => self.scan_run(simd, bracket, run));
        }
    }

    #[inline(always)]
    fn scan_run<S: Simd>(&mut self, simd: S, bracket: &Bracket<T>, distances: &[T]) {
        let lanes = T::Vector::<S>::LEN;
        let (zero, one) = (T::Vector::<S>::splat(simd, T::ZERO), T::Vector::<S>::splat(simd, T::ONE));
        let (low, high) =
            (T::Vector::<S>::splat(simd, bracket.low), T::Vector::<S>::splat(simd, bracket.high));
        // Padding is infinite. At this distance it weighs next to nothing too.
        let far = T::Vector::<S>::splat(simd, T::narrow(0.25 / T::TINY));
        let (strips, first) = (distances.as_chunks::<STRIP>().0, self.strips.len());
        self.strips.resize(first + strips.len(), Marks::default());
        let (kept, mut n_below, mut n_within) = (&mut self.distances[..], self.n_below, self.n_within);
        let (mut total, mut class_below, mut class_edges) = (zero, zero, 0.0);
        for (index, (strip, marks)) in strips.iter().zip(&mut self.strips[first..]).enumerate() {
            let (mut weight_below, mut all_below, mut all_within) = (zero, 0, 0);
            let (room, mut filled) = (&mut kept[n_within..][..STRIP], 0);
            for pair in 0..STRIP / (2 * lanes) {
                let squares = [
                    T::Vector::<S>::from_slice(simd, &strip[2 * pair * lanes..][..lanes]),
                    T::Vector::<S>::from_slice(simd, &strip[(2 * pair + 1) * lanes..][..lanes]),
                ];
                // Two weights share one division.
                let divisors = [one + squares[0].min(far).sqrt(), one + squares[1].min(far).sqrt()];
                let shared = one / (divisors[0] * divisors[1]);
                for (side, &squared) in squares.iter().enumerate() {
                    let (lane, weight) = ((2 * pair + side) * lanes, shared * divisors[1 - side]);
                    let below = squared.simd_lt(low);
                    let within = squared.simd_le(high) & !below;
                    total += weight;
                    weight_below += below.select(weight, zero);
                    squared.compress(within).store_slice(&mut room[filled..][..lanes]);
                    filled += within.to_bitmask().count_ones() as usize;
                    all_below |= (below.to_bitmask() as u32) << lane;
                    all_within |= (within.to_bitmask() as u32) << lane;
                }
            }
            *marks = Marks { within: all_within, earlier: n_within as u32 };
            n_below += all_below.count_ones() as usize;
            n_within += filled;

            let (start, class) = ((first + index) * STRIP, &bracket.class_places);
            if class.start <= start && start + STRIP <= class.end {
                class_below += weight_below;
            } else if class.start < start + STRIP && start < class.end {
                let mut own = all_below
                    & lowest_bits(class.end - start)
                    & !lowest_bits(class.start.saturating_sub(start));
                while own != 0 {
                    class_edges += 1.0 / (1.0 + strip[own.trailing_zeros() as usize].into().sqrt());
                    own &= own - 1;
                }
            }
        }
        self.weight += total.reduce_sum().into();
        self.class_weight_below += class_below.reduce_sum().into() + class_edges;
        (self.n_below, self.n_within) = (n_below, n_within);
    }
}

#[inline(always)]
fn lowest_bits(count: usize) -> u32 {
    ((1u64 << count.min(STRIP)) - 1) as u32
}
