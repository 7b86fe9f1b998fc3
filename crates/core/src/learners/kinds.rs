//! The kinds of learner, in the words of a summary.

use super::Learner;
use crate::data::Encoding;

/// Trees of so many leaves are deep.
const DEEP: f64 = 64.0;

impl Learner {
    /// The kind of learner that it is, as a plural.
    pub fn kind_in_words(&self) -> &'static str {
        let is_deep = self.settings.given.iter().any(|&(name, value)| name == "leaves" && value >= DEEP);
        match self.algorithm() {
            _ if self.encoding == Encoding::Generated => "generated features",
            "boosting" if is_deep => "deep trees",
            "boosting" => "boosted trees",
            "extra_trees" | "random_forest" => "forests",
            "periodic_mlp" => "wide networks",
            "real_mlp" | "mlp" => "small networks",
            "rbf_svm" | "kernel_ridge" => "kernels",
            "near_centres" | "knn" => "neighbours",
            "lda" | "logistic_regression" | "ridge" => "linear models",
            other => other,
        }
    }
}
