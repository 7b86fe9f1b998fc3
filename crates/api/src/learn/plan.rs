//! Learning in steps, for a caller that computes results in other processes or with its own estimators.
//!
//! A [`Plan`] has a [`Job`] for each table that lacks results. [`Job::load`] gives the task, [`Learning::compute`]
//! turns it and one [`Work`] into a [`Record`], and [`Plan::store`] commits that. Tasks, work and records all
//! serialise, but only between processes of the same version of metakin.

use std::sync::{Mutex, MutexGuard, PoisonError};

use metakin_knowledge::{KnowledgeBase, Source, Summary};

pub use metakin_core::data::Task;
pub use metakin_core::numeric::Matrix;
#[doc(hidden)]
pub use metakin_core::validation::CrossValidation;
#[doc(hidden)]
pub use metakin_knowledge::{Job, Learning, Record, Work};

use crate::error::Result;

/// Estimators that the caller runs itself, on the folds of `standard`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct OwnPortfolio {
    /// The name under which they are stored.
    pub name: String,
    /// Each one's name, and a description of its settings. A change in the description outdates its scores.
    pub estimators: Vec<(String, String)>,
}

impl OwnPortfolio {
    /// The portfolio of these estimators, of which there must be two or more.
    pub fn new(name: String, estimators: Vec<(String, String)>) -> Self {
        Self { name, estimators }
    }
}

/// What a knowledge base lacks.
#[non_exhaustive]
pub struct Plan {
    /// How each result is computed.
    pub learning: Learning,
    /// The tables that need work, the costliest first.
    pub jobs: Vec<Job>,
    /// The tables that could be read, the results that were there already, and why tables were skipped.
    pub summary: Summary,
    knowledge: Mutex<KnowledgeBase>,
}

impl Plan {
    pub(super) fn new(mut knowledge: KnowledgeBase, learning: Learning, sources: &[Source]) -> Result<Self> {
        let plan = learning.plan(&mut knowledge, sources)?;
        Ok(Self { learning, jobs: plan.jobs, summary: plan.summary, knowledge: Mutex::new(knowledge) })
    }

    /// Commits one result of a job.
    pub fn store(&self, job: &Job, record: &Record) -> Result<()> {
        Ok(self.knowledge().put(&job.dataset, std::slice::from_ref(record))?)
    }

    /// Once the results are stored: shrinks the file.
    pub fn compact(&self) -> Result<()> {
        Learning::finish(&mut self.knowledge(), !self.jobs.is_empty());
        Ok(())
    }

    fn knowledge(&self) -> MutexGuard<'_, KnowledgeBase> {
        self.knowledge.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
