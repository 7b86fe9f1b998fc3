//! One reader for each format. Each fills a [`Sheet`](crate::Sheet) and leaves meaning to the interpreter.

pub(crate) mod archive;
pub(crate) mod arff;
pub(crate) mod columnar;
pub(crate) mod delimited;
mod delta;
pub(crate) mod json;
pub(crate) mod libsvm;
pub(crate) mod partitions;
pub(crate) mod sas;
pub(crate) mod spreadsheet;
pub(crate) mod spss;
pub(crate) mod stata;

mod labels;
mod sparse;

use crate::error::{Cause, Result};

/// Runs another crate's reader, some of which panic on a damaged file. Cancellation passes through.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)).unwrap_or_else(|payload| {
        match payload
            .downcast_ref::<&str>()
            .copied()
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
        {
            Some(message) => Err(Cause::damaged(message)),
            None => std::panic::resume_unwind(payload),
        }
    })
}
