//! The built-in lists of learners.

use super::boosting::Boosting;
use super::forest::Forest;
use super::linear::Logistic;
use super::mlp::Mlp;
use super::{
    Fitted, Learner, Training, adaboost, discretised_bayes, gaussian_bayes, linear, neighbours, svm, tree,
};
use crate::named;
use crate::task::Scaling;

named! {
    /// A list of learners to choose among.
    #[derive(Default)]
    pub enum Portfolio as "portfolio" {
        /// Twins of scikit-learn's classifiers at their defaults, on standardised numbers and one-hot categories.
        #[default]
        Standard = "standard",
        /// The three learners of Chen et al., on numbers scaled to [0, 1] and one-hot categories.
        Paper = "paper",
    }
}

type Fit = fn(&Training, u64) -> Fitted;

const fn twin(
    id: &'static str,
    revision: u32,
    module: &'static str,
    call: &'static str,
    fit: Fit,
) -> Learner {
    Learner { id, revision, scikit_learn: Some((module, call)), scaling: Scaling::Standard, fit }
}

const fn from_paper(id: &'static str, revision: u32, fit: Fit) -> Learner {
    Learner { id, revision, scikit_learn: None, scaling: Scaling::MinMax, fit }
}

static STANDARD: [Learner; 11] = [
    twin("logistic_regression", 1, "linear_model", "LogisticRegression(max_iter=1000)", |rows, _| {
        Logistic::DEFAULT.fit(rows)
    }),
    twin("lda", 2, "discriminant_analysis", "LinearDiscriminantAnalysis()", linear::fit_discriminant),
    twin("naive_bayes", 1, "naive_bayes", "GaussianNB()", gaussian_bayes::fit),
    twin("knn", 1, "neighbors", "KNeighborsClassifier()", |rows, _| neighbours::fit_nearest(rows, 5)),
    twin("decision_tree", 1, "tree", "DecisionTreeClassifier()", tree::fit_gini),
    twin("random_forest", 1, "ensemble", "RandomForestClassifier()", |rows, seed| {
        Forest::RANDOM.fit(rows, seed)
    }),
    twin("extra_trees", 1, "ensemble", "ExtraTreesClassifier()", |rows, seed| Forest::EXTRA.fit(rows, seed)),
    twin("gradient_boosting", 1, "ensemble", "HistGradientBoostingClassifier()", |rows, seed| {
        Boosting::DEFAULT.fit(rows, seed)
    }),
    twin("adaboost", 1, "ensemble", "AdaBoostClassifier()", adaboost::fit),
    twin("rbf_svm", 1, "svm", "SVC()", svm::fit),
    twin("mlp", 1, "neural_network", "MLPClassifier()", |rows, seed| Mlp::DEFAULT.fit(rows, seed)),
];

static PAPER: [Learner; 3] = [
    from_paper("weighted_knn", 1, neighbours::fit_weighted),
    from_paper("discretised_bayes", 1, discretised_bayes::fit),
    from_paper("gain_ratio_tree", 1, tree::fit_gain_ratio),
];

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
