//! The kernels of the booster.
//!
//! A row has *channels*: its Hessian, and one or more gradients. Each is a whole number, and two share one `i64`, so
//! that one addition serves both and sums are exact in any order. A *plane* is such a pair of channels.

use fearless_simd::{f32x16, i32x16, i64x8, prelude::*, u8x64};

/// The rows of a strip, and the columns of a group.
pub(crate) const ROWS: usize = 64;
pub(crate) const LANES: usize = 16;

pub(crate) const MAX_PLANES: usize = 4;

/// A byte for each of some rows.
pub(crate) type Strip = [u8; ROWS];

/// One bin of one plane, for each column of a group.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Cells(pub [i64; LANES]);

/// A number for each column of a group.
pub(crate) type Lanes = [f32; LANES];

/// Rows of the leaves that equal `parent` under `mask` move on by `step` if their bin is within `span` above `low`.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub low: u8,
    pub span: u8,
    pub mask: u8,
    pub parent: u8,
    pub step: u8,
}

impl Route {
    /// Moves the rows, and tells `each` strip's bits of those that stayed and of those that moved.
    #[inline]
    pub(crate) fn apply(self, leaves: &mut [Strip], bins: &[Strip], mut each: impl FnMut([u64; 2])) {
        with_simd!(simd => {
            for (leaves, bins) in leaves.iter_mut().zip(bins) {
                let old = u8x64::load_array_ref(simd, leaves);
                let reached = (old & self.mask).simd_eq(self.parent);
                let moved = reached & (u8x64::load_array_ref(simd, bins) - self.low).simd_le(self.span);
                moved.select(old + self.step, old).store_array(leaves);
                each([(reached & !moved).to_bitmask(), moved.to_bitmask()]);
            }
        });
    }
}

/// The sums of the values' sizes and of their squares. Their number is a multiple of 16.
pub(crate) fn norms(values: &[f32]) -> (f64, f64) {
    with_simd!(simd => {
        let (mut sizes, mut squares) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for chunk in values.as_chunks().0 {
            let chunk = f32x16::load_array_ref(simd, chunk);
            sizes += chunk.abs();
            squares += chunk * chunk;
        }
        (sizes.to_array().iter().sum::<f32>().into(), squares.to_array().iter().sum::<f32>().into())
    })
}

/// Adds `factor` times `addend` to `sum`.
pub(crate) fn add_multiple(sum: &mut [f32], factor: f32, addend: &[f32]) {
    with_simd!(_ => {
        for (sum, addend) in sum.iter_mut().zip(addend) {
            *sum += factor * addend;
        }
    });
}

/// Makes a plane of two channels, each times its scale.
pub(crate) fn pack(plane: &mut [i64], (low, low_scale): (&[f32], f32), (high, high_scale): (&[f32], f32)) {
    with_simd!(simd => {
        let channels = low.as_chunks().0.iter().zip(high.as_chunks().0);
        for (out, (low, high)) in plane.as_chunks_mut::<LANES>().0.iter_mut().zip(channels) {
            let low: i32x16<_> = (f32x16::load_array_ref(simd, low) * low_scale).to_int();
            let high: i32x16<_> = (f32x16::load_array_ref(simd, high) * high_scale).to_int();
            // A negative lower half borrows from the upper.
            let (first, second) = low.interleave(high + (low >> 31));
            first.bitcast::<i64x8<_>>().store_slice(&mut out[..8]);
            second.bitcast::<i64x8<_>>().store_slice(&mut out[8..]);
        }
    });
}

/// The lower and the upper channel of a sum, the latter within 1.
pub(crate) fn unpack(sum: i64) -> [f32; 2] {
    [sum as i32 as f32, (sum >> 32) as f32]
}

/// Adds some rows to a group's histogram. Each has what it adds, and its bins, of which `n_lanes` matter.
pub(crate) fn add_rows<'a>(
    cells: &mut [Cells],
    rows: impl Iterator<Item = (i64, &'a [u8; LANES])>,
    n_lanes: usize,
) {
    #[inline(never)]
    fn add<'a, const N: usize>(cells: &mut [Cells], rows: impl Iterator<Item = (i64, &'a [u8; LANES])>) {
        for (addend, bins) in rows {
            for lane in 0..N {
                cells[usize::from(bins[lane])].0[lane] += addend;
            }
        }
    }
    let by_pairs = [add::<2>, add::<4>, add::<6>, add::<8>, add::<10>, add::<12>, add::<14>, add::<16>];
    by_pairs[(n_lanes - 1) / 2](cells, rows);
}

/// Adds `part` to `whole`, or takes it away.
pub(crate) fn merge(whole: &mut [Cells], part: &[Cells], is_taken: bool) {
    with_simd!(_ => {
        for (whole, part) in whole.iter_mut().zip(part) {
            for lane in 0..LANES {
                whole.0[lane] += if is_taken { -part.0[lane] } else { part.0[lane] };
            }
        }
    });
}

/// A node, as the scan of its histogram needs it.
#[derive(Clone, Copy)]
pub(crate) struct Scan {
    /// The sums of each plane.
    pub totals: [[f32; 2]; MAX_PLANES],
    /// The L2 penalty, and the least Hessian of a side, in the Hessian's units.
    pub penalty: f32,
    pub min_hessian: f32,
}

