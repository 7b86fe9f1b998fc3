//! Forests, as scikit-learn's `RandomForestClassifier` and `ExtraTreesClassifier`, and their regressors.

use rand::RngExt;
use rayon::prelude::*;

use super::settings::{Allowed, Draw, ENCODING, Setting};
use super::tree::{BestCutter, Cutter, Gini, Grower, RandomCutter};
use super::{
    Boundary, CutDown, Fitted, Hyperparameters, Learner, PLAIN, Quirk, TARGET, TableSize, Training,
    TrialLevel, suffix,
};
use crate::base::random::{Stream, stream};
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::predictors::Shape;
use crate::predictors::trees::{MeanTrees, Tree, VotingTrees};

pub(super) const RANDOM_FOREST: Learner = Learner {
    id: "random_forest",
    revision: 1,
    scikit_learn: Some(("ensemble", "RandomForestClassifier()")),
    quirks: &[Quirk::Narrows],
    boundary: Boundary::Trees,
    classify: Some(|training, settings, seed| Forest::RANDOM.with(settings).fit(training, seed)),
    cost: |shape, settings, _| Forest::RANDOM.with(settings).cost(shape),
    settings: SETTINGS,
    nearest: Some(|settings, shape| Forest::RANDOM.with(settings).call("RandomForest", shape)),
    regress: Some(|training, settings, seed| {
        Forest::RANDOM.with(settings).regress(training, &training.scaled_targets(settings), seed)
    }),
    is_bagged: true,
    cut_down: CutDown::OutOfBag(Forest::RANDOM),
    ..PLAIN
};

pub(super) const EXTRA_TREES: Learner = Learner {
    id: "extra_trees",
    revision: 1,
    scikit_learn: Some(("ensemble", "ExtraTreesClassifier()")),
    quirks: &[Quirk::Narrows],
    boundary: Boundary::Trees,
    classify: Some(|training, settings, seed| Forest::EXTRA.with(settings).fit(training, seed)),
    cost: |shape, settings, _| Forest::EXTRA.with(settings).cost(shape),
    settings: SETTINGS,
    nearest: Some(|settings, shape| Forest::EXTRA.with(settings).call("ExtraTrees", shape)),
    regress: Some(|training, settings, seed| {
        Forest::EXTRA.with(settings).regress(training, &training.scaled_targets(settings), seed)
    }),
    is_bagged: true,
    cut_down: CutDown::OutOfBag(Forest::EXTRA),
    ..PLAIN
};

const TREES: Setting = Setting {
    name: "trees",
    allowed: Allowed::Whole(1.0, 1e4),
    default: Some(100.0),
    draw: Draw::Among(&[30.0, 60.0]),
};
const MIN_LEAF: Setting = Setting {
    name: "min_leaf",
    allowed: Allowed::Whole(1.0, 1e5),
    default: Some(1.0),
    draw: Draw::Among(&[1.0, 1.0, 1.0, 2.0, 3.0, 5.0, 12.0]),
};
const FEATURES: Setting = Setting {
    name: "features",
    allowed: Allowed::Real(0.001, 1.0),
    default: None,
    draw: Draw::Between(0.08, 1.0),
};
const SETTINGS: Hyperparameters = Hyperparameters::of(&[TREES, MIN_LEAF, FEATURES, ENCODING, TARGET]);

/// At each level of effort, the trees of a forest that is judged out of bag; `None` where it is cross-validated.
const OUT_OF_BAG_TREES: [Option<usize>; TrialLevel::LEVELS] = [None, None, Some(150), Some(72), Some(48)];

/// The share of the columns that a node of a regression tries, unless another is given.
const FEATURES_OF_REGRESSION: f64 = 0.5;

/// Where a column is cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Thresholds {
    Best,
    Random,
}

/// Gini trees that each try some of the columns at a node.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Forest {
    pub n_trees: usize,
    /// The best thresholds on a bootstrap sample, or random ones on all rows.
    pub thresholds: Thresholds,
    /// The fewest rows of a leaf, counted by weight.
    pub min_leaf: usize,
    /// The share of the columns that a node tries; if `None`, their root, or half for a regression.
    pub features: Option<f64>,
}

