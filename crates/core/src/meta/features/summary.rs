//! Summaries, which turn a value for each column or row into a fixed set of numbers.

use std::cell::LazyCell;

use super::Reason;
use crate::named;
use crate::numeric::statistics::{Moments, counts, deviation, extremes, mean, quantile, sorted};

const HISTOGRAM_BINS: usize = 10;

named! {
    /// A summary of many values. Those that are undefined take no part.
    pub enum Summary as "summary" {
        /// The mean.
        Mean = "mean",
        /// The standard deviation, with divisor n − 1.
        Sd = "sd",
        /// The least.
        Min = "min",
        /// The greatest.
        Max = "max",
        /// The median.
        Median = "median",
        /// The least, the three quartiles and the greatest.
        Quantiles = "quantiles",
        /// The skewness.
        Skewness = "skewness",
        /// The excess kurtosis.
        Kurtosis = "kurtosis",
        /// The shares of ten equal bins from the least to the greatest.
        Histogram = "histogram",
        /// No summary: every value.
        Raw = "raw",
    }
}

/// Each summary's values, with their keys such as `mean` and `quantiles.0`.
pub(super) fn summarise(
    all: Result<&[f64], Reason>,
    summaries: &[Summary],
) -> Vec<(String, Result<f64, Reason>)> {
    let values: Vec<f64> = all.unwrap_or_default().iter().copied().filter(|value| !value.is_nan()).collect();
    let rising = LazyCell::new(|| sorted(values.iter().copied()));
    let (least, greatest) = extremes(values.iter().copied());
    let mut keyed = Vec::new();
    for &summary in summaries {
        let results = match summary {
            Summary::Mean => vec![mean(&values).max(least).min(greatest)],
            Summary::Sd => vec![deviation(&values)],
            Summary::Min => vec![least],
            Summary::Max => vec![greatest],
            Summary::Median => vec![quantile(&rising, 0.5)],
            Summary::Quantiles => [0.0, 0.25, 0.5, 0.75, 1.0].map(|level| quantile(&rising, level)).to_vec(),
            Summary::Skewness => vec![Moments::of(&values).skewness],
            Summary::Kurtosis => vec![Moments::of(&values).kurtosis],
            Summary::Histogram => {
                let place =
                    |value: &f64| if least == greatest { 0.5 } else { (value - least) / (greatest - least) };
                let bins = values.iter().map(|value| {
                    ((place(value) * HISTOGRAM_BINS as f64) as u32).min(HISTOGRAM_BINS as u32 - 1)
                });
                counts(bins, HISTOGRAM_BINS)
                    .into_iter()
                    .map(|count| count as f64 / values.len() as f64)
                    .collect()
            }
            Summary::Raw => all.map_or(vec![f64::NAN], <[f64]>::to_vec),
        };
        let reason = match summary {
            Summary::Raw => "it is undefined for this column, pair or class",
            _ if values.len() == 1 => "there is only one value to summarise",
            _ if least == greatest => "the values to summarise are all equal",
            _ => "the values are too large to summarise",
        };
        let numbered = matches!(summary, Summary::Quantiles | Summary::Histogram | Summary::Raw);
        for (index, result) in results.into_iter().enumerate() {
            let key = if numbered { format!("{summary}.{index}") } else { summary.to_string() };
            keyed.push((key, all.and(if result.is_finite() { Ok(result) } else { Err(reason) })));
        }
    }
    keyed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hand_worked_summaries_pass_over_undefined_values() {
        let keyed = summarise(Ok(&[0.0, f64::NAN, 1.0, 5.0]), Summary::ALL);
        let value = |key: &str| keyed.iter().find(|entry| entry.0 == key).unwrap().1;
        let due = [
            ("mean", 2.0),
            ("sd", 7f64.sqrt()),
            ("median", 1.0),
            ("quantiles.3", 3.0),
            ("skewness", 6.0 / 7f64.powf(1.5)),
            ("kurtosis", 98.0 / 3.0 / 49.0 - 3.0),
            ("histogram.2", 1.0 / 3.0),
            ("histogram.9", 1.0 / 3.0),
            ("raw.3", 5.0),
        ];
        due.into_iter().for_each(|(key, due)| assert!((value(key).unwrap() - due).abs() < 1e-12, "{key}"));
        assert!(value("raw.1").is_err());
    }
}
