//! What the other crates of metakin share with this one. It is no part of the interface, and any release may change it.

pub use crate::cross_validation::{CrossValidation, Outcome, PreparedFolds, Scores};
pub use crate::dissimilarity::compare::{Counterpart, counterparts};
pub use crate::dissimilarity::fitted::{Dissimilarity, PARTS};
pub use crate::evaluation::folds::{family_folds, held_out};
pub use crate::evaluation::judge::{Verdict, accuracies};
pub use crate::experience::{Case, Known, family_weights};
pub use crate::features::complexity::imbalance;
pub use crate::features::selection::CONVENTIONAL;
pub use crate::hardness::map::map;
pub use crate::hardness::nearest::nearest_rows;
pub use crate::profile::{Part, Profile};
pub use crate::random::{Stream, normal, permutation, stream};
pub use crate::resampling::{Split, stratified_folds, stratified_sample};
pub use crate::runtime::{Progress, checkpoint};
pub use crate::selectors::{Space, Tuning, vote_on_labels};
pub use crate::significance::SUPERIOR;
pub use crate::statistics::{argmax, counts, descending_order, extremes, mean, r_squared, weighted_mean};
pub use crate::task::Variant;
