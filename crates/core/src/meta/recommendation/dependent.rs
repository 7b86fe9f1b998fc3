//! Advice on a table whose rows may depend on each other.

use super::Recommendation;
use crate::base::Result;
use crate::data::Task;
use crate::diagnostics::alarms::alarms;

use crate::diagnostics::structure::{Structure, recent_baseline};
use crate::measures::Measure;
use crate::validation::Estimate;

/// What `rank` advises, with the table's alarms. Where groups or a time are found, the advice is for unseen groups or
/// later rows, and also says what its first choice scores on rows like the training rows.
pub(crate) fn advise(
    task: &Task,
    measure: Measure,
    seed: u64,
    rank: impl Fn(&Task) -> Result<Recommendation> + Sync,
) -> Result<Recommendation> {
    let check = || {
        let structure = Structure::find(task, measure, seed);
        (alarms(task, &structure, measure, seed), structure)
    };
    let (as_given, (alarms, structure)) = rayon::join(|| rank(task), check);
    let mut advice = as_given?;
    if structure.dependence != task.dependence {
        let structured = structure.applied(task);
        let as_given = std::mem::replace(&mut advice, rank(&structured)?).ranking;
        if let Some(baseline) = recent_baseline(&structured, measure) {
            advice.baseline = Some(baseline);
            advice.reasons.push(format!("Each group's recent mean scores {}.", measure.written(baseline)));
        }
        let same = as_given.iter().find(|ranked| ranked.learner == advice.ranking[0].learner);
        if let Some(same) = same.filter(|_| structure.is_found()) {
            advice.like_training_rows = (same.forecast).map(|own| Estimate {
                expected_score: own.expected_score,
                low: own.low,
                high: own.high,
            });
            advice.reasons.extend((same.learner != as_given[0].learner).then(|| {
                format!("For rows like the training rows, the first choice would be {}.", as_given[0].learner)
            }));
        }
    }
    advice.warnings.splice(..0, alarms);
    Ok(advice)
}
