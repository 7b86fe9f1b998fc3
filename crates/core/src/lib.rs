//! Which classifier suits a labelled table, how sure that is, and why.
//!
//! A [`Table`] of typed columns becomes a [`Task`] through a [`Preparation`]. From a task come
//! meta-features such as [`beta`], and the scores of [`learners`] in a [`benchmark`]. Known tasks with both
//! are [`Experience`], from which a [`Selector`] ranks the learners for a new task;
//! an [`evaluation`] tells how well. This crate reads no files and prints nothing.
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

pub mod benchmark;
pub mod beta;
pub mod dissimilarity;
pub mod evaluation;
pub mod features;
pub mod hardness;
pub mod learners;
pub mod recommendation;
pub mod table;

#[doc(hidden)]
pub mod internal;

mod classes;
mod contest;
mod cross_validation;
mod distance;
mod error;
mod experience;
mod landmarks;
mod linalg;
mod matrix;
mod measure;
mod named;
mod profile;
mod random;
mod resampling;
mod ridge;
mod runtime;
mod selectors;
mod significance;
mod simd;
mod statistics;
mod task;

pub use dissimilarity::matching::Matching;
pub use error::{Error, Result};
pub use experience::Experience;
pub use learners::Portfolio;
pub use matrix::Matrix;
pub use measure::Measure;
pub use profile::Settings;
pub use runtime::Runtime;
pub use selectors::Selector;
pub use significance::TTest;
pub use table::Table;
pub use task::{Imputation, Preparation, Prepared, Scale, Task};
