//! Which model suits a labelled table, how sure that is, and why.
//!
//! A [`Table`] of typed columns becomes a [`Task`] through a [`Preparation`]. From a task come
//! meta-features such as [`beta`], and the scores of [`learners`] in a [`benchmark`]. Known tasks with both
//! are [`Experience`], from which a [`Selector`] ranks the learners for a new task;
//! an [`evaluation`] tells how well. This crate reads no files and prints nothing.
//!
//! The crate is in layers, each of which uses only those before it: [`base`], [`numeric`], [`data`], [`measures`],
//! [`learners`], [`validation`], [`features`], [`experience`], [`selectors`] and [`answers`]. Items that this
//! documentation does not show serve metakin's other crates, and any release may change them.
//!
//! The same input and seed give the same result at any thread count. See [`Runtime`] for threads,
//! progress and cancellation.
//!
//! ```
//! use metakin_core::table::{Column, Table};
//! use metakin_core::{Preparation, Scale, beta::beta};
//!
//! let table = Table::new(vec![
//!     Column::numeric("length", vec![1.0, 1.2, 1.1, 5.0, 5.3, 1.3]),
//!     Column::categorical("kind", ["a", "a", "a", "b", "b", "b"].map(Some)),
//! ]);
//! let task = Preparation::default().apply(table)?.task;
//! let betas = beta(&task.matrix(Scale::MinMax)?, task.labels());
//! assert_eq!(betas[5], 0.0, "the last row lies among the other class");
//! # Ok::<(), metakin_core::Error>(())
//! ```

pub mod answers;
pub mod base;
pub mod data;
pub mod experience;
pub mod features;
pub mod learners;
pub mod measures;
pub mod numeric;
pub mod selectors;
pub mod validation;

mod released;

pub use released::*;
