//! How rows are divided into folds.

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};
use crate::data::Task;
use crate::data::dependence::n_sets;
use crate::data::strata::Split;
use crate::learners::Portfolio;

/// The fewest rows on which comparing learners means anything.
pub(crate) const MIN_ROWS: usize = 10;

/// Every fit's predictions are kept until all are done. So there are at most this many fits of a learner, and with more
/// than the usual repeats, at most this many numbers.
const MAX_FITS: usize = 100_000;
const USUAL_REPEATS: usize = 10;
const MAX_PREDICTIONS: usize = 20_000_000;

/// Repeated stratified folds, which respect a task's groups, order and copies.
///
/// They are numbered from 0, repeat after repeat.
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

    /// The resampling with as many folds as the user has made for a task, if any, and no repeat of them.
    pub(crate) fn for_task(self, task: &Task) -> Self {
        task.dependence.folds.as_ref().map_or(self, |given| Self { folds: given.len(), repeats: 1, ..self })
    }

    /// Refuses senseless numbers of folds and repeats, and a task too small for them.
    pub fn check(self, task: &Task) -> Result<()> {
        if task.dependence.folds.is_some() {
            task.require(MIN_ROWS, "cross-validation")?;
            return self.for_task(task).check_some_fold(task);
        }
        if self.folds < 2 || self.repeats < 1 {
            return Err(Error::Setting("cross-validation needs at least 2 folds and 1 repeat".to_owned()));
        }
        task.require(self.folds.max(MIN_ROWS), "cross-validation")?;
        let Self { folds, repeats, .. } = self;
        let n_predictions = repeats.saturating_mul(task.n_rows() * task.n_outputs());
        if folds.saturating_mul(repeats) > MAX_FITS
            || (repeats > USUAL_REPEATS && n_predictions > MAX_PREDICTIONS)
        {
            return Err(Error::Setting(format!(
                "the predictions of {folds} folds × {repeats} repeats on {} rows are too many to keep; \
                 lower --folds or --repeats",
                task.n_rows()
            )));
        }
        if let Some(groups) = task.groups().map(n_sets).filter(|&groups| groups < self.folds) {
            let folds = self.folds;
            return Err(Error::Setting(format!(
                "{groups} groups cannot fill {folds} folds; pass --folds {groups}"
            )));
        }
        self.check_some_fold(task)
    }

    /// Refuses a task of which no fold has rows on both sides.
    pub(crate) fn check_some_fold(self, task: &Task) -> Result<()> {
        if task.dependence == Default::default()
            || (0..self.folds).any(|fold| self.split(task, fold).is_usable())
        {
            return Ok(());
        }
        if task.dependence.folds.is_some() {
            return Err(Error::Setting(
                "none of the given folds has labelled rows both to learn from and to test".to_owned(),
            ));
        }
        let problem = "no row can be tested: none has rows to learn from that are earlier, \
                       of other groups and no copies of it";
        Err(Error::Setting(problem.to_owned()))
    }

    /// The number of folds in all repeats.
    pub fn count(self) -> usize {
        self.folds * self.repeats
    }

    /// The training and test rows of one fold.
    pub fn split(self, task: &Task, index: usize) -> Split {
        task.split(self.folds, self.seed, index)
    }
}
