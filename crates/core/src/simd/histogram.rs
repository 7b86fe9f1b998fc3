//! The kernels of histogram boosting. A vector holds one bin of 16 columns, so all are searched at once.

use fearless_simd::{f32x4, f32x16, prelude::*};

/// The columns of one group.
pub(crate) const GROUP_COLUMNS: usize = 16;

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
            for &cell in &cells[starts[row]..starts[row + 1]] {
                let cell = &mut histogram[cell as usize];
                (f32x4::load_array_ref(simd, cell) + addend).store_array(cell);
            }
        }
    });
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
    with_simd!(simd => {
        let zero = f32x16::splat(simd, 0.0);
        let (mut gradient, mut hessian, mut rows) = (zero, zero, zero);
        let (mut best, mut best_bin) = (zero, zero);
        for (bin, cells) in group.as_flattened().as_chunks::<64>().0.iter().enumerate().rev() {
            let (even_low, odd_low) = f32x16::from_slice(simd, &cells[..16]).deinterleave(f32x16::from_slice(simd, &cells[16..32]));
            let (even_high, odd_high) = f32x16::from_slice(simd, &cells[32..48]).deinterleave(f32x16::from_slice(simd, &cells[48..]));
            gradient += even_low.unzip_low(even_high);
            hessian += odd_low.unzip_low(odd_high);
            rows += even_low.unzip_high(even_high);
            let (left_gradient, left_hessian) = (gradient - total[0], -hessian + total[1]);
            let allowed = rows.min(-rows + total[2]).simd_ge(limits.rows) & hessian.min(left_hessian).simd_ge(limits.hessian);
            let merit = (gradient * gradient * left_hessian + left_gradient * left_gradient * hessian) / (hessian * left_hessian);
            let merit = allowed.select(merit, zero);
            best_bin = merit.simd_ge(best).select(f32x16::splat(simd, bin as f32), best_bin);
            best = best.max(merit);
        }
        let merit = best.reduce_max();
        let column = best.simd_eq(merit).to_bitmask().trailing_zeros() as usize % GROUP_COLUMNS;
        (merit, column, best_bin[column] as usize)
    })
}
