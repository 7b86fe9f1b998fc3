//! Tables, the tasks that are made of them, and their encoding as numbers.

pub(crate) mod bins;
pub(crate) mod classes;
pub(crate) mod dependence;
pub(crate) mod encode;
pub(crate) mod given_folds;
pub(crate) mod key;
mod loss;
pub mod names;
pub(crate) mod recent;
pub mod strata;
pub mod table;
mod targets;
mod task;
pub(crate) mod words;

pub(crate) use encode::{Affine, Encoding, LEVEL_CAP, pooled};
pub use encode::{Encoder, Imputation, Scale, Scaling};
pub(crate) use loss::Loss;
pub use table::Table;
pub(crate) use targets::Targets;
pub use task::{Cutoff, Preparation, Prepared, Share, Task, TaskKind, Variant};
pub(crate) use task::{Sampling, determines_label, groups_of, row_hashes};
