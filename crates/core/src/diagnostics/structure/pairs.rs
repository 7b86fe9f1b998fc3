//! Pairs of rows, by which a column shows whether rows that share a value have more in common than others.

use crate::data::Task;
use crate::data::table::{Column, Values};
use crate::numeric::statistics::mean;

/// Labels must agree within groups by this many standard errors more than otherwise, and by at least the second share.
const AGREEMENT_ERRORS: f64 = 3.5;
const MIN_AGREEMENT: f64 = 0.03;

/// How far apart two cells are: 0 or 1 for categories, and NaN if either number is missing.
pub(super) fn distance(column: &Column, a: usize, b: usize) -> f64 {
    match &column.values {
        Values::Numeric(values) => (values[a] - values[b]).abs(),
        Values::Categorical { codes, .. } => f64::from(codes[a] != codes[b]),
    }
}

/// The mean of the distances that are no NaN.
pub(super) fn mean_over(pairs: &[[usize; 2]], distance: impl Fn(usize, usize) -> f64) -> f64 {
    mean(&Vec::from_iter(pairs.iter().map(|&[a, b]| distance(a, b)).filter(|distance| !distance.is_nan())))
}

/// The share of the labels' disagreement in the `control` pairs that the pairs `within` groups are spared, if chance
/// cannot explain it. A regression's rows disagree if their strata differ.
pub(super) fn agreement(task: &Task, within: &[[usize; 2]], control: &[[usize; 2]]) -> Option<f64> {
    let strata = task.strata().of_rows();
    let differ = |a: usize, b: usize| f64::from(strata[a] != strata[b]);
    let [own, otherwise] = [within, control].map(|pairs| mean_over(pairs, differ));
    let error = (2.0 * otherwise * (1.0 - otherwise).max(0.1) / within.len() as f64).sqrt();
    (otherwise - own > (AGREEMENT_ERRORS * error).max(MIN_AGREEMENT * otherwise))
        .then(|| 1.0 - own / otherwise)
}

/// Equally many pairs of three kinds.
pub(super) struct Pairs {
    /// The distinct values, and the share of the rows that have the most frequent.
    pub n_groups: usize,
    pub largest: f64,
    /// The share of the rows whose value another row has too.
    pub repeated: f64,
    /// Rows with the same value.
    pub within: Vec<[usize; 2]>,
    /// Rows with neighbouring values.
    pub adjacent: Vec<[usize; 2]>,
    /// Any two rows.
    pub apart: Vec<[usize; 2]>,
}

impl Pairs {
    /// The pairs among these rows, which are in random order; `None` unless there are two values and one repeats.
    pub(super) fn of(column: &Column, rows: &[usize]) -> Option<Self> {
        let shuffled = Vec::from_iter(rows.iter().copied().filter(|&row| !column.is_missing(row)));
        let mut keyed = Vec::from_iter(shuffled.iter().map(|&row| (column.cell(row), row)));
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let groups = Vec::from_iter(keyed.chunk_by(|a, b| a.0 == b.0));
        (groups.len() > 1 && groups.len() < keyed.len()).then_some(())?;
        let sizes = || groups.iter().map(|group| group.len());
        let mut pairs = Self {
            n_groups: groups.len(),
            largest: sizes().max()? as f64 / rows.len() as f64,
            repeated: sizes().filter(|&size| size > 1).sum::<usize>() as f64 / rows.len() as f64,
            within: Vec::new(),
            adjacent: Vec::new(),
            apart: Vec::new(),
        };
        for (index, group) in groups.iter().enumerate() {
            let next = groups[if index + 1 < groups.len() { index + 1 } else { index - 1 }];
            for (place, pair) in group.windows(2).enumerate() {
                pairs.within.push([pair[0].1, pair[1].1]);
                pairs.adjacent.push([pair[0].1, next[place % next.len()].1]);
                pairs.apart.push([pair[0].1, shuffled[pairs.apart.len()]]);
            }
        }
        Some(pairs)
    }

    /// The pairs to set those `within` against. Equal quantities go with equal labels, but so do nearly equal ones.
    pub(super) fn control(&self, is_quantity: bool) -> &[[usize; 2]] {
        if is_quantity { &self.adjacent } else { &self.apart }
    }
}

/// At most a few hundred of the pairs, evenly spread.
pub(super) fn some(pairs: &[[usize; 2]]) -> Vec<[usize; 2]> {
    const MAX_PAIRS: usize = 500;
    pairs.iter().copied().step_by(pairs.len().div_ceil(MAX_PAIRS).max(1)).collect()
}
