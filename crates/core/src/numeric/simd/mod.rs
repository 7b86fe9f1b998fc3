//! SIMD kernels behind functions on slices.
//!
//! Each kernel is written once, generic over the instruction set, and chosen at run time: AVX-512, AVX2,
//! SSE, NEON or scalar. Dispatch happens once a slice, and everything below it must be inlined, closures
//! included, since code that is not would be compiled for the baseline processor.

/// Evaluates `$work` with `$simd` bound to this thread's instruction set.
macro_rules! with_simd {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!($crate::base::runtime::simd_level(), $simd => $work)
    };
}

pub(crate) mod cuts;
pub(crate) mod deep;
mod elementary;
pub(crate) mod gains;
mod grid;
mod histogram;
pub(crate) mod inverse;
mod layer;
pub(crate) mod mixture;
mod neighbourhood;
pub(crate) mod periodic;
mod scan;
mod select;
pub(crate) mod shapley;
mod smo;
mod tile;

pub(crate) use elementary::{cross_entropy, decay, wide_matern};
pub(crate) use gains::{ROWS, Strip};
pub(crate) use grid::OnGrid;
pub(crate) use histogram::{SideLimits, Sums, accumulate, best_split, group_columns, subtract};
pub(crate) use layer::{AdamStep, Finish, Terms, Units, combine, dots, gather, scatter};
pub(crate) use neighbourhood::{Bracket, Gathered};
pub(crate) use scan::{
    count_below, count_common, count_joined_pairs, each_below, least, mark_below, relax, sum_inverse_roots,
    sum_roots, two_least,
};
pub(crate) use select::Selection;
pub(crate) use smo::{find_partner, update_and_find_steepest};
pub(crate) use tile::{Gower, Manhattan, Metric, STRIP, SquaredEuclidean, Tiles, fill_row, tile_rows};

use fearless_simd::{Simd, SimdFloat, SimdFloatElement};

/// The most lanes that a vector has.
const MAX_LANES: usize = 16;

/// `f32` or `f64`.
pub(crate) trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;
    const ZERO: Self;
    const ONE: Self;
    const INFINITY: Self;
    /// The largest relative error of one rounding.
    const ROUNDING: f64;
    /// The smallest normal number.
    const TINY: f64;

    fn narrow(value: f64) -> Self;
}

macro_rules! real {
    ($type:ty, $vector:ident) => {
        impl Real for $type {
            type Vector<S: Simd> = S::$vector;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const INFINITY: Self = <$type>::INFINITY;
            const ROUNDING: f64 = <$type>::EPSILON as f64 / 2.0;
            const TINY: f64 = <$type>::MIN_POSITIVE as f64;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as $type
            }
        }
    };
}

real!(f32, f32s);
real!(f64, f64s);

/// The squared Euclidean distance between two rows, summed in eight lanes.
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += (a[lane] - b[lane]).powi(2);
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
}
