//! Target statistics: what the labels say of each level, or of each pair of levels, and how frequent it is.

use serde::{Deserialize, Serialize};

use super::inner::{FOLDS, Inner};
use crate::numeric::Matrix;
use crate::numeric::graph::{GraphColumn, Tensor};

/// The largest so many classes get a column.
pub(super) const MAX_CLASSES: usize = 8;

/// A level's rows are joined by this many of the classes' overall shares, at least and at most.
const SMOOTHING: (f64, f64) = (1.0, 50.0);

/// For each key: the log odds of each class, less its overall log odds, and then the logarithm of the key's frequency.
/// A regression has the mean in place of log odds. A key that it has not seen gets zeros.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Statistics {
    keys: Vec<u64>,
    values: Vec<f32>,
    pub width: usize,
}

/// The weight of some rows, and that of each class among them.
#[derive(Clone, Copy, Default)]
struct Tally {
    rows: f64,
    weight: f64,
    classes: [f64; MAX_CLASSES],
}

impl Tally {
    fn of(places: impl Iterator<Item = usize>, inner: &Inner, n_classes: usize) -> Self {
        let mut tally = Self::default();
        for place in places {
            (tally.rows, tally.weight) = (tally.rows + 1.0, tally.weight + inner.weights[place]);
            for (output, sum) in tally.classes[..n_classes].iter_mut().enumerate() {
                *sum += inner.weights[place] * inner.target(place, output);
            }
        }
        tally
    }
}

impl Statistics {
    /// The statistics of the training rows' keys, and those rows' own values, column after column. It keeps the
    /// keys that have at least `min_rows` rows.
    pub(super) fn fit(keys: &[u64], inner: &Inner, min_rows: usize) -> (Self, Vec<f64>) {
        let (priors, n_rows) = (inner.priors(MAX_CLASSES), keys.len());
        let mut keyed: Vec<(u64, usize)> = keys.iter().copied().zip(0..).collect();
        keyed.sort_unstable();
        let levels = || keyed.chunk_by(|a, b| a.0 == b.0);
        let tally = |level: &[(u64, usize)], without: Option<usize>| {
            let places =
                level.iter().map(|&(_, place)| place).filter(|&place| Some(inner.folds[place]) != without);
            Tally::of(places, inner, priors.len())
        };
        let whole = Vec::from_iter(levels().map(|level| tally(level, None)));
        let smoothing = smoothing(&whole, priors, priors.iter().map(|&prior| inner.variance(prior)).sum());
        let overall = Vec::from_iter(priors.iter().map(|&prior| inner.link(prior)));
        let value = |tally: &Tally, share_of_rows: f64, output: usize| match priors.get(output) {
            _ if tally.rows < min_rows as f64 => 0.0,
            Some(prior) => {
                inner.link((tally.classes[output] + smoothing * prior) / (tally.weight + smoothing))
                    - overall[output]
            }
            None => 4.0 * (tally.rows / share_of_rows).ln_1p() / (n_rows as f64).ln_1p(),
        };
        let width = priors.len() + 1;
        let mut own = vec![0.0; width * n_rows];
        for (level, fold) in levels().flat_map(|level| (0..FOLDS).map(move |fold| (level, fold))) {
            let places = level.iter().map(|&(_, place)| place).filter(|&place| inner.folds[place] == fold);
            if places.clone().next().is_some() {
                let others = tally(level, Some(fold));
                for (output, column) in own.chunks_mut(n_rows).enumerate() {
                    let value = value(&others, 1.0 - 1.0 / FOLDS as f64, output);
                    places.clone().for_each(|place| column[place] = value);
                }
            }
        }
        let kept = || levels().zip(&whole).filter(|(level, _)| level.len() >= min_rows);
        let values = kept().flat_map(|(_, tally)| (0..width).map(|output| value(tally, 1.0, output) as f32));
        (Self { keys: kept().map(|(level, _)| level[0].0).collect(), values: values.collect(), width }, own)
    }

    /// The values of new rows with these keys, column after column.
    pub(super) fn values(&self, keys: &[u64]) -> Vec<f64> {
        let found = Vec::from_iter(keys.iter().map(|key| self.keys.binary_search(key).ok()));
        let value = |level: Option<usize>, output: usize| {
            level.map_or(0.0, |level| self.values[level * self.width + output].into())
        };
        (0..self.width).flat_map(|output| found.iter().map(move |&level| value(level, output))).collect()
    }

    /// The statistics in an ONNX graph, from the codes of a column or of two.
    pub(super) fn export<'g>(&self, columns: &[GraphColumn<'g>]) -> Tensor<'g> {
        const BASE: i64 = 1 << 31;
        let graph = columns[0].0.graph;
        let key = |key: &u64| {
            let codes = columns.iter().zip([*key as u32, (key >> 32) as u32]);
            codes.rev().fold(0, |key, ((_, levels), code)| {
                key * BASE + i64::from(code).min(levels.map_or(0, <[String]>::len) as i64)
            })
        };
        let keys =
            columns.get(1).map_or(columns[0].0, |(other, _)| *other * graph.integers([BASE]) + columns[0].0);
        self.at(keys.position_among(self.keys.iter().map(key).collect()))
    }

    /// The statistics in an ONNX graph, from whole numbers that are their own keys.
    pub(super) fn export_by_value<'g>(&self, keys: Tensor<'g>) -> Tensor<'g> {
        self.at(keys.position_among(self.keys.iter().map(|&key| key as i64).collect()))
    }

    /// The keys that it knows, in rising order.
    pub(super) fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// In a graph: the statistics of the keys at these positions.
    pub(super) fn at<'g>(&self, positions: Tensor<'g>) -> Tensor<'g> {
        let values = self.values.iter().map(|&value| f64::from(value)).chain(vec![0.0; self.width]);
        positions.rows_of(&Matrix::new(self.keys.len() + 1, self.width, values.collect()))
    }

    pub(super) fn is_sound(&self) -> bool {
        self.width <= MAX_CLASSES + 1
            && self.values.len() == self.keys.len() * self.width
            && self.values.iter().all(|value| value.abs() < 1e3)
    }
}

/// The variance within levels over that between them, by the method of moments (Micci-Barreca, 2001).
fn smoothing(levels: &[Tally], priors: &[f64], variance: f64) -> f64 {
    let total: f64 = levels.iter().map(|level| level.weight).sum();
    let spread = |level: &Tally| {
        let squares =
            priors.iter().zip(level.classes).map(|(prior, sum)| (sum - prior * level.weight).powi(2));
        squares.sum::<f64>() / level.weight
    };
    let excess = levels.iter().map(spread).sum::<f64>() - (levels.len() - 1) as f64 * variance;
    let room = total
        - levels.iter().map(|level| level.weight.powi(2)).sum::<f64>() / total
        - (levels.len() - 1) as f64;
    match excess / room {
        between if between > 0.0 && room > 0.0 => (variance / between - 1.0).clamp(SMOOTHING.0, SMOOTHING.1),
        _ => SMOOTHING.1,
    }
}
