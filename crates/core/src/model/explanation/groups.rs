//! How a model fares in each of some groups of rows.

use indexmap::IndexMap;
use serde::Serialize;

use super::curves::claims;
use super::{Explaining, Judged};
use crate::data::table::Column;
use crate::measures::{Measure, Scored};
use crate::numeric::statistics::{sorted, weighted_mean, wilson};
use crate::validation::{Consequences, Z};

/// Beyond so many groups, the smallest are pooled.
const MAX_GROUPS: usize = 50;

/// Numbers of more distinct values than this are cut into the second number of ranges.
const FEW_NUMBERS: usize = 24;
const RANGES: usize = 5;

/// The rows that share a value.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The value, a range of numbers, `(missing)`, or `(other)` for the smallest of many groups.
    pub value: String,
    /// The number of its rows.
    pub rows: usize,
    /// Every measure on them; `None` where one is undefined.
    pub scores: IndexMap<Measure, Option<f64>>,
    /// The 80% interval of each.
    pub intervals: IndexMap<Measure, Option<[f64; 2]>>,
    /// The mean prediction, or the mean probability of the class of interest or else of the likeliest class.
    pub predicted: f64,
    /// The mean true number, or the share of the rows that are of that class. Calibration puts it near `predicted`.
    pub observed: f64,
    /// Its 80% interval; `None` for one row.
    pub observed_interval: Option<[f64; 2]>,
    /// For the class of interest: the share of the rows that are given it, and what those decisions come to.
    pub decision: Option<Consequences>,
}

/// Each group's name and rows: numbers in rising order, and anything else from the largest group down.
fn groups_of(column: &Column) -> Vec<(String, Vec<usize>)> {
    let mut groups = IndexMap::<String, Vec<usize>>::new();
    let mut missing = Vec::new();
    for row in 0..column.n_rows() {
        column.text(row).map_or(&mut missing, |text| groups.entry(text).or_default()).push(row);
    }
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let (mut groups, mut rest) = (Vec::from_iter(groups), Vec::new());
    if groups.iter().all(|(text, _)| number(text).is_some()) {
        groups.sort_by(|a, b| number(&a.0).partial_cmp(&number(&b.0)).unwrap_or(std::cmp::Ordering::Equal));
        if groups.len() > FEW_NUMBERS {
            let rising =
                sorted(groups.iter().flat_map(|(text, rows)| rows.iter().filter_map(|_| number(text))));
            let range =
                |text: &str| rising.partition_point(|&own| Some(own) < number(text)) * RANGES / rising.len();
            let joined = |same: &[(String, Vec<usize>)]| {
                let name = if let [first, .., last] = same {
                    format!("{} to {}", first.0, last.0)
                } else {
                    same[0].0.clone()
                };
                (name, same.iter().flat_map(|own| own.1.clone()).collect())
            };
            groups = groups.chunk_by(|a, b| range(&a.0) == range(&b.0)).map(joined).collect();
        }
    } else {
        groups.sort_by(|a, b| b.1.len().cmp(&a.1.len()).then(a.0.cmp(&b.0)));
        if groups.len() > MAX_GROUPS {
            rest = groups.drain(MAX_GROUPS - 1..).flat_map(|own| own.1).collect();
        }
    }
    let further = [("(other)".to_owned(), rest), ("(missing)".to_owned(), missing)];
    groups.into_iter().chain(further).filter(|(_, rows)| !rows.is_empty()).collect()
}

impl Explaining<'_> {
    pub(super) fn by_group(&self, column: &Column, all: &Judged) -> Vec<Group> {
        let group = |(value, rows): (String, Vec<usize>)| {
            let judged = self.judge(self.truth(&rows), all.outputs.select_rows(&rows));
            let (weights, claims) = (judged.truth.weights(), claims(&judged));
            let total: f64 = weights.iter().sum();
            let n_rows = total * total / weights.iter().map(|weight| weight * weight).sum::<f64>();
            let interval = |measure: Measure, Scored { score, influences }: &Scored| {
                let variance = measure.oriented_slope(*score).powi(2)
                    * influences.iter().map(|own| own * own).sum::<f64>();
                let (centre, reach) = (measure.oriented(*score), Z * variance.sqrt());
                let ends = if measure.is_regression() {
                    [centre - reach, centre + reach]
                } else {
                    wilson(centre, variance, n_rows, Z)
                };
                let [a, b] = ends.map(|end| measure.score_of(end));
                (score.is_finite() && rows.len() > 1).then_some([a.min(b).min(*score), a.max(b).max(*score)])
            };
            let scored = Vec::from_iter(self.measures().map(|measure| (measure, judged.score(measure))));
            let mean = |part: fn(&(f64, f64)) -> f64| {
                weighted_mean(claims.iter().map(part).zip(weights.iter().copied()))
            };
            let observed = mean(|claim| claim.1);
            let variance: f64 = claims
                .iter()
                .zip(weights)
                .map(|(claim, weight)| (weight * (claim.1 - observed) / total).powi(2))
                .sum();
            let observed_interval = match self.classes {
                [] => [-Z, Z].map(|side| observed + side * variance.sqrt()),
                _ => wilson(observed, variance, n_rows, Z),
            };
            Group {
                value,
                rows: rows.len(),
                scores: scored
                    .iter()
                    .map(|(measure, own)| (*measure, own.score.is_finite().then_some(own.score)))
                    .collect(),
                intervals: scored.iter().map(|(measure, own)| (*measure, interval(*measure, own))).collect(),
                predicted: mean(|claim| claim.0),
                observed,
                observed_interval: (rows.len() > 1).then_some(observed_interval),
                decision: self.consequences(&judged),
            }
        };
        groups_of(column).into_iter().map(group).collect()
    }
}
