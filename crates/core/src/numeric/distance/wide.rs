//! The nearest of very wide rows, for which a matrix product is faster than the distance pass.

use rayon::prelude::*;

use super::reductions::rounded;
use crate::numeric::Matrix;
use crate::numeric::linalg::{dot, row_products};
use crate::numeric::simd::squared_distance;

/// From this many columns on, the product's saving outweighs settling its candidates.
pub(crate) const WIDE: usize = 512;

/// The queries of one product.
const BLOCK: usize = 256;

/// For each query, its `k` nearest references as `(squared distance, reference)`; the earlier on a tie, which
/// with `is_rounded` is one in `f32`.
///
/// The product only rules references out, by a bound on its rounding error. The rest are measured directly.
pub(crate) fn nearest_of_wide(
    queries: &Matrix,
    references: &Matrix,
    k: usize,
    is_rounded: bool,
) -> Vec<Vec<(f64, usize)>> {
    let squares: Vec<f64> = references.rows().map(|row| dot(row, row)).collect();
    let rounding = 2.0 * (references.n_columns() + 4) as f64 * f64::EPSILON;
    let nearest = |query: &[f64], products: &[f64]| {
        let own = dot(query, query);
        let bound = |reference: usize, side: f64| {
            (own + squares[reference]) * (1.0 + side * rounding) - 2.0 * products[reference]
        };
        let mut upper: Vec<f64> = (0..squares.len()).map(|reference| bound(reference, 1.0)).collect();
        let reach = *upper.select_nth_unstable_by(k.min(squares.len()) - 1, f64::total_cmp).1
            * (1.0 + 2.0 * f64::from(f32::EPSILON));
        let mut nearest: Vec<(f64, usize)> = (0..squares.len())
            .filter(|&reference| bound(reference, -1.0) <= reach)
            .map(|reference| (squared_distance(query, references.row(reference)), reference))
            .collect();
        let key = |distance: f64| if is_rounded { rounded(distance) } else { distance };
        nearest.sort_by(|a, b| key(a.0).total_cmp(&key(b.0)));
        nearest.truncate(k);
        nearest
    };
    let of_block = |rows: &[usize]| {
        let part = (rows.len() < queries.n_rows()).then(|| queries.select_rows(rows));
        let block = part.as_ref().unwrap_or(queries);
        let products = row_products(block, references);
        block
            .rows()
            .zip(products.rows())
            .map(|(query, products)| nearest(query, products))
            .collect::<Vec<_>>()
    };
    Vec::from_iter(0..queries.n_rows()).par_chunks(BLOCK).flat_map_iter(of_block).collect()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::distance::{Nearest, Pairs, Panel};
    use crate::numeric::simd::SquaredEuclidean;

    /// Far from zero the product keeps no digit of a distance, and indicators tie.
    #[test]
    fn it_finds_what_the_distance_pass_does() {
        let mut random = crate::base::random::stream(0, "test", 0);
        for (offset, n_references) in [(0.0, 90), (1e9, 90), (0.0, 3)] {
            let mut rows =
                |n_rows| Matrix::from_fn(n_rows, 30, |_, _| offset + f64::from(random.random_bool(0.2)));
            let (queries, references) = (rows(300), rows(n_references));
            let due = Pairs::between(&Panel::of(&queries), &Panel::of(&references))
                .reduce::<SquaredEuclidean, _>(&Nearest { k: 5 });
            assert_eq!(nearest_of_wide(&queries, &references, 5, false), due);
        }
    }
}
