//! Warnings that a score says less than it seems to.

use crate::data::Task;
use crate::measures::Measure;
use crate::numeric::statistics::extremes;
use crate::validation::Evidence;

/// Learners neglect small classes if their balanced accuracy is this far below their accuracy.
pub(crate) const NEGLECT: f64 = 0.1;

/// The warning that no learner has shown itself of use, if none has.
pub(crate) fn no_better_than_baseline(evidence: &Evidence, measure: Measure) -> Option<String> {
    let (answer, baseline) = (measure.baseline_answer(), measure.written(evidence.baseline));
    (!evidence.beats_baseline()).then(|| format!("Nothing clearly beats {answer} ({baseline})."))
}

/// The warning that accuracy may mislead, if one class dominates or learners are seen to neglect much smaller ones.
pub(crate) fn imbalance(task: &Task, measure: Measure, neglects_small_classes: bool) -> Option<String> {
    let (smallest, largest) = extremes(task.shares());
    let is_imbalanced = largest >= 0.75 || (largest >= 5.0 * smallest && neglects_small_classes);
    (is_imbalanced && measure == Measure::Accuracy && task.aim.cutoff.is_none()).then(|| {
        format!(
            "The classes are imbalanced ({:.1}% of rows against {:.1}%); if the small ones matter, use \
             --measure balanced-accuracy, roc-auc or f1.",
            100.0 * largest,
            100.0 * smallest
        )
    })
}
