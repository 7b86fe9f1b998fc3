//! Results from and for other programs, and from other knowledge bases.

mod aslib;
mod export;
mod import;
mod merge;
mod tables;

pub use export::export;
pub use import::Import;
pub(crate) use import::imported_name;
use import::{Features, Foreign};
pub use merge::Change;
pub use tables::read_split;
