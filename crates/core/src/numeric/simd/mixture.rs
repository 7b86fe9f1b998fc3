//! The kernels of blending. Each row has the result of a blend and of another learner: the probability
//! of its true class, or its error.

use super::elementary::ln;

const LANES: usize = 16;

/// The sums over rows of what `terms` gives, times the rows' weights if there are any.
#[inline(always)]
fn sums(
    first: &[f32],
    second: &[f32],
    weights: Option<&[f32]>,
    terms: impl Fn(f32, f32) -> [f32; 2],
) -> [f64; 2] {
    let (mut totals, mut rest) = ([[0.0f64; LANES]; 2], [0.0; 2]);
    let ((chunks, tail), others) = (first.as_chunks::<LANES>(), second.as_chunks::<LANES>().0);
    for (index, (first, second)) in chunks.iter().zip(others).enumerate() {
        let weights = weights.map_or([1.0; LANES], |all| all.as_chunks().0[index]);
        for lane in 0..LANES {
            let [a, b] = terms(first[lane], second[lane]);
            totals[0][lane] += f64::from(weights[lane] * a);
            totals[1][lane] += f64::from(weights[lane] * b);
        }
    }
    for row in first.len() - tail.len()..first.len() {
        let ([a, b], weight) = (terms(first[row], second[row]), weights.map_or(1.0, |all| all[row]));
        rest = [rest[0] + f64::from(weight * a), rest[1] + f64::from(weight * b)];
    }
    [totals[0].iter().sum::<f64>() + rest[0], totals[1].iter().sum::<f64>() + rest[1]]
}

/// The log loss, summed over rows and divided by their number, when `other` gets this share. All are above 0.
pub(crate) fn mixed_loss(blend: &[f32], other: &[f32], share: f32, weights: Option<&[f32]>) -> f64 {
    let total = with_simd!(_ => {
        sums(blend, other, weights, #[inline(always)] |a, b| [ln((1.0 - share) * a + share * b), 0.0])[0]
    });
    -total / blend.len() as f64
}

/// The mean squared and the mean absolute error, when `other` gets this share.
pub(crate) fn mixed_errors(blend: &[f32], other: &[f32], share: f32, weights: Option<&[f32]>) -> [f64; 2] {
    let totals = with_simd!(_ => {
        sums(blend, other, weights, #[inline(always)] |a, b| {
            let error = (1.0 - share) * a + share * b;
            [error * error, error.abs()]
        })
    });
    totals.map(|total| total / blend.len() as f64)
}

/// Gives `other` this share in the blend.
pub(crate) fn mix(blend: &mut [f32], other: &[f32], share: f32) {
    blend.iter_mut().zip(other).for_each(|(own, other)| *own = (1.0 - share) * *own + share * other);
}
