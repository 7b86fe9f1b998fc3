//! The built-in lists of learners.

use super::{Learner, discretised_bayes, neighbours, tree};
use crate::named;
use crate::task::Scaling;

named! {
    /// A list of learners to choose among.
    #[derive(Default)]
    pub enum Portfolio as "portfolio" {
        /// The three learners of Chen et al., on numbers scaled to [0, 1] and one-hot categories.
        #[default]
        Paper = "paper",
    }
}

static PAPER: [Learner; 3] = [
    Learner { id: "weighted_knn", revision: 1, scaling: Scaling::MinMax, fit: neighbours::fit_weighted },
    Learner { id: "discretised_bayes", revision: 1, scaling: Scaling::MinMax, fit: discretised_bayes::fit },
    Learner { id: "gain_ratio_tree", revision: 1, scaling: Scaling::MinMax, fit: tree::fit_gain_ratio },
];

impl Portfolio {
    /// Its learners.
    pub fn learners(self) -> &'static [Learner] {
        match self {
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
            Self::Paper => (10, 10),
        }
    }
}
