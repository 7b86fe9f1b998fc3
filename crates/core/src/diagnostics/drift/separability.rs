//! How well a model tells two tables' rows apart. It sees changes between columns that no single one shows.

use serde::Serialize;

use crate::base::random::{permutation, stream};
use crate::data::Task;
use crate::data::table::Column;
use crate::diagnostics::probe::Probe;
use crate::measures::Measure;

/// It learns from equally many rows of each table, within these bounds.
const ROWS: (usize, usize) = (20, 2500);

/// It reads the columns that raised an alarm, and a random choice of the others, up to this many of each.
const MAX_COLUMNS: usize = 100;

/// An alarm needs this ROC AUC, and this many standard errors above a half.
const MIN_AUC: f64 = 0.6;
const ERRORS: f64 = 3.5;

/// How well short boosting tells which table a row is from, on rows that it has not seen.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Separability {
    /// 0.5 if it cannot, and 1 if it never errs.
    pub roc_auc: f64,
    /// Whether that is both high and beyond chance.
    pub alarm: bool,
}

impl Separability {
    /// `None` if a table has too few rows.
    pub(super) fn of(pairs: &[(&Column, &Column)], alarms: &[bool], seed: u64) -> Option<Self> {
        let sizes = [pairs[0].0.n_rows(), pairs[0].1.n_rows()];
        let n_rows = Some(sizes[0].min(sizes[1]).min(ROWS.1)).filter(|&n_rows| n_rows >= ROWS.0)?;
        let rows = [0, 1]
            .map(|side| permutation(sizes[side], &mut stream(seed, "drift rows", side))[..n_rows].to_vec());
        let stacked = |index: usize| {
            let [mut a, b] = [pairs[index].0.select(&rows[0]), pairs[index].1.select(&rows[1])];
            if a.is_numeric() && b.is_numeric() {
                a.append(b);
                return a;
            }
            Column::categorical(
                &a.name,
                [&a, &b].into_iter().flat_map(|own| (0..n_rows).map(|row| own.text(row))),
            )
        };
        let order = permutation(pairs.len(), &mut stream(seed, "drift columns", 0));
        let some = |alarm: bool| {
            order.iter().copied().filter(move |&index| alarms[index] == alarm).take(MAX_COLUMNS)
        };
        let labels = Vec::from_iter((0..2 * n_rows).map(|row| u32::from(row >= n_rows)));
        let task = Task::from_columns(some(true).chain(some(false)).map(stacked).collect(), &labels);
        let task = Probe::CloseLook.sample(&task, seed);
        let predictions = Probe::CloseLook.predictions(&task, seed);
        let roc_auc = predictions.pooled(&task, Measure::RocAuc).score;
        // The standard error of a ROC AUC of a half, for equal classes.
        let error = (3.0 * task.n_rows() as f64).sqrt().recip();
        Some(Self { roc_auc, alarm: roc_auc >= MIN_AUC.max(0.5 + ERRORS * error) })
    }
}
