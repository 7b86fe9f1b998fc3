//! Tables, the tasks that are made of them, and their encoding as numbers.

pub(crate) mod bins;
pub(crate) mod classes;
pub(crate) mod dependence;
mod encode;
pub(crate) mod key;
pub(crate) mod recent;
#[doc(hidden)]
pub mod strata;
pub mod table;
mod task;

pub(crate) use encode::{Affine, Encoding, LEVEL_CAP, pooled};
#[doc(hidden)]
pub use encode::{Encoder, Scaling};
pub use encode::{Imputation, Scale};
pub use table::Table;
#[doc(hidden)]
pub use task::{Hints, Variant};
pub use task::{Preparation, Prepared, Task, TaskKind};
pub(crate) use task::{Sampling, determines_label, groups_of, row_hashes, words_of};
