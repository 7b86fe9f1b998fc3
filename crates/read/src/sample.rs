//! A random sample of a source's rows, drawn while they are read.

use metakin_core::base::random::derive;

use crate::Cells;

/// Rows are thinned out once those beyond the sample have this many cells.
const SPARE_CELLS: usize = 1 << 23;

/// How many of a source's rows to keep. Each row has the same chance, and the same rows are drawn from any format.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    /// The most rows.
    pub max_rows: usize,
    /// The seed of the draw.
    pub seed: u64,
}

/// The rows that have been drawn so far: those with the least random keys.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reservoir {
    /// The key and the position in the source of each row that was there at the last thinning.
    kept: Vec<(u64, usize)>,
    n_seen: usize,
}

impl Reservoir {
    /// Whether a reader that holds so many rows should thin them out before it reads on.
    pub(crate) fn is_due(sample: &Sample, n_rows: usize, width: usize) -> bool {
        n_rows.saturating_sub(sample.max_rows) > (SPARE_CELLS / width.max(1)).max(sample.max_rows / 8)
    }

    /// The positions of the drawn rows in the source, and how many rows that has.
    pub(crate) fn drawn(&self) -> (Vec<usize>, usize) {
        (self.kept.iter().map(|own| own.1).collect(), self.n_seen)
    }

    pub(crate) fn has_thinned(&self) -> bool {
        self.kept.len() < self.n_seen
    }

    /// Thins out columns of so many rows, with any lines. Gives the number of rows that are left.
    pub(crate) fn thin(
        &mut self,
        sample: Sample,
        columns: &mut [Cells],
        lines: &mut Vec<u32>,
        n_rows: usize,
    ) -> usize {
        let new = self.n_seen..self.n_seen + n_rows.saturating_sub(self.kept.len());
        // Rows of totals may have gone since the last thinning.
        self.kept.truncate(n_rows);
        self.n_seen = new.end;
        self.kept.extend(new.map(|position| (derive(sample.seed, "sampled rows", position), position)));
        if n_rows > sample.max_rows {
            let bound = *self.kept.clone().select_nth_unstable(sample.max_rows).1;
            let keeps = Vec::from_iter(self.kept.iter().map(|own| *own < bound));
            self.kept.retain(|own| *own < bound);
            for cells in columns.iter_mut().filter(|cells| cells.len() == n_rows) {
                cells.retain(&keeps);
                cells.forget_unused_words();
            }
            let mut keeps = keeps.into_iter();
            lines.retain(|_| keeps.next() == Some(true));
        }
        self.kept.len()
    }
}
