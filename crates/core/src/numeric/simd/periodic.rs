//! The kernels of the network with periodic embeddings. Each unit has a run of values, one for each row.

use std::f32::consts::{PI, TAU};

use super::elementary::exp;

/// The sine and the cosine of so many turns, within 10⁻⁶ where the turns are few.
#[inline(always)]
fn sine_and_cosine(turns: f32) -> (f32, f32) {
    // Half the angle lies within a quarter turn, where the series converge fast.
    let half = PI * (turns - turns.round_ties_even());
    let square = half * half;
    let series = |terms: [f32; 6]| terms.iter().rev().fold(0.0, |sum, term| sum * square + term);
    let sine = half * series([1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -2.47e-8]);
    let cosine = series([1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -2.705e-7]);
    (2.0 * sine * cosine, 1.0 - 2.0 * sine * sine)
}

/// For each wave, fills a run of `sines` with sin 2π(frequency · value + phase), and a run of `slopes` with that
/// sine's derivative by the phase.
pub(crate) fn waves(
    sines: &mut [f32],
    slopes: &mut [f32],
    values: &[f32],
    frequencies: &[f32],
    phases: &[f32],
) {
    with_simd!(_ => {
        let runs = sines.chunks_mut(values.len()).zip(slopes.chunks_mut(values.len()));
        for ((sines, slopes), (frequency, phase)) in runs.zip(frequencies.iter().zip(phases)) {
            for ((sine, slope), value) in sines.iter_mut().zip(slopes).zip(values) {
                let (own, cosine) = sine_and_cosine(frequency * value + phase);
                (*sine, *slope) = (own, TAU * cosine);
            }
        }
    });
}

/// Which activations are set to zero in one step of training.
#[derive(Clone, Copy)]
pub(crate) struct Dropout {
    pub share: f32,
    pub seed: u32,
}

impl Dropout {
    pub(crate) const NONE: Self = Self { share: 0.0, seed: 0 };
}

/// Adds each unit's intercept to its run, and replaces each sum x by its SiLU, x / (1 + e⁻ˣ). `slopes` gets the
/// derivatives.
pub(crate) fn activate(values: &mut [f32], slopes: &mut [f32], intercepts: &[f32], dropout: Dropout) {
    let n_rows = values.len() / intercepts.len();
    let (cut, factor) =
        ((f64::from(dropout.share) * f64::from(u32::MAX)) as u32, 1.0 / (1.0 - dropout.share));
    with_simd!(_ => {
        let runs = values.chunks_mut(n_rows).zip(slopes.chunks_mut(n_rows));
        for (unit, ((values, slopes), &intercept)) in runs.zip(intercepts).enumerate() {
            let first = dropout.seed.wrapping_add((unit * n_rows) as u32);
            activate_run(values, slopes, intercept, first, (cut, factor));
        }
    });
}

/// An activation is dropped if the hash of its number, counted from `first`, is below `cut`.
#[inline(always)]
fn activate_run(
    values: &mut [f32],
    slopes: &mut [f32],
    intercept: f32,
    first: u32,
    (cut, factor): (u32, f32),
) {
    for (row, slope) in slopes.iter_mut().enumerate() {
        let hash = first.wrapping_add(row as u32).wrapping_mul(0x9e37_79b9);
        *slope = f32::from_bits(
            factor.to_bits()
                & u32::from((hash ^ (hash >> 16)).wrapping_mul(0x7feb_352d) >= cut).wrapping_neg(),
        );
    }
    for (value, slope) in values.iter_mut().zip(slopes) {
        let sum = *value + intercept;
        // The exponential is as exact for arguments up to 30 as it is below zero.
        let gate = 1.0 / (1.0 + exp(if sum > -30.0 { -sum } else { 30.0 }));
        (*value, *slope) = (*slope * sum * gate, *slope * gate * (1.0 + sum * (1.0 - gate)));
    }
}

/// Multiplies each error by its slope, and sets `sums` to the sum of each run. Runs are multiples of 16.
pub(crate) fn pass_back(errors: &mut [f32], slopes: &[f32], sums: &mut [f32]) {
    let n_rows = errors.len() / sums.len();
    with_simd!(_ => {
        for ((errors, slopes), sum) in errors.chunks_mut(n_rows).zip(slopes.chunks(n_rows)).zip(sums) {
            let mut lanes = [0.0; 16];
            for (errors, slopes) in errors.as_chunks_mut::<16>().0.iter_mut().zip(slopes.as_chunks::<16>().0) {
                *errors = std::array::from_fn(|lane| errors[lane] * slopes[lane]);
                lanes = std::array::from_fn(|lane| lanes[lane] + errors[lane]);
            }
            *sum = lanes.iter().sum();
        }
    });
}

/// Sets `values` to `keep` times themselves, plus `factor` times `addend`.
pub(crate) fn combine(values: &mut [f32], keep: f32, addend: &[f32], factor: f32) {
    with_simd!(_ => {
        for (value, addend) in values.iter_mut().zip(addend) {
            // The small term keeps a value that only decays from becoming subnormal.
            *value = keep * *value + factor * addend + 1e-25;
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_waves_are_those_of_the_standard_library() {
        for step in -3000..3000 {
            let turns = step as f32 / 1000.0;
            let (found, due) = (sine_and_cosine(turns), (std::f64::consts::TAU * f64::from(turns)).sin_cos());
            assert!(
                (f64::from(found.0) - due.0).abs() < 2e-6 && (f64::from(found.1) - due.1).abs() < 2e-6,
                "{turns}"
            );
        }
    }

    #[test]
    fn dropout_takes_its_share_and_keeps_the_mean() {
        let (mut values, mut slopes) = (vec![20.0; 64 * 256], vec![0.0; 64 * 256]);
        activate(&mut values, &mut slopes, &[0.0; 64], Dropout { share: 0.25, seed: 7 });
        let dropped = values.iter().filter(|&&value| value == 0.0).count() as f32 / values.len() as f32;
        assert!((dropped - 0.25).abs() < 0.015, "{dropped}");
        assert!((values.iter().sum::<f32>() / values.len() as f32 - 20.0).abs() < 0.4);
    }
}
