//! The kernels of a network with one hidden layer, whose width is fixed so that its rows stay in registers.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

/// The units that a row may use, and its length in whole vectors of any size.
const USED: usize = 104;
const WIDTH: usize = 112;

/// One number for each hidden unit, with room to spare.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Units(pub [f32; WIDTH]);

impl Units {
    pub(crate) const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, index: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.0[index * S::f32s::LEN..][..S::f32s::LEN])
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, index: usize, vector: S::f32s) {
        vector.store_slice(&mut self.0[index * S::f32s::LEN..][..S::f32s::LEN]);
    }

    #[inline(always)]
    fn add_scaled<S: Simd>(&mut self, simd: S, factor: f32, addend: &Self) {
        let factor = S::f32s::splat(simd, factor);
        for index in 0..n_vectors(simd) {
            self.set::<S>(index, addend.vector(simd, index).mul_add(factor, self.vector(simd, index)));
        }
    }
}

/// The vectors that the used units take: 7, 13 or 26.
#[inline(always)]
fn n_vectors<S: Simd>(_: S) -> usize {
    USED.div_ceil(S::f32s::LEN)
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
    with_simd!(simd => combine_all(simd, out, Factors { values: factors, strides }, rows, finish));
}

#[derive(Clone, Copy)]
struct Factors<'a> {
    values: &'a [f32],
    strides: (usize, usize),
}

/// Takes the tiles that fill the registers: 3 whole rows in the 32 wide ones of AVX-512, else 4 rows by 3 vectors.
#[inline(always)]
fn combine_all<S: Simd>(simd: S, out: &mut [Units], factors: Factors<'_>, rows: &[Units], finish: Finish) {
    let n_vectors = n_vectors(simd);
    let tall = if n_vectors == 7 { 3 } else { 4 };
    let (tiled, mut vector) = (0..out.len() / tall * tall, 0);
    while vector < n_vectors {
        vector += match n_vectors - vector {
            7 if tall == 3 => {
                combine_tiles::<S, 3, 7>(simd, out, (tiled.clone(), vector), factors, rows, finish)
            }
            2 | 4 => combine_tiles::<S, 4, 2>(simd, out, (tiled.clone(), vector), factors, rows, finish),
            _ => combine_tiles::<S, 4, 3>(simd, out, (tiled.clone(), vector), factors, rows, finish),
        };
    }
    let (rest, mut vector) = (tiled.end..out.len(), 0);
    while vector < n_vectors {
        vector += match n_vectors {
            7 => combine_tiles::<S, 1, 7>(simd, out, (rest.clone(), vector), factors, rows, finish),
            _ => combine_tiles::<S, 1, 13>(simd, out, (rest.clone(), vector), factors, rows, finish),
        };
    }
}

/// Combines `V` vectors from `vector` on, for `N` of the `wanted` rows at a time. Returns `V`.
#[inline(always)]
fn combine_tiles<S: Simd, const N: usize, const V: usize>(
    simd: S,
    out: &mut [Units],
    (wanted, vector): (Range<usize>, usize),
    Factors { values, strides }: Factors<'_>,
    rows: &[Units],
    finish: Finish,
) -> usize {
    let zero = S::f32s::splat(simd, 0.0);
    assert!(vector <= WIDTH / S::f32s::LEN - V, "the vectors lie within a row");
    for (tile, out) in out[wanted.clone()].as_chunks_mut::<N>().0.iter_mut().enumerate() {
        let mut runs = [values; N];
        for (i, run) in runs.iter_mut().enumerate() {
            *run = &values[(wanted.start + N * tile + i) * strides.0..][..(rows.len() - 1) * strides.1 + 1];
        }
        let mut sums = [[zero; V]; N];
        for (j, row) in rows.iter().enumerate() {
            for (sums, run) in sums.iter_mut().zip(runs) {
                let factor = S::f32s::splat(simd, run[j * strides.1]);
                for (index, sum) in sums.iter_mut().enumerate() {
                    *sum = row.vector(simd, vector + index).mul_add(factor, *sum);
                }
            }
        }
        for (out, sums) in out.iter_mut().zip(&sums) {
            for (index, &sum) in sums.iter().enumerate() {
                let finished = match finish {
                    Finish::Store => sum,
                    Finish::Rectify => sum.max(zero),
                    Finish::Gate => out.vector(simd, vector + index).simd_gt(zero).select(sum, zero),
                };
                out.set::<S>(vector + index, finished);
            }
        }
    }
    V
}

/// The factors of one combination that are not zero, each after the position of its row.
pub(crate) type Terms<'a> = &'a [(u32, f32)];

/// Sets each `out[i]` to the rectified sum of its terms.
pub(crate) fn gather(out: &mut [Units], terms: &[Terms<'_>], rows: &[Units]) {
    with_simd!(simd => {
        for (out, terms) in out.iter_mut().zip(terms) {
            match n_vectors(simd) {
                7 => gather_row::<_, 7>(simd, out, terms, rows),
                _ => gather_row::<_, 13>(simd, out, terms, rows),
            }
        }
    });
}

#[inline(always)]
fn gather_row<S: Simd, const V: usize>(simd: S, out: &mut Units, terms: Terms<'_>, rows: &[Units]) {
    let zero = S::f32s::splat(simd, 0.0);
    for first in (0..n_vectors(simd)).step_by(V) {
        let mut sums = [zero; V];
        for &(row, factor) in terms {
            let (row, factor) = (&rows[row as usize], S::f32s::splat(simd, factor));
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum = row.vector(simd, first + index).mul_add(factor, *sum);
            }
        }
        for (index, sum) in sums.iter().enumerate() {
            out.set::<S>(first + index, sum.max(zero));
        }
    }
}

/// Sets each `out[j]` to the sum of the `rows[i]`, each times the factor that `terms[i]` has for j.
pub(crate) fn scatter(out: &mut [Units], terms: &[Terms<'_>], rows: &[Units]) {
    out.fill(Units::ZERO);
    with_simd!(simd => {
        for (row, terms) in rows.iter().zip(terms) {
            for &(position, factor) in *terms {
                out[position as usize].add_scaled(simd, factor, row);
            }
        }
    });
}

/// Sets `out[i * b.len() + j]` to `a[i]` · `b[j]`.
pub(crate) fn dots(out: &mut [f32], a: &[Units], b: &[Units]) {
    with_simd!(simd => {
        for (j, right) in b.iter().enumerate() {
            for (i, left) in a.iter().enumerate() {
                out[i * b.len() + j] = dot(simd, left, right);
            }
        }
    });
}

/// Summed in 16 lanes under every instruction set, so that all round alike.
#[inline(always)]
fn dot<S: Simd>(simd: S, a: &Units, b: &Units) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (a, b) in a.0.as_chunks().0.iter().zip(b.0.as_chunks().0) {
        sum = f32x16::load_array_ref(simd, a).mul_add(f32x16::load_array_ref(simd, b), sum);
    }
    sum.reduce_sum()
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
                for unit in 0..USED {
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
