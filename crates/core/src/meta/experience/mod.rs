//! Known tasks, with their profiles and the learners' scores on them.

mod dissimilarity;
mod families;
mod known;
mod performance;
mod profile;

pub(crate) use dissimilarity::SELECTOR_PAIRS;
pub use dissimilarity::{DISSIMILARITY_PARTS, Dissimilarity};
pub(crate) use families::named_folds;
pub use families::{family_folds, held_out};
pub use known::Experience;
pub(crate) use known::weights_of_families;
pub use known::{Case, Known, Quantity, family_weights};
pub(crate) use performance::SMALL_ROWS;
pub use performance::{Performance, Performances};
pub use profile::ProfileSettings;
pub use profile::{Part, Profile};
pub(crate) use profile::{as_stored, landmarks_of};
