//! What a way of choosing learners would have done on a task that it has not seen.

use super::super::lessons::Lesson;
use super::super::{Policy, hints::Hints};
use crate::validation::{Effort, Guide, Prospect};

/// The badness of a blend on the test rows, and its work as a share of the budget of `normal`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outcome {
    pub badness: f64,
    pub work: f64,
}

impl Outcome {
    fn of(task: &Lesson, learners: &[usize], other_work: f64) -> Self {
        let work = (other_work + task.work(learners)) / Effort::Normal.budget(task.shape());
        // A task may have none of the learners that the others know.
        Self {
            badness: task.replay(learners).map_or_else(|| task.best_badness(), |blend| blend.badness()),
            work,
        }
    }

    /// That of the first learner of an order, and of each further one that this share of the budget has room for.
    pub(super) fn of_order(task: &Lesson, order: &[usize], share: f64) -> Self {
        let (mut ran, budget) = (Vec::new(), share * Effort::Normal.budget(task.shape()));
        for &learner in order.iter().filter(|&&learner| task.places[learner].is_some()) {
            ran.push(learner);
            if ran.len() > 1 && task.work(&ran) > budget {
                ran.pop();
            }
        }
        Self::of(task, &ran, 0.0)
    }
}

/// The learner that a policy runs after these, if any `is_open`, and its worth as a multiple of the price of `normal`.
fn next(
    policy: &Policy,
    task: &Lesson,
    ran: &[usize],
    hints: &[f64],
    is_open: impl Fn(f64) -> bool,
) -> Option<(usize, f64)> {
    let (seen, work) = task.seen(ran);
    let place = |prospect: &Prospect| policy.learners.iter().position(|own| own.id == prospect.learner.id);
    let can_run = |own: &Prospect| {
        place(own).is_some_and(|learner| task.places[learner].is_some())
            && (ran.is_empty() || is_open(work + seen.work(own.learner, own.length)))
    };
    let best = seen.best(policy.prospects_with(&seen, hints).into_iter().filter(can_run))?;
    Some((place(&best)?, seen.worth(&best) / Effort::Normal.price(task.shape())))
}

/// A policy's steps on a task: the worth that it saw in each, and the outcome after it.
pub(super) struct Path(Vec<(f64, Outcome)>);

impl Path {
    /// It goes on until no learner promises a gain. The work of the meta-features counts.
    pub(super) fn of(policy: &Policy, task: &Lesson, group: Hints, hints: &[f64]) -> Self {
        let (mut ran, mut steps) = (Vec::new(), vec![(f64::INFINITY, Outcome::of(task, &[], 0.0))]);
        while let Some((learner, worth)) =
            next(policy, task, &ran, hints, |_| true).filter(|step| step.1 > 0.0)
        {
            crate::base::runtime::checkpoint();
            ran.push(learner);
            steps.push((worth, Outcome::of(task, &ran, group.work(task.shape()))));
        }
        Self(steps)
    }

    /// The outcome if it stops at the first learner that is worth less than this price.
    pub(super) fn at(&self, price: f64) -> Outcome {
        self.0[self.0.iter().take_while(|step| step.0 >= price).count() - 1].1
    }
}

/// What a policy forecasts of further effort after `normal`, as the median and the ends of the interval; and the share
/// by which all learners do lower the loss.
pub(super) fn forecast_and_truth(policy: &Policy, task: &Lesson) -> Option<([f64; 3], f64)> {
    let (mut ran, budget) = (Vec::new(), Effort::Normal.budget(task.shape()));
    while let Some((learner, _)) =
        next(policy, task, &ran, &[], |work| work <= budget).filter(|step| step.1 >= 1.0)
    {
        ran.push(learner);
    }
    let forecast = policy.further_gain(&task.seen(&ran).0)?;
    Some((
        [forecast.expected, forecast.low, forecast.high],
        -(task.best_badness() - task.replay(&ran)?.badness()).exp_m1(),
    ))
}
