//! Columns cut into bins, and where each bin lies in a histogram.

use std::ops::Range;

use crate::learners::RankedColumn;

/// One column in bins.
pub(super) struct Binned {
    /// Its position in the matrix.
    pub column: usize,
    /// Bin b holds the values above threshold b − 1, up to threshold b.
    pub thresholds: Vec<f64>,
    /// Each row's bin.
    pub bins: Vec<u8>,
}

/// The columns that have more than one bin, in groups of about equally many.
///
/// A histogram holds, group by group and bin by bin, one cell for each column of the group. Bin 0 is left out,
/// since the rest implies it; that spares most rows of indicators and sparse columns.
pub(super) struct Bins {
    pub columns: Vec<Binned>,
    /// The columns of a full group.
    pub group_columns: usize,
    /// Each group's cells.
    pub groups: Vec<Range<usize>>,
    /// Row r falls in the cells `cells[starts[r]..starts[r + 1]]`.
    pub starts: Vec<usize>,
    pub cells: Vec<u32>,
}

impl Bins {
    pub(super) fn new(ranked: &[RankedColumn], max_bins: usize) -> Self {
        let mut columns: Vec<Binned> =
            ranked.iter().enumerate().map(|(index, column)| bin(index, column, max_bins)).collect();
        columns.retain(|column| !column.thresholds.is_empty());
        columns.sort_by_key(|column| std::cmp::Reverse(column.thresholds.len()));
        let group_columns = crate::numeric::simd::group_columns();
        let mut groups: Vec<Range<usize>> = Vec::new();
        for group in columns.chunks(group_columns) {
            let start = groups.last().map_or(0, |last| last.end);
            groups.push(start..start + group_columns * group[0].thresholds.len());
        }
        let first_cell = |index: usize| groups[index / group_columns].start + index % group_columns;
        let first_cells: Vec<usize> = (0..columns.len()).map(first_cell).collect();
        let (mut starts, mut cells) = (vec![0], Vec::new());
        for row in 0..ranked[0].ranks.len() {
            for (column, first) in columns.iter().zip(&first_cells) {
                if let Some(above) = usize::from(column.bins[row]).checked_sub(1) {
                    cells.push((first + above * group_columns) as u32);
                }
            }
            starts.push(cells.len());
        }
        Self { columns, group_columns, groups, starts, cells }
    }

    pub(super) fn n_cells(&self) -> usize {
        self.groups.last().map_or(0, |last| last.end)
    }
}

/// A bin for each value if they are few enough; else cuts at evenly spaced quantiles.
fn bin(index: usize, column: &RankedColumn, max_bins: usize) -> Binned {
    let (n_levels, n_rows) = (column.levels.len() as u32, column.ranks.len());
    let mut thresholds: Vec<f64> = if n_levels as usize <= max_bins {
        (1..n_levels).map(|rank| column.midpoint(rank - 1, rank)).collect()
    } else {
        let cut = |step: usize| {
            let position = n_rows * step;
            column.midpoint(column.sorted[(position - 1) / max_bins].1, column.sorted[position / max_bins].1)
        };
        (1..max_bins).map(cut).collect()
    };
    thresholds.dedup();
    let bin_of_rank: Vec<u8> =
        column.levels.iter().map(|value| thresholds.partition_point(|cut| cut < value) as u8).collect();
    Binned {
        column: index,
        thresholds,
        bins: column.ranks.iter().map(|&rank| bin_of_rank[rank as usize]).collect(),
    }
}
