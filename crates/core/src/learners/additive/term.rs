//! One term of an additive model: a table over the bins of one column or of two.

use std::ops::RangeInclusive;

use crate::data::bins::Binned;
use crate::learners::TrainingJob;
use crate::learners::objective::filled;
use crate::predictors::trees::binned::{Split, Tree};

/// One side of a table.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// Its position among the model's columns.
    column: u32,
    pub n_bins: usize,
    is_category: bool,
    has_missing: bool,
}

pub(super) struct Term {
    /// The second of a single column has one bin.
    pub axes: [Axis; 2],
    /// 1 or −1 if it must rise or fall with its one column, and else 0.
    pub direction: i8,
    /// Each training row's cell, and each given validation row's. The second axis runs fastest.
    pub cells: Vec<u8>,
    pub validation_cells: Vec<u8>,
}

impl Axis {
    /// How many ways there are to part its bins in two.
    pub(super) fn n_cuts(self) -> usize {
        match self.n_bins {
            1 => 1,
            n_bins if self.is_category => n_bins,
            n_bins if self.has_missing => (2 * n_bins).saturating_sub(3),
            n_bins => n_bins - 2,
        }
    }

    /// The bins on one side of a cut: one level, or all numbers up to some bin, with or without the missing values.
    pub(super) fn side(self, cut: usize) -> RangeInclusive<usize> {
        match cut {
            _ if self.is_category || self.n_bins == 1 => cut..=cut,
            _ if !self.has_missing => 0..=cut + 1,
            _ if cut < self.n_bins - 1 => 0..=cut,
            _ => 1..=cut + 2 - self.n_bins,
        }
    }

    /// Whether it has levels, of which a random few would seldom hold the one that matters.
    pub(super) fn has_levels(self) -> bool {
        self.is_category
    }
}

impl Term {
    /// The term of the one or two columns at these positions.
    pub(super) fn new(
        positions: &[usize],
        columns: &[(usize, Binned)],
        direction: i8,
        job: &TrainingJob<'_>,
    ) -> Self {
        let mut axes = [Axis { column: 0, n_bins: 1, is_category: false, has_missing: false }; 2];
        let n_validated = job.validation.as_ref().map_or(0, |rows| rows.x.n_rows());
        let [mut cells, mut validation_cells] =
            [job.training.n_rows(), n_validated].map(|count| filled(std::iter::repeat_n(0u8, count)));
        for (axis, &index) in axes.iter_mut().zip(positions) {
            let (position, column) = &columns[index];
            *axis = Axis {
                column: index as u32,
                n_bins: column.n_bins(),
                is_category: column.is_category,
                has_missing: column.has_missing(),
            };
            let extend = |cells: &mut [u8], bins: &[u8]| {
                cells
                    .iter_mut()
                    .zip(bins)
                    .for_each(|(cell, bin)| *cell = cell.wrapping_mul(column.n_bins() as u8) + bin);
            };
            extend(&mut cells, column.strips.as_flattened());
            if let Some(rows) = &job.validation {
                extend(&mut validation_cells, column.cuts.strips(rows.x.column(*position)).as_flattened());
            }
        }
        Self { axes, direction, cells, validation_cells }
    }

    pub(super) fn n_cells(&self) -> usize {
        self.axes[0].n_bins * self.axes[1].n_bins
    }

    /// The tree that gives each row its cell's values, which `table` has output after output.
    pub(super) fn tree(&self, table: &[f32]) -> Tree {
        let ([first, second], n_cells) = (self.axes, self.n_cells());
        let is_same = |a: usize, b: usize| table.chunks(n_cells).all(|own| own[a] == own[b]);
        let (mut splits, mut cells) = (Vec::new(), vec![0]);
        // Each split moves the bins from one on out of the leaf that was made last, and so makes the next.
        let mut part = |axis: Axis,
                        mut leaf: usize,
                        stride: usize,
                        differs: &dyn Fn(usize) -> bool,
                        cells: &mut Vec<usize>| {
            let start = cells[leaf];
            for bin in (1..axis.n_bins).filter(|&bin| differs(start + bin * stride)) {
                splits.push(Split {
                    column: axis.column,
                    low: bin as u8,
                    span: u8::MAX - bin as u8,
                    leaf: Some(leaf as u8),
                });
                leaf = cells.len();
                cells.push(start + bin * stride);
            }
        };
        let rows_differ =
            |cell: usize| (cell..cell + second.n_bins).any(|own| !is_same(own, own - second.n_bins));
        part(first, 0, second.n_bins, &rows_differ, &mut cells);
        for leaf in 0..cells.len() {
            part(second, leaf, 1, &|cell| !is_same(cell, cell - 1), &mut cells);
        }
        Tree {
            splits,
            values: table.chunks(n_cells).flat_map(|own| cells.iter().map(|&cell| own[cell])).collect(),
        }
    }
}
