//! How much work the landmarkers get, and how far they are cut down to fit it.
//!
//! Work is predicted from a table's shape, in units of about a nanosecond on one recent core. It is never
//! measured, so that results are the same on every machine.

use super::FOLDS;
use crate::Task;
use crate::task::{Encoder, Scaling};

/// The first round of folds gets this share of cross-validating every twin once, within these limits.
const SHARE: f64 = 1.0 / 13.0;
const LEAST: f64 = 0.18e9;
const MOST: f64 = 0.5e9;

/// A table above the knowledge base's cap on rows costs more to try, and gets more in proportion, up to this.
const MOST_FOR_TALL: f64 = 1.2e9;

/// A large table is tested on at least this many of its folds.
const MIN_FOLDS: usize = 3;

/// Repeats average out luck, so they may go on up to this much work for each unit of the best score's variance.
const WORK_FOR_VARIANCE: f64 = 900e9;
const MOST_FOR_REPEATS: f64 = 0.8e9;

/// A sample is never cut below this many rows, nor below a few for each class.
const MIN_ROWS: usize = 200;
const MIN_ROWS_A_CLASS: usize = 5;

/// How far the costly learners are cut down.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Effort {
    /// If set, each forest is grown once with this many trees, and judged out of bag.
    pub out_of_bag_trees: Option<usize>,
    /// Boosting and the network take this many times fewer steps, each of them longer.
    pub boosting_haste: usize,
    pub network_haste: usize,
    pub logistic_iterations: usize,
}

/// From the twins themselves down. The network loses least by haste, and boosting most.
pub(super) const EFFORTS: [Effort; 5] = [
    Effort { out_of_bag_trees: None, boosting_haste: 1, network_haste: 1, logistic_iterations: 400 },
    Effort { out_of_bag_trees: None, boosting_haste: 2, network_haste: 2, logistic_iterations: 200 },
    Effort { out_of_bag_trees: Some(150), boosting_haste: 2, network_haste: 4, logistic_iterations: 100 },
    Effort { out_of_bag_trees: Some(72), boosting_haste: 2, network_haste: 8, logistic_iterations: 50 },
    Effort { out_of_bag_trees: Some(48), boosting_haste: 4, network_haste: 8, logistic_iterations: 30 },
];

impl Effort {
    pub(super) fn max_bins(self) -> usize {
        if self.boosting_haste > 1 { 63 } else { 255 }
    }
}

/// What the work depends on.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub rows: usize,
    features: f64,
    numeric: f64,
    pub width: f64,
    classes: f64,
}

/// The sample and the effort for one task.
pub(super) struct Plan {
    pub shape: Shape,
    /// A position in [`EFFORTS`].
    pub effort: usize,
    /// The folds that are run in any case.
    pub folds: usize,
    budget: f64,
}

impl Plan {
    /// The most faithful effort that fits the budget; failing that, the least one on fewer folds, then fewer rows.
    ///
    /// The task stands for a table of `growth` times its rows.
    pub(super) fn new(task: &Task, growth: f64) -> Self {
        let mut shape = Shape {
            rows: task.n_rows(),
            features: task.features().len() as f64,
            numeric: task.features().iter().filter(|column| column.is_numeric()).count() as f64,
            width: Encoder::fit(task, 0..task.n_rows(), Scaling::None).width() as f64,
            classes: task.n_classes() as f64,
        };
        let share = (SHARE * shape.work(EFFORTS[0], FOLDS as f64)).clamp(LEAST, MOST);
        let budget = (share * growth).min(MOST_FOR_TALL);
        // All learners run the first fold, and about half of the work is left once losers drop out.
        let fits = |shape: Shape, effort, folds| shape.work(effort, (1 + folds) as f64 / 2.0) <= budget;
        let effort =
            EFFORTS.iter().position(|&effort| fits(shape, effort, FOLDS)).unwrap_or(EFFORTS.len() - 1);
        // A row that is tested costs the same either way, but with fewer folds the learners train on more.
        let folds =
            (MIN_FOLDS..=FOLDS).rfind(|&folds| fits(shape, EFFORTS[effort], folds)).unwrap_or(MIN_FOLDS);
        let least_rows = MIN_ROWS.max(MIN_ROWS_A_CLASS * task.n_classes());
        while !fits(shape, EFFORTS[effort], folds) && shape.rows > least_rows {
            shape.rows = (shape.rows * 19 / 20).max(least_rows);
        }
        Self { shape, effort, folds, budget }
    }

