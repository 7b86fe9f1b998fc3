//! Columns that look like a time or a group, where folds that respect them give a lower score than shuffled ones.

use super::candidates;
use crate::answers::probe::Probe;
use crate::data::dependence::{n_sets, ranks};
use crate::data::{Task, groups_of};
use crate::measures::Measure;
use crate::validation::OutOfFold;

/// In fewer rows, no difference can be told from luck.
const MIN_ROWS: usize = 50;

/// This many columns of each kind are tried.
const TRIED: usize = 2;

/// A merit must fall by this much, and by this many standard errors. A time whose fall is of the third figure's at a
/// glance gets a close look, and so does every group.
const MIN_FALL: f64 = 0.012;
const CLEAR: f64 = 3.0;
const SUGGESTIVE: f64 = 1.0;

/// The standard error leaves out the luck of training, which counts for more where rows are few. With this many
/// independent rows, a fall must be one standard error larger.
const FEW_ROWS: f64 = 200.0;

/// The least fall of a regression, which is a share of its error.
const MIN_FALL_OF_NUMBERS: f64 = 0.08;

/// At most one alarm of each kind, with its column's name. A task that has groups or an order gets none.
pub(super) fn alarms(task: &Task, measure: Measure, seed: u64) -> Vec<(&str, String)> {
    if task.dependence.is_given() || task.n_rows() < MIN_ROWS {
        return Vec::new();
    }
    let of_time = candidates::times(task).into_iter().take(TRIED).find_map(|(column, values)| {
        let (name, mut ordered) = (&*column.name, task.clone());
        ordered.dependence.times = Some(ranks(values.iter().copied()));
        let (shuffled, later) = clear_fall(&ordered, measure, seed)?;
        let alarm = format!(
            "Column '{name}' looks like a time: a quick model scores {shuffled} on shuffled folds, but {later} on rows \
             that are later than those it learned from. If the model is for the future, pass --order-by '{name}'."
        );
        Some((name, alarm))
    });
    let mut groups = candidates::groups(task, seed);
    groups.retain(|group| {
        !task.hints.dates.contains(&group.name)
            && of_time.as_ref().is_none_or(|(name, _)| *name != group.name)
    });
    let of_group = groups.iter().take(TRIED).find_map(|column| {
        let (name, mut grouped, ids) = (&*column.name, task.clone(), groups_of(column));
        let n_groups = n_sets(&ids);
        grouped.dependence.groups = Some(ids);
        let (shuffled, new) = clear_fall(&grouped, measure, seed)?;
        let alarm = format!(
            "Column '{name}' looks like {n_groups} groups of rows: a quick model scores {shuffled} on shuffled folds, \
             but {new} on groups that it has not seen. If the model is for new ones, pass --group-by '{name}'."
        );
        Some((name, alarm))
    });
    of_group.into_iter().chain(of_time).collect()
}

/// The scores on shuffled folds and on the task's own, in words, if the first clearly flatters.
fn clear_fall(task: &Task, measure: Measure, seed: u64) -> Option<(String, String)> {
    let mut falls = falls(Probe::Glance, task, measure, seed);
    let is_open = task.groups().is_some() || falls.iter().any(|fall| fall.size >= SUGGESTIVE * fall.error);
    if is_open && !falls.iter().any(Fall::is_clear) {
        falls = self::falls(Probe::CloseLook, task, measure, seed);
    }
    let Fall { measure, scores: [high, low], .. } = falls.into_iter().find(Fall::is_clear)?;
    Some((format!("{} {measure}", measure.written(high)), measure.written(low)))
}

/// How far a score on shuffled folds is above that on the task's own.
struct Fall {
    measure: Measure,
    scores: [f64; 2],
    /// In merit, with its standard error.
    size: f64,
    error: f64,
    /// The rows, with all copies of one counted once.
    independent_rows: usize,
}

impl Fall {
    /// Each side is predictions with the task whose folds they are from.
    fn of(measure: Measure, sides: [(&OutOfFold, &Task); 2]) -> Self {
        let clusters = sides[0].1.dependence.clusters(sides[0].1.n_rows());
        let mut differences = vec![0.0; clusters.len()];
        let scores = [(sides[0], 1.0), (sides[1], -1.0)].map(|((predictions, task), sign)| {
            let scored = predictions.pooled(task, measure, &predictions.decided(task, measure));
            predictions
                .rows
                .iter()
                .zip(scored.influences)
                .for_each(|(&row, own)| differences[clusters[row] as usize] += sign * own);
            scored.score
        });
        let error =
            measure.merit_slope(scores[1]) * differences.iter().map(|own| own * own).sum::<f64>().sqrt();
        let size = measure.merit(scores[0]) - measure.merit(scores[1]);
        Self { measure, scores, size, error, independent_rows: n_sets(&clusters) }
    }

    fn is_clear(&self) -> bool {
        let least = if self.measure.is_of_numbers() { MIN_FALL_OF_NUMBERS } else { MIN_FALL };
        self.size >= least.max((CLEAR + FEW_ROWS / self.independent_rows as f64) * self.error)
    }
}

/// The falls under the user's measure, and under ROC AUC, which sees more on imbalanced classes; or under MAE, which
/// sees more among outliers.
fn falls(probe: Probe, task: &Task, measure: Measure, seed: u64) -> Vec<Fall> {
    let respecting = probe.sample(task, seed);
    let mut shuffled = respecting.clone().into_owned();
    (shuffled.dependence.groups, shuffled.dependence.times) = (None, None);
    let (own, all) =
        rayon::join(|| probe.predictions(&respecting, seed), || probe.predictions(&shuffled, seed));
    if own.rows.len() < MIN_ROWS / 2 {
        return Vec::new();
    }
    // A few trees give probabilities of 0, which log loss cannot bear.
    let keen = if measure.is_of_numbers() { Measure::Mae } else { Measure::RocAuc };
    let measures = Some(measure).filter(|&own| own != Measure::LogLoss && own != keen);
    measures
        .into_iter()
        .chain([keen])
        .map(|measure| Fall::of(measure, [(&all, &shuffled), (&own, &respecting)]))
        .collect()
}
