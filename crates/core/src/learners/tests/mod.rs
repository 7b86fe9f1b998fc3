//! The contract that every learner keeps. A learner is tested here as soon as the portfolios list it.

mod classifiers;
mod regressors;
