//! The columns that moved a row's prediction most.

use rayon::prelude::*;

use super::{Outputs, outputs_after};
use crate::data::table::Column;
use crate::model::training_summary::{TYPICAL, TrainingSummary};
use crate::numeric::Matrix;

/// Columns are tried this many at a time, which bounds the memory.
const AT_ONCE: usize = 16;

/// What one column did to a row's prediction.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// Its position among the model's columns.
    pub column: usize,
    /// The prediction, or the probability of the predicted class, less what that would be on average with typical
    /// training cells in this column.
    pub effect: f64,
}

/// For each row, the `count` largest effects on the output at its place in `chosen`. `before` has the rows' outputs.
/// Without a summary, a missing value stands for the typical cells.
pub fn reasons(
    outputs: Outputs<'_>,
    summary: Option<&TrainingSummary>,
    columns: &[Column],
    (before, chosen): (&Matrix, &[usize]),
    count: usize,
) -> Vec<Vec<Reason>> {
    let effects = |&position: &usize| {
        let (typical, mut effects) =
            (summary.map_or([f64::NAN; TYPICAL], |own| own.typical(position)), vec![0.0; chosen.len()]);
        for same in typical.chunk_by(|a, b| a.to_bits() == b.to_bits()) {
            let after = outputs_after(
                outputs,
                columns,
                before,
                position,
                &columns[position].filled(same[0], chosen.len()),
            );
            for (row, (effect, &output)) in effects.iter_mut().zip(chosen).enumerate() {
                *effect +=
                    (before.row(row)[output] - after.row(row)[output]) * same.len() as f64 / TYPICAL as f64;
            }
        }
        effects
    };
    let mut reasons = vec![Vec::new(); chosen.len()];
    for positions in Vec::from_iter(0..columns.len()).chunks(AT_ONCE) {
        let effects: Vec<Vec<f64>> = positions.par_iter().map(effects).collect();
        for (row, reasons) in reasons.iter_mut().enumerate() {
            reasons.extend(
                positions.iter().zip(&effects).map(|(&column, own)| Reason { column, effect: own[row] }),
            );
            reasons.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
            reasons.truncate(count);
        }
    }
    reasons
}
