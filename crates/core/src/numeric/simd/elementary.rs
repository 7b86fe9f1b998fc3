//! The exponential and the logarithm in `f32`, in a form that vectorises, and the kernels built on them.

/// eˣ for x ≤ 0, within 3·10⁻⁷ of itself. Below −60 it stays at e⁻⁶⁰, so no result is subnormal.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    // Adding 1.5·2²³ rounds to a whole number, which is left in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = if x > -60.0 { x } else { -60.0 };
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    // ln 2 in two parts, the first of which multiplies exactly.
    let r = x - power * (355.0 / 512.0) + power * 2.121_944_4e-4;
    let series = 1.0
        + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// ln x for a normal x > 0, within 2·10⁻⁷ of itself or of 1.
#[inline(always)]
pub(super) fn ln(x: f32) -> f32 {
    let power = (x.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((x.to_bits() as i32 - (power << 23)) as u32);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let z2 = z * z;
    power as f32 * std::f32::consts::LN_2
        + 2.0 * z * (1.0 + z2 * (1.0 / 3.0 + z2 * (0.2 + z2 * (1.0 / 7.0 + z2 / 9.0))))
}

/// Replaces each value v ≥ 0 by exp(−rate · v).
pub(crate) fn decay(values: &mut [f32], rate: f32) {
    with_simd!(_ => {
        for value in values {
            *value = exp(-rate * *value);
        }
    });
}

/// Turns a row's products with some points into (1 + r) exp(−r) of its distances r to them, within 10⁻¹². `own` and
/// `lengths` are the squared lengths of the row and of the points.
pub(crate) fn wide_matern(products: &mut [f64], own: f64, lengths: &[f64]) {
    // Adding 1.5·2⁵² rounds to a whole number, which is left in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    with_simd!(_ => {
        for (product, length) in products.iter_mut().zip(lengths) {
            let square = own + length - 2.0 * *product;
            let square = if square > 0.0 { square } else { 0.0 };
            let distance = (if square < 1e4 { square } else { 1e4 }).sqrt();
            let shifted = ROUNDER - distance * std::f64::consts::LOG2_E;
            let (rest, mut series) = ((ROUNDER - shifted) * std::f64::consts::LN_2 - distance, 1.0);
            for term in [10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
                series = 1.0 + rest * (1.0 / term) * series;
            }
            *product = (1.0 + distance) * f64::from_bits(f64::to_bits(series).wrapping_add(shifted.to_bits() << 52));
        }
    });
}

/// The cross-entropy of scores, and its gradient.
///
/// `scores` has a run of `labels.len()` values for each class, or for two classes only the second one's run. Each
/// becomes its probability less 1 for the true class, and the sum of the rows' losses is returned. Both are multiplied
/// by the rows' weights, if there are any.
pub(crate) fn cross_entropy(scores: &mut [f32], labels: &[u32], weights: Option<&[f32]>) -> f64 {
    with_simd!(_ => {
        let is_binary = scores.len() == labels.len();
        let loss = if is_binary { logistic(scores, labels, weights) } else { multinomial(scores, labels, weights) };
        if let Some(weights) = weights {
            scores.chunks_mut(labels.len()).for_each(|run| multiply(run, weights));
        }
        loss
    })
}

#[inline(always)]
fn multiply(values: &mut [f32], factors: &[f32]) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
}

/// Rows are taken this many at a time.
const BLOCK: usize = 256;

#[inline(always)]
fn sum(losses: &mut [f32; BLOCK], weights: Option<&[f32]>, block: usize) -> f64 {
    if let Some(weights) = weights {
        multiply(losses, &weights[block * BLOCK..]);
    }
    let mut lanes = [0.0; 16];
    for chunk in losses.as_chunks::<16>().0 {
        for lane in 0..16 {
            lanes[lane] += f64::from(chunk[lane]);
        }
    }
    lanes.iter().sum()
}

#[inline(always)]
fn logistic(scores: &mut [f32], labels: &[u32], weights: Option<&[f32]>) -> f64 {
    let mut total = 0.0;
    for (block, (scores, labels)) in scores.chunks_mut(BLOCK).zip(labels.chunks(BLOCK)).enumerate() {
        let mut losses = [0.0; BLOCK];
        for ((score, &label), loss) in scores.iter_mut().zip(labels).zip(&mut losses) {
            let sign = if label == 0 { 1.0 } else { -1.0 };
            let against = sign * *score;
            let small = exp(-against.abs());
            *loss = ln(1.0 + small) + if against > 0.0 { against } else { 0.0 };
            *score = sign * (if against > 0.0 { 1.0 } else { small }) / (1.0 + small);
        }
        total += sum(&mut losses, weights, block);
    }
    total
}

