//! The kernels of a network of any shape, beside its matrix products.

use super::elementary::exp;

/// The constants of SELU (Klambauer et al., 2017): its slope above zero, and the depth of its floor.
pub(crate) const SLOPE: f32 = 1.050_701;
pub(crate) const FLOOR: f32 = 1.758_099_3;

#[inline(always)]
fn selu(value: f32) -> f32 {
    let below = FLOOR * (exp(if value < 0.0 { value } else { 0.0 }) - 1.0);
    if value > 0.0 { SLOPE * value } else { below }
}

/// Replaces each value by its SELU.
pub(crate) fn activate(values: &mut [f32]) {
    with_simd!(_ => {
        for value in values {
            *value = selu(*value);
        }
    });
}

/// Replaces each value by its SELU, where values may be too large for an `f32`.
pub(crate) fn activate_wide(values: &mut [f64]) {
    with_simd!(_ => {
        for value in values {
            *value = f64::from(SLOPE) * value.max(0.0) + f64::from(selu(value.min(0.0) as f32));
        }
    });
}

/// Multiplies each error by the slope of the SELU that gave its activation.
pub(crate) fn pass_back(errors: &mut [f32], activations: &[f32]) {
    with_simd!(_ => {
        for (error, &activation) in errors.iter_mut().zip(activations) {
            *error *= if activation > 0.0 { SLOPE } else { activation + FLOOR };
        }
    });
}

/// The dot product of equally long runs, summed in eight lanes.
#[inline]
pub(crate) fn lane_dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_chunks, a_rest), (b_chunks, b_rest), mut sums) =
        (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// One step of Adam with β₁ = 0.9 and β₂ = 0.95. `rate` has the correction for bias.
pub(crate) fn descend(
    weights: &mut [f32],
    gradients: &[f32],
    [firsts, seconds]: &mut [Vec<f32>; 2],
    rate: f32,
) {
    with_simd!(_ => {
        for (((weight, &gradient), first), second) in weights.iter_mut().zip(gradients).zip(firsts).zip(seconds) {
            // The small terms keep the moments of an idle weight from becoming subnormal.
            *first = 0.9 * *first + 0.1 * gradient + 1e-25;
            *second = 0.95 * *second + 0.05 * gradient * gradient + 1e-25;
            *weight -= rate * *first / (second.sqrt() + 1e-8);
        }
    });
}
