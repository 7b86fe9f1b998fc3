//! Known tasks, with their profiles and the learners' scores on them.

mod dissimilarity;
mod families;
mod known;
mod profile;

pub(crate) use dissimilarity::SELECTOR_PAIRS;
#[doc(hidden)]
pub use dissimilarity::{DISSIMILARITY_PARTS, Dissimilarity};
pub(crate) use families::named_folds;
#[doc(hidden)]
pub use families::{family_folds, held_out};
pub use known::Experience;
#[doc(hidden)]
pub use known::{Case, Known, family_weights};
pub use profile::Settings;
#[doc(hidden)]
pub use profile::{Part, Profile};
pub(crate) use profile::{as_stored, landmarks_of};