/// Adds the score of each cut, ΣG²/(H + penalty) over both sides, or nothing if a side is too light.
///
/// `planes` has the same bins of each plane. One side of cut b has bins 0 to b in the lanes where `ordered` is −1, and
/// bin b alone where it is 0.
pub(crate) fn add_split_scores(
    split_scores: &mut [Lanes],
    planes: &[&[Cells]],
    ordered: &[i32; LANES],
    scan: &Scan,
) {
    with_simd!(simd => match *planes {
        [a] => scan_bins(simd, split_scores, [a], ordered, scan),
        [a, b] => scan_bins(simd, split_scores, [a, b], ordered, scan),
        [a, b, c] => scan_bins(simd, split_scores, [a, b, c], ordered, scan),
        [a, b, c, d] => scan_bins(simd, split_scores, [a, b, c, d], ordered, scan),
        _ => unreachable!("there are 1 to {MAX_PLANES} planes"),
    });
}

#[inline(always)]
fn scan_bins<S: Simd, const P: usize>(
    simd: S,
    split_scores: &mut [Lanes],
    planes: [&[Cells]; P],
    ordered: &[i32; LANES],
    scan: &Scan,
) {
    let (ordered, zero) = (i32x16::load_array_ref(simd, ordered), f32x16::splat(simd, 0.0));
    let Scan { totals, penalty, min_hessian } = *scan;
    let mut sums = [[i32x16::splat(simd, 0); 2]; P];
    for (bin, split_score) in split_scores.iter_mut().enumerate() {
        let (mut hessian, mut inside, mut outside) = (zero, zero, zero);
        for plane in 0..P {
            let cells = &planes[plane][bin].0;
            let first: i32x16<S> = i64x8::from_slice(simd, &cells[..8]).bitcast();
            let (low, high) = first.deinterleave(i64x8::from_slice(simd, &cells[8..]).bitcast::<i32x16<S>>());
            sums[plane] = [(sums[plane][0] & ordered) + low, (sums[plane][1] & ordered) + high];
            for half in 0..2 {
                let sum: f32x16<S> = sums[plane][half].to_float();
                if plane + half == 0 {
                    hessian = sum;
                } else {
                    let rest = sum - totals[plane][half];
                    (inside, outside) = (inside + sum * sum, outside + rest * rest);
                }
            }
        }
        let rest = -hessian + totals[0][0];
        let (left, right) = (hessian + penalty, rest + penalty);
        let own = hessian
            .min(rest)
            .simd_ge(min_hessian)
            .select((inside * right + outside * left) / (left * right), zero);
        (f32x16::load_array_ref(simd, split_score) + own).store_array(split_score);
    }
}

/// For each lane, the first cut for which the root of its score, plus `spread` times its noise, is greatest.
pub(crate) fn best_cuts(split_scores: &[Lanes], noise: &[Lanes], spread: f32) -> [i32; LANES] {
    with_simd!(simd => {
        let (mut best, mut cuts) = (f32x16::splat(simd, f32::MIN), i32x16::splat(simd, 0));
        for (cut, (split_score, noise)) in split_scores.iter().zip(noise).enumerate() {
            let mut score = f32x16::load_array_ref(simd, split_score);
            if spread > 0.0 {
                score = score.sqrt() + f32x16::load_array_ref(simd, noise) * spread;
            }
            cuts = score.simd_gt(best).select(i32x16::splat(simd, cut as i32), cuts);
            best = best.max(score);
        }
        cuts.to_array()
    })
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::stream;

    #[test]
    fn split_scores_are_those_of_a_plain_loop_at_every_simd_level() {
        let mut random = stream(0, "test", 0);
        let bins = Vec::from_iter((0..64).map(|_| std::array::from_fn(|_| random.random_range(0..5u8))));
        let channels: [Vec<f32>; 4] = std::array::from_fn(|channel| {
            (0..64).map(|_| random.random_range(if channel == 0 { 0.1..1.0 } else { -1.0..1.0 })).collect()
        });
        let ordered = std::array::from_fn(|lane| if lane < 12 { -1 } else { 0 });
        let split_score = |is_inside: &dyn Fn(usize) -> bool| {
            let sum = |channel: &Vec<f32>| {
                (0..64).filter(|&row| is_inside(row)).map(|row| channel[row]).sum::<f32>()
            };
            channels[1..].iter().map(|channel| sum(channel).powi(2)).sum::<f32>() / (sum(&channels[0]) + 2.0)
        };
        crate::base::runtime::at_every_simd_level(|| {
            let (mut cells, mut totals) = ([[Cells::default(); 5]; 2], [[0.0; 2]; MAX_PLANES]);
            for (plane, pair) in channels.chunks(2).enumerate() {
                let mut packed = [0; 64];
                pack(&mut packed, (&pair[0], 1e7), (&pair[1], 1e7));
                add_rows(&mut cells[plane], packed.iter().copied().zip(&bins), LANES);
                totals[plane] = unpack(packed.iter().sum());
            }
            let mut split_scores = [[0.0; LANES]; 5];
            add_split_scores(
                &mut split_scores,
                &[&cells[0], &cells[1]],
                &ordered,
                &Scan { totals, penalty: 2e7, min_hessian: -1.0 },
            );
            for (cut, lane) in (0..5u8).flat_map(|cut| (0..LANES).map(move |lane| (cut, lane))) {
                let is_inside = |row: usize| bins[row][lane] == cut || (lane < 12 && bins[row][lane] < cut);
                let due = split_score(&is_inside) + split_score(&|row| !is_inside(row));
                assert!((split_scores[usize::from(cut)][lane] / 1e7 - due).abs() < 1e-4, "{cut}, {lane}");
            }
            let best = best_cuts(&split_scores, &split_scores, 0.0);
            assert!((0..LANES).all(|lane| {
                split_scores.iter().all(|all| all[lane] <= split_scores[best[lane] as usize][lane])
            }));
        });
    }
}
