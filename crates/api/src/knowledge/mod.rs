//! `knowledge`: look into a knowledge base, or change it. Each action is a request of its own.
//!
//! A request's `knowledge` is the file; `None` is the shipped knowledge base, which cannot be changed.

mod change;
mod changed;
mod export;
mod list;

pub use change::{Import, Merge, Remove};
pub use changed::{Action, Changed};
pub use export::Export;
pub use list::{List, Listing};
pub use metakin_knowledge::Dataset;
