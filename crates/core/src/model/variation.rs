//! A pipeline's outputs for rows in which one column at a time is replaced. Only what comes from that column is
//! computed again.

use super::pipeline::{Member, Pipeline};
use crate::data::encode::Dependents;
use crate::data::table::Column;
use crate::numeric::Matrix;
use crate::predictors::follow::{Afterwards, Change, Follow};

/// Some rows on their way through a pipeline.
pub(super) struct Variation<'a> {
    pipeline: &'a Pipeline,
    rows: Vec<usize>,
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    dependents: &'a Dependents<'a>,
    x: Matrix,
    /// Each member with its follower, and its calibrated outputs before any replacement.
    members: Vec<(&'a Member, Box<dyn Follow + 'a>, Matrix)>,
}

impl Pipeline {
    /// For each encoder, what its members read of each column.
    pub(super) fn dependents(&self) -> Vec<Dependents<'_>> {
        let of_part = |index: usize| {
            let (encoder, members) = &self.parts[index];
            let mut is_read = vec![false; encoder.width()];
            for member in members {
                is_read
                    .iter_mut()
                    .zip(member.predictor.reads(encoder.width()))
                    .for_each(|(any, own)| *any |= own);
            }
            Dependents::of(encoder, &is_read)
        };
        (0..self.parts.len()).map(of_part).collect()
    }
}

/// Writes these columns into `x`, as changes. One that keeps its cells counts too, so that no row's arithmetic depends
/// on the others.
pub(super) fn write(x: &mut Matrix, columns: impl IntoIterator<Item = (usize, Vec<f64>)>) -> Vec<Change> {
    let swap = |(column, mut cells): (usize, Vec<f64>)| {
        cells
            .iter_mut()
            .enumerate()
            .for_each(|(row, cell)| std::mem::swap(cell, &mut x.row_mut(row)[column]));
        Change { column, before: cells }
    };
    columns.into_iter().map(swap).collect()
}

impl<'a> Variation<'a> {
    /// The columns have at least one row, and `dependents` are the pipeline's.
    pub(super) fn new(pipeline: &'a Pipeline, dependents: &'a [Dependents<'a>], columns: &[&Column]) -> Self {
        let rows = Vec::from_iter(0..columns[0].n_rows());
        let parts = pipeline.parts.iter().zip(dependents).map(|((encoder, members), dependents)| {
            let x = encoder.encode(columns, &rows);
            let members =
                members.iter().map(|own| (own, own.predictor.follow(&x), own.outputs(&x))).collect();
            Part { dependents, x, members }
        });
        Self { pipeline, parts: parts.collect(), rows }
    }

    /// The outputs for `columns`, which differ from the first ones at these positions alone.
    pub(super) fn outputs(&mut self, columns: &[&Column], positions: &[usize]) -> Matrix {
        let (n_rows, mut blended) =
            (self.rows.len(), Matrix::zeros(self.rows.len(), self.pipeline.n_outputs));
        for Part { dependents, x, members } in &mut self.parts {
            let changes = write(x, dependents.encode(positions, columns, &self.rows));
            for (member, follower, before) in members {
                let scores =
                    if changes.is_empty() { None } else { follower.scores(x, &changes, Afterwards::Forget) };
                let after = scores.map(|scores| member.outputs_of(n_rows, scores));
                member.add_to(blended.values_mut(), after.as_ref().unwrap_or(before));
            }
            write(x, changes.into_iter().map(|change| (change.column, change.before)));
        }
        self.pipeline.calibrate(blended.values_mut());
        blended
    }
}
