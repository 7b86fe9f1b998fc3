//! The columns that may tell when a row arose.

use std::cmp::Reverse;

use super::{all_columns, n_distinct, names};
use crate::data::Task;
use crate::data::dependence::ranks;
use crate::data::table::{Column, Values};
use crate::numeric::statistics::extremes;

/// A column of fewer distinct values is no time.
const MIN_TIMES: usize = 3;

/// A time may be missing in up to this share of the rows.
const MAX_MISSING: f64 = 0.05;

/// How sure it is that a column is a time, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    /// It holds dates.
    Dates,
    /// Its name and its values both suit a time.
    Name,
    /// It is named by a unit, as `week` is, and is a time only if it numbers each group's rows.
    Unit,
    /// It counts the rows.
    Counter,
}

/// A column that may be a time.
pub(super) struct Time<'a> {
    pub column: &'a Column,
    pub sign: Sign,
    /// For each row, how many distinct times are before its own. A row without one counts as the earliest.
    pub ranks: Vec<u32>,
}

/// The columns that may be a time: the surest first, and of equally sure ones the finest.
pub(super) fn candidates<'a>(task: &'a Task) -> Vec<Time<'a>> {
    let time = |column: &'a Column| {
        let Column { values: Values::Numeric(values), .. } = column else { return None };
        let sign = sign(task, column, values)?;
        let first = extremes(values.iter().copied()).0;
        (column.n_missing() as f64 <= MAX_MISSING * values.len() as f64 && n_distinct(column) >= MIN_TIMES)
            .then(|| Time { column, sign, ranks: ranks(values.iter().map(|value| value.max(first))) })
    };
    let mut found = Vec::from_iter(all_columns(task).filter_map(time));
    found.sort_by_cached_key(|time| (time.sign, Reverse(time.ranks.iter().max().copied())));
    found
}

fn sign(task: &Task, column: &Column, values: &[f64]) -> Option<Sign> {
    let name = &column.name;
    let is_whole = || values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    let is_year =
        || names::is_year(name) && matches!(extremes(values.iter().copied()), (1800.0.., ..=2200.0));
    // A count of hours or days fills its span, which a duration or a time of day does not.
    let counts_on = || {
        let ((least, greatest), distinct) = (extremes(values.iter().copied()), n_distinct(column));
        is_whole() && 2 * distinct > values.len() && 1.25 * distinct as f64 > greatest - least
    };
    let is_epoch = || extremes(values.iter().copied()).0 > 1e8;
    if names::is_birth(name) {
        None
    } else if column.is_date() {
        Some(Sign::Dates)
    } else if names::is_moment(name) || is_year() {
        Some(Sign::Name)
    } else if names::has_unit_of_time(name) {
        (is_sorted(values) || is_epoch() || counts_on())
            .then_some(Sign::Name)
            .or(is_whole().then_some(Sign::Unit))
    } else {
        (is_sorted(values) && counts_on() && !is_sorted_otherwise(task, column)).then_some(Sign::Counter)
    }
}

fn is_sorted(values: &[f64]) -> bool {
    values.is_sorted() || values.iter().rev().is_sorted()
}

/// Whether someone has sorted the rows by the target or by a feature, so that their order is not that of time.
fn is_sorted_otherwise(task: &Task, counter: &Column) -> bool {
    let is_key = |column: &Column| match &column.values {
        Values::Numeric(values) => is_sorted(values),
        Values::Categorical { codes, .. } => codes.is_sorted(),
    };
    task.strata().of_rows().chunk_by(|a, b| a == b).count() <= 4 * task.strata().count()
        || task.features().iter().any(|column| column.name != counter.name && is_key(column))
}
