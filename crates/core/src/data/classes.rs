//! Rows grouped by class, so that "the same class" is a range.

use std::ops::Range;

use crate::numeric::statistics::counts;

/// The rows in order of class, and within a class in their own order.
pub(crate) struct ByClass {
    /// For each place, the row that stands there.
    pub order: Vec<usize>,
    starts: Vec<usize>,
}

impl ByClass {
    pub(crate) fn new(labels: &[u32], n_classes: usize) -> Self {
        let mut starts = vec![0];
        for count in counts(labels.iter().copied(), n_classes) {
            starts.push(starts[starts.len() - 1] + count);
        }
        let (mut order, mut next) = (vec![0; labels.len()], starts.clone());
        for (row, &label) in labels.iter().enumerate() {
            order[next[label as usize]] = row;
            next[label as usize] += 1;
        }
        Self { order, starts }
    }

    /// The places of one class.
    pub(crate) fn places(&self, class: usize) -> Range<usize> {
        self.starts[class]..self.starts[class + 1]
    }

    /// The places of each class.
    pub(crate) fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        self.starts.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// Turns values listed by place into values listed by row.
    pub(crate) fn by_row<T: Copy + Default>(&self, by_place: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut by_row = vec![T::default(); self.order.len()];
        self.order.iter().zip(by_place).for_each(|(&row, value)| by_row[row] = value);
        by_row
    }
}
