//! The knowledge base: what is known about past tables, in one SQLite file.
//!
//! A [`KnowledgeBase`] holds datasets and their results: the parts of their profiles, and each learner's
//! scores. Every result carries the recipe that made it. [`Learning`] compares those recipes with the
//! ones it would use, and computes only what is missing or outdated. Selectors read the store as
//! [`Experience`](metakin_core::meta::experience::Experience). One for each kind of task ships inside the library,
//! and one with the trials of the `tuned` learners.
//!
//! From a file to advice:
//!
//! ```
//! use metakin_core::recommendation::Request;
//! use metakin_knowledge::KnowledgeBase;
//! use metakin_read::{Options, Target};
//!
//! # std::env::set_current_dir("../..")?;
//! let mut options = Options::default();
//! options.target = Target::Named("species".to_owned());
//! let task = metakin_read::load("examples/penguins.csv".as_ref(), &options)?.prepared.task;
//! let experience = KnowledgeBase::shipped()?.experience(None)?;
//! let advice = Request::default().recommend(&task, &experience)?;
//! assert!(advice.ranking[0].forecast.is_some_and(|forecast| forecast.expected_score > 0.98));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod exchange;
mod learn;

mod recall;
mod record;
mod sources;
mod store;
mod trials;

pub use error::{Error, Result};
pub use exchange::{Change, Import, export, read_split};
pub use learn::{Learning, Summary};
pub use record::Dataset;
pub use sources::{Source, sources};
pub use store::{FORMAT, KnowledgeBase};

// For callers that run the jobs of a plan themselves, as the Python package does. Any release may change them.
pub use learn::{Job, PendingWork, Work};
pub use record::{Kind, Recipe, Record};
