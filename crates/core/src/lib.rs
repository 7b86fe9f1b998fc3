//! The numerics of metakin: from a table of typed columns to a fitted model, or to advice on which learner to use.
//!
//! A [`Table`](data::Table) becomes a [`Task`](data::Task) through a [`Preparation`]. This crate reads no files and
//! prints nothing. Programs should depend on `metakin-api`, since any release may change this one.
//!
//! The crate is in layers, each of which uses only those before it: [`base`], [`numeric`], [`data`], [`measures`],
//! [`predictors`], [`learners`], [`validation`], [`diagnostics`], [`meta`] and [`model`].
//!
//! The same input and seed give the same result at any thread count. See [`Runtime`](base::Runtime) for threads,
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
//! # Ok::<(), metakin_core::base::Error>(())
//! ```

pub mod base;
pub mod data;
pub mod diagnostics;
pub mod learners;
pub mod measures;
pub mod meta;
pub mod model;
pub mod numeric;
pub mod predictors;
pub mod validation;

// The short paths of the crates' front pages.
pub use base::Error;
pub use data::{Preparation, Scale, table};
pub use meta::{beta, recommendation};
