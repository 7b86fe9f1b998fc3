//! Known tasks, with their profiles and the learners' scores on them.

mod blend_losses;
mod derived;
mod dissimilarity;
mod families;
mod known;
mod performance;
mod profile;
mod trials;

pub use derived::derived_task;
pub use trials::{KnownTrials, Trials};

pub(crate) use dissimilarity::SELECTOR_PAIRS;
pub use dissimilarity::{DISSIMILARITY_PARTS, Dissimilarity};
pub(crate) use families::named_folds;
pub use families::{family_folds, held_out};
pub use known::Experience;
pub(crate) use known::weights_of_families;
pub use known::{Case, Known, Quantity, family_weights};

pub(crate) use performance::Performance;
pub use profile::ProfileSettings;
pub use profile::{Part, Profile};
pub(crate) use profile::{as_stored, landmarks_of};