#[inline(always)]
fn multinomial(scores: &mut [f32], all_labels: &[u32], weights: Option<&[f32]>) -> f64 {
    let mut total = 0.0;
    for (block, labels) in all_labels.chunks(BLOCK).enumerate() {
        let (first, n) = (block * BLOCK, labels.len().min(BLOCK));
        let (mut top, mut own, mut others, mut losses) =
            ([f32::MIN; BLOCK], [0.0; BLOCK], [0.0; BLOCK], [0.0; BLOCK]);
        for run in scores.chunks_exact(all_labels.len()) {
            for (top, &score) in top.iter_mut().zip(&run[first..][..n]) {
                *top = top.max(score);
            }
        }
        // The true class is kept apart: 1 − p computed from the others keeps its digits when p nears 1.
        for (class, run) in (0..).zip(scores.chunks_exact_mut(all_labels.len())) {
            let run = &mut run[first..][..n];
            for row in 0..n {
                // A condition would be compiled to masked stores, which are very slow on some processors.
                let (shifted, is_own) =
                    ((run[row] - top[row]).max(f32::MIN), f32::from(labels[row] == class));
                run[row] = exp(shifted);
                own[row] += is_own * shifted;
                others[row] += (1.0 - is_own) * run[row];
            }
        }
        let mut inverse = [0.0; BLOCK];
        for row in 0..n {
            let all = others[row] + exp(own[row]);
            (losses[row], inverse[row]) = (ln(all) - own[row], 1.0 / all);
        }
        for (class, run) in (0..).zip(scores.chunks_exact_mut(all_labels.len())) {
            let run = &mut run[first..][..n];
            for row in 0..n {
                run[row] = inverse[row] * if labels[row] == class { -others[row] } else { run[row] };
            }
        }
        total += sum(&mut losses, weights, block);
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wide_kernel_is_that_of_the_standard_library() {
        let lengths = Vec::from_iter((0..400).map(|step| (f64::from(step) / 7.0).powi(2)));
        let mut found = vec![0.0; 400];
        wide_matern(&mut found, 0.0, &lengths);
        for (found, distance) in found.into_iter().zip(lengths.into_iter().map(f64::sqrt)) {
            assert!((found - (1.0 + distance) * (-distance).exp()).abs() < 1e-12, "{distance}");
        }
    }

    #[test]
    fn the_functions_match_the_standard_library() {
        for step in 0..6000 {
            let x = step as f32 / 100.0;
            assert!((f64::from(exp(-x)) / f64::from(-x).exp() - 1.0).abs() < 3e-7, "exp(-{x})");
            let due = f64::from(x + 0.01).ln();
            assert!((f64::from(ln(x + 0.01)) - due).abs() < 2e-7 * due.abs().max(1.0), "ln({x})");
        }
    }

    #[test]
    fn cross_entropy_matches_a_plain_softmax() {
        crate::base::runtime::at_every_simd_level(|| {
            for n_runs in [1, 3] {
                let labels: Vec<u32> = (0..300).map(|row| row % n_runs.max(2) as u32).collect();
                let scores: Vec<f32> = (0..300 * n_runs).map(|index| (index as f32).sin() * 9.0).collect();
                let (mut residuals, mut due) = (scores.clone(), 0.0);
                let loss = cross_entropy(&mut residuals, &labels, None);
                for (row, &label) in labels.iter().enumerate() {
                    let implied = usize::from(n_runs == 1);
                    let mut shares = vec![0.0; implied];
                    shares.extend((0..n_runs).map(|run| f64::from(scores[run * 300 + row])));
                    crate::numeric::statistics::softmax(&mut shares);
                    due -= shares[label as usize].ln();
                    shares[label as usize] -= 1.0;
                    assert!(
                        (0..n_runs)
                            .all(|run| (f64::from(residuals[run * 300 + row]) - shares[run + implied]).abs()
                                < 1e-6)
                    );
                }
                assert!((loss / due - 1.0).abs() < 1e-6);
            }
        });
    }
}
