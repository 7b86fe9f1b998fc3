//! Forests: the twins of scikit-learn's `RandomForestClassifier` and `ExtraTreesClassifier`.

use rand::RngExt;

use super::tree::{Gini, Grower, Thresholds, Tree};
use super::{Classifier, Fitted, Training};
use crate::Matrix;
use crate::random::{Stream, stream};

/// Unpruned Gini trees that each try the root of the columns at a node.
#[derive(Clone, Copy)]
pub(crate) struct Forest {
    pub n_trees: usize,
    /// The best thresholds on a bootstrap sample, or random ones on all rows.
    pub thresholds: Thresholds,
}

impl Forest {
    pub(crate) const RANDOM: Self = Self { n_trees: 100, thresholds: Thresholds::Best };
    pub(crate) const EXTRA: Self = Self { n_trees: 100, thresholds: Thresholds::Random };

    pub(crate) fn fit(self, training: &Training, seed: u64) -> Fitted {
        let mut grower = Grower::new(training);
        let trees = (0..self.n_trees).map(|index| self.grow(&mut grower, stream(seed, "forest", index)));
        Ok(Box::new(Trees { trees: trees.collect(), n_classes: training.n_classes() }))
    }

    /// Grows one tree. For a random forest, the grower is left with the tree's bootstrap weights.
    pub(crate) fn grow(self, grower: &mut Grower<'_>, mut random: Stream) -> Tree {
        if self.thresholds == Thresholds::Best {
            let n_rows = grower.samples.len() as u32;
            grower.samples.iter_mut().for_each(|sample| sample.weight = 0);
            (0..n_rows).for_each(|_| grower.samples[random.random_range(0..n_rows) as usize].weight += 1);
        }
        let n_columns = grower.n_columns();
        grower.grow(&mut Gini::new(n_columns, n_columns.isqrt(), self.thresholds, random))
    }
}

struct Trees {
    trees: Vec<Tree>,
    n_classes: usize,
}

impl Classifier for Trees {
    fn size(&self) -> usize {
        self.trees.iter().map(Tree::size).sum()
    }

    fn shares(&self, x: &Matrix) -> Matrix {
        let mut votes = Matrix::zeros(x.n_rows(), self.n_classes);
        for tree in &self.trees {
            crate::runtime::checkpoint();
            x.rows().enumerate().for_each(|(index, row)| tree.vote(row, votes.row_mut(index)));
        }
        votes
    }
}
