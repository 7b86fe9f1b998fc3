//! A leaf's rows, copied side by side before they are summed.
//!
//! The rows of a leaf lie scattered over a large table. A loop that only copies them has many reads from memory under
//! way at once, while one that also adds them to a histogram waits for each. Meanwhile the next rows are prefetched.

use prefetch_index::prefetch_index;

use super::layout::{Histogram, Layout};
use crate::numeric::simd::gains::{LANES, add_rows};

/// So many rows are copied at a time.
const CHUNK: usize = 384;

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
        all: &[u16],
        planes: &[i64],
        bins: &[[u8; LANES]],
        layout: &Layout<'_>,
        histogram: &mut Histogram<'_>,
    ) {
        let stride = layout.groups.len();
        for (chunk, rows) in all.chunks(CHUNK).enumerate() {
            let mut next = all[all.len().min((chunk + 1) * CHUNK)..].iter();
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
                for (group, own) in layout.groups.iter().zip(self.bins.chunks(rows.len())) {
                    let (cells, added) =
                        (&mut cells[group.bins.clone()], self.addends.iter().copied().zip(own));
                    if next.len() == 0 {
                        add_rows(cells, added, group.columns.len());
                        continue;
                    }
                    let mut ahead = std::mem::replace(&mut next, [].iter());
                    let prefetching = added.inspect(move |_| {
                        if let Some(&row) = ahead.next() {
                            prefetch_index(bins, usize::from(row) * stride);
                            prefetch_index(plane, row.into());
                        }
                    });
                    add_rows(cells, prefetching, group.columns.len());
                }
            }
        }
    }
}

thread_local! {
    /// It outlives a fit, since a new one for each split would cost more than it saves.
    pub(super) static GATHERED: std::cell::RefCell<Gathered> = std::cell::RefCell::default();
}
