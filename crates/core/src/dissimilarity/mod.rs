//! The dissimilarity of Raynaut, Soulé-Dupuy and Vallès-Parlangeau (2016), which compares tables column by column.
//!
//! d = G / max G + F / max F. G sums the differences of whole-table meta-features. F sums those of the
//! descriptors of paired columns, of the two targets, and of each surplus column against an empty one, and
//! divides by the wider table's columns. Each difference is a share of the descriptor's range among known tables.

pub(crate) mod compare;
mod descriptors;
pub(crate) mod fitted;
mod goodness;
pub(crate) mod matching;
mod portrait;
mod similar;

pub use compare::{Comparison, Pair, compare};
pub use descriptors::{DESCRIPTORS, Descriptors, describe_columns};
pub(crate) use descriptors::{GENERAL, compact, general};
pub(crate) use fitted::{Dissimilarity, PARTS, SELECTOR_PAIRS};
pub use goodness::{Bound, Distance, DistanceGoodness, Goodness, LearnerGoodness, goodness};
pub(crate) use matching::Matching;
pub(crate) use portrait::Portrait;
pub(crate) use similar::neighbours;
pub use similar::{Neighbour, Search, Similar};
