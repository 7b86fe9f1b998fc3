//! What deciding on the class of interest comes to: the cases found, the false alarms and their cost.

use serde::{Deserialize, Serialize};

use super::estimate::{Estimate, Z};
use crate::measures::TrueClasses;
use crate::numeric::statistics::wilson;

/// What a decision gives. Each figure has its 80% interval, and a cost is that of a row, in false alarms.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Consequences {
    /// The share of all rows that are given the class of interest.
    pub flagged: Estimate,
    /// The share of that class's rows that are found; `None` if it has none.
    pub recall: Option<Estimate>,
    /// The share of the flagged rows that are of the class; `None` if none is flagged.
    pub precision: Option<Estimate>,
    /// How many false alarms a missed row of the class costs.
    pub miss_cost: f64,
    /// The cost of the misses and the false alarms.
    pub cost: Estimate,
    /// The cost of flagging no row.
    pub cost_of_flagging_none: f64,
    /// The cost of flagging every row.
    pub cost_of_flagging_all: f64,
}

impl Consequences {
    /// Those of these decided classes, of which there is at least one; `None` without a class of interest. Rows with
    /// different `clusters` are independent.
    pub(crate) fn of(truth: &TrueClasses, decided: &[u32], clusters: &[u32], miss_cost: f64) -> Option<Self> {
        let class = truth.positive?;
        // The mean of a term over the rows that have one, its variance, and the number of equal rows that it rests on.
        let mean = |term: &dyn Fn(bool, bool) -> Option<f64>| {
            let rows =
                truth.rows().zip(decided).zip(clusters).filter_map(|(((label, weight), &own), &cluster)| {
                    Some((term(label == class, own == class)?, weight, cluster))
                });
            let rows = Vec::from_iter(rows);
            let total: f64 = rows.iter().map(|row| row.1).sum();
            let mean = rows.iter().map(|row| row.0 * row.1).sum::<f64>() / total;
            let mut sums = std::collections::BTreeMap::<u32, f64>::new();
            rows.iter().for_each(|&(own, weight, cluster)| {
                *sums.entry(cluster).or_default() += weight * (own - mean) / total
            });
            let n_rows = total * total / rows.iter().map(|row| row.1 * row.1).sum::<f64>();
            (total > 0.0).then(|| (mean, sums.values().map(|sum| sum * sum).sum::<f64>(), n_rows))
        };
        let share = |term: &dyn Fn(bool, bool) -> Option<bool>| {
            let (share, variance, n_rows) =
                mean(&|is_case, is_flagged| term(is_case, is_flagged).map(f64::from))?;
            let [low, high] = wilson(share, variance, n_rows, Z);
            Some(Estimate { expected_score: share, low, high })
        };
        let (cost, variance, _) = mean(&|is_case, is_flagged| {
            Some(f64::from(is_case != is_flagged) * if is_case { miss_cost } else { 1.0 })
        })?;
        let (reach, of_class) = (Z * variance.sqrt(), share(&|is_case, _| Some(is_case))?.expected_score);
        Some(Self {
            flagged: share(&|_, is_flagged| Some(is_flagged))?,
            recall: share(&|is_case, is_flagged| is_case.then_some(is_flagged)),
            precision: share(&|is_case, is_flagged| is_flagged.then_some(is_case)),
            miss_cost,
            cost: Estimate { expected_score: cost, low: (cost - reach).max(0.0), high: cost + reach },
            cost_of_flagging_none: miss_cost * of_class,
            cost_of_flagging_all: 1.0 - of_class,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hand_worked_decision() {
        // Of four cases three are found, at two false alarms among six other rows.
        let labels = vec![1, 1, 1, 1, 0, 0, 0, 0, 0, 0];
        let truth = TrueClasses { labels, weights: vec![1.0; 10], n_classes: 2, positive: Some(1) };
        let found =
            Consequences::of(&truth, &[1, 1, 1, 0, 1, 1, 0, 0, 0, 0], &Vec::from_iter(0..10), 5.0).unwrap();
        let [recall, precision] = [found.recall, found.precision].map(Option::unwrap);
        let figures = [recall, precision, found.flagged, found.cost].map(|own| own.expected_score);
        assert_eq!(figures, [0.75, 0.6, 0.5, 0.7]);
        assert_eq!([found.cost_of_flagging_none, found.cost_of_flagging_all], [2.0, 0.6]);
        assert!((recall.low - 0.4325).abs() < 1e-3 && (recall.high - 0.9219).abs() < 1e-3, "{recall:?}");
    }
}
