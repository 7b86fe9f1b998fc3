//! What makes a score on a table say little about new rows: leaks, groups, an order in time, and drift.

pub(crate) mod alarms;
pub mod drift;
pub mod new_rows;
pub mod oddities;
mod probe;
pub(crate) mod scores;
pub(crate) mod structure;