impl Forest {
    pub(crate) const RANDOM: Self =
        Self { n_trees: 100, thresholds: Thresholds::Best, min_leaf: 1, features: None };
    pub(crate) const EXTRA: Self = Self { thresholds: Thresholds::Random, ..Self::RANDOM };

    fn with(self, settings: Hyperparameters) -> Self {
        Self {
            n_trees: settings.whole(&TREES),
            min_leaf: settings.whole(&MIN_LEAF),
            features: settings.get(&FEATURES),
            ..self
        }
    }

    fn features(self, is_regression: bool) -> Option<f64> {
        self.features.or(is_regression.then_some(FEATURES_OF_REGRESSION))
    }

    fn call(self, class: &str, shape: TableSize) -> String {
        let (Self { n_trees, min_leaf, .. }, suffix) = (self, suffix(shape));
        let features = self.features(shape.is_regression());
        let features = features.map_or("\"sqrt\"".to_owned(), |share| format!("{share:?}"));
        format!(
            "sklearn.ensemble.{class}{suffix}({n_trees}, min_samples_leaf={min_leaf}, max_features={features})"
        )
    }

    /// The forest that is judged out of bag at this effort, if one is.
    pub(crate) fn for_out_of_bag(self, effort: TrialLevel) -> Option<Self> {
        effort.pick(OUT_OF_BAG_TREES).map(|n_trees| Self { n_trees, ..self })
    }

    /// Each of about log₂(rows) levels of a tree tries its columns.
    pub(crate) fn cost(self, shape @ TableSize { rows, width, classes, .. }: TableSize) -> f64 {
        const TRYING_A_CELL: f64 = 3.5;
        // Times the root of the classes, since deep nodes hold few of them.
        const COUNTING_A_ROW: f64 = 4.5;
        let tried =
            self.features(shape.is_regression()).map_or(width.sqrt(), |share| (share * width).max(1.0));
        // A regression's trees go down to single rows. Its random cuts read all columns, sixteen at a time.
        const SWEEPING_A_CELL: f64 = 7.0;
        const READING_A_CELL: f64 = 0.3;
        const DRAWING_A_COLUMN: f64 = 12.0;
        const A_NODE: f64 = 100.0;
        let leaves = rows / self.min_leaf as f64;
        let (a_row, a_node) = match self.thresholds {
            _ if !shape.is_regression() => (TRYING_A_CELL * tried + COUNTING_A_ROW * classes.sqrt(), 0.0),
            Thresholds::Best => (SWEEPING_A_CELL * tried + COUNTING_A_ROW, A_NODE),
            Thresholds::Random => {
                (READING_A_CELL * width + 2.0 * COUNTING_A_ROW, DRAWING_A_COLUMN * tried + A_NODE)
            }
        };
        self.n_trees as f64 * (rows * leaves.log2().max(1.0) * a_row + leaves * a_node)
    }

    pub(crate) fn fit(self, training: &Training, seed: u64) -> Fitted {
        let trees = self.each_tree(training, seed, |grower, random| self.grow(grower, &training.x, random));
        Ok(VotingTrees { trees, n_classes: training.n_classes() }.into())
    }

    fn regress(self, training: &Training, targets: &[f64], seed: u64) -> Fitted {
        let forest = Self { features: self.features(true), ..self };
        Ok(Shape::from(match self.thresholds {
            Thresholds::Best => forest.means(training, targets, BestCutter::new(training), seed),
            Thresholds::Random => forest.means(training, targets, RandomCutter::new(training), seed),
        }))
    }

    fn means(self, training: &Training, targets: &[f64], mut cutter: impl Cutter, seed: u64) -> MeanTrees {
        MeanTrees(self.each_tree(training, seed, |grower, random| {
            grower.grow_means(targets, &mut self.drawing(grower, &training.x, random), &mut cutter)
        }))
    }

