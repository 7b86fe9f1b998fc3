//! The rows of a tall table that neither the search nor the members learn from.
//!
//! Boosters stop by their loss. They then measure the finished blend, for its estimate, calibration and intervals.

use crate::base::random::derive;
use crate::data::Task;
use crate::data::dependence::n_sets;
use crate::data::strata::Split;
use crate::data::table::Column;
use crate::measures::{Measure, Predictions};
use crate::model::pipeline::Pipeline;
use crate::validation::OutOfFold;

/// A tenth of the rows is held out, but no more than about this many.
const MAX_ROWS: usize = 30_000;

/// Fewer groups than this cannot spare a tenth.
const MIN_GROUPS: usize = 50;

/// A holdout replaces the folds' calibration, threshold and intervals if it has so many rows, and says as much about
/// the measure as the second number of equal ones would.
const ENOUGH_ROWS: usize = 500;
const ENOUGH_EFFECTIVE_ROWS: f64 = 200.0;

/// The holdout is dealt into so many parts, of which each is calibrated and decided by the others.
const PARTS: u32 = 5;

/// The rows to learn from, and those held out. Groups and copies stay on one side, and no class loses over half its
/// rows. Rows in an order have no holdout: the newest must be learned from, and earlier ones say little of later ones.
/// Nor have rows in the user's own folds, which a holdout would not respect.
pub(super) fn split(task: &Task, seed: u64) -> Option<Split> {
    (task.times().is_none()
        && task.dependence.folds.is_none()
        && task.groups().is_none_or(|groups| n_sets(groups) >= MIN_GROUPS))
    .then_some(())?;
    let Split { mut train, mut test } =
        task.split((task.n_rows() / MAX_ROWS).max(10), derive(seed, "holdout", 0), 0);
    let strata = task.strata();
    let (all, held) = (strata.sizes(), strata.subset(&test).sizes());
    let is_needed = |class: usize| 2 * held[class] >= all[class];
    train.extend(test.extract_if(.., |&mut row| is_needed(strata.of_rows()[row] as usize)));
    train.sort_unstable();
    Some(Split { train, test }).filter(Split::is_usable)
}

/// What a pipeline says of the held-out rows.
pub(super) fn predictions(pipeline: &Pipeline, task: &Task, rows: &[usize]) -> OutOfFold {
    let (clusters, mut predictions) = (task.dependence.clusters(task.n_rows()), OutOfFold::default());
    for part in 0..PARTS {
        let rows = Vec::from_iter(rows.iter().copied().filter(|&row| clusters[row] % PARTS == part));
        if !rows.is_empty() {
            predictions.add(&rows, &Predictions::of(task.kind(), pipeline.outputs(&inputs(task, &rows))));
        }
    }
    predictions
}

/// These rows of the columns that a pipeline reads. Levels keep their codes, as they do in new rows.
pub(super) fn inputs(task: &Task, rows: &[usize]) -> Vec<Column> {
    crate::data::table::pick(task.inputs(), rows)
}

/// Whether the held-out rows say enough to tune on.
pub(super) fn is_enough(predictions: &OutOfFold, task: &Task, measure: Measure) -> bool {
    let truth = predictions.truth(task);
    // Calibration needs rows of every class, whatever the measure.
    let measures = [measure, if measure.is_regression() { measure } else { Measure::BalancedAccuracy }];
    predictions.rows.len() >= ENOUGH_ROWS
        && measures.iter().all(|measure| measure.effective_rows(&truth) >= ENOUGH_EFFECTIVE_ROWS)
}
