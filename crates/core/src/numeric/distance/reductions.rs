//! Reductions that several measures and learners share.

use std::marker::PhantomData;

use super::Reduction;
use crate::numeric::simd::{Real, each_below};

/// Gives a function all the distances of one query at once, with scratch space of type `C`.
///
/// It holds 32 such rows a thread, so it suits passes over up to some ten thousand references.
pub(crate) struct WholeRow<F, C> {
    n_references: usize,
    function: F,
    scratch: PhantomData<fn(C)>,
}

impl<F, C> WholeRow<F, C> {
    pub(crate) fn new(n_references: usize, function: F) -> Self {
        Self { n_references, function, scratch: PhantomData }
    }
}

impl<T: Real, O: Send, C: Default + Send, F: Fn(usize, &mut [T], &mut C) -> O + Sync> Reduction<T>
    for WholeRow<F, C>
{
    type State = Vec<T>;
    type Scratch = C;
    type Output = O;

    fn begin(&self, _: usize, row: &mut Vec<T>) {
        row.clear();
        row.reserve_exact(self.n_references + crate::numeric::simd::STRIP);
    }

    fn absorb(&self, row: &mut Vec<T>, _: usize, distances: &[T]) {
        row.extend_from_slice(distances);
    }

    fn finish(&self, query: usize, row: &mut Vec<T>, scratch: &mut C) -> O {
        (self.function)(query, &mut row[..self.n_references], scratch)
    }
}

/// The `k` nearest references as `(distance, reference)`, nearest first; the earlier on a tie.
pub(crate) struct Nearest {
    pub k: usize,
}

impl Reduction<f64> for Nearest {
    type State = Vec<(f64, usize)>;
    type Scratch = ();
    type Output = Vec<(f64, usize)>;

    fn begin(&self, _: usize, nearest: &mut Self::State) {
        nearest.clear();
    }

    fn absorb(&self, nearest: &mut Self::State, first: usize, distances: &[f64]) {
        let bound = |nearest: &Self::State| nearest.get(self.k - 1).map_or(f64::INFINITY, |last| last.0);
        each_below(distances, bound(nearest), |offset, distance| {
            nearest.truncate(self.k - 1);
            nearest.insert(nearest.partition_point(|other| other.0 <= distance), (distance, first + offset));
            bound(nearest)
        });
    }

    fn finish(&self, _: usize, nearest: &mut Self::State, (): &mut ()) -> Self::Output {
        nearest.clone()
    }
}

/// The `k` nearest references by distances that are rounded to `f32`, so that references which are equally far but for rounding tie.
pub(crate) struct NearestRounded {
    pub k: usize,
}

pub(super) fn rounded(distance: f64) -> f64 {
    (distance as f32).into()
}

impl Reduction<f64> for NearestRounded {
    type State = Vec<(f64, usize)>;
    type Scratch = ();
    type Output = Vec<(f64, usize)>;

    fn begin(&self, _: usize, nearest: &mut Self::State) {
        nearest.clear();
    }

    fn absorb(&self, nearest: &mut Self::State, first: usize, distances: &[f64]) {
        let bound =
            |nearest: &Self::State| nearest.get(self.k - 1).map_or(f64::INFINITY, |last| rounded(last.0));
        each_below(distances, bound(nearest), |offset, distance| {
            let place = nearest.partition_point(|other| rounded(other.0) <= rounded(distance));
            nearest.insert(place, (distance, first + offset));
            nearest.truncate(self.k);
            bound(nearest)
        });
    }

    fn finish(&self, _: usize, nearest: &mut Self::State, (): &mut ()) -> Self::Output {
        nearest.clone()
    }
}
