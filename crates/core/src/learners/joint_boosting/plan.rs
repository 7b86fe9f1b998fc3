//! The booster's settings, and what they come to on a table of some size.

use crate::learners::settings::{Allowed, Draw, INPUTS, Setting, real, whole};
use crate::learners::{Hyperparameters, TARGET, TableSize, suffix};
use crate::numeric::simd::gains::{LANES, MAX_PLANES};
use crate::predictors::Curve;

const fn choice(name: &'static str, words: &'static [&'static str]) -> Setting {
    Setting { name, allowed: Allowed::Choice(words), default: Some(0.0), draw: Draw::Among(&[0.0, 1.0]) }
}

const SHAPE: Setting = choice("shape", &["symmetric", "leafwise"]);
const CUTS: Setting = choice("cuts", &["best", "random"]);
const LEAVES: Setting =
    whole("leaves", 2.0, 256.0, None, Draw::Among(&[2.0, 4.0, 8.0, 8.0, 16.0, 16.0, 32.0, 64.0, 128.0]));
const MIN_LEAF: Setting = whole("min_leaf", 0.0, 1e5, Some(5.0), Draw::Among(&[1.0, 5.0, 20.0]));
const BINS: Setting = whole("bins", 2.0, 255.0, None, Draw::Among(&[16.0, 32.0, 32.0, 64.0, 255.0]));
const ROWS: Setting = real("rows", 0.05, 1.0, Some(0.75), Draw::Among(&[0.5, 0.75, 1.0]));
const COLUMNS: Setting = real("columns", 0.01, 1.0, Some(0.7), Draw::Among(&[0.15, 0.3, 0.7, 1.0]));
const L2: Setting = real("l2", 0.0, 1e6, Some(0.5), Draw::Between(0.02, 5.0));
const NOISE: Setting = real("noise", 0.0, 100.0, Some(1.5), Draw::Among(&[0.0, 0.7, 1.5, 1.5, 3.0]));
const PACE: Setting = real("pace", 0.01, 10.0, Some(1.0), Draw::Between(0.8, 4.0));
const RATE: Setting = real("rate", 1e-4, 1.0, None, Draw::Never);
const TREES: Setting = whole("trees", 1.0, 1e5, None, Draw::Never);
const PATIENCE: Setting = whole("patience", 0.0, 1e5, None, Draw::Never);

pub(super) const SETTINGS: Hyperparameters = Hyperparameters::of(&[
    SHAPE, CUTS, LEAVES, MIN_LEAF, BINS, ROWS, COLUMNS, L2, NOISE, PACE, RATE, TREES, PATIENCE, TARGET,
    INPUTS,
]);

/// The rate on 1,000 rows, the power of the rows by which it grows, and its limit.
const RATE_AT_1000: f64 = 0.06;
const RATE_GROWTH: f64 = 0.1;
const MAX_RATE: f64 = 0.5;

/// The rate times the trees on 1,000 rows, without validation rows, and the power of the rows by which it grows.
const LENGTH_AT_1000: f64 = 12.0;
const LENGTH_GROWTH: f64 = 0.25;

/// With validation rows, boosting may go on this many times as long.
const LONGEST: f64 = 3.0;

/// The rate times the trees for which the loss may fail to fall.
const PATIENCE_LENGTH: f64 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct BoostingPlan {
    pub is_symmetric: bool,
    pub has_random_cuts: bool,
    /// The most leaves. A symmetric tree has the greatest power of two within that.
    pub leaves: usize,
    /// The fewest rows of a leaf, as its Hessian suggests. A symmetric tree has no such limit.
    pub min_leaf: f64,
    pub bins: usize,
    /// The shares of the rows that a tree's splits are chosen on, and of the columns that each split tries.
    pub rows: f64,
    pub columns: f64,
    pub l2: f64,
    pub noise: f64,
    pub rate: f64,
    /// The trees to grow without validation rows, and the most with them.
    pub trees: usize,
    pub max_trees: usize,
    /// 0 if it does not stop early.
    pub patience: usize,
    pub curve: Curve,
}

impl BoostingPlan {
    pub(super) fn of(settings: Hyperparameters, n_rows: f64) -> Self {
        let thousands = n_rows / 1000.0;
        let rate = (settings.real(&PACE)
            * settings.get(&RATE).unwrap_or(RATE_AT_1000 * thousands.powf(RATE_GROWTH)))
        .min(1.0);
        let rate = if settings.get(&RATE).is_some() { rate } else { rate.min(MAX_RATE) };
        let trees = (LENGTH_AT_1000 * thousands.max(0.5).powf(LENGTH_GROWTH) / rate).min(1e4);
        Self {
            is_symmetric: settings.whole(&SHAPE) == 0,
            has_random_cuts: settings.whole(&CUTS) == 1,
            leaves: settings.get(&LEAVES).unwrap_or((n_rows / 6.0).clamp(16.0, 64.0)) as usize,
            min_leaf: settings.real(&MIN_LEAF),
            bins: settings.get(&BINS).unwrap_or((2.0 * n_rows.sqrt()).clamp(32.0, 255.0)) as usize,
            rows: settings.real(&ROWS),
            columns: settings.real(&COLUMNS),
            l2: settings.real(&L2),
            noise: settings.real(&NOISE),
            rate,
            curve: Curve::of(settings),
            trees: settings.get(&TREES).unwrap_or(trees) as usize,
            max_trees: settings.get(&TREES).unwrap_or(LONGEST * trees) as usize,
            patience: settings.get(&PATIENCE).unwrap_or((PATIENCE_LENGTH / rate).max(10.0)) as usize,
        }
    }

    /// The work of its usual number of trees.
    pub(super) fn cost(self, shape: TableSize) -> f64 {
        const ADDING_A_CELL: f64 = 0.4;
        const AN_OUTPUT_OF_A_ROW: f64 = 5.0;
        const A_LEVEL_OF_A_ROW: f64 = 2.0;
        const SCANNING_A_BIN: f64 = 4.0;
        const STARTING_A_NODE: f64 = 150.0;
        // A level sums the smaller side of each split.
        const SMALLER_SIDE: f64 = 0.3;
        let TableSize { rows, features, numeric, classes, .. } = shape;
        let (planes, levels) = ((classes / 2.0).ceil().min(MAX_PLANES as f64), (self.leaves as f64).log2());
        let cells = self.rows * features * planes * (1.0 + SMALLER_SIDE * (levels - 1.0));
        let row = ADDING_A_CELL * cells + AN_OUTPUT_OF_A_ROW * shape.outputs() + A_LEVEL_OF_A_ROW * levels;
        let groups = |columns: f64| (columns / LANES as f64).ceil();
        let bins = groups(numeric) * (self.bins as f64).min(rows) + 6.0 * groups(features - numeric);
        let nodes = (self.leaves as f64).min(rows / 4.0) * if self.is_symmetric { 1.0 } else { 2.0 };
        self.trees as f64
            * (rows * row + nodes * (SCANNING_A_BIN * planes * bins + STARTING_A_NODE * groups(features)))
    }

    /// Python for the nearest estimator of CatBoost, which grows symmetric trees, or else of LightGBM.
    pub(super) fn call(self, shape: TableSize) -> String {
        let suffix = suffix(shape);
        let Self { leaves, min_leaf, bins, rows, columns, l2, noise, rate, trees, .. } = self;
        if self.is_symmetric {
            return format!(
                "catboost.CatBoost{suffix}({trees}, learning_rate={rate:.3}, depth={}, border_count={}, \
                 l2_leaf_reg={l2}, random_strength={noise}, rsm={columns}, bootstrap_type=\"Bernoulli\", \
                 subsample={rows})",
                leaves.ilog2(),
                bins - 1
            );
        }
        format!(
            "lightgbm.LGBM{suffix}(n_estimators={trees}, learning_rate={rate:.3}, num_leaves={leaves}, max_bin={bins}, \
             min_child_samples={min_leaf}, reg_lambda={l2}, feature_fraction_bynode={columns}, subsample={rows}, \
             subsample_freq=1, extra_trees={})",
            if self.has_random_cuts { "True" } else { "False" }
        )
    }
}
