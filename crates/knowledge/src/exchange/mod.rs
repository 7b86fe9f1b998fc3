//! Results from and for other programs, and from other knowledge bases.

mod aslib;
mod export;
mod foreign;
mod import;
mod merge;
mod tables;

pub use export::export;
pub(crate) use foreign::imported_name;
use foreign::{Features, Foreign};
pub use import::Import;
pub use merge::Change;
pub use tables::read_split;
