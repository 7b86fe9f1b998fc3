//! What a blend says of rows that it has not learned from.

use super::holdout;
use crate::base::Result;
use crate::data::Task;
use crate::learners::Learner;
use crate::measures::{Predictions, TrueNumbers};
use crate::model::blend::Blend;
use crate::model::intervals::Ranged;
use crate::model::pipeline::Pipeline;
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::validation::searching::cannot_fit;
use crate::validation::{Calibration, CrossValidation, OutOfFold};

/// The share of true numbers that the intervals of such predictions hold.
const LEVEL: f64 = 0.8;

/// The prediction of each training row that a fold has held out.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HeldOut {
    /// The rows' positions in the table, from 0 and rising.
    pub rows: Vec<usize>,
    /// Each row's probability of each of the task's classes.
    pub probabilities: Matrix,
    /// For a regression, each row's prediction and its 80% interval.
    pub numbers: Vec<Ranged>,
}

impl HeldOut {
    pub(super) fn of(blend: &Blend, task: &Task, predictions: &OutOfFold) -> Self {
        let source = |place: &usize| task.source_rows()[predictions.rows[*place]];
        let mut places = Vec::from_iter(0..predictions.rows.len());
        places.sort_by_key(source);
        // A table of counts has each row several times.
        places.dedup_by_key(|place| source(place));
        let (rows, own) = (
            Vec::from_iter(places.iter().map(|&place| predictions.rows[place])),
            predictions.predictions.select(&places),
        );
        let numbers = blend.intervals.as_ref().map_or(Vec::new(), |intervals| {
            let (totals, columns) = (
                TrueNumbers::of(task, rows.iter().copied()).totals(own.outputs()),
                holdout::inputs(task, &rows),
            );
            intervals.ends(&intervals.terms(&totals, &Vec::from_iter(&columns)), LEVEL)
        });
        let probabilities = own.probabilities().cloned().unwrap_or_else(|| Matrix::zeros(rows.len(), 0));
        Self { rows: places.iter().map(source).collect(), probabilities, numbers }
    }
}

/// What a pipeline's learners predict on other folds, with the weights and the calibrations that they have.
pub(super) fn refitted(pipeline: &Pipeline, validation: CrossValidation<'_>) -> Result<OutOfFold> {
    let (ids, shares): (Vec<&str>, Vec<(f64, Calibration)>) = pipeline.recipe().into_iter().unzip();
    let learners = ids.into_iter().map(Learner::named).collect::<Result<Vec<_>>>()?;
    let (task, mut predictions) = (validation.task, OutOfFold::default());
    for fold in validation.run_all("estimating", &learners) {
        let mut sum = Matrix::zeros(fold.test_rows.len(), task.n_outputs());
        for ((attempt, learner), &(weight, calibration)) in
            fold.outputs.into_iter().zip(&learners).zip(&shares)
        {
            let mut own = attempt.map_err(|failure| cannot_fit(learner.id, &failure))?.predictions;
            calibration.apply_to_all(&mut own);
            add_scaled(sum.values_mut(), weight, own.outputs());
        }
        predictions.add(&fold.test_rows, &Predictions::of(task.kind(), sum));
    }
    Ok(predictions.calibrated(pipeline.calibration))
}