    /// What `grow` makes of each tree's rows.
    fn each_tree<T>(
        self,
        training: &Training,
        seed: u64,
        mut grow: impl FnMut(&mut Grower<'_>, Stream) -> T,
    ) -> Vec<T> {
        let (mut grower, bootstrap) = (Grower::new(training), Bootstrap::of(training));
        let tree = |index| {
            let mut random = stream(seed, "forest", index);
            if self.thresholds == Thresholds::Best {
                bootstrap.draw(&mut grower, &mut random);
            }
            grow(&mut grower, random)
        };
        (0..self.n_trees).map(tree).collect()
    }

    /// For each row, the mean probabilities of the trees whose bootstrap sample lacks it and its copies. To have
    /// such rows, extra trees get bootstrap samples here too. The training set has every class of its task.
    pub(crate) fn out_of_bag(self, training: &Training, seed: u64) -> Matrix {
        // Few enough batches that their votes fit in memory, and a fixed number so that sums repeat exactly.
        const BATCHES: usize = 8;
        let (x, bootstrap) = (&training.x, Bootstrap::of(training).by_copies(training));
        let batch = |first: usize| {
            let (mut grower, mut votes) =
                (Grower::new(training), Matrix::zeros(x.n_rows(), training.n_classes()));
            for index in (first..self.n_trees).step_by(BATCHES) {
                let mut random = stream(seed, "forest", index);
                bootstrap.draw(&mut grower, &mut random);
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

    /// How one tree draws its columns, and how light its leaves may be.
    fn drawing(self, grower: &Grower<'_>, x: &Matrix, random: Stream) -> Gini {
        crate::base::runtime::checkpoint();
        let width = x.n_columns();
        let n_tried = self.features.map_or(width.isqrt(), |share| ((share * width as f64) as usize).max(1));
        let mut gini = Gini::new(width, n_tried, random);
        if self.min_leaf > 1 {
            let total: f64 = grower.samples.iter().map(|sample| f64::from(sample.weight)).sum();
            gini.min_weight = (total / x.n_rows() as f64 * self.min_leaf as f64).round().max(1.0) as u32;
        }
        gini
    }

    fn grow(self, grower: &mut Grower<'_>, x: &Matrix, random: Stream) -> Tree {
        let mut gini = self.drawing(grower, x, random);
        match self.thresholds {
            Thresholds::Best => grower.grow(&mut gini),
            Thresholds::Random => grower.grow(&mut gini.at_random(x)),
        }
    }
}

/// Weighs each row by how often it is drawn in as many draws as there are rows. Heavier rows are drawn more often.
struct Bootstrap {
    /// If rows have weights, the running sum of those.
    cumulative: Option<Vec<f64>>,
    /// If copies share one fate: for each row, the first of its copies.
    originals: Option<Vec<usize>>,
}

impl Bootstrap {
    fn of(training: &Training) -> Self {
        let running_sum = |sum: &mut f64, &weight: &f32| {
            *sum += f64::from(weight);
            Some(*sum)
        };
        let cumulative =
            training.weights.as_ref().map(|weights| weights.iter().scan(0.0, running_sum).collect());
        Self { cumulative, originals: None }
    }

    fn by_copies(self, training: &Training) -> Self {
        let originals = training.dependence.copies.as_ref().map(|copies| {
            let mut firsts = vec![usize::MAX; copies.len()];
            copies.iter().enumerate().rev().for_each(|(row, &id)| firsts[id as usize] = row);
            copies.iter().map(|&id| firsts[id as usize]).collect()
        });
        Self { originals, ..self }
    }

    fn draw(&self, grower: &mut Grower<'_>, random: &mut Stream) {
        let (samples, mut last) = (&mut grower.samples, 0);
        samples.iter_mut().for_each(|sample| sample.weight = 0);
        for _ in 0..samples.len() {
            last = match &self.cumulative {
                Some(sums) => {
                    let point = random.random::<f64>() * sums[sums.len() - 1];
                    sums.partition_point(|&sum| sum < point)
                }
                None => random.random_range(0..samples.len() as u32) as usize,
            };
            samples[last].weight += 1;
        }
        if let Some(originals) = &self.originals {
            // The tree must get a row.
            samples[originals[last]].weight = samples[last].weight;
            originals
                .iter()
                .enumerate()
                .for_each(|(row, &original)| samples[row].weight = samples[original].weight);
        }
    }
}
