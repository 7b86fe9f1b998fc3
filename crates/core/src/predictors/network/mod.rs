//! Feed-forward networks.

mod inputs;
mod relu;
mod selu;

pub(crate) use inputs::{Batch, Inputs};
pub(crate) use relu::{HIDDEN, ReluNetwork};
pub(crate) use selu::SeluNetwork;
