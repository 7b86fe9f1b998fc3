//! A search's fits in other processes.
//!
//! A fit depends only on the table, the learner and the folds. So idle workers start on the learners that are likely to
//! be wanted next, and the search still takes the same course as in one process.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::bag::{FoldFit, fits_on};
use super::{CrossValidation, KeptFolds, Resampling};
use crate::base::Result;
use crate::data::{Encoder, Task};
use crate::learners::{Failure, Learner};

/// Processes that fit learners on folds.
pub trait Workers: Send + Sync {
    /// Gives every worker the table of the jobs that follow, and forgets all earlier jobs.
    fn share(&self, folds: &SharedFolds<'_>) -> Result<()>;

    /// The results of the first `n_wanted` jobs. The others may be wanted later, the likeliest first.
    fn fit(&self, jobs: &[FoldJob], n_wanted: usize, deadline: Option<Instant>) -> Result<Vec<FoldFits>>;
}

/// A table with its folds, as a worker holds it. It keeps each encoding that a job has needed.
#[derive(Serialize, Deserialize)]
pub struct SharedFolds<'a> {
    task: Cow<'a, Task>,
    resampling: Resampling,
    #[serde(skip)]
    kept: OnceLock<KeptFolds>,
}

/// A learner, and the folds to fit it on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FoldJob {
    learner: String,
    folds: Range<usize>,
}

/// A job's fit on each of its folds, with the fold's encoder.
#[derive(Serialize, Deserialize)]
pub struct FoldFits(Vec<(std::result::Result<FoldFit, Failure>, Encoder)>);

impl<'a> SharedFolds<'a> {
    pub(super) fn of(validation: CrossValidation<'a>) -> Self {
        Self {
            task: Cow::Borrowed(validation.task),
            resampling: validation.resampling,
            kept: OnceLock::new(),
        }
    }

    /// Does a job.
    pub fn fit(&self, job: &FoldJob, deadline: Option<Instant>) -> Result<FoldFits> {
        let (learner, validation) =
            (Learner::named(&job.learner)?, CrossValidation::of_any_size(&self.task, self.resampling));
        let validation = validation.on(self.kept.get_or_init(|| KeptFolds::new(validation.usable_splits())));
        let fits = fits_on(validation, learner, job.folds.clone(), deadline).map(|(fit, _)| fit);
        Ok(FoldFits(
            fits.zip(job.folds.clone().map(|fold| validation.encoder(fold, learner.encoding))).collect(),
        ))
    }
}

impl FoldJob {
    /// One job for each fold, or one for all if the learner fits them together.
    pub(super) fn all(learner: &Learner, folds: Range<usize>) -> impl Iterator<Item = Self> {
        let at_once = if learner.fits_folds_together() { folds.len().max(1) } else { 1 };
        folds
            .step_by(at_once)
            .map(move |first| Self { learner: learner.id.to_owned(), folds: first..first + at_once })
    }
}

/// A learner's fits on these folds, by the workers. They may start on the jobs `ahead` meanwhile.
pub(super) fn fits_by(
    workers: &dyn Workers,
    validation: CrossValidation<'_>,
    (learner, folds): (&Learner, Range<usize>),
    ahead: &[FoldJob],
    deadline: Option<Instant>,
) -> Result<Vec<std::result::Result<FoldFit, Failure>>> {
    let mut jobs = Vec::from_iter(FoldJob::all(learner, folds.clone()));
    let n_wanted = jobs.len();
    jobs.extend(FoldJob::all(learner, folds.end..validation.n_folds()).chain(ahead.iter().cloned()));
    let fits = workers.fit(&jobs, n_wanted, deadline)?.into_iter().flat_map(|own| own.0);
    let without_encoder = |((fit, encoder), fold)| {
        validation.kept.inspect(|kept| kept.remember(learner.encoding, fold, encoder));
        fit
    };
    Ok(fits.zip(folds).map(without_encoder).collect())
}
