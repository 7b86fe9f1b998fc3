//! What a blend's predictions for unseen rows show beyond its score.

use super::out_of_fold::HeldOut;
use super::own_measure::OwnScore;
use crate::data::{Cutoff, Task};
use crate::measures::{Measure, Predictions, TrueClasses};
use crate::numeric::statistics::rank_correlation;
use crate::validation::{Consequences, OutOfFold};

/// A rank correlation of so many standard errors is no chance.
const CLEARLY: f64 = 4.0;

/// It is computed on at most so many rows.
const SAMPLE: usize = 20_000;

/// What was asked for besides the model.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Findings {
    /// What its decisions come to on new rows, if it has a cutoff.
    pub consequences: Option<Consequences>,
    /// Its score under the caller's own measure.
    pub own_score: Option<OwnScore>,
    /// Its predictions of the training rows.
    pub held_out: Option<HeldOut>,
    /// What an allowance has done to it, if it had one.
    pub pruning: Option<super::Pruning>,
}

/// What these predictions come to under the task's cutoff, each decided by a threshold that the other folds set.
pub(super) fn consequences(task: &Task, predictions: &OutOfFold, miss_cost: f64) -> Option<Consequences> {
    task.aim.cutoff?;
    let Predictions::Classes { labels, .. } = &predictions.decided(task, Measure::Accuracy).predictions
    else {
        return None;
    };
    let (rows, clusters) = (predictions.rows.iter().copied(), task.dependence.clusters(task.n_rows()));
    Consequences::of(
        &TrueClasses::of(task, rows.clone()),
        labels,
        &Vec::from_iter(rows.map(|row| clusters[row])),
        miss_cost,
    )
}

/// The warning that the wanted precision is out of reach, if it is.
pub(super) fn unreached_precision(task: &Task, found: Option<Consequences>) -> Option<String> {
    let (Cutoff::Precision(wanted), found) = (task.aim.cutoff?, found?) else { return None };
    found.precision.is_none_or(|own| own.high < wanted).then(|| {
        format!("On new rows, no threshold is likely to have a precision of {:.1}%. This one is about the nearest.", 100.0 * wanted)
    })
}

/// A warning for each monotone column that the target clearly goes against.
pub(super) fn contrary_columns(task: &Task) -> Vec<String> {
    let target = |row: usize| {
        task.positive().map_or(task.target_cell(row) / task.exposure(row), |class| {
            f64::from(task.labels()[row] == class)
        })
    };
    let subject = task.positive().map_or("the target".to_owned(), |class| {
        format!("the share of '{}'", task.classes()[class as usize])
    });
    let warning = |column: &crate::data::table::Column| {
        let direction = Some(f64::from(task.aim.direction(&column.name))).filter(|&own| own != 0.0)?;
        let rows =
            (0..task.n_rows()).step_by(task.n_rows().div_ceil(SAMPLE)).filter(|&row| !column.is_missing(row));
        let (cells, targets): (Vec<f64>, Vec<f64>) = rows.map(|row| (column.cell(row), target(row))).unzip();
        let evidence = direction * rank_correlation(&cells, &targets) * (cells.len() as f64).sqrt();
        let (flag, moves) =
            if direction > 0.0 { ("--increasing", "falls") } else { ("--decreasing", "rises") };
        let or_class = if task.positive().is_some() { ", and --positive" } else { "" };
        (evidence < -CLEARLY).then(|| {
            format!("In the table, {subject} {moves} with '{}', which the model may not follow. Check {flag}{or_class}.", column.name)
        })
    };
    task.features().iter().filter_map(warning).collect()
}
