//! The kinds of rows on which a model does worst.
//!
//! A slice is a level, a run of a column's tenths, or its missing values; and perhaps a second such condition within that. Slices
//! are ranked by the likelihood ratio of their *bad* rows: those that are wrong, or in a regression the fifth that is
//! furthest off.

use rayon::prelude::*;
use serde::Serialize;

use super::{Explaining, Naming};
use crate::numeric::statistics::{mean, quantile, sorted};

const MAX_SLICES: usize = 5;
const MIN_ROWS: usize = 10;
const BINS: usize = 10;

/// Slices are sought among at most so many rows, and a second condition among the worst so many columns.
const MAX_ROWS: usize = 100_000;
const MAX_SECOND_COLUMNS: usize = 50;

/// The chance that any slice is called clear if errors fall at random.
const FALSE_ALARMS: f64 = 0.05;

/// Rows on which the model errs more than on the others.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Slice {
    /// What they have in common, in words.
    pub condition: String,
    /// The columns in that condition.
    pub columns: Vec<String>,
    /// Their number.
    pub rows: usize,
    /// The share of them that is wrong, or their mean absolute error.
    pub error: f64,
    /// Whether chance is an unlikely explanation, given how many slices were tried.
    pub is_clear: bool,
}

/// The cells of a column from one value to another. `None` stands for its missing values.
#[derive(Clone, Copy)]
struct Condition {
    column: usize,
    span: Option<(f64, f64)>,
    /// The logarithm of the likelihood ratio.
    evidence: f64,
}

/// The log likelihood of so many bad rows among so many, at their own rate.
fn likelihood([rows, bad]: [f64; 2]) -> f64 {
    [bad, rows - bad].iter().filter(|&&part| part > 0.0).map(|part| part * (part / rows).ln()).sum()
}

