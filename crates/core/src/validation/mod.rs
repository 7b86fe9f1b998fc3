//! How learners are judged on rows that they have not seen.
//!
//! A resampling divides the rows into folds, cross-validation runs candidates on those folds, and a race does so
//! in stages, dropping the candidates that trail. A search runs learners one after another, for a blend. A [`TTest`]
//! tells whether two learners' scores differ, a [`Decision`] turns probabilities into classes, and a promise says what
//! new rows will give.

mod blend;
mod calibration;
mod cross_validation;
mod decision;
mod effort;
pub(crate) mod estimator;
mod line;
mod loss;
mod optimism;
mod out_of_fold;
mod promise;
mod race;
mod resampling;
mod scores;
mod search;
mod shared_folds;
mod significance;
mod standings;

pub(crate) use blend::Blending;
pub(crate) use calibration::Calibration;
#[doc(hidden)]
pub use cross_validation::CrossValidation;
pub(crate) use cross_validation::{Attempt, Candidate, Entrant, Fold, FoldResults};
pub use decision::Decision;
pub use effort::Effort;
pub(crate) use effort::reference;
pub use estimator::{Estimates, Estimator, FoldRows};
pub(crate) use loss::Loss;
pub(crate) use out_of_fold::{OutOfFold, Predicted, results};
pub(crate) use promise::{Estimate, Evidence, Holdout, Promise, Z};
pub(crate) use race::Race;
pub(crate) use resampling::MIN_ROWS;
#[doc(hidden)]
pub use resampling::Resampling;
#[doc(hidden)]
pub use scores::{Outcome, Scores};
pub(crate) use search::{Search, Tried};
pub(crate) use shared_folds::{Bag, SharedFolds, work_of_fits};
#[doc(hidden)]
pub use significance::SUPERIOR;
pub use significance::TTest;
pub(crate) use standings::Standings;
