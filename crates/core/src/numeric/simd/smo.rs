//! The two scans of each step of sequential minimal optimisation. All slices are whole multiples of 16 long.

use fearless_simd::{f32x16, prelude::*, u32x16};

/// The greatest value seen in each lane, and the vector in which it was.
struct Greatest<S: Simd> {
    values: f32x16<S>,
    vectors: u32x16<S>,
}

impl<S: Simd> Greatest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { values: f32x16::splat(simd, f32::NEG_INFINITY), vectors: u32x16::splat(simd, 0) }
    }

    #[inline(always)]
    fn offer(&mut self, simd: S, values: f32x16<S>, vector: usize) {
        self.vectors = values.simd_gt(self.values).select(u32x16::splat(simd, vector as u32), self.vectors);
        self.values = self.values.max(values);
    }

    #[inline(always)]
    fn winner(&self) -> (usize, f32) {
        let value = self.values.reduce_max();
        let lane = self.values.simd_eq(value).to_bitmask().trailing_zeros() as usize % 16;
        (self.vectors[lane] as usize * 16 + lane, value)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], vector: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[16 * vector..][..16])
}

/// Takes `step` × (`rising` − `falling`) from the gradient. Returns the place and value of the greatest
/// gradient + `barriers`.
pub(crate) fn update_and_find_steepest(
    gradient: &mut [f32],
    step: f32,
    rising: &[f32],
    falling: &[f32],
    barriers: &[f32],
) -> (usize, f32) {
    with_simd!(simd => {
        let mut steepest = Greatest::new(simd);
        for (vector, gradient) in gradient.chunks_exact_mut(16).enumerate() {
            let updated = load(simd, gradient, 0) - (load(simd, rising, vector) - load(simd, falling, vector)) * step;
            updated.store_slice(gradient);
            steepest.offer(simd, updated + load(simd, barriers, vector), vector);
        }
        steepest.winner()
    })
}

/// The best partner of a row whose gradient is `steepest` and whose kernel values are `kernel`, by the
/// second-order rule of Fan, Chen and Lin (2005); and the greatest violation of optimality.
pub(crate) fn find_partner(
    gradient: &[f32],
    steepest: f32,
    kernel: &[f32],
    barriers: &[f32],
) -> (usize, f32) {
    with_simd!(simd => {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut best, mut violation) = (Greatest::new(simd), zero);
        for (vector, gradient) in gradient.chunks_exact(16).enumerate() {
            let gap = (load(simd, barriers, vector) - load(simd, gradient, 0) + steepest).max(zero);
            violation = violation.max(gap);
            best.offer(simd, gap * gap / (one - load(simd, kernel, vector)).max(1e-12), vector);
        }
        (best.winner().0, violation.reduce_max())
    })
}