impl Explaining<'_> {
    pub(super) fn slices(&self, errors: &[f64]) -> Vec<Slice> {
        let bound =
            if self.classes.is_empty() { quantile(&sorted(errors.iter().copied()), 0.8) } else { 0.0 };
        let is_bad = Vec::from_iter(errors.iter().map(|&error| error > bound));
        let rows = Vec::from_iter((0..errors.len()).step_by(errors.len().div_ceil(MAX_ROWS)));
        let (first, needed) = self.worst(&Vec::from_iter(0..self.columns.len()), &rows, &is_bad);
        let mut slices: Vec<(Vec<usize>, Slice)> = Vec::new();
        for condition in first.iter().take(2 * MAX_SLICES) {
            let others = first.iter().map(|own| own.column).filter(|&column| column != condition.column);
            let inside = self.meeting(condition, rows.iter().copied());
            let (second, more) =
                self.worst(&Vec::from_iter(others.take(MAX_SECOND_COLUMNS)), &inside, &is_bad);
            let conditions = Vec::from_iter(
                [condition]
                    .into_iter()
                    .chain(second.first().filter(|own| condition.evidence > needed && own.evidence > more)),
            );
            let all =
                conditions.iter().fold(Vec::from_iter(0..errors.len()), |rows, own| self.meeting(own, rows));
            let error = mean(&Vec::from_iter(all.iter().map(|&row| errors[row])));
            let repeats = |(other, _): &(Vec<usize>, Slice)| {
                5 * all.iter().filter(|row| other.binary_search(row).is_ok()).count() > 4 * all.len()
            };
            if error > mean(errors) && !slices.iter().any(repeats) {
                let slice = Slice {
                    condition: Vec::from_iter(conditions.iter().map(|own| self.in_words(own))).join(" and "),
                    columns: conditions.iter().map(|own| self.columns[own.column].name.clone()).collect(),
                    rows: all.len(),
                    error,
                    is_clear: condition.evidence > needed,
                };
                slices.push((all, slice));
            }
        }
        slices.into_iter().take(MAX_SLICES).map(|(_, slice)| slice).collect()
    }

    fn meeting(&self, condition: &Condition, rows: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let meets =
            |cell: f64| condition.span.map_or(cell.is_nan(), |(low, high)| (low..=high).contains(&cell));
        rows.into_iter().filter(|&row| meets(self.columns[condition.column].cell(row))).collect()
    }

    /// Each of these columns' worst condition on these rows, the worst first; and the evidence that is beyond chance.
    fn worst(&self, columns: &[usize], rows: &[usize], is_bad: &[bool]) -> (Vec<Condition>, f64) {
        let of_column = |&column: &usize| {
            crate::base::runtime::checkpoint();
            let all = self.conditions(column, rows, is_bad);
            (
                all.len(),
                all.into_iter()
                    .filter(|own| own.evidence > 0.0)
                    .max_by(|a, b| a.evidence.total_cmp(&b.evidence)),
            )
        };
        let (tried, worst): (Vec<usize>, Vec<Option<Condition>>) = columns.par_iter().map(of_column).unzip();
        let mut worst = Vec::from_iter(worst.into_iter().flatten());
        worst.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        (worst, (tried.iter().sum::<usize>() as f64 / FALSE_ALARMS).ln())
    }

    fn conditions(&self, column: usize, rows: &[usize], is_bad: &[bool]) -> Vec<Condition> {
        let naming = self.namings[column];
        let is_counted = |cell: &(f64, bool)| !cell.0.is_nan() && !matches!(naming, Naming::Text);
        let cells = rows.iter().map(|&row| (self.columns[column].cell(row), is_bad[row]));
        let tally = |cells: &[(f64, bool)]| {
            [cells.len(), cells.iter().filter(|cell| cell.1).count()].map(|own| own as f64)
        };
        let (all, missing) = (
            tally(&Vec::from_iter(cells.clone())),
            tally(&Vec::from_iter(cells.clone().filter(|cell| cell.0.is_nan()))),
        );
        let mut rising = Vec::from_iter(cells.filter(is_counted));
        rising.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        // Each bin's least and greatest value, its rows and its bad rows.
        let (mut bins, is_ordered) =
            (Vec::<((f64, f64), [f64; 2])>::new(), !matches!(naming, Naming::Levels(_)));
        for same in rising.chunk_by(|a, b| a.0 == b.0) {
            let ([rows, bad], size) = (tally(same), (rising.len() / BINS) as f64);
            match bins.last_mut() {
                Some((span, own)) if is_ordered && own[0] < size && rows < size => {
                    (span.1, *own) = (same[0].0, [own[0] + rows, own[1] + bad])
                }
                _ => bins.push(((same[0].0, same[0].0), [rows, bad])),
            }
        }
        let mut candidates = vec![(None, missing)];
        for first in 0..bins.len() {
            let mut sums = [0.0; 2];
            for (span, own) in bins[first..].iter().take(if is_ordered { bins.len() } else { 1 }) {
                sums = [sums[0] + own[0], sums[1] + own[1]];
                candidates.push((Some((bins[first].0.0, span.1)), sums));
            }
        }
        let condition = |(span, own): (Option<(f64, f64)>, [f64; 2])| {
            let rest = [all[0] - own[0], all[1] - own[1]];
            let is_worse = own[1] * rest[0] > rest[1] * own[0];
            let evidence = if is_worse { likelihood(own) + likelihood(rest) - likelihood(all) } else { 0.0 };
            (own[0].min(rest[0]) >= MIN_ROWS as f64).then_some(Condition { column, span, evidence })
        };
        candidates.into_iter().filter_map(condition).collect()
    }

    fn in_words(&self, &Condition { column, span, .. }: &Condition) -> String {
        let (name, naming) = (&self.columns[column].name, self.namings[column]);
        match (span, naming) {
            (None, Naming::Levels(_)) => format!("{name} is missing or new"),
            (None, _) => format!("{name} is missing"),
            (Some((level, _)), Naming::Levels(_)) => format!("{name} is '{}'", naming.name(level)),
            (Some((low, high)), _) if low == high => format!("{name} is {}", naming.name(low)),
            (Some((low, high)), _) => format!("{name} is {} to {}", naming.name(low), naming.name(high)),
        }
    }
}
