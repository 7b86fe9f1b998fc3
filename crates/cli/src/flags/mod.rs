//! The flags that several commands share.

mod parsers;
mod reading;
mod shared;

pub(crate) use parsers::{count, one_of};
pub(crate) use reading::{Cells, Reading, ScoredTable, Table};
pub(crate) use shared::{Folds, Judging, KnownScale, Pairing, Recall, Scaling};
