//! How much work the landmarkers get, and how far they are cut down to fit it.
//!
//! Work is predicted from a table's shape, in units of about a nanosecond on one recent core. It is never
//! measured, so that results are the same on every machine.

use super::FOLDS;
use crate::Task;
use crate::task::{Encoder, Scaling};

/// The budget is this share of cross-validating every twin once, within these limits.
const SHARE: f64 = 1.0 / 7.0;
const LEAST: f64 = 0.25e9;
const MOST: f64 = 1.2e9;

/// About this share of the work is left once losers drop out.
const SURVIVING: f64 = 0.65;

/// A sample is never cut below this many rows, nor below a few for each class.
const MIN_ROWS: usize = 200;
const MIN_ROWS_A_CLASS: usize = 5;

/// How far the costly learners are cut down.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Effort {
    /// If set, each forest is grown once with this many trees, and judged out of bag.
    pub out_of_bag_trees: Option<usize>,
    /// Boosting and the network take this many times fewer steps, each of them longer.
    pub haste: usize,
}

/// From the twins themselves down.
pub(super) const EFFORTS: [Effort; 4] = [
    Effort { out_of_bag_trees: None, haste: 1 },
    Effort { out_of_bag_trees: Some(120), haste: 1 },
    Effort { out_of_bag_trees: Some(100), haste: 2 },
    Effort { out_of_bag_trees: Some(70), haste: 4 },
];

impl Effort {
    pub(super) fn max_bins(self) -> usize {
        if self.haste > 1 { 63 } else { 255 }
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
    pub budget: f64,
}

impl Plan {
    /// The most faithful effort that fits the budget; failing that, the least one on fewer rows.
    pub(super) fn new(task: &Task) -> Self {
        let mut shape = Shape {
            rows: task.n_rows(),
            features: task.features().len() as f64,
            numeric: task.features().iter().filter(|column| column.is_numeric()).count() as f64,
            width: Encoder::fit(task, 0..task.n_rows(), Scaling::None).width() as f64,
            classes: task.n_classes() as f64,
        };
        let budget = (SHARE * shape.first_repeat(EFFORTS[0], 1.0)).clamp(LEAST, MOST);
        let fits = |shape: Shape, effort: Effort| shape.first_repeat(effort, SURVIVING) <= budget;
        let effort = EFFORTS.iter().position(|&effort| fits(shape, effort)).unwrap_or(EFFORTS.len() - 1);
        let least_rows = MIN_ROWS.max(MIN_ROWS_A_CLASS * task.n_classes());
        while !fits(shape, EFFORTS[effort]) && shape.rows > least_rows {
            shape.rows = (shape.rows * 19 / 20).max(least_rows);
        }
        Self { shape, effort, budget }
    }
}

impl Shape {
    /// The work of the out-of-bag forests, and of one repeat if this share of the fits takes place.
    fn first_repeat(self, effort: Effort, share: f64) -> f64 {
        let all = crate::Portfolio::Standard.ids();
        self.out_of_bag(effort)
            + FOLDS as f64
                * (self.preparation() + share * all.iter().map(|id| self.fit(id, effort)).sum::<f64>())
    }

    pub(super) fn out_of_bag(self, effort: Effort) -> f64 {
        effort
            .out_of_bag_trees
            .map_or(0.0, |trees| 2.0 * trees as f64 * self.forest_tree(self.rows as f64) + self.preparation())
    }

    /// Encoding and sorting one fold.
    pub(super) fn preparation(self) -> f64 {
        self.rows as f64 * (15.0 * self.width + 20.0 * self.numeric)
    }

    fn forest_tree(self, n: f64) -> f64 {
        n * n.log2() * (10.0 + 3.0 * self.width.sqrt() + 0.4 * self.classes)
    }

    /// One learner on one fold.
    pub(super) fn fit(self, learner: &str, effort: Effort) -> f64 {
        let Self { features, numeric, width, classes, .. } = self;
        let (n, haste) = (self.rows as f64 * (1.0 - 1.0 / FOLDS as f64), effort.haste as f64);
        let outputs = if classes > 2.0 { classes } else { 1.0 };
        match learner {
            "random_forest" | "extra_trees" if effort.out_of_bag_trees.is_some() => 0.0,
            "random_forest" | "extra_trees" => 100.0 * self.forest_tree(n),
            "gradient_boosting" => {
                let cells = 0.3 * numeric.max(16.0) * n.min(effort.max_bins() as f64) + width;
                100.0 / haste
                    * outputs.powf(0.8)
                    * (n * (15.0 + 1.2 * features) + (n / 30.0).min(31.0) * cells)
            }
            "mlp" => 200.0 / haste * (n * (55.0 + 2.0 * (width + 2.0 * outputs)) + 60.0 * width),
            "rbf_svm" => n * n * (1.2 + 0.04 * width) + 500.0 * classes * classes,
            "adaboost" => 150.0 * n * features,
            "decision_tree" => 7.0 * n * n.log2() * width,
            "logistic_regression" => 60.0 * n * (3.0 * outputs + width * (0.15 + 0.03 * outputs)),
            "lda" => 0.05 * n * width * n.min(width) + 0.2 * n.min(width).powi(3),
            "knn" => n * n * (0.05 + 0.01 * width),
            _ => n * width * (4.0 + 0.15 * classes),
        }
    }
}
