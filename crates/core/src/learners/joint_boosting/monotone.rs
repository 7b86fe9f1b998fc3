//! Trees that never fall, or never rise, with some columns.
//!
//! A split whose sides are in the wrong order gains nothing, so it is not chosen. Later splits on other columns can
//! still put two leaves in the wrong order. Such leaves are pooled, as in isotonic regression.

use crate::numeric::simd::gains::{Cells, Scan, unpack};
use crate::predictors::trees::binned::{Split, Tree};

/// A bit for each bin.
type Bins = [u128; 2];

/// What a node adds to the score of each cut of a monotone column, which is this lane of these bins. The first bin is
/// that of the missing values if `starts_with_missing`.
pub(super) fn split_scores(
    cells: &[Cells],
    lane: usize,
    direction: i8,
    starts_with_missing: bool,
    scan: Scan,
) -> impl Iterator<Item = f32> {
    let Scan { totals: [[all_hessians, all_gradients], ..], penalty, min_hessian } = scan;
    let mut sum = 0;
    cells.iter().enumerate().map(move |(bin, cells)| {
        sum += cells.0[lane];
        let [hessian, gradient] = unpack(sum);
        let (rest_hessian, rest_gradient) = (all_hessians - hessian, all_gradients - gradient);
        let (lower, upper) = (-gradient / (hessian + penalty), -rest_gradient / (rest_hessian + penalty));
        if hessian.min(rest_hessian) < min_hessian {
            0.0
        } else if (starts_with_missing && bin == 0) || f32::from(direction) * (upper - lower) >= 0.0 {
            -gradient * lower - rest_gradient * upper
        } else {
            all_gradients * all_gradients / (all_hessians + penalty)
        }
    })
}

/// The pairs of leaves of which the first must not be above the second: those between which a row moves when only a
/// monotone column changes. `directions` has one for each column that splits name.
fn ordered_pairs(splits: &[Split], directions: &[i8]) -> Vec<[usize; 2]> {
    let mut columns = Vec::from_iter(splits.iter().map(|split| split.column as usize));
    if columns.iter().all(|&column| directions[column] == 0) {
        return Vec::new();
    }
    columns.sort_unstable();
    columns.dedup();
    let moved = Vec::from_iter(splits.iter().map(|split| -> Bins {
        [0, 128].map(|first: u8| {
            (0..128u8).fold(0, |bits, bin| bits | u128::from(split.moves(first + bin)) << bin)
        })
    }));
    let region = |path: &Vec<(usize, bool)>| {
        let mut region = vec![[u128::MAX; 2]; columns.len()];
        for &(index, moves) in path {
            let own = &mut region[columns.partition_point(|&column| column < splits[index].column as usize)];
            *own =
                [0, 1].map(|half| own[half] & if moves { moved[index][half] } else { !moved[index][half] });
        }
        region
    };
    let regions = Vec::from_iter(Tree::paths(splits).iter().map(region));
    // The first bin that is not that of the missing values.
    let least = |[low, high]: Bins| match (low & !1, high) {
        (0, 0) => None,
        (0, high) => Some(128 + high.trailing_zeros()),
        (low, _) => Some(low.trailing_zeros()),
    };
    let order = |a: usize, b: usize| {
        let is_apart = |&own: &usize| (0..2).all(|half| regions[a][own][half] & regions[b][own][half] == 0);
        let mut apart = (0..columns.len()).filter(is_apart);
        let own = apart.next().filter(|&own| directions[columns[own]] != 0 && apart.next().is_none())?;
        let is_before = least(regions[a][own])? < least(regions[b][own])?;
        Some(if is_before == (directions[columns[own]] > 0) { [a, b] } else { [b, a] })
    };
    (0..regions.len()).flat_map(|a| (0..a).filter_map(move |b| order(a, b))).collect()
}

/// Pools the leaves of a tree of one output that are in the wrong order, the worst pair first, by their weights.
pub(super) fn put_in_order(Tree { splits, values }: &mut Tree, directions: &[i8], mut weights: Vec<f64>) {
    let (pairs, mut pools) = (ordered_pairs(splits, directions), Vec::from_iter(0..values.len()));
    loop {
        let excesses = pairs.iter().map(|&[a, b]| (values[a] - values[b], a, b)).filter(|own| own.0 > 0.0);
        let Some((_, a, b)) = excesses.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let [kept, joined] = [pools[a], pools[b]];
        let weight = weights[kept] + weights[joined];
        let mean = (weights[kept] * f64::from(values[a]) + weights[joined] * f64::from(values[b])) / weight;
        weights[kept] = weight;
        for (pool, value) in
            pools.iter_mut().zip(&mut *values).filter(|(pool, _)| [kept, joined].contains(pool))
        {
            (*pool, *value) = (kept, mean as f32);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_leaves_that_differ_in_the_monotone_column_alone_are_pooled() {
        // Leaves 1 and 3 have the low bins of column 0, and leaves 2 and 3 those of column 1.
        let splits = [0, 1].map(|column| Split { column, low: 0, span: 4, leaf: None }).to_vec();
        let mut tree = Tree { splits, values: vec![1.0, 5.0, 9.0, 7.0] };
        put_in_order(&mut tree, &[1, 0], vec![3.0, 1.0, 1.0, 1.0]);
        assert_eq!(tree.values, [2.0, 2.0, 9.0, 7.0]);
        put_in_order(&mut tree, &[-1, 0], vec![1.0; 4]);
        assert_eq!(tree.values, [2.0, 2.0, 8.0, 8.0]);
    }
}
