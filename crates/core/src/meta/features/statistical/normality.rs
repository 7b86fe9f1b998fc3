//! The Shapiro-Wilk test, by the approximations of Royston (1992, 1995).

use statrs::distribution::{ContinuousCDF, Normal};

use crate::numeric::Matrix;
use crate::numeric::linalg::dot;
use crate::numeric::statistics::{sorted, variance};

/// The approximations hold up to this many rows.
const MAX_ROWS: usize = 5000;

/// The number of columns whose first rows pass at 5%. A constant column does not.
pub(super) fn count_normal(x: &Matrix) -> usize {
    let weights = weights(x.n_rows().min(MAX_ROWS));
    let passes = |column: &usize| p_value(&sorted(x.column(*column).take(MAX_ROWS)), &weights) > 0.05;
    (0..x.n_columns()).filter(passes).count()
}

fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// The weight of each order statistic.
fn weights(n: usize) -> Vec<f64> {
    const CORRECTIONS: [[f64; 6]; 2] = [
        [0.0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056],
        [0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
    ];
    let scores: Vec<f64> = (1..=n)
        .map(|rank| Normal::standard().inverse_cdf((rank as f64 - 0.375) / (n as f64 + 0.25)))
        .collect();
    let squares = dot(&scores, &scores);
    let n_ends = usize::from(n > 3) + usize::from(n > 5);
    let end = |index: usize| {
        scores[n - 1 - index] / squares.sqrt() + polynomial(&CORRECTIONS[index], (n as f64).sqrt().recip())
    };
    let ends: Vec<f64> = (0..n_ends).map(end).collect();
    let inner = ((1.0 - 2.0 * dot(&ends, &ends))
        / (squares - 2.0 * dot(&scores[..n_ends], &scores[..n_ends])))
    .sqrt();
    let mut weights: Vec<f64> = scores.iter().map(|score| score * inner).collect();
    for (index, end) in ends.into_iter().enumerate() {
        (weights[index], weights[n - 1 - index]) = (-end, end);
    }
    weights
}

fn p_value(rising: &[f64], weights: &[f64]) -> f64 {
    let n = rising.len() as f64;
    let shifted: Vec<f64> = rising.iter().map(|value| value - rising[0]).collect();
    let statistic = (dot(weights, &shifted).powi(2) / (variance(&shifted) * (n - 1.0))).clamp(0.0, 1.0);
    let distance = (1.0 - statistic).ln();
    let (value, mean, log_deviation) = match rising.len() {
        _ if statistic.is_nan() => return 0.0,
        ..=3 => return 6.0 / std::f64::consts::PI * statistic.sqrt().asin() - 2.0,
        4..=11 => (
            -(0.459 * n - 2.273 - distance).max(0.0).ln(),
            polynomial(&[0.544, -0.39978, 0.025054, -6.714e-4], n),
            polynomial(&[1.3822, -0.77857, 0.062767, -0.0020322], n),
        ),
        _ => (
            distance,
            polynomial(&[-1.5861, -0.31082, -0.083751, 0.0038915], n.ln()),
            polynomial(&[-0.4803, -0.082676, 0.0030302], n.ln()),
        ),
    };
    Normal::standard().sf((value - mean) / log_deviation.exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The p-values of `scipy.stats.shapiro` for the first n squares.
    #[test]
    fn p_values_match_scipy() {
        for (n, due) in [(3, 0.726226), (5, 0.735935), (9, 0.433584), (40, 0.00182305)] {
            let squares: Vec<f64> = (1..=n).map(|root| (root * root) as f64).collect();
            assert!((p_value(&squares, &weights(n)) / due - 1.0).abs() < 1e-4, "{n}");
        }
    }
}
