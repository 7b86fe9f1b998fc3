//! Fitted trees, and how rows pass through them.
//!
//! A tree is a list of splits. Every row starts in leaf 0, and each split moves some rows to new leaves, so a strip of
//! rows takes a split in a few instructions and no branch.

mod export;
mod follow;
mod shapley;

use serde::{Deserialize, Serialize};

use crate::data::bins::Cuts;
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::simd::gains::Route;
use crate::numeric::simd::{ROWS, Strip};
use crate::predictors::follow::Follow;
use crate::predictors::{Predict, n_logits};

const MAX_LEAVES: usize = 256;

/// So few rows pass through the trees one by one, since a strip would be nearly empty.
const FEW_ROWS: usize = 4;

/// Rows whose bin lies from `low` to `low + span` move to a new leaf.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Split {
    pub column: u32,
    pub low: u8,
    pub span: u8,
    /// The leaf that it splits; `None` if it splits all.
    pub leaf: Option<u8>,
}

impl Split {
    /// Its route in a tree that has this many leaves so far.
    pub(crate) fn route(self, n_leaves: usize) -> Route {
        let (mask, parent) = self.leaf.map_or((0, 0), |leaf| (u8::MAX, leaf));
        Route { low: self.low, span: self.span, mask, parent, step: n_leaves as u8 - parent }
    }

    /// Whether it moves the rows of this bin.
    pub(crate) fn moves(self, bin: u8) -> bool {
        bin.wrapping_sub(self.low) <= self.span
    }

