//! The kernels of a network with one hidden layer, whose width is fixed so that its rows stay in registers.

use fearless_simd::{f32x16, prelude::*};

/// The vectors in a row.
const VECTORS: usize = 7;

/// One number for each hidden unit, with room to spare.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Units(pub [f32; 16 * VECTORS]);

impl Units {
    pub(crate) const ZERO: Self = Self([0.0; 16 * VECTORS]);

    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, index: usize) -> f32x16<S> {
        f32x16::from_slice(simd, &self.0[16 * index..][..16])
    }
}

/// What happens to a combination of rows before it is stored.
#[derive(Clone, Copy)]
pub(crate) enum Finish {
    Store,
    /// Negative sums become zero.
    Rectify,
    /// Sums become zero where the row that they replace was.
    Gate,
}

/// Sets `out[i]` to Σⱼ `factors[i * strides.0 + j * strides.1]` · `rows[j]`.
pub(crate) fn combine(
    out: &mut [Units],
    factors: &[f32],
    strides: (usize, usize),
    rows: &[Units],
    finish: Finish,
) {
    with_simd!(simd => {
        // Three rows at a time need the 32 wide registers of AVX-512.
        let is_wide = size_of_val(&native(simd)) == 64;
        let (threes, rest) = out.split_at_mut(if is_wide { out.len() / 3 * 3 } else { 0 });
        for (index, out) in threes.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            combine_tile(simd, out, &factors[3 * index * strides.0..], strides, rows, finish);
        }
        for (index, out) in rest.as_chunks_mut::<1>().0.iter_mut().enumerate() {
            combine_tile(simd, out, &factors[(threes.len() + index) * strides.0..], strides, rows, finish);
        }
    });
}

#[inline(always)]
fn native<S: Simd>(simd: S) -> S::f32s {
    S::f32s::splat(simd, 0.0)
}

#[inline(always)]
fn combine_tile<S: Simd, const N: usize>(
    simd: S,
    out: &mut [Units; N],
    factors: &[f32],
    strides: (usize, usize),
    rows: &[Units],
    finish: Finish,
) {
    let zero = f32x16::splat(simd, 0.0);
    let mut sums = [[zero; VECTORS]; N];
    for (j, row) in rows.iter().enumerate() {
        let mut splats = [zero; N];
        for (i, splat) in splats.iter_mut().enumerate() {
            *splat = f32x16::splat(simd, factors[i * strides.0 + j * strides.1]);
        }
        for index in 0..VECTORS {
            let vector = row.vector(simd, index);
            for (sums, splat) in sums.iter_mut().zip(splats) {
                sums[index] = vector.mul_add(splat, sums[index]);
            }
        }
    }
    for (out, sums) in out.iter_mut().zip(sums) {
        for (index, sum) in sums.into_iter().enumerate() {
            let finished = match finish {
                Finish::Store => sum,
                Finish::Rectify => sum.max(zero),
                Finish::Gate => out.vector(simd, index).simd_gt(zero).select(sum, zero),
            };
            finished.store_slice(&mut out.0[16 * index..][..16]);
        }
    }
}

/// Sets `out[i * b.len() + j]` to `a[i]` · `b[j]`.
pub(crate) fn dots(out: &mut [f32], a: &[Units], b: &[Units]) {
    with_simd!(simd => {
        for (out, a) in out.chunks_exact_mut(b.len()).zip(a) {
            for (out, b) in out.iter_mut().zip(b) {
                let mut sum = a.vector(simd, 0) * b.vector(simd, 0);
                for index in 1..VECTORS {
                    sum = a.vector(simd, index).mul_add(b.vector(simd, index), sum);
                }
                *out = sum.reduce_sum();
            }
        }
    });
}

/// One step of Adam (Kingma and Ba, 2015) with β₁ = 0.9, β₂ = 0.999 and ε = 10⁻⁸.
pub(crate) struct AdamStep {
    /// The step size, with its correction for bias.
    pub rate: f32,
    /// A weight's gradient is `scale` × (its summed gradient + `penalty` × the weight).
    pub scale: f32,
    pub penalty: f32,
}

impl AdamStep {
    pub(crate) fn apply(&self, weights: &mut [Units], gradients: &[Units], moments: &mut [[Units; 2]]) {
        with_simd!(_ => {
            for ((weights, gradients), [first, second]) in weights.iter_mut().zip(gradients).zip(moments) {
                for unit in 0..16 * VECTORS {
                    let gradient = flush(self.scale * (gradients.0[unit] + self.penalty * weights.0[unit]));
                    first.0[unit] = flush(0.9 * first.0[unit] + 0.1 * gradient);
                    second.0[unit] = 0.999 * second.0[unit] + 0.001 * gradient * gradient + 1e-30;
                    weights.0[unit] -= self.rate * first.0[unit] / (second.0[unit].sqrt() + 1e-8);
                }
            }
        });
    }
}

/// The weights of a dead unit decay towards subnormal numbers, on which many processors crawl.
#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < 1e-16 { 0.0 } else { value }
}
