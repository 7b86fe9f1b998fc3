//! Kernel machines.

mod matern;
mod support_vectors;

pub(crate) use matern::{MaternSum, each_row, kernel_row, stretched};
pub(crate) use support_vectors::{Machine, SupportVectors};
