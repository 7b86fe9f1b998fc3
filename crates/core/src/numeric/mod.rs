//! Matrices, SIMD kernels, distances, linear algebra and statistics.

pub(crate) mod distance;
pub(crate) mod linalg;
mod matrix;
pub(crate) mod ridge;
pub(crate) mod simd;
#[doc(hidden)]
pub mod statistics;

pub use matrix::Matrix;
