//! The built-in lists of learners.

use super::{
    Learner, adaboost, boosting, discretised_bayes, forest, gaussian_bayes, linear, mlp, neighbours, svm,
    tree,
};
use crate::base::{Error, Result};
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

impl Learner {
    /// The learner of any portfolio with this id.
    pub fn named(id: &str) -> Result<&'static Self> {
        let all = || Portfolio::ALL.iter().flat_map(|portfolio| portfolio.learners());
        all()
            .find(|learner| learner.id == id)
            .ok_or_else(|| Error::unknown("learner", id, all().map(|known| known.id)))
    }
}

impl Portfolio {
    /// Its learners.
    pub fn learners(self) -> &'static [Learner] {
        match self {
            Self::Standard => &STANDARD,
            Self::Paper => &PAPER,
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
        }
    }
}