    fn leaves_after(self, n_leaves: usize) -> usize {
        if self.leaf.is_some() { n_leaves + 1 } else { 2 * n_leaves }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tree {
    pub splits: Vec<Split>,
    /// For each output, what each leaf adds to it.
    pub values: Vec<f32>,
}

impl Tree {
    /// Adds the values of these rows' leaves to their scores, which have a run for each output.
    pub(crate) fn add_values(&self, leaves: &[Strip], scores: &mut [f32]) {
        let leaves = leaves.as_flattened();
        let n_leaves = self.values.len() * leaves.len() / scores.len();
        // Any byte is a place in this, so no lookup is checked.
        let mut table = [0.0; MAX_LEAVES];
        for (scores, values) in scores.chunks_mut(leaves.len()).zip(self.values.chunks(n_leaves)) {
            table[..n_leaves].copy_from_slice(values);
            for (scores, leaves) in scores.as_chunks_mut::<8>().0.iter_mut().zip(leaves.as_chunks::<8>().0) {
                *scores = std::array::from_fn(|row| scores[row] + table[usize::from(leaves[row])]);
            }
        }
    }

    /// For each leaf, the splits on the way to it: each one's position, and whether the leaf's rows moved there.
    pub(crate) fn paths(splits: &[Split]) -> Vec<Vec<(usize, bool)>> {
        let mut paths = vec![Vec::new()];
        for (index, split) in splits.iter().enumerate() {
            for leaf in split.leaf.map_or(0..paths.len(), |leaf| leaf.into()..usize::from(leaf) + 1) {
                paths.push([&paths[leaf][..], &[(index, true)]].concat());
                paths[leaf].push((index, false));
            }
        }
        paths
    }

    fn is_sound(&self, n_columns: usize, n_outputs: usize) -> bool {
        let n_leaves = self.splits.iter().try_fold(1, |n_leaves, split| {
            let fits = (split.column as usize) < n_columns && usize::from(split.leaf.unwrap_or(0)) < n_leaves;
            Some(split.leaves_after(n_leaves)).filter(|&after| fits && after <= MAX_LEAVES)
        });
        n_leaves.is_some_and(|n_leaves| self.values.len() == n_leaves * n_outputs)
    }
}

/// Rows in bins, with the sum of the trees that they have passed through.
pub(crate) struct ScoredRows {
    pub columns: Vec<Vec<Strip>>,
    pub leaves: Vec<Strip>,
    /// A run for each output, as long as the strips.
    pub scores: Vec<f32>,
}

impl ScoredRows {
    /// There is at least one row.
    pub(crate) fn new(columns: Vec<Vec<Strip>>, n_rows: usize, baselines: &[f32]) -> Self {
        let leaves = vec![[0; ROWS]; n_rows.div_ceil(ROWS)];
        let scores = baselines.iter().flat_map(|&baseline| vec![baseline; leaves.len() * ROWS]).collect();
        Self { columns, leaves, scores }
    }

    pub(crate) fn add(&mut self, tree: &Tree) {
        self.leaves.fill([0; ROWS]);
        tree.splits.iter().fold(1, |n_leaves, split| {
            split.route(n_leaves).apply(&mut self.leaves, &self.columns[split.column as usize], |_| ());
            split.leaves_after(n_leaves)
        });
        tree.add_values(&self.leaves, &mut self.scores);
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BinnedTrees {
    /// The columns that splits name: each one's position in the matrix, and its cuts.
    pub columns: Vec<(usize, Cuts)>,
    pub baselines: Vec<f32>,
    pub trees: Vec<Tree>,
}

impl BinnedTrees {
    /// These rows, before any tree.
    pub(crate) fn start(&self, x: &Matrix, rows: std::ops::Range<usize>) -> ScoredRows {
        let strips =
            |(column, cuts): &(usize, Cuts)| cuts.strips(rows.clone().map(|row| x.row(row)[*column]));
        ScoredRows::new(self.columns.iter().map(strips).collect(), rows.len(), &self.baselines)
    }
}

impl Predict for BinnedTrees {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.baselines.len() == n_logits(n_classes)
            && self.columns.iter().all(|(column, cuts)| *column < width && cuts.is_sound())
            && self.trees.iter().all(|tree| tree.is_sound(self.columns.len(), self.baselines.len()))
    }

    fn n_logits(&self) -> Option<usize> {
        Some(self.baselines.len())
    }

    fn size(&self) -> usize {
        self.trees.iter().map(|tree| tree.values.len() / self.baselines.len()).sum()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        if x.n_rows() <= FEW_ROWS {
            return Matrix::new(
                x.n_rows(),
                self.baselines.len(),
                x.rows().flat_map(|row| self.of_row(row)).map(f64::from).collect(),
            );
        }
        Matrix::from_fn(x.n_rows(), self.baselines.len(), self.sums(x))
    }

    fn shapley_values(
        &self,
        x: &Matrix,
        background: &Matrix,
        players: &[usize],
        n_players: usize,
    ) -> Option<Matrix> {
        Some(self.exact_shapley_values(x, background, players, n_players))
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        Some(Box::new(follow::Follower::new(self, x)))
    }

    fn split_columns(&self) -> Option<Vec<usize>> {
        Some(
            self.trees
                .iter()
                .flat_map(|tree| &tree.splits)
                .map(|split| self.columns[split.column as usize].0)
                .collect(),
        )
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        self.exported_scores(x)
    }
}

impl BinnedTrees {
    /// One row's scores, which are the same to the bit as in a strip.
    fn of_row(&self, row: &[f64]) -> Vec<f32> {
        let bins = Vec::from_iter(self.columns.iter().map(|(column, cuts)| cuts.bin(row[*column])));
        let mut scores = self.baselines.clone();
        for Tree { splits, values } in &self.trees {
            let (mut leaf, mut n_leaves) = (0, 1);
            for split in splits {
                let moves = split.moves(bins[split.column as usize]);
                leaf += match split.leaf {
                    None => usize::from(moves) * n_leaves,
                    Some(parent) => usize::from(moves & (usize::from(parent) == leaf)) * (n_leaves - leaf),
                };
                n_leaves = split.leaves_after(n_leaves);
            }
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(output, score)| *score += values[output * n_leaves + leaf]);
        }
        scores
    }

    /// The score of each row and output.
    fn sums(&self, x: &Matrix) -> impl Fn(usize, usize) -> f64 {
        /// So many rows stay in cache while they pass through all trees.
        const BLOCK: usize = 1024;
        let of_block = |first: usize| {
            crate::base::runtime::checkpoint();
            let mut scored = self.start(x, first..x.n_rows().min(first + BLOCK));
            self.trees.iter().for_each(|tree| scored.add(tree));
            scored.scores
        };
        let (blocks, n_outputs) =
            (Vec::from_iter((0..x.n_rows()).step_by(BLOCK).map(of_block)), self.baselines.len());
        move |row, output| {
            let scores = &blocks[row / BLOCK];
            scores[output * scores.len() / n_outputs + row % BLOCK].into()
        }
    }
}
