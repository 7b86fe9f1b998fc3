//! The built-in lists of learners.

use std::sync::LazyLock;

use super::settings::Draw;
use super::tuned::TUNED;
use super::{
    Learner, adaboost, additive, discretised_bayes, forest, gaussian_bayes, joint_boosting, kernel_ridge,
    linear, mlp, near_centres, neighbours, per_class_boosting, periodic_mlp, real_mlp, ridge, splines, svm,
    tree,
};
use crate::base::random::stream;
use crate::base::{Error, Result};
use crate::data::TaskKind;
use crate::named;

named! {
    /// A list of learners to choose among.
    #[derive(Default)]
    pub enum Portfolio as "portfolio" {
        /// Native forms of scikit-learn's classifiers at their defaults, on standardised numbers and one-hot
        /// categories. For regression, each algorithm at its defaults, and two on the logarithm of the target.
        #[default]
        Standard = "standard",
        /// The three learners of Chen et al., on numbers scaled to [0, 1] and one-hot categories.
        Paper = "paper",
        /// Learners with settings and rich encodings, of which experience picks a few for a blend.
        Tuned = "tuned",
    }
}

static STANDARD: [Learner; 11] = [
    linear::LOGISTIC_REGRESSION,
    linear::LDA,
    gaussian_bayes::NAIVE_BAYES,
    neighbours::KNN,
    tree::DECISION_TREE,
    forest::RANDOM_FOREST,
    forest::EXTRA_TREES,
    per_class_boosting::GRADIENT_BOOSTING,
    adaboost::ADABOOST,
    svm::RBF_SVM,
    mlp::MLP,
];

static PAPER: [Learner; 3] =
    [neighbours::WEIGHTED_KNN, discretised_bayes::DISCRETISED_BAYES, tree::GAIN_RATIO_TREE];

static OTHERS: [Learner; 3] = [joint_boosting::BOOSTING, splines::SPLINES, real_mlp::REAL_MLP];

/// The algorithms that only ample effort can afford.
static COSTLY: [Learner; 2] = [periodic_mlp::PERIODIC_MLP, near_centres::NEAR_CENTRES];

static REGRESSORS: [Learner; 2] = [ridge::RIDGE, kernel_ridge::KERNEL_RIDGE];

static STANDARD_FOR_REGRESSION: LazyLock<Vec<Learner>> = LazyLock::new(|| {
    let ids = [
        "boosting",
        "ridge",
        "kernel_ridge",
        "splines",
        "real_mlp",
        "extra_trees",
        "random_forest",
        "knn",
        "boosting:target=log",
        "ridge:target=log",
    ];
    ids.map(|id| *Learner::named(id).expect("each is a learner")).to_vec()
});

/// An algorithm, how many learners `tuned` draws from its search space, and the settings that it draws otherwise.
type Draws = (&'static str, usize, &'static [(&'static str, Draw)]);

const FOR_CLASSES: [Draws; 10] = [
    ("boosting", 61, &[]),
    ("real_mlp", 20, &[]),
    ("extra_trees", 14, &[]),
    ("random_forest", 7, &[]),
    ("logistic_regression", 9, &[]),
    ("splines", 11, &[]),
    ("rbf_svm", 14, &[]),
    ("knn", 8, &[]),
    ("lda", 2, &[]),
    ("naive_bayes", 1, &[]),
];

const CURVES: (&str, Draw) = ("target", Draw::Among(&[0.0, 0.0, 0.0, 1.0, 2.0]));
const TRIED_COLUMNS: (&str, Draw) = ("features", Draw::Between(0.25, 1.0));

const FOR_REGRESSION: [Draws; 8] = [
    (
        "boosting",
        38,
        &[CURVES, ("l2", Draw::Between(0.2, 10.0)), ("bins", Draw::Among(&[32.0, 64.0, 128.0, 255.0]))],
    ),
    ("real_mlp", 16, &[CURVES, ("smoothing", Draw::Never), ("epochs", Draw::Between(10.0, 120.0))]),
    ("kernel_ridge", 22, &[CURVES]),
    ("extra_trees", 8, &[CURVES, TRIED_COLUMNS]),
    ("random_forest", 3, &[CURVES, TRIED_COLUMNS]),
    ("splines", 8, &[CURVES]),
    ("knn", 3, &[CURVES]),
    ("ridge", 3, &[CURVES]),
];

static DRAWN: LazyLock<Vec<Learner>> = LazyLock::new(|| drawn(OTHERS.to_vec(), &FOR_CLASSES));

static DRAWN_FOR_REGRESSION: LazyLock<Vec<Learner>> = LazyLock::new(|| {
    drawn(vec![joint_boosting::BOOSTING, ridge::RIDGE, kernel_ridge::KERNEL_RIDGE], &FOR_REGRESSION)
});

/// These learners, and then distinct draws.
fn drawn(mut learners: Vec<Learner>, draws: &[Draws]) -> Vec<Learner> {
    for &(name, count, other) in draws {
        let algorithm = algorithms().find(|known| known.id == name).expect("each is an algorithm");
        let (end, mut random) = (learners.len() + count, stream(0, name, 0));
        while learners.len() < end {
            let drawn = *algorithm.drawn(other, &mut random);
            learners.extend(learners.iter().all(|known| known.id != drawn.id).then_some(drawn));
        }
    }
    learners
}

/// Learners that are drawn from the algorithms' search spaces, for time that the `tuned` ones leave over.
pub(crate) fn drawn_learners(kind: TaskKind) -> &'static [Learner] {
    if kind == TaskKind::Regression { &DRAWN_FOR_REGRESSION } else { &DRAWN }
}

/// Each algorithm at its defaults.
pub(super) fn algorithms() -> impl Iterator<Item = &'static Learner> {
    STANDARD
        .iter()
        .chain(&PAPER)
        .chain(&OTHERS)
        .chain(&REGRESSORS)
        .chain(&COSTLY)
        .chain([&additive::ADDITIVE])
}

impl Portfolio {
    /// The portfolios whose learners never change, and whose scores a knowledge base holds.
    pub const FIXED: &[Self] = &[Self::Standard, Self::Paper];

    /// Its learners for classes. For `tuned`, all that experience may pick from.
    pub fn learners(self) -> &'static [Learner] {
        match self {
            Self::Standard => &STANDARD,
            Self::Paper => &PAPER,
            Self::Tuned => &TUNED[0],
        }
    }

    /// Its learners for this kind of task.
    ///
    /// # Errors
    /// If it has none, as `paper` has none for regression.
    pub fn learners_for(self, kind: TaskKind) -> Result<&'static [Learner]> {
        match self.of(kind) {
            [] => Err(Error::Setting(format!(
                "the '{self}' portfolio has classifiers only, and the task is a regression; choose standard or tuned"
            ))),
            learners => Ok(learners),
        }
    }

    /// Its learners for this kind of task, which may be none.
    pub fn of(self, kind: TaskKind) -> &'static [Learner] {
        match (kind, self) {
            (TaskKind::Classification, _) => self.learners(),
            (_, Self::Standard) => &STANDARD_FOR_REGRESSION,
            (_, Self::Tuned) => &TUNED[1],
            (_, Self::Paper) => &[],
        }
    }

    /// The ids of its learners for classes.
    pub fn ids(self) -> Vec<&'static str> {
        self.learners().iter().map(|learner| learner.id).collect()
    }

    /// The folds and repeats by which it is cross-validated unless others are asked for.
    pub fn folds_and_repeats(self) -> (usize, usize) {
        match self {
            Self::Standard => (5, 2),
            Self::Paper => (10, 10),
            Self::Tuned => (5, 1),
        }
    }
}
