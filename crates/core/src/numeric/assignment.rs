//! The assignment problem: a column of its own for each row, at the least total cost.
//!
//! `lsap` solves it exactly, by shortest paths, which grow long where many rows want the same few columns. Adding a
//! price to each column of a square problem changes no solution, and at the prices of an auction (Bertsekas, 1988)
//! nearly every row wants another column. So a large problem is priced first.

use crate::base::runtime::checkpoint;
use crate::numeric::simd::two_least;
use crate::numeric::statistics::extremes;

/// A problem is priced if it has this many rows, and at most this many columns for each.
const MIN_PRICED_ROWS: usize = 400;
const MAX_PRICED_ASPECT: usize = 3;

/// Each round of the auction has bids of at least this part of the last round's least.
const ROUNDS: usize = 10;
const SHRINKAGE: f64 = 0.25;

/// Each row's column. `costs` are finite, go row by row, and have no more rows than columns.
pub(crate) fn assign(mut costs: Vec<f64>, n_columns: usize) -> Vec<usize> {
    let n_rows = costs.len() / n_columns.max(1);
    if n_rows >= MIN_PRICED_ROWS && n_columns <= MAX_PRICED_ASPECT * n_rows {
        let prices = prices(&costs, n_columns);
        // Rows that cost nothing make it square.
        costs.resize(n_columns * n_columns, 0.0);
        for row in costs.chunks_exact_mut(n_columns) {
            row.iter_mut().zip(&prices).for_each(|(cost, price)| *cost += price);
        }
    }
    let solved = lsap::solve(costs.len() / n_columns.max(1), n_columns, &costs, false);
    solved.expect("the costs are finite").1[..n_rows].to_vec()
}

/// Rows without a column outbid the holder of their best one, until all have one; and so again, with finer bids.
fn prices(costs: &[f64], n_columns: usize) -> Vec<f64> {
    let (rows, free) = (Vec::from_iter(costs.chunks_exact(n_columns)), vec![0.0; n_columns]);
    let (low, high) = extremes(rows.iter().step_by(16).flat_map(|row| row.iter().copied()));
    let (mut prices, mut holders) = (vec![0.0; n_columns], vec![None; n_columns]);
    let mut least_bid = (high - low) * SHRINKAGE;
    for _ in (0..ROUNDS).take_while(|_| high > low) {
        least_bid *= SHRINKAGE;
        holders.fill(None);
        // Any prices will do, so rows that are too alike to settle are not waited for.
        let (mut waiting, mut bids_left) = (Vec::from_iter((0..n_columns).rev()), 100 * n_columns);
        while let Some(row) = waiting.pop().filter(|_| bids_left > 0) {
            checkpoint();
            let (column, best, second) = two_least(rows.get(row).copied().unwrap_or(&free), &prices);
            prices[column] += second - best + least_bid;
            waiting.extend(holders[column].replace(row));
            bids_left -= 1;
        }
    }
    // The columns that are left over get one price, so that the added rows tie among them and need no search.
    let left_over =
        prices.iter().zip(holders).filter(|(_, holder)| holder.is_some_and(|row| row >= rows.len()));
    let floor = extremes(left_over.map(|(&price, _)| price)).1;
    prices.into_iter().map(|price| price.max(floor)).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::RngExt;

    use super::*;

    #[test]
    fn prices_change_no_total() {
        let mut random = crate::base::random::stream(0, "test", 0);
        for (n_rows, n_columns, levels) in
            [(400, 400, 1 << 20), (401, 523, 1 << 20), (400, 450, 3), (400, 400, 1)]
        {
            let points = Vec::from_iter(
                (0..n_rows + n_columns).map(|_| [0; 2].map(|_| f64::from(random.random_range(0..levels)))),
            );
            let (rows, columns) = points.split_at(n_rows);
            let costs = Vec::from_iter(
                rows.iter()
                    .flat_map(|a| columns.iter().map(|b| (a[0] - b[0]).abs() + (a[1] - 0.8 * b[1]).abs())),
            );
            let assigned = assign(costs.clone(), n_columns);
            assert_eq!(HashSet::<&usize>::from_iter(&assigned).len(), n_rows);
            let total: f64 =
                assigned.iter().enumerate().map(|(row, column)| costs[row * n_columns + column]).sum();
            let plain = lsap::get_assigned_cost(n_rows, n_columns, &costs, false).unwrap();
            assert!((total - plain).abs() <= 1e-9 * plain, "{total} for {plain}");
        }
    }
}
