//! The proof that rows depend on each other: a quick model scores clearly less on folds that respect the dependence.

use rand::seq::SliceRandom;

use super::MIN_ROWS;
use crate::base::random::stream;
use crate::data::Task;
use crate::data::dependence::{Dependence, n_sets};
use crate::diagnostics::probe::Probe;
use crate::measures::Measure;
use crate::validation::OutOfFold;

/// An oriented score must fall by this much, and by this many standard errors. A time whose fall is of the third
/// figure's at a glance gets a close look, and so does every group.
const MIN_FALL: f64 = 0.012;
const CLEAR: f64 = 3.0;
const SUGGESTIVE: f64 = 1.0;

/// The standard error leaves out the chance in training, which counts for more where rows are few. With this many
/// independent rows, a fall must be one standard error larger.
const FEW_ROWS: f64 = 200.0;

/// The least fall of a regression, which is a share of its error.
const MIN_REGRESSION_FALL: f64 = 0.08;

/// The scores without and with what `after` adds to the dependence `before`, in words, if the second is clearly less.
pub(super) fn clear_fall(
    task: &Task,
    before: &Dependence,
    after: &Dependence,
    measure: Measure,
    seed: u64,
) -> Option<[String; 2]> {
    let (task, adds_groups) =
        (task.with_dependence(after), before.groups.is_none() && after.groups.is_some());
    let mut falls = falls(Probe::Glance, &task, adds_groups, measure, seed);
    let is_open = adds_groups || falls.iter().any(|fall| fall.size >= SUGGESTIVE * fall.error);
    if is_open && !falls.iter().any(Fall::is_clear) {
        falls = self::falls(Probe::CloseLook, &task, adds_groups, measure, seed);
    }
    let Fall { measure, scores: [high, low], .. } = falls.into_iter().find(Fall::is_clear)?;
    Some([format!("{} {measure}", measure.written(high)), measure.written(low)])
}

/// How far a score on shuffled folds is above that on the task's own.
struct Fall {
    measure: Measure,
    scores: [f64; 2],
    /// In oriented score, with its standard error.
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
            let scored = predictions.decided(task, measure).pooled(task, measure);
            predictions
                .rows
                .iter()
                .zip(scored.influences)
                .for_each(|(&row, own)| differences[clusters[row] as usize] += sign * own);
            scored.score
        });
        let error =
            measure.oriented_slope(scores[1]) * differences.iter().map(|own| own * own).sum::<f64>().sqrt();
        let size = measure.oriented(scores[0]) - measure.oriented(scores[1]);
        Self { measure, scores, size, error, independent_rows: n_sets(&clusters) }
    }

    fn is_clear(&self) -> bool {
        let least = if self.measure.is_regression() { MIN_REGRESSION_FALL } else { MIN_FALL };
        self.size >= least.max((CLEAR + FEW_ROWS / self.independent_rows as f64) * self.error)
    }
}

/// The falls under the user's measure, and under ROC AUC, which sees more on imbalanced classes; or under MAE, which
/// sees more among outliers.
fn falls(probe: Probe, task: &Task, of_groups: bool, measure: Measure, seed: u64) -> Vec<Fall> {
    let respecting = probe.sample(task, seed);
    let mut shuffled = respecting.clone().into_owned();
    let Dependence { groups, times, .. } = &mut shuffled.dependence;
    let (doubted, other) = if of_groups { (groups, times) } else { (times, groups) };
    match (&mut *doubted, other) {
        // Folds that respect both learn from few rows, so the control keeps their shape.
        (Some(ids), Some(_)) => ids.shuffle(&mut stream(seed, "control", 0)),
        _ => *doubted = None,
    }
    let (own, all) =
        rayon::join(|| probe.predictions(&respecting, seed), || probe.predictions(&shuffled, seed));
    if own.rows.len() < MIN_ROWS / 2 {
        return Vec::new();
    }
    // A few trees give probabilities of 0, which log loss cannot bear, and means of 0, which a deviance cannot.
    let keen = if measure.is_regression() { Measure::Mae } else { Measure::RocAuc };
    let measures =
        Some(measure).filter(|&own| own != Measure::LogLoss && !own.is_trained_on() && own != keen);
    measures
        .into_iter()
        .chain([keen])
        .map(|measure| Fall::of(measure, [(&all, &shuffled), (&own, &respecting)]))
        .collect()
}
