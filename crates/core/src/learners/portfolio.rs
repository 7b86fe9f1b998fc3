//! The built-in lists of learners.

use std::sync::LazyLock;

use super::{
    Learner, adaboost, booster, boosting, discretised_bayes, forest, gaussian_bayes, linear, mlp, neighbours,
    real_mlp, splines, svm, tree,
};
use crate::base::random::stream;
use crate::named;

named! {
    /// A list of learners to choose among.
    #[derive(Default)]
    pub enum Portfolio as "portfolio" {
        /// Native forms of scikit-learn's classifiers at their defaults, on standardised numbers and one-hot categories.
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
    boosting::GRADIENT_BOOSTING,
    adaboost::ADABOOST,
    svm::RBF_SVM,
    mlp::MLP,
];

static PAPER: [Learner; 3] =
    [neighbours::WEIGHTED_KNN, discretised_bayes::DISCRETISED_BAYES, tree::GAIN_RATIO_TREE];

static OTHERS: [Learner; 3] = [booster::BOOSTING, splines::SPLINES, real_mlp::REAL_MLP];

/// How many learners `tuned` draws from each algorithm's search space.
const DRAWS: [(&str, usize); 10] = [
    ("boosting", 61),
    ("real_mlp", 20),
    ("extra_trees", 14),
    ("random_forest", 7),
    ("logistic_regression", 9),
    ("splines", 11),
    ("rbf_svm", 14),
    ("knn", 8),
    ("lda", 2),
    ("naive_bayes", 1),
];

/// Those draws, after the defaults of the algorithms that no other portfolio has.
static TUNED: LazyLock<Vec<Learner>> = LazyLock::new(|| {
    let mut learners = OTHERS.to_vec();
    for (name, count) in DRAWS {
        let algorithm = algorithms().find(|known| known.id == name).expect("each is an algorithm");
        let (end, mut random) = (learners.len() + count, stream(0, name, 0));
        while learners.len() < end {
            let drawn = *algorithm.drawn(&mut random);
            learners.extend(learners.iter().all(|known| known.id != drawn.id).then_some(drawn));
        }
    }
    learners
});

/// Each algorithm at its defaults.
pub(super) fn algorithms() -> impl Iterator<Item = &'static Learner> {
    STANDARD.iter().chain(&PAPER).chain(&OTHERS)
}

impl Portfolio {
    /// The portfolios whose learners never change, and whose scores a knowledge base holds.
    #[doc(hidden)]
    pub const FIXED: &[Self] = &[Self::Standard, Self::Paper];

    /// Its learners. For `tuned`, all that experience may pick from.
    pub fn learners(self) -> &'static [Learner] {
        match self {
            Self::Standard => &STANDARD,
            Self::Paper => &PAPER,
            Self::Tuned => &TUNED,
        }
    }

    /// The ids of its learners.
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
