//! Alarms: what makes a score on a table say little about new rows. Each names a column, the evidence and the remedy.

mod leaks;
mod regression_leaks;
#[cfg(test)]
mod tests;

use super::structure::Structure;
use crate::base::digits::significant;
use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::data::table::Values;
use crate::data::{LEVEL_CAP, Loss, Task};
use crate::learners::Learner;
use crate::measures::Measure;

/// How many columns get an alarm of one kind before the rest is counted.
const LISTED: usize = 3;

/// Pooling is said if it touches at least this share of the rows.
const POOLED_SHARE: f64 = 0.01;

/// The alarms of a task in which this structure was found.
pub(crate) fn alarms(task: &Task, structure: &Structure, measure: Measure, seed: u64) -> Vec<String> {
    if task.features().is_empty() {
        return Vec::new();
    }
    let (seed, _stage) = (derive(seed, "alarms", 0), Progress::start("checking", 1));
    let find_leaks = if measure.is_regression() { regression_leaks::alarms } else { leaks::alarms };
    let leaks = listed(find_leaks(task, &structure.columns(), seed), "all but give the label away");
    [leaks, structure.warnings.clone(), Vec::from_iter(outlying_targets(task))].concat()
}

fn outlying_targets(task: &Task) -> Option<String> {
    let ((least, greatest), target) = (task.inlier_span()?, task.target()?);
    let mut outliers = task
        .numbers()?
        .iter()
        .zip(task.source_rows())
        .filter(|(number, _)| !(least..=greatest).contains(number));
    let (&first, row) = outliers.next()?;
    let [first, least, greatest] = [first, least, greatest].map(significant);
    let treated = match task.aim.loss {
        Some(Loss::Deviance(_)) => {
            "They count in full. Correct any that are errors, or name a code with --missing."
        }
        _ => {
            "Learners take them as the nearest of the rest, but scores count them in full. Correct them, name a code \
      with --missing, or use --measure mae."
        }
    };
    Some(format!(
        "In {} of the rows '{target}' is far beyond the rest, which run from {least} to {greatest}: row {} has \
         {first}. {treated}",
        1 + outliers.count(),
        row + 1
    ))
}

/// The warnings that levels are pooled, if one of these learners has the plain encoding, which does that.
pub(crate) fn pooling<'a>(task: &Task, learners: impl IntoIterator<Item = &'a Learner>) -> Vec<String> {
    if learners.into_iter().all(Learner::is_rich) {
        Vec::new()
    } else {
        listed(pooled(task), "have pooled levels")
    }
}

fn listed(mut alarms: Vec<String>, what: &str) -> Vec<String> {
    if alarms.len() > LISTED + 1 {
        let more = alarms.split_off(LISTED).len();
        alarms.push(format!("{more} more columns {what}."));
    }
    alarms
}

/// A warning for each column whose rarer levels the learners cannot tell apart.
fn pooled(task: &Task) -> Vec<String> {
    let warning = |column: &crate::data::table::Column| {
        let Values::Categorical { codes, levels } = &column.values else { return None };
        let (n_levels, n_rows) = (levels.len() >= LEVEL_CAP)
            .then(|| crate::data::pooled(codes, levels.len(), task.imputation()))?;
        let share = n_rows as f64 / codes.len() as f64;
        (share >= POOLED_SHARE && n_levels > 1).then(|| {
            format!(
                "Column '{}' has {} levels, and the {n_levels} rarest ({:.0}% of rows) are pooled into one, so the \
                 standard learners cannot tell them apart; those of --portfolio tuned can.",
                column.name,
                levels.len(),
                100.0 * share
            )
        })
    };
    task.features().iter().filter_map(warning).collect()
}
