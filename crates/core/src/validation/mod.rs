//! How learners are judged on rows that they have not seen.
//!
//! A resampling divides the rows into folds, cross-validation runs candidates on those folds, and a race does so
//! in stages, dropping the candidates that trail. A [`TTest`] tells whether two learners' scores differ.

mod cross_validation;
mod race;
mod resampling;
mod scores;
mod significance;

#[doc(hidden)]
pub use cross_validation::CrossValidation;
pub(crate) use cross_validation::{Attempt, Candidate, Fold, FoldResults, Predicted};
pub(crate) use race::{Race, Standings};
pub(crate) use resampling::MIN_ROWS;
#[doc(hidden)]
pub use resampling::Resampling;
#[doc(hidden)]
pub use scores::{Outcome, Scores};
#[doc(hidden)]
pub use significance::SUPERIOR;
pub use significance::TTest;
