//! How learners are judged on rows that they have not seen.
//!
//! A resampling divides the rows into folds, cross-validation runs candidates on those folds, and a race does so
//! in stages, dropping the candidates that trail. A [`TTest`] tells whether two learners' scores differ.

mod calibration;
mod cross_validation;
pub(crate) mod estimator;
mod race;
mod range;
mod resampling;
mod scores;
mod significance;

pub(crate) use calibration::Calibration;
#[doc(hidden)]
pub use cross_validation::CrossValidation;
pub(crate) use cross_validation::{Attempt, Candidate, Entrant, Fold, FoldResults, Predicted};
pub use estimator::Estimator;
pub(crate) use race::{Race, Standings};
pub(crate) use range::range;
pub(crate) use resampling::MIN_ROWS;
#[doc(hidden)]
pub use resampling::Resampling;
#[doc(hidden)]
pub use scores::{Outcome, Scores};
#[doc(hidden)]
pub use significance::SUPERIOR;
pub use significance::TTest;
