//! Selectors, which turn experience and a new task's profile into a ranking of learners; and their evaluation.

mod advice;
mod corrected;
pub mod evaluation;
mod forecast;
mod forest;
pub mod goodness;
mod neighbours;

mod pairs;
mod selector;
mod space;
#[cfg(test)]
mod tests;
mod trial;

pub use advice::Forecast;
pub use advice::Tuning;
pub(crate) use advice::{Advice, Adviser, NEAR_BEST};
pub(crate) use corrected::{Corrected, Inputs};
pub use neighbours::vote_on_labels;
pub use selector::Selector;
pub use space::Space;
