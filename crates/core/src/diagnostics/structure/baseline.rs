//! The baseline of series: the rule that each goes on at its recent mean.

use crate::data::Task;
use crate::data::recent::RecentMeans;
use crate::measures::{Measure, Predictions};
use crate::numeric::Matrix;
use crate::numeric::statistics::weighted_mean;
use crate::validation::OutOfFold;

const FOLDS: usize = 5;

/// The rule's score on the later stretches of a task, each predicted from the rows before it; `None` without series.
pub(crate) fn recent_baseline(task: &Task, measure: Measure) -> Option<f64> {
    let (series, times) = (&task.dependence.series.as_ref()?.ids, task.times()?);
    let mut predictions = OutOfFold::default();
    for split in (0..FOLDS).map(|fold| task.split(FOLDS, 0, fold)).filter(|split| split.is_usable()) {
        let (rows, targets) = (&split.train, task.targets(&split.train));
        let targets = Matrix::from_fn(rows.len(), task.n_outputs(), |place, output| {
            targets.ideal_output(place, output)
        });
        let (keys, (times, weights)): (Vec<u64>, (Vec<u32>, Vec<f64>)) =
            rows.iter().map(|&row| (u64::from(series[row]), (times[row], task.learning_weight(row)))).unzip();
        let prior = |output| weighted_mean(targets.column(output).zip(weights.iter().copied()));
        let priors = Vec::from_iter((0..task.n_outputs()).map(prior));
        let means = RecentMeans::fit(&keys, &times, &weights, &targets, &priors);
        let of_row = |&row: &usize| {
            means.keys.binary_search(&series[row].into()).map_or(&priors[..], |known| means.latest.row(known))
        };
        let outputs = split.test.iter().flat_map(of_row).copied().collect();
        predictions.add(
            &split.test,
            &Predictions::of(task.kind(), Matrix::new(split.test.len(), priors.len(), outputs)),
        );
    }
    (!predictions.rows.is_empty()).then(|| predictions.decided(task, measure).pooled(task, measure).score)
}
