//! Errors, threads and random streams.

pub mod digits;
mod error;
mod named;
pub mod random;
pub mod runtime;
pub mod shell;

pub use error::{Error, Result};
#[doc(inline)]
pub use runtime::Runtime;
