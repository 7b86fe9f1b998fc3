//! Trees whose leaves hold numbers.

use serde::{Deserialize, Serialize};

use super::paths::{by_paths, split_columns};
use super::{Node, descend, export_tree, is_tree};
use crate::numeric::Matrix;
use crate::numeric::graph::{Tensor, Trees};
use crate::predictors::follow::Follow;
use crate::predictors::{Predict, n_logits};

/// Trees whose leaves hold means.
#[derive(Serialize, Deserialize)]
pub(crate) struct MeanTrees(pub Vec<Vec<Node<f32>>>);

impl Predict for MeanTrees {
    fn is_sound(&self, width: usize, n_outputs: usize) -> bool {
        n_outputs == 1 && self.0.iter().all(|nodes| is_tree(nodes, width, |_| true))
    }

    fn size(&self) -> usize {
        self.0.iter().map(|nodes| nodes.len().div_ceil(2)).sum()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let mut sums = vec![0.0; x.n_rows()];
        for nodes in &self.0 {
            crate::base::runtime::checkpoint();
            descend(nodes, x, 0..x.n_rows(), |row, &mean| sums[row] += f64::from(mean));
        }
        Matrix::from_fn(x.n_rows(), 1, |row, _| sums[row] / self.0.len() as f64)
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let add = |sums: &mut [f64], _, &mean: &f32, sign: f64| {
            sums[0] += sign * f64::from(mean) / self.0.len() as f64
        };
        by_paths(x, self.0.iter().map(Vec::as_slice).collect(), &[0.0], add)
    }

    fn split_columns(&self) -> Option<Vec<usize>> {
        Some(split_columns(self.0.iter().flatten()))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let mut trees = Trees::default();
        self.0.iter().for_each(|nodes| export_tree(nodes, &mut trees, |&mean| [(0, mean)]));
        trees.sums(x, 1) / self.0.len() as f64
    }
}

/// Boosted trees, of which each adds to one logit.
#[derive(Serialize, Deserialize)]
pub(crate) struct PerClassTrees {
    pub baselines: Vec<f64>,
    /// Round by round, one for each output.
    pub trees: Vec<Vec<Node<f32>>>,
}

impl Predict for PerClassTrees {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.baselines.len() == n_logits(n_classes)
            && self.trees.iter().all(|tree| is_tree(tree, width, |_| true))
    }

    fn n_logits(&self) -> Option<usize> {
        Some(self.baselines.len())
    }

    fn size(&self) -> usize {
        self.trees.iter().map(|tree| tree.len().div_ceil(2)).sum()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let n_outputs = self.baselines.len();
        let mut scores = Matrix::from_fn(n_outputs, x.n_rows(), |output, _| self.baselines[output]);
        for (index, tree) in self.trees.iter().enumerate() {
            crate::base::runtime::checkpoint();
            let scores = scores.row_mut(index % n_outputs);
            descend(tree, x, 0..x.n_rows(), |row, &value| scores[row] += f64::from(value));
        }
        Matrix::from_fn(x.n_rows(), n_outputs, |row, output| scores.row(output)[row])
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let add = |sums: &mut [f64], tree: usize, &value: &f32, sign: f64| {
            sums[tree % self.baselines.len()] += sign * f64::from(value)
        };
        by_paths(x, self.trees.iter().map(Vec::as_slice).collect(), &self.baselines, add)
    }

    fn split_columns(&self) -> Option<Vec<usize>> {
        Some(split_columns(self.trees.iter().flatten()))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (n_outputs, mut trees) = (self.baselines.len(), Trees::default());
        for (index, tree) in self.trees.iter().enumerate() {
            export_tree(tree, &mut trees, |&value| [(index % n_outputs, value)]);
        }
        trees.sums(x, n_outputs) + x.graph.vector(self.baselines.iter().copied())
    }
}
