//! The knowledge base: what is known about past tables, in one SQLite file.
//!
//! A [`KnowledgeBase`] holds datasets and their results: the parts of their profiles, and each learner's
//! scores. Every result carries the [`Recipe`] that made it. [`Learning`] compares those recipes with the
//! ones it would use, and computes only what is missing or outdated. Selectors read the store as
//! [`Experience`](metakin_core::experience::Experience). One knowledge base ships inside the library.
//!
//! ```
//! let knowledge = metakin_knowledge::KnowledgeBase::shipped()?;
//! assert!(knowledge.experience(None)?.tasks.len() > 200);
//! # Ok::<(), metakin_knowledge::Error>(())
//! ```

mod error;
mod exchange;
mod learn;
mod recall;
mod record;
mod sources;
mod store;

pub use error::{Error, Result};
pub use exchange::{Change, Import, export, read_split};
pub use learn::{Job, Learning, Plan, Summary, Work};
pub use record::{Dataset, Kind, Recipe, Record};
pub use sources::{Source, sources};
pub use store::{FORMAT, KnowledgeBase};
