//! Tables, the tasks that are made of them, and their encoding as numbers.

pub(crate) mod classes;
mod encode;
#[doc(hidden)]
pub mod strata;
pub mod table;
mod task;

pub(crate) use encode::{Affine, LEVEL_CAP};
#[doc(hidden)]
pub use encode::{Encoder, Scaling};
pub use encode::{Imputation, Scale};
pub use table::Table;
#[doc(hidden)]
pub use task::Variant;
pub use task::{Preparation, Prepared, Task};
