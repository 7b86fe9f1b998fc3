//! How rows are divided into folds.

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};
use crate::data::Task;
use crate::data::strata::{Split, stratified_folds};
use crate::learners::Portfolio;

/// The fewest rows on which comparing learners means anything.
pub(crate) const MIN_ROWS: usize = 10;

/// Repeated stratified folds. They are numbered from 0, repeat after repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resampling {
    /// The folds of one repeat.
    pub folds: usize,
    /// How often the rows are dealt anew.
    pub repeats: usize,
    /// The seed of the folds and of the learners.
    pub seed: u64,
}

impl Resampling {
    /// These folds and repeats, or where they are `None`, the portfolio's own.
    pub fn of(portfolio: Portfolio, folds: Option<usize>, repeats: Option<usize>, seed: u64) -> Self {
        let own = portfolio.folds_and_repeats();
        Self { folds: folds.unwrap_or(own.0), repeats: repeats.unwrap_or(own.1), seed }
    }

    /// Refuses senseless numbers of folds and repeats, and a task too small for them.
    pub fn check(self, task: &Task) -> Result<()> {
        if self.folds < 2 || self.repeats < 1 {
            return Err(Error::Setting("cross-validation needs at least 2 folds and 1 repeat".to_owned()));
        }
        task.require(self.folds.max(MIN_ROWS), "cross-validation")
    }

    /// The number of folds in all repeats.
    pub fn count(self) -> usize {
        self.folds * self.repeats
    }

    /// The training and test rows of one fold.
    pub fn split(self, task: &Task, index: usize) -> Split {
        let folds =
            stratified_folds(task.labels(), task.n_classes(), self.folds, self.seed, index / self.folds);
        Split::holding_out(index % self.folds, &folds)
    }
}
