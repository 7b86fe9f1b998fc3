//! What tells a search which learner to run next, and when to stop.

use serde::{Deserialize, Serialize};

use super::bag::work_of_fits;
use super::effort::reference;
use crate::learners::{Learner, TableSize};
use crate::measures::Measure;
use crate::numeric::statistics::argmax;

/// What any learner costs beside its fits, in references: blending it, and a larger and slower model.
const OVERHEAD: f64 = 0.01;

/// Says what each learner is likely to add to a blend. A list of learners is a guide that wants them all, in order.
pub trait Guide: Sync {
    /// The learners to choose from after these results. Those that have run may be among them.
    fn prospects(&self, seen: &Seen) -> Vec<Prospect>;

    /// Further learners, for time that the others leave over.
    fn reserve(&self) -> Vec<&'static Learner> {
        Vec::new()
    }

    /// What running all its other learners would gain, if it can tell.
    fn further_gain(&self, _seen: &Seen) -> Option<FurtherGain> {
        None
    }
}

impl<T: AsRef<[&'static Learner]> + Sync> Guide for T {
    fn prospects(&self, _seen: &Seen) -> Vec<Prospect> {
        self.as_ref().iter().map(|learner| Prospect::wanted(learner)).collect()
    }
}

/// What a search has seen of a table. Losses are log losses, or squared errors in units of the target's variance.
#[derive(Debug, Clone)]
pub struct Seen {
    pub(crate) shape: TableSize,
    pub(crate) n_folds: usize,
    /// The loss of the best answer that is the same for every row, and that of the blend so far.
    pub(crate) baseline: f64,
    pub(crate) blend: f64,
    /// The learners that have run, in order.
    pub(crate) runs: Vec<Run>,
}

/// A learner that has run, its loss on the folds, and the share of its usual work that it took.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Run {
    pub learner: &'static Learner,
    pub loss: f64,
    pub length: f64,
}

/// What to expect of a learner that has not run.
#[derive(Debug, Clone, Copy)]
pub struct Prospect {
    pub(crate) learner: &'static Learner,
    /// The share by which it would lower the blend's log loss or RMSE.
    pub(crate) gain: f64,
    /// The share of its usual work that it would take.
    pub(crate) length: f64,
}

/// The share by which the learners that did not run would lower the loss on new rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FurtherGain {
    /// That loss: log loss or RMSE.
    pub measure: Measure,
    /// The median of the forecast.
    pub expected: f64,
    /// The lower end of the 80% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Prospect {
    /// A learner that is to run whatever it costs, if the budget allows.
    pub(crate) fn wanted(learner: &'static Learner) -> Self {
        Self { learner, gain: f64::INFINITY, length: 1.0 }
    }
}

impl Seen {
    /// A table on which nothing has run.
    pub(crate) fn new(shape: TableSize, n_folds: usize, baseline: f64) -> Self {
        Self { shape, n_folds, baseline, blend: baseline, runs: Vec::new() }
    }

    pub(crate) fn has_run(&self, learner: &Learner) -> bool {
        self.runs.iter().any(|run| run.learner.id == learner.id)
    }

    /// The work of running a learner next at this length, with its encoding unless that has been made.
    pub(crate) fn work(&self, learner: &Learner, length: f64) -> f64 {
        let is_encoded = self.runs.iter().any(|run| run.learner.encoding == learner.encoding);
        let (n_folds, encoding) = (self.n_folds as f64, self.shape.encoding(learner.encoding));
        work_of_fits(learner, self.shape, n_folds * length)
            + if is_encoded { 0.0 } else { n_folds * encoding }
    }

    /// A prospect's gain for each unit of its work.
    pub(crate) fn worth(&self, prospect: &Prospect) -> f64 {
        prospect.gain / (self.work(prospect.learner, prospect.length) + OVERHEAD * reference(self.shape))
    }

    /// The prospect of most worth; the first on a tie.
    pub(crate) fn best(&self, prospects: impl Iterator<Item = Prospect>) -> Option<Prospect> {
        let prospects = Vec::from_iter(prospects);
        let worths = Vec::from_iter(prospects.iter().map(|prospect| self.worth(prospect)));
        prospects.get(argmax(&worths)).copied()
    }
}
