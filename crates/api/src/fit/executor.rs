//! A search whose fits run in other processes. The model has the same bytes as one that a single process fits.

use std::fmt::Debug;
use std::time::{Duration, Instant};

use metakin_core::base::Error as CoreError;
use metakin_core::validation::{FoldFits, FoldJob, SharedFolds, Workers};

use super::parcel::{awaited, pack, unpack};
use crate::error::Result;

/// Whatever passes jobs to [`Folds`] in other processes. Its errors are messages for the user.
pub trait Executor: Debug + Send + Sync {
    /// Gives the workers the bytes of the [`Folds`] for the jobs that follow, and forgets all earlier jobs.
    fn share(&self, folds: Vec<u8>) -> std::result::Result<(), String>;

    /// Keeps the workers busy with these jobs, in their order, and waits a moment. It gives the results of the first
    /// `n_wanted` once all are there. A job that it has started before is not started again. `seconds` are those that are left.
    fn poll(
        &self,
        jobs: &[Vec<u8>],
        n_wanted: usize,
        seconds: Option<f64>,
    ) -> std::result::Result<Option<Vec<Vec<u8>>>, String>;
}

/// A table with its folds, as a worker holds it.
pub struct Folds(SharedFolds<'static>);

impl Folds {
    /// The folds that an [`Executor`] was given.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self(unpack(bytes)?))
    }

    /// The bytes that they were made from.
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(&self.0)
    }

    /// The result of a job. A learner that can end early does so after this many seconds.
    pub fn fit(&self, job: &[u8], seconds: Option<f64>) -> Result<Vec<u8>> {
        let deadline =
            seconds.map(|own| Instant::now() + Duration::try_from_secs_f64(own).unwrap_or_default());
        Ok(pack(&self.0.fit(&unpack(job)?, deadline)?))
    }
}

pub(super) struct OnExecutor<'a>(pub &'a dyn Executor);

impl Workers for OnExecutor<'_> {
    fn share(&self, folds: &SharedFolds<'_>) -> std::result::Result<(), CoreError> {
        self.0.share(pack(folds)).map_err(CoreError::Setting)
    }

    fn fit(
        &self,
        jobs: &[FoldJob],
        n_wanted: usize,
        deadline: Option<Instant>,
    ) -> std::result::Result<Vec<FoldFits>, CoreError> {
        let jobs = Vec::from_iter(jobs.iter().map(pack));
        awaited(|| {
            self.0.poll(
                &jobs,
                n_wanted,
                deadline.map(|own| own.saturating_duration_since(Instant::now()).as_secs_f64()),
            )
        })
    }
}
