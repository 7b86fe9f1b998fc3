//! Errors, threads and random streams.

#[doc(hidden)]
pub mod digits;
mod error;
mod named;
#[doc(hidden)]
pub mod random;
#[doc(hidden)]
pub mod runtime;
#[doc(hidden)]
pub mod shell;
#[doc(hidden)]
pub mod stored;

pub use error::{Error, Result};
#[doc(inline)]
pub use runtime::Runtime;
