//! How learners are judged on rows that they have not seen.
//!
//! A resampling divides the rows into folds, cross-validation runs candidates on those folds, and a race does so
//! in stages, dropping the candidates that trail. A search runs learners one after another, for a blend. A [`TTest`]
//! tells whether two learners' scores differ, a [`Decision`] turns probabilities into classes, and an [`Estimate`] says what
//! new rows will give.

mod bag;
mod blend;
mod calibration;
mod clock;
mod consequences;
mod cross_validation;
mod decision;
mod effort;
mod estimate;
pub(crate) mod estimator;
mod guide;
mod limits;
mod line;
mod measured;
mod optimism;
mod out_of_fold;
mod race;
mod remote;
mod resampling;
mod restricted;
mod scores;
mod search;
pub(crate) mod searching;
mod significance;
mod standings;

pub(crate) use bag::Bag;
pub(crate) use blend::Blending;
pub(crate) use calibration::Calibration;
pub use consequences::Consequences;
pub use cross_validation::CrossValidation;
pub(crate) use cross_validation::{Attempt, Candidate, Entrant, Fold, FoldResults, KeptFolds};
pub use decision::Decision;
pub use effort::Effort;

pub use estimate::Estimate;
pub(crate) use estimate::{Evidence, FoldScore, Holdout, Z};
pub use estimator::{Estimates, Estimator, FoldRows};
pub(crate) use guide::Run;
pub use guide::{FurtherGain, Guide, Prospect, Seen};
pub(crate) use limits::Limits;
pub use limits::Obstacle;
pub use measured::Measured;
pub(crate) use out_of_fold::OutOfFold;
pub(crate) use race::Race;
pub use remote::{FoldFits, FoldJob, SharedFolds, Workers};
pub(crate) use resampling::MIN_ROWS;
pub use resampling::Resampling;
pub use scores::{Outcome, Scores};
pub(crate) use search::{Search, Tried};
pub use significance::{SUPERIOR, TTest};
pub(crate) use standings::Standings;
