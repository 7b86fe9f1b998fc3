//! Exact Shapley values of a sum of trees, for players that are absent independently of each other.
//!
//! A leaf's part in the game is its value times a factor for each player on its path: 1 or 0 for one that is present, by
//! whether the row passes its splits, and for an absent one the share of the background that does. A player's Shapley
//! value in such a product is an integral of a polynomial, which Gauss's rule gives exactly (Yu et al., 2022).

use std::sync::LazyLock;

use super::{BinnedTrees, Split, Tree};
use crate::numeric::Matrix;
use crate::numeric::simd::shapley::{Factor, add_leaf};
use crate::numeric::simd::{ROWS, Strip};

/// For each number of nodes from 1: the nodes and weights of Gauss and Legendre's rule from 0 to 1.
static RULES: LazyLock<Vec<Vec<[f32; 2]>>> = LazyLock::new(|| (1..=16).map(rule).collect());

fn rule(n_nodes: u32) -> Vec<[f32; 2]> {
    let n = f64::from(n_nodes);
    let node = |index: u32| {
        // Newton's method on Legendre's polynomial.
        let (mut x, mut slope) = ((std::f64::consts::PI * (f64::from(index) + 0.75) / (n + 0.5)).cos(), 1.0);
        for _ in 0..8 {
            let (before, value) = (2..=n_nodes).map(f64::from).fold((1.0, x), |(before, value), degree| {
                (value, ((2.0 * degree - 1.0) * x * value - (degree - 1.0) * before) / degree)
            });
            slope = n * (x * value - before) / (x * x - 1.0);
            x -= value / slope;
        }
        [x.midpoint(1.0) as f32, (1.0 / ((1.0 - x * x) * slope * slope)) as f32]
    };
    (0..n_nodes).map(node).collect()
}

/// A bit for each row of a strip that the split moves.
fn moved(split: Split, strip: &Strip) -> u64 {
    strip.iter().rev().fold(0, |bits, &bin| bits << 1 | u64::from(split.moves(bin)))
}

impl BinnedTrees {
    /// See [`Predict::shapley_values`](crate::predictors::Predict::shapley_values). Beyond 32 players on one path,
    /// they are close and not exact.
    pub(super) fn exact_shapley_values(
        &self,
        x: &Matrix,
        background: &Matrix,
        players: &[usize],
        n_players: usize,
    ) -> Matrix {
        let (rows, usual) = (self.start(x, 0..x.n_rows()), self.start(background, 0..background.n_rows()));
        let (n_scores, all_usual) = (self.baselines.len(), u64::MAX >> (ROWS - background.n_rows()));
        let mut sums = vec![vec![[0.0f32; ROWS]; n_players * n_scores]; rows.leaves.len()];
        let (mut factors, mut values) = (Vec::<Factor>::new(), vec![0.0; n_scores]);
        for tree in &self.trees {
            crate::base::runtime::checkpoint();
            let masks = |columns: &[Vec<Strip>], strip: usize| {
                Vec::from_iter(
                    tree.splits.iter().map(|&split| moved(split, &columns[split.column as usize][strip])),
                )
            };
            let player = |index: usize| players[self.columns[tree.splits[index].column as usize].0];
            let (mut paths, of_usual) = (Tree::paths(&tree.splits), masks(&usual.columns, 0));
            paths.iter_mut().for_each(|path| path.sort_by_key(|step| player(step.0)));
            for (strip, sums) in sums.iter_mut().enumerate() {
                let of_rows = masks(&rows.columns, strip);
                for (leaf, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
                    let factor = |steps: &[(usize, bool)]| {
                        let passing = |masks: &[u64]| {
                            let side = |&(index, moves): &(usize, bool)| {
                                if moves { masks[index] } else { !masks[index] }
                            };
                            steps.iter().map(side).fold(u64::MAX, |all, own| all & own)
                        };
                        let share =
                            (passing(&of_usual) & all_usual).count_ones() as f32 / background.n_rows() as f32;
                        Factor { player: player(steps[0].0), passing: passing(&of_rows), share }
                    };
                    factors.clear();
                    factors.extend(path.chunk_by(|a, b| player(a.0) == player(b.0)).map(factor));
                    values
                        .iter_mut()
                        .zip(tree.values[leaf..].iter().step_by(paths.len()))
                        .for_each(|(out, &own)| *out = own);
                    add_leaf(sums, &factors, &RULES[factors.len().div_ceil(2).min(RULES.len()) - 1], &values);
                }
            }
        }
        Matrix::from_fn(x.n_rows(), n_players * n_scores, |row, column| {
            sums[row / ROWS][column][row % ROWS].into()
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::{normal, stream};
    use crate::data::bins::Binned;
    use crate::predictors::Predict;

    #[test]
    fn the_values_are_those_that_enumerating_every_coalition_gives() {
        let random = &mut stream(0, "test", 0);
        let [x, background] = [70, 5].map(|n_rows| Matrix::from_fn(n_rows, 5, |_, _| normal(random)));
        let cuts = |column: usize| (column, Binned::new(&Vec::from_iter(x.column(column)), false).cuts);
        let tree = |index: u8| {
            let is_symmetric = index.is_multiple_of(2);
            let splits = Vec::from_iter((0..if is_symmetric { 5 } else { 12 }).map(|leaves: u8| Split {
                column: random.random_range(0..5),
                low: 0,
                span: random.random_range(5..65),
                leaf: (!is_symmetric).then(|| random.random_range(0..=leaves)),
            }));
            Tree {
                values: (0..2 * Tree::paths(&splits).len()).map(|_| normal(random) as f32).collect(),
                splits,
            }
        };
        let trees = BinnedTrees {
            columns: (0..5).map(cuts).collect(),
            baselines: vec![0.3, 0.0],
            trees: (0..6).map(tree).collect(),
        };
        // The last two columns are one player.
        let players = [0, 1, 2, 3, 3];
        let worth = |row: usize, present: usize, score: usize| {
            let mixed = Matrix::from_fn(625, 5, |draw, column| match players[column] {
                player if present >> player & 1 == 1 => x.row(row)[column],
                player => background.row(draw / 5usize.pow(player as u32) % 5)[column],
            });
            trees.scores(&mixed).column(score).sum::<f64>() / 625.0
        };
        let found = trees.exact_shapley_values(&x, &background, &players, 4);
        for (row, player, score) in [(0, 0, 0), (1, 1, 1), (64, 2, 0), (69, 3, 1), (33, 3, 0)] {
            let gain = |others: usize| {
                let weight = [0.25, 1.0 / 12.0, 1.0 / 12.0, 0.25][others.count_ones() as usize];
                weight * (worth(row, others | 1 << player, score) - worth(row, others, score))
            };
            let due: f64 = (0..16).filter(|others| others >> player & 1 == 0).map(gain).sum();
            assert!(
                due.abs() > 1e-3 && (found.row(row)[2 * player + score] - due).abs() < 1e-4,
                "{row} {player}"
            );
        }
    }
}
