//! What describes a task: β, the meta-features, trial runs of learners, and the descriptors of its columns.
//!
//! Each meta-feature is one [`MetaFeature`] of the [`catalogue`]. A [`Query`] picks entries and describes a task.

pub mod beta;
pub(crate) mod dissimilarity;
pub(crate) mod landmarks;
pub(crate) mod meta;

pub(crate) use meta::regression::OF_REGRESSION;
pub use meta::{Cost, Description, Group, MetaFeature, Query, Summary, catalogue};
#[doc(hidden)]
pub use meta::{complexity::imbalance, selection::CONVENTIONAL};
