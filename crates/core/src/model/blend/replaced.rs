//! A blend's outputs when one column at a time is replaced, as importances and partial dependence need them.

use rayon::prelude::*;

use super::Blend;
use super::unknowns::Draw;
use crate::base::runtime::checkpoint;
use crate::data::encode::Dependents;
use crate::data::table::{Column, pick};
use crate::model::variation::Variation;
use crate::numeric::Matrix;

/// So many rows are followed together. It is fixed, so that the number of threads changes no sum.
const BLOCK: usize = 256;

/// The position of a column, and the cells that take its place.
pub type Replacement = (usize, Column);

impl Blend {
    /// For each of its so many columns, whether its outputs may depend on it.
    pub fn uses(&self, n_columns: usize) -> Vec<bool> {
        let mut is_used = vec![false; n_columns];
        for blend in self.each() {
            let dependents = blend.pipeline.dependents();
            for (place, origin) in blend.origins(n_columns).into_iter().enumerate() {
                is_used[origin] |= dependents.iter().any(|own| own.reads(place));
            }
            let of_gate = blend.familiar.iter().flat_map(|(gate, _)| gate.columns());
            of_gate.chain(blend.has_exposure.then_some(n_columns - 1)).for_each(|own| is_used[own] = true);
        }
        is_used
    }

    /// For each replacement alone, what [`outputs`](Self::outputs) gives with it, but for rounding. Its cost hardly
    /// grows with the other columns.
    pub fn outputs_after(&self, columns: &[Column], replacements: &[Replacement]) -> Vec<Matrix> {
        let (all, n_outputs) = (Vec::from_iter(columns), self.pipeline.n_outputs);
        let mut outputs = vec![Matrix::zeros(columns[0].n_rows(), n_outputs); replacements.len()];
        let mut left = Vec::from_iter(0..columns[0].n_rows());
        for blend in self.each() {
            let goes_on =
                |&row: &usize| blend.familiar.as_ref().is_some_and(|(gate, _)| gate.admits(&all, row));
            let (later, served): (Vec<usize>, Vec<usize>) = left.into_iter().partition(goes_on);
            left = later;
            let dependents = blend.pipeline.dependents();
            let of_block = |rows: &[usize]| blend.side_by_side(&dependents, columns, replacements, rows);
            let blocks: Vec<Matrix> = served.par_chunks(BLOCK).map(of_block).collect();
            for (&row, found) in served.iter().zip(blocks.iter().flat_map(Matrix::rows)) {
                outputs
                    .iter_mut()
                    .zip(found.chunks(n_outputs))
                    .for_each(|(own, found)| own.row_mut(row).copy_from_slice(found));
            }
        }
        outputs.par_iter_mut().zip(replacements).for_each(|(outputs, own)| self.mend(outputs, columns, own));
        outputs
    }

    /// For each of these rows, its own pipeline's outputs after the first replacement, then after the second, and so
    /// on.
    fn side_by_side(
        &self,
        dependents: &[Dependents<'_>],
        columns: &[Column],
        replacements: &[Replacement],
        rows: &[usize],
    ) -> Matrix {
        let (n_columns, n_outputs, block) = (columns.len(), self.pipeline.n_outputs, pick(columns, rows));
        let mut places = vec![Vec::new(); n_columns];
        self.origins(n_columns)
            .into_iter()
            .enumerate()
            .for_each(|(place, origin)| places[origin].push(place));
        let compute = |all: &[&Column], (own, draw): Draw<'_>| {
            let rows = Vec::from_iter(own.iter().map(|&row| rows[row]));
            let drawn =
                |(position, column): &Replacement| self.unknowns.drawn(*position, column, (&rows, draw));
            let drawn = Vec::from_iter(replacements.iter().map(drawn));
            let (first, exposure) = self.read(all, n_columns);
            let (mut read, mut variation) =
                (first.clone(), Variation::new(&self.pipeline, dependents, &first));
            let mut found = Matrix::zeros(rows.len(), replacements.len() * n_outputs);
            for (index, (&(position, _), (cells, words))) in replacements.iter().zip(&drawn).enumerate() {
                checkpoint();
                let places = &places[position];
                places
                    .iter()
                    .zip([cells].into_iter().chain(words))
                    .for_each(|(&place, own)| read[place] = own);
                let exposure = exposure.map(|own| if position == n_columns - 1 { cells } else { own });
                for (row, outputs) in
                    self.finished(variation.outputs(&read, places), exposure).rows().enumerate()
                {
                    found.row_mut(row)[index * n_outputs..][..n_outputs].copy_from_slice(outputs);
                }
                places.iter().for_each(|&place| read[place] = first[place]);
            }
            found
        };
        self.unknowns.averaged(&Vec::from_iter(&block), self.omitted, &compute)
    }

    /// Predicts in full the rows that a replacement sends to another blend, or gives an unknown cell that they lacked.
    fn mend(&self, outputs: &mut Matrix, columns: &[Column], (position, replacement): &Replacement) {
        let (before, mut after) = (Vec::from_iter(columns), Vec::from_iter(columns));
        after[*position] = replacement;
        let gates = self.each().filter_map(|blend| Some(&blend.familiar.as_ref()?.0));
        let gates = Vec::from_iter(gates.filter(|gate| gate.columns().contains(position)));
        let is_unknown = |columns: &[&Column], row| {
            self.each().any(|own| own.unknowns.is_unknown(*position, columns[*position], row))
        };
        let differs = |&row: &usize| {
            (is_unknown(&after, row) && !is_unknown(&before, row))
                || gates.iter().any(|gate| gate.admits(&after, row) != gate.admits(&before, row))
        };
        let rows = Vec::from_iter((0..outputs.n_rows()).filter(differs));
        if !rows.is_empty() {
            let found = self.outputs(&Vec::from_iter(&pick(after, &rows)));
            rows.iter()
                .zip(found.rows())
                .for_each(|(&row, found)| outputs.row_mut(row).copy_from_slice(found));
        }
    }
}
