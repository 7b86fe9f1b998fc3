//! Matrices, SIMD kernels, distances, linear algebra, statistics, and the graphs that models are exported as.

pub(crate) mod assignment;
pub(crate) mod distance;
pub mod graph;
pub(crate) mod linalg;
mod matrix;
pub(crate) mod ridge;
pub(crate) mod simd;

pub mod statistics;

pub use matrix::Matrix;
