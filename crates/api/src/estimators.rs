//! Estimators of the caller's own.

use std::fmt;

use metakin_core::validation::Estimator;

/// Estimators of the caller's own, which run on the same folds as the built-in learners.
#[derive(Default)]
pub struct Estimators(Vec<Box<dyn Estimator + Send>>);

impl Estimators {
    /// Adds one.
    pub fn push(&mut self, estimator: impl Estimator + Send + 'static) {
        self.0.push(Box::new(estimator));
    }

    pub(crate) fn all(&self) -> Vec<&dyn Estimator> {
        self.0.iter().map(|estimator| &**estimator as _).collect()
    }
}

impl fmt::Debug for Estimators {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.all().fmt(formatter)
    }
}
