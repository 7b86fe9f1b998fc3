//! Feed-forward networks.

mod inputs;
pub(crate) mod periodic;
mod relu;
mod selu;

pub(crate) use inputs::{Batch, Inputs};
pub(crate) use relu::{HIDDEN, ReluNetwork};
pub(crate) use selu::SeluNetwork;
