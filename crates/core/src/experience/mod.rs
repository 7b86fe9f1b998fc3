//! Known tasks, with their profiles and the learners' scores on them.

mod dissimilarity;
mod families;
mod known;
mod performance;
mod profile;

pub(crate) use dissimilarity::SELECTOR_PAIRS;
#[doc(hidden)]
pub use dissimilarity::{DISSIMILARITY_PARTS, Dissimilarity};
pub(crate) use families::named_folds;
#[doc(hidden)]
pub use families::{family_folds, held_out};
pub use known::Experience;
pub(crate) use known::weights_of_families;
#[doc(hidden)]
pub use known::{Case, Known, Quantity, family_weights};
pub(crate) use performance::SMALL_ROWS;
#[doc(hidden)]
pub use performance::{Performance, Performances};
pub use profile::Settings;
#[doc(hidden)]
pub use profile::{Part, Profile};
pub(crate) use profile::{as_stored, landmarks_of};
