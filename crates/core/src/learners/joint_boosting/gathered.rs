//! A leaf's rows, copied side by side before they are summed.
//!
//! The rows of a leaf lie scattered over a large table. A loop that only copies them has many reads from memory under
//! way at once, while one that also adds them to a histogram waits for each. So this is several times as fast.

use super::layout::{Histogram, Layout};
use crate::numeric::simd::gains::{LANES, add_rows};

/// About so many bytes of bins are copied at a time, but no fewer rows than the second number.
const BYTES: usize = 1 << 16;
const MIN_ROWS: usize = 512;

/// One thread's room for the copies.
#[derive(Default)]
pub(super) struct Gathered {
    bins: Vec<[u8; LANES]>,
    addends: Vec<i64>,
}

impl Gathered {
    /// Adds these rows of a block to a histogram. `planes` and `bins` are the block's.
    pub(super) fn add(
        &mut self,
        rows: &[u16],
        planes: &[i64],
        bins: &[[u8; LANES]],
        layout: &Layout<'_>,
        histogram: &mut Histogram<'_>,
    ) {
        let stride = layout.groups.len();
        for rows in rows.chunks((BYTES / (stride * LANES)).max(MIN_ROWS)) {
            self.bins.clear();
            for group in 0..stride {
                let own = &bins[group..];
                self.bins.extend(rows.iter().map(|&row| own[usize::from(row) * stride]));
            }
            for (plane, cells) in
                planes.chunks(bins.len() / stride).zip(histogram.cells.chunks_mut(layout.n_bins))
            {
                self.addends.clear();
                self.addends.extend(rows.iter().map(|&row| plane[usize::from(row)]));
                for (group, bins) in layout.groups.iter().zip(self.bins.chunks(rows.len())) {
                    add_rows(
                        &mut cells[group.bins.clone()],
                        self.addends.iter().copied().zip(bins),
                        group.columns.len(),
                    );
                }
            }
        }
    }
}

thread_local! {
    /// It outlives a fit, since a new one for each split would cost more than it saves.
    pub(super) static GATHERED: std::cell::RefCell<Gathered> = std::cell::RefCell::default();
}
