//! The dissimilarity of Raynaut, Soulé-Dupuy and Vallès-Parlangeau (2016), which compares tables column by column.
//!
//! d = G / max G + F / max F. G sums the differences of whole-table meta-features. F sums those of the
//! descriptors of paired columns, of the two targets, and of each surplus column against an empty one, and
//! divides by the wider table's columns. Each difference is a share of the descriptor's range among known tables.

mod descriptors;
mod matching;
mod normalised;

pub use descriptors::{DESCRIPTORS, Descriptors, describe_columns};
pub(crate) use descriptors::{GENERAL, compact, expand, general};
pub use matching::Matching;
pub(crate) use normalised::{Bounds, Normalised, Terms, general_value};
