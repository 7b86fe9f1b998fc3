//! What the first choice gains from the rows that its trial runs left out.

use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::data::Task;
use crate::learners::{Learner, TableSize};
use crate::measures::Measure;
use crate::validation::{CrossValidation, Evidence, Holdout, OutOfFold, Resampling, Standings};

/// The sizes of sample that are tried, of which a fifth is held out; and the work that the fit may take.
const ROWS: [usize; 8] = [100_000, 60_000, 40_000, 25_000, 16_000, 10_000, 7000, 5000];
const MAX_WORK: f64 = 0.6e9;
const FOLDS: usize = 5;

/// The table has at least this many times the rows of the trial runs.
const MIN_GROWTH: f64 = 1.5;

/// The learner's score on held-out rows, after it has learned from as many rows as it can afford. `None` unless those
/// are far more than `sampled_rows`, or if the rows have an order, since one late stretch says too little.
pub(crate) fn holdout(
    task: &Task,
    learner: &Learner,
    sampled_rows: f64,
    measure: Measure,
    seed: u64,
) -> Option<Holdout> {
    (task.n_rows() >= ROWS[ROWS.len() - 1] && task.times().is_none()).then_some(())?;
    let (shape, seed) =
        (TableSize::with_text(&task.sample(ROWS[ROWS.len() - 1], seed)), derive(seed, "growth", 0));
    let is_affordable = |&rows: &usize| {
        let shape = TableSize { rows: rows as f64, ..shape };
        shape.preparation() + learner.full_cost(shape) <= MAX_WORK
    };
    let max_rows = ROWS.into_iter().map(|rows| rows.min(task.n_rows())).find(is_affordable)?;
    (max_rows as f64 >= MIN_GROWTH * sampled_rows).then_some(())?;
    let sample = task.sample_for_scoring(max_rows, seed);
    let validation = CrossValidation::of_any_size(&sample, Resampling { folds: FOLDS, repeats: 1, seed });
    let fold = validation.run(0..1, &[learner], &Progress::start("measuring", 1)).pop()?;
    let mut predictions = OutOfFold::default();
    predictions.add(&fold.test_rows, &fold.outputs[0].as_ref().ok()?.predictions);
    let evidence = Evidence::of(&Standings::of(validation, measure, &[&predictions]), measure, task);
    Some(Holdout { evidence, training_rows: (sample.n_rows() - fold.test_rows.len()) as f64 })
}