    /// Whether dropping this learner from the first round would save next to nothing.
    pub(super) fn is_nearly_free(&self, learner: &str) -> bool {
        self.shape.fit(learner, EFFORTS[self.effort]) <= 0.005 * self.budget
    }

    /// Whether a further stage may start after this many folds, if all the work then comes to `spent`, and the best learner
    /// gets a share `error` of the rows wrong.
    pub(super) fn affords(&self, n_folds: usize, spent: f64, error: f64) -> bool {
        let for_repeats =
            (WORK_FOR_VARIANCE * error * (1.0 - error) / self.shape.rows as f64).min(MOST_FOR_REPEATS);
        spent <= for_repeats || (n_folds < FOLDS && spent <= self.budget)
    }
}

impl Shape {
    /// The work of the out-of-bag forests, and of every learner on this many folds.
    fn work(self, effort: Effort, folds: f64) -> f64 {
        let fits: f64 = crate::Portfolio::Standard.ids().iter().map(|id| self.fit(id, effort)).sum();
        self.out_of_bag(effort) + folds * (self.preparation() + fits)
    }

    pub(super) fn out_of_bag(self, effort: Effort) -> f64 {
        effort
            .out_of_bag_trees
            .map_or(0.0, |trees| 2.0 * trees as f64 * self.forest_tree(self.rows as f64) + self.preparation())
    }

    /// Encoding and sorting one fold.
    pub(super) fn preparation(self) -> f64 {
        self.rows as f64 * (16.0 * self.width + 15.0 * self.numeric)
    }

    fn forest_tree(self, n: f64) -> f64 {
        n * n.log2() * (3.5 * self.width.sqrt() + 4.5 * self.classes.sqrt())
    }

    /// One learner on one fold.
    pub(super) fn fit(self, learner: &str, effort: Effort) -> f64 {
        let Self { features, numeric, width, classes, .. } = self;
        let n = self.rows as f64 * (1.0 - 1.0 / FOLDS as f64);
        let outputs = if classes > 2.0 { classes } else { 1.0 };
        match learner {
            "random_forest" | "extra_trees" if effort.out_of_bag_trees.is_some() => 0.0,
            "random_forest" | "extra_trees" => 100.0 * self.forest_tree(n),
            "gradient_boosting" => {
                let cells = 0.15 * numeric.max(8.0) * n.min(effort.max_bins() as f64) + 8.0 * width;
                let tree = n * (70.0 + 0.6 * features) + (n / 30.0).min(31.0) * cells;
                100.0 / effort.boosting_haste as f64 * outputs.powf(0.8) * tree
            }
            "mlp" => {
                let row = 45.0 + 5.0 * width.min(2.5 * features) + 15.0 * outputs;
                200.0 / effort.network_haste as f64 * (n * row + 16.0 * width * (n / 200.0).ceil())
            }
            "logistic_regression" => {
                let step = outputs * (n * (15.0 + 0.6 * width) + 70.0 * width);
                (effort.logistic_iterations.min(100) as f64).sqrt() * step
            }
            "rbf_svm" => n * n * (0.8 + 0.025 * width) + classes * (3000.0 * classes + 8.0 * n * width),
            "adaboost" => n * (2000.0 + 60.0 * features),
            "decision_tree" => n * n.log2() * (2.5 * width + 4.0 * numeric),
            "lda" => 15.0 * n * width + 0.7 * n.min(width).powi(3),
            "knn" => n * n * (0.2 + 0.02 * width),
            _ => n * width * (4.0 + 0.25 * classes),
        }
    }
}
