//! The rows that a listing shows beside a hard one.

use crate::numeric::Matrix;
use crate::numeric::distance::{Nearest, Pairs, Panel};
use crate::numeric::simd::SquaredEuclidean;

/// For each of `rows`, its `count` nearest other rows by Euclidean distance, nearest first.
pub fn nearest_rows(x: &Matrix, rows: &[usize], count: usize) -> Vec<Vec<usize>> {
    let nearest = Pairs::among(&Panel::of(&x.select_rows(rows)), rows, &Panel::of(x))
        .reduce::<SquaredEuclidean, _>(&Nearest { k: count.max(1) });
    nearest.into_iter().map(|nearest| nearest.into_iter().take(count).map(|(_, row)| row).collect()).collect()
}
