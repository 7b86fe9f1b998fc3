//! Trees whose leaves vote for classes.

use serde::{Deserialize, Serialize};

use super::paths::{by_paths, split_columns};
use super::{Node, descend, export_tree, is_tree};
use crate::numeric::Matrix;
use crate::numeric::graph::{Tensor, Trees};
use crate::predictors::Predict;
use crate::predictors::follow::Follow;
use std::ops::Range;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "[u32; 3]", into = "[u32; 3]")]
pub(crate) struct Leaf {
    /// A range of [`Tree::shares`].
    pub classes: Range<u32>,
    pub rows: u32,
}

impl From<[u32; 3]> for Leaf {
    fn from([start, end, rows]: [u32; 3]) -> Self {
        Self { classes: start..end, rows }
    }
}

impl From<Leaf> for [u32; 3] {
    fn from(Leaf { classes, rows }: Leaf) -> Self {
        [classes.start, classes.end, rows]
    }
}

/// A tree whose leaves hold the shares of classes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tree {
    pub nodes: Vec<Node<Leaf>>,
    /// The leaves' `(class, share)` pairs.
    pub shares: Vec<(u32, f32)>,
    /// For each column, the sum of its splits' gains.
    #[serde(skip)]
    pub gains: Vec<f64>,
}

impl Tree {
    /// A leaf's `(class, share)` pairs.
    #[inline]
    pub(crate) fn classes(&self, leaf: &Leaf) -> &[(u32, f32)] {
        &self.shares[leaf.classes.start as usize..leaf.classes.end as usize]
    }

    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        let leaf_fits =
            |leaf: &Leaf| self.shares.get(leaf.classes.start as usize..leaf.classes.end as usize).is_some();
        is_tree(&self.nodes, width, leaf_fits)
            && self
                .shares
                .iter()
                .all(|(class, share)| (*class as usize) < n_classes && (0.0..=1.0).contains(share))
    }

    /// Adds the leaf of each of these rows to its votes.
    pub(crate) fn vote(&self, x: &Matrix, rows: impl Iterator<Item = usize>, votes: &mut Matrix) {
        descend(&self.nodes, x, rows, |row, leaf| {
            let votes = votes.row_mut(row);
            self.classes(leaf).iter().for_each(|&(class, share)| votes[class as usize] += f64::from(share));
        });
    }
}

/// One tree, or a forest.
#[derive(Serialize, Deserialize)]
pub(crate) struct VotingTrees {
    pub trees: Vec<Tree>,
    pub n_classes: usize,
}

impl Predict for VotingTrees {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.n_classes == n_classes && self.trees.iter().all(|tree| tree.is_sound(width, n_classes))
    }

    fn size(&self) -> usize {
        self.trees.iter().map(|tree| tree.nodes.len().div_ceil(2)).sum()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let mut votes = Matrix::zeros(x.n_rows(), self.n_classes);
        for tree in &self.trees {
            crate::base::runtime::checkpoint();
            tree.vote(x, 0..x.n_rows(), &mut votes);
        }
        votes
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let add = |votes: &mut [f64], tree: usize, leaf: &Leaf, sign: f64| {
            self.trees[tree]
                .classes(leaf)
                .iter()
                .for_each(|&(class, share)| votes[class as usize] += sign * f64::from(share));
        };
        by_paths(x, self.trees.iter().map(|tree| &tree.nodes[..]).collect(), &vec![0.0; self.n_classes], add)
    }

    fn split_columns(&self) -> Option<Vec<usize>> {
        Some(split_columns(self.trees.iter().flat_map(|tree| &tree.nodes)))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let mut trees = Trees::default();
        for tree in &self.trees {
            export_tree(&tree.nodes, &mut trees, |leaf| {
                tree.classes(leaf).iter().map(|&(class, share)| (class as usize, share))
            });
        }
        trees.sums(x, self.n_classes)
    }
}
