//! Forests: the twins of scikit-learn's `RandomForestClassifier` and `ExtraTreesClassifier`.

use rand::RngExt;
use rayon::prelude::*;

use super::tree::{Gini, Grower, Tree};
use super::{Classifier, Fitted, Training};
use crate::Matrix;
use crate::linalg::add_scaled;
use crate::random::{Stream, stream};

/// Where a column is cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Thresholds {
    Best,
    Random,
}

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
        let tree = |index| {
            let mut random = stream(seed, "forest", index);
            if self.thresholds == Thresholds::Best {
                bootstrap(&mut grower, &mut random);
            }
            self.grow(&mut grower, &training.x, random)
        };
        Ok(Box::new(Trees { trees: (0..self.n_trees).map(tree).collect(), n_classes: training.n_classes() }))
    }

    /// For each row, the mean probabilities of the trees whose bootstrap sample lacks it. To have such rows,
    /// extra trees get bootstrap samples here too. The training set has every class of its task.
    pub(crate) fn out_of_bag(self, training: &Training, seed: u64) -> Matrix {
        // Few enough batches that their votes fit in memory, and a fixed number so that sums repeat exactly.
        const BATCHES: usize = 8;
        let x = &training.x;
        let batch = |first: usize| {
            let (mut grower, mut votes) =
                (Grower::new(training), Matrix::zeros(x.n_rows(), training.n_classes()));
            for index in (first..self.n_trees).step_by(BATCHES) {
                let mut random = stream(seed, "forest", index);
                bootstrap(&mut grower, &mut random);
                let tree = self.grow(&mut grower, &training.x, random);
                let unseen = grower.rows_where(|weight| weight == 0);
                tree.vote(x, unseen.iter().map(|&row| row as usize), &mut votes);
            }
            votes
        };
        // A hint of the priors settles ties, and the rare row that every tree saw.
        let priors = training.priors();
        let mut votes = Matrix::from_fn(x.n_rows(), priors.len(), |_, class| 1e-6 * priors[class]);
        for batch in (0..BATCHES).into_par_iter().map(batch).collect::<Vec<_>>() {
            add_scaled(votes.values_mut(), 1.0, batch.values());
        }
        for row in 0..x.n_rows() {
            let total: f64 = votes.row(row).iter().sum();
            votes.row_mut(row).iter_mut().for_each(|vote| *vote /= total);
        }
        votes
    }

    fn grow(self, grower: &mut Grower<'_>, x: &Matrix, random: Stream) -> Tree {
        crate::runtime::checkpoint();
        let mut gini = Gini::new(x.n_columns(), x.n_columns().isqrt(), random);
        match self.thresholds {
            Thresholds::Best => grower.grow(&mut gini),
            Thresholds::Random => grower.grow(&mut gini.at_random(x)),
        }
    }
}

/// Weighs each row by how often it is drawn in as many draws as there are rows.
fn bootstrap(grower: &mut Grower<'_>, random: &mut Stream) {
    let n_rows = grower.samples.len() as u32;
    grower.samples.iter_mut().for_each(|sample| sample.weight = 0);
    (0..n_rows).for_each(|_| grower.samples[random.random_range(0..n_rows) as usize].weight += 1);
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
            tree.vote(x, 0..x.n_rows(), &mut votes);
        }
        votes
    }
}
