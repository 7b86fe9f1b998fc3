//! Which learners hold training rows, and what stands in for them in a model that must hold none.

use super::Learner;
use super::centres::{BASIS, uses_means};
use super::neighbours::WEIGHTED_KNN;

impl Learner {
    /// Whether a model of it holds training rows.
    pub fn holds_rows(&self) -> bool {
        let has_basis = self.settings.space.iter().any(|setting| setting.name == BASIS.name);
        self.id == WEIGHTED_KNN.id || (has_basis && !uses_means(self.settings))
    }

    /// The nearest learner that holds no training rows, which is itself if it holds none.
    pub fn without_rows(&'static self) -> &'static Self {
        let with_basis = if self.settings.space.is_empty() { "knn:k=25:votes=distance" } else { self.id };
        let on_means = || Self::named(&format!("{with_basis}:basis=means")).expect("each setting is allowed");
        if self.holds_rows() { on_means() } else { self }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_learner_has_a_form_without_rows() {
        for learner in super::super::portfolio::algorithms() {
            let holds =
                ["knn", "weighted_knn", "rbf_svm", "kernel_ridge", "near_centres"].contains(&learner.id);
            assert_eq!((learner.holds_rows(), learner.without_rows().id != learner.id), (holds, holds));
            assert!(!learner.without_rows().holds_rows());
        }
    }
}
