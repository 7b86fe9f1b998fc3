//! Columns that look like a time or a group, where folds that respect them give a lower score than shuffled ones.

use super::{candidates, probe};
use crate::data::dependence::{n_sets, ranks};
use crate::data::{Task, groups_of};
use crate::measures::Measure;
use crate::numeric::statistics::mean;

/// In fewer rows, no difference can be told from luck.
const MIN_ROWS: usize = 50;

/// This many columns of each kind are tried.
const TRIED: usize = 2;

/// A merit must fall by this much, and by this many standard errors.
const MIN_FALL: f64 = 0.02;
const FALL_ERRORS: f64 = 2.5;

/// At most one alarm of each kind, with its column's name. A task that has groups or an order gets none.
pub(super) fn alarms(task: &Task, measure: Measure, seed: u64) -> Vec<(&str, String)> {
    if task.dependence.is_given() || task.n_rows() < MIN_ROWS {
        return Vec::new();
    }
    let (times, mut groups) = (candidates::times(task), candidates::groups(task, seed));
    groups.retain(|group| !task.hints.dates.contains(&group.name));
    let of_time = times.iter().take(TRIED).find_map(|(column, values)| {
        let (name, mut ordered) = (&*column.name, task.clone());
        ordered.dependence.times = Some(ranks(values.iter().copied()));
        let (shuffled, later) = fall(&ordered, measure, seed)?;
        let alarm = format!(
            "Column '{name}' looks like a time: a small forest scores {shuffled} on shuffled folds, but {later} on rows \
             that are later than those it learned from. If the model is for the future, pass --order-by '{name}'."
        );
        Some((name, alarm))
    });
    groups.retain(|group| of_time.as_ref().is_none_or(|(name, _)| *name != group.name));
    let of_group = groups.iter().take(TRIED).find_map(|column| {
        let (name, mut grouped, ids) = (&*column.name, task.clone(), groups_of(column));
        let n_groups = n_sets(&ids);
        grouped.dependence.groups = Some(ids);
        let (shuffled, new) = fall(&grouped, measure, seed)?;
        let alarm = format!(
            "Column '{name}' looks like {n_groups} groups of rows: a small forest scores {shuffled} on shuffled folds, \
             but {new} on groups that it has not seen. If the model is for new ones, pass --group-by '{name}'."
        );
        Some((name, alarm))
    });
    of_group.into_iter().chain(of_time).collect()
}

/// The scores on shuffled folds and on the task's own, in words, if the first clearly flatters.
///
/// They are those of the user's measure if that shows it, and else of ROC AUC, which sees more on imbalanced classes.
fn fall(task: &Task, measure: Measure, seed: u64) -> Option<(String, String)> {
    let respecting = probe::sample(task, seed);
    let mut shuffled = respecting.clone().into_owned();
    (shuffled.dependence.groups, shuffled.dependence.times) = (None, None);
    let (own, all) =
        rayon::join(|| probe::predictions(&respecting, seed), || probe::predictions(&shuffled, seed));
    if own.rows.len() < MIN_ROWS / 2 || all.rows.len() < shuffled.n_rows() {
        return None;
    }
    let of_shuffled = all.like(&own);
    let under = |measure: Measure| {
        let high = of_shuffled.pooled(&shuffled, measure, &of_shuffled.decided(&shuffled, measure));
        let low = own.pooled(&respecting, measure, &own.decided(&respecting, measure));
        let squares =
            Vec::from_iter(high.influences.iter().zip(&low.influences).map(|(a, b)| (a - b).powi(2)));
        let error = measure.merit_slope(low.score) * (mean(&squares) * squares.len() as f64).sqrt();
        let fall = measure.merit(high.score) - measure.merit(low.score);
        if std::env::var("DUMP").is_ok() {
            eprintln!(
                "FALL {measure} rows {} {:.3} {:.3} err {error:.4}",
                respecting.n_rows(),
                high.score,
                low.score
            );
        }
        (fall >= MIN_FALL.max(FALL_ERRORS * error))
            .then(|| (format!("{} {measure}", measure.written(high.score)), measure.written(low.score)))
    };
    // So few trees give probabilities of 0, which log loss cannot bear.
    Some(measure)
        .filter(|&own| !matches!(own, Measure::LogLoss | Measure::RocAuc))
        .and_then(under)
        .or_else(|| under(Measure::RocAuc))
}
