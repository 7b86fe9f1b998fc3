//! The bytes that pass between the processes of one fit.

use metakin_core::base::Error as CoreError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::encoding;

const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), "\n");

pub(super) fn pack(value: &impl Serialize) -> Vec<u8> {
    [RELEASE.as_bytes(), &encoding::encode(value)].concat()
}

pub(super) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, CoreError> {
    let problem = || {
        CoreError::Setting(format!(
            "a worker has another release of metakin; install {} on all",
            RELEASE.trim()
        ))
    };
    bytes.strip_prefix(RELEASE.as_bytes()).and_then(encoding::decode).ok_or_else(problem)
}

/// What `poll` gives in the end. It is called again while it gives nothing, unless the fit is cancelled.
pub(super) fn awaited<T: DeserializeOwned>(
    poll: impl Fn() -> Result<Option<Vec<Vec<u8>>>, String>,
) -> Result<Vec<T>, CoreError> {
    loop {
        metakin_core::base::runtime::checkpoint();
        if let Some(results) = poll().map_err(CoreError::Setting)? {
            return results.iter().map(|bytes| unpack(bytes)).collect();
        }
    }
}
