//! Squared distances between rows that are rounded to a grid. Whole numbers of 16 bits have twice the lanes of `f32`,
//! and their dot products are exact.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::tile::{GROUP, STRIP, Tiles, group_at, has_many_registers};

/// The square of the Euclidean distance, between rows that [`OnGrid::pack`] made.
pub(crate) struct OnGrid;

impl OnGrid {
    /// The greatest norm of a row, in steps. Squared distances then fit 32 bits.
    pub(crate) const REACH: f64 = i16::MAX as f64;

    pub(crate) fn packed_width(n_columns: usize) -> usize {
        2 + n_columns.div_ceil(2)
    }

    /// The nearest whole number, without the call that `f64::round` is on the baseline processor.
    pub(crate) fn round(steps: f64) -> i16 {
        (steps + 0.5f64.copysign(steps)) as i16
    }

    /// A row of whole steps as the cells of a strip: the worth of a unit, its squared norm, then two columns to a cell.
    pub(crate) fn pack(steps: &[i16], step: f64) -> impl Iterator<Item = f32> {
        let norm: i32 = steps.iter().map(|&own| i32::from(own).pow(2)).sum();
        let pair =
            |pair: &[i16]| pair.iter().fold(0, |bits, &own| bits << 16 | u32::from(own.cast_unsigned()));
        let bits = [norm.cast_unsigned()].into_iter().chain(steps.chunks(2).map(pair));
        [(2.0 * step * step) as f32].into_iter().chain(bits.map(f32::from_bits))
    }
}

impl Tiles<f32> for OnGrid {
    fn fill(queries: &[f32], rows: Range<usize>, references: &[f32], out: &mut [f32]) {
        with_simd!(simd => {
            if has_many_registers(simd) {
                fill::<_, GROUP>(simd, queries, rows, references, out);
            } else {
                fill::<_, { GROUP / 2 }>(simd, queries, rows, references, out);
            }
        });
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, cells: &[f32]) -> S::u32s {
    S::f32s::from_slice(simd, &cells[..S::f32s::LEN]).bitcast()
}

#[inline(always)]
fn fill<S: Simd, const N: usize>(
    simd: S,
    queries: &[f32],
    rows: Range<usize>,
    references: &[f32],
    out: &mut [f32],
) {
    let (width, lanes) = (out.len() / rows.len(), S::f32s::LEN);
    let [unit, query_norms, query_pairs @ ..] = queries.as_chunks::<STRIP>().0 else { return };
    for (index, strip) in references.chunks_exact(queries.len()).enumerate() {
        let [_, norms, pairs @ ..] = strip.as_chunks::<STRIP>().0 else { return };
        for part in 0..rows.len() / N {
            let first = rows.start + part * N;
            for half in 0..STRIP / (2 * lanes) {
                let lane = 2 * lanes * half;
                let mut dots = [[S::i32s::splat(simd, 0); 2]; N];
                for (query, reference) in query_pairs.iter().zip(pairs) {
                    let left: S::i16s = load(simd, &reference[lane..]).bitcast();
                    let right: S::i16s = load(simd, &reference[lane + lanes..]).bitcast();
                    for (dots, &pair) in dots.iter_mut().zip(group_at::<_, N>(query, first)) {
                        let pair: S::i16s = S::f32s::splat(simd, pair).bitcast();
                        dots[0] += left.pairwise_dot_product(pair);
                        dots[1] += right.pairwise_dot_product(pair);
                    }
                }
                for (row, (dots, norm)) in dots.iter().zip(group_at::<_, N>(query_norms, first)).enumerate() {
                    let out = &mut out[(part * N + row) * width + index * STRIP + lane..][..2 * lanes];
                    for (side, &dot) in dots.iter().enumerate() {
                        // Half the square fits a signed number, and only those convert at once.
                        let norms = load(simd, &norms[lane + side * lanes..]) + norm.to_bits();
                        let halves = (norms >> 1).bitcast::<S::i32s>() - dot;
                        (halves.to_float::<S::f32s>() * unit[0])
                            .store_slice(&mut out[side * lanes..][..lanes]);
                    }
                }
            }
        }
    }
}
