//! How far a cross-validated score may be from the score on new rows.

use crate::measures::Measure;

/// The standard normal quantile that leaves a tenth on each side.
const Z: f64 = 1.281_551_565_544_600_4;

/// Folds share training rows, so a score varies more than independent rows would make it. Bates, Hastie and
/// Tibshirani (2021) found factors from 1.2 up.
const INFLATION: f64 = 1.3;

/// Wilson's 80% interval of a score that was measured on rows with these class counts.
pub(crate) fn range(score: f64, measure: Measure, class_counts: &[usize]) -> (f64, f64) {
    let spread = (Z * INFLATION).powi(2) / measure.effective_rows(class_counts);
    let (centre, reach) = (score + spread / 2.0, (spread * (score * (1.0 - score) + spread / 4.0)).sqrt());
    (
        ((centre - reach) / (1.0 + spread)).clamp(0.0, score),
        ((centre + reach) / (1.0 + spread)).clamp(score, 1.0),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By its definition, each end is `Z` standard errors from the score, by the variance at that end.
    #[test]
    fn each_end_is_just_compatible_with_the_score() {
        for (measure, rows) in [(Measure::Accuracy, 100.0), (Measure::BalancedAccuracy, 36.0)] {
            let (low, high) = range(0.9, measure, &[90, 10]);
            for end in [low, high] {
                let error = INFLATION * (end * (1.0 - end) / rows).sqrt();
                assert!(((end - 0.9).abs() / error - Z).abs() < 1e-9, "{measure}");
            }
        }
        assert!(range(1.0, Measure::Accuracy, &[10, 10]).0 < 0.9);
    }
}
