//! The guide of a task that has a loss of its own or monotone columns.

use super::guide::{Guide, Prospect, Seen};
use crate::data::Task;
use crate::learners::Learner;

/// A guide without the learners that cannot be monotone where the task's model must be.
///
/// The first learner is one that trains on the task's loss, if any does. Where experience chooses, the additive model
/// runs second, since such tasks tend to be noisy and that costs little.
pub(super) struct Restricted<'a> {
    pub guide: &'a dyn Guide,
    pub task: &'a Task,
}

impl Guide for Restricted<'_> {
    fn prospects(&self, seen: &Seen) -> Vec<Prospect> {
        let mut prospects = self.guide.prospects(seen);
        prospects.retain(|own| own.learner.obeys(self.task));
        if seen.runs.is_empty() {
            prospects.sort_by_key(|own| {
                self.task.aim.loss.is_some_and(|loss| !own.learner.trains_on(loss.measure()))
            });
        } else if prospects.iter().any(|own| own.gain.is_finite()) {
            prospects.push(Prospect::wanted(Learner::readable()));
        }
        prospects
    }

    fn reserve(&self) -> Vec<&'static Learner> {
        self.guide.reserve().into_iter().filter(|learner| learner.obeys(self.task)).collect()
    }
}
