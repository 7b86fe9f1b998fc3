//! The kernels of histogram boosting. A vector holds one bin of a group of columns, so all are searched at once.

use fearless_simd::{f32x4, prelude::*};

/// The columns of one group.
pub(crate) fn group_columns() -> usize {
    with_simd!(simd => lanes(simd))
}

#[inline(always)]
fn lanes<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}

/// The sums of gradients, Hessians and rows in one bin of one column, and a fourth number to fill the vector.
pub(crate) type Sums = [f32; 4];

/// The least that each side of a split must hold.
#[derive(Clone, Copy)]
pub(crate) struct SideLimits {
    pub rows: f32,
    pub hessian: f32,
}

/// Adds each row's sums to its cells, which are `cells[starts[row]..starts[row + 1]]`.
pub(crate) fn accumulate(
    histogram: &mut [Sums],
    rows: &[u32],
    sums: &[Sums],
    starts: &[usize],
    cells: &[u32],
) {
    with_simd!(simd => {
        for &row in rows {
            let row = row as usize;
            let addend = f32x4::load_array(simd, sums[row]);
            let (fours, rest) = cells[starts[row]..starts[row + 1]].as_chunks::<4>();
            for four in fours {
                for &cell in four {
                    add(simd, &mut histogram[cell as usize], addend);
                }
            }
            for &cell in rest {
                add(simd, &mut histogram[cell as usize], addend);
            }
        }
    });
}

#[inline(always)]
fn add<S: Simd>(simd: S, cell: &mut Sums, addend: f32x4<S>) {
    (f32x4::load_array_ref(simd, cell) + addend).store_array(cell);
}

pub(crate) fn subtract(histogram: &mut [Sums], part: &[Sums]) {
    with_simd!(_ => {
        for (whole, part) in histogram.as_flattened_mut().iter_mut().zip(part.as_flattened()) {
            *whole -= part;
        }
    });
}

/// The best split within a group, whose histogram leaves out bin 0: its G²/H summed over both sides, its
/// column in the group, and its last bin on the left. The first column and the lowest bin win a tie.
pub(crate) fn best_split(group: &[Sums], total: Sums, limits: SideLimits) -> (f32, usize, usize) {
    with_simd!(simd => search(simd, group.as_flattened(), total, limits))
}

#[inline(always)]
fn search<S: Simd>(simd: S, group: &[f32], total: Sums, limits: SideLimits) -> (f32, usize, usize) {
    let (lanes, zero) = (lanes(simd), S::f32s::splat(simd, 0.0));
    let (mut gradient, mut hessian, mut rows) = (zero, zero, zero);
    let (mut best, mut best_bin) = (zero, zero);
    let mut bin = zero + (group.len() / (4 * lanes)) as f32;
    for cells in group.rchunks_exact(4 * lanes) {
        bin -= 1.0;
        let (even_low, odd_low) = load_apart(simd, &cells[..2 * lanes]);
        let (even_high, odd_high) = load_apart(simd, &cells[2 * lanes..]);
        gradient += even_low.unzip_low(even_high);
        hessian += odd_low.unzip_low(odd_high);
        rows += even_low.unzip_high(even_high);
        let (left_gradient, left_hessian) = (gradient - total[0], -hessian + total[1]);
        let allowed = rows.min(-rows + total[2]).simd_ge(limits.rows)
            & hessian.min(left_hessian).simd_ge(limits.hessian);
        let split_score = gradient * gradient * left_hessian + left_gradient * left_gradient * hessian;
        let split_score = allowed.select(split_score / (hessian * left_hessian), zero);
        best_bin = split_score.simd_ge(best).select(bin, best_bin);
        best = best.max(split_score);
    }
    let split_score = best.reduce_max();
    let column = best.simd_eq(split_score).to_bitmask().trailing_zeros() as usize % lanes;
    (split_score, column, best_bin[column] as usize)
}

/// The values at the even places of two vectors, and those at the odd ones.
#[inline(always)]
fn load_apart<S: Simd>(simd: S, values: &[f32]) -> (S::f32s, S::f32s) {
    let (first, second) = values.split_at(lanes(simd));
    S::f32s::from_slice(simd, first).deinterleave(S::f32s::from_slice(simd, second))
}
