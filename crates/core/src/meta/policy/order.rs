//! Orders of the learners that are the same for every table, against which the policy is judged.

use super::lessons::{Lesson, Lessons};
use crate::numeric::statistics::{argmax, descending_order, weighted_mean};
use crate::validation::{Effort, Prospect};

/// A task of more rows than this is large.
const SMALL_ROWS: f64 = 4000.0;

pub(super) fn is_large(task: &Lesson) -> bool {
    task.shape().rows > SMALL_ROWS
}

/// The large tasks or the others. If there are none, all stand in.
pub(super) fn of_size(lessons: &Lessons, large: bool) -> Lessons {
    let pairs = lessons.tasks.iter().cloned().zip(lessons.weights.iter().copied());
    let (tasks, weights): (Vec<_>, _) = pairs.filter(|(task, _)| is_large(task) == large).unzip();
    if tasks.is_empty() {
        lessons.clone()
    } else {
        Lessons { learners: lessons.learners.clone(), tasks, weights }
    }
}

/// The mean of a quantity over the tasks where it is not NaN; −∞ if there is none.
fn mean(lessons: &Lessons, values: impl Iterator<Item = f64>) -> f64 {
    weighted_mean(values.zip(lessons.weights.iter().copied()).filter(|pair| !pair.0.is_nan()))
        .max(f64::NEG_INFINITY)
}

fn leads(lessons: &Lessons) -> Vec<f64> {
    (0..lessons.learners.len())
        .map(|learner| mean(lessons, lessons.tasks.iter().map(|task| -task.lag(learner))))
        .collect()
}

/// The learners that are best alone come first.
pub(super) fn by_average(lessons: &Lessons) -> Vec<usize> {
    descending_order(&leads(lessons))
}

/// Each learner adds most to the blend of those before it for its work, over all tasks.
pub(super) fn greedy(lessons: &Lessons) -> Vec<usize> {
    let (learners, tasks, leads) = (&lessons.learners, &lessons.tasks, leads(lessons));
    let as_first = |learner: usize| {
        let cost = |task: &Lesson| Effort::Quick.price(task.shape()) * task.work(&[learner]);
        (lessons.can_start(learner), leads[learner] - mean(lessons, tasks.iter().map(cost)))
    };
    let mut order = vec![argmax(&Vec::from_iter((0..learners.len()).map(as_first)))];
    while order.len() < learners.len() {
        crate::base::runtime::checkpoint();
        let states =
            Vec::from_iter(tasks.iter().map(|task| (task, task.replay(&order), task.seen(&order).0)));
        let worth = |&learner: &usize| {
            let gains = states.iter().map(|(task, blend, _)| {
                blend.as_ref().zip(task.places[learner]).map_or(f64::NAN, |(blend, own)| blend.gain(own))
            });
            let costs = states.iter().map(|(task, _, seen)| {
                let unit = Prospect { learner: learners[learner], gain: 1.0, length: task.length(learner) };
                Effort::Normal.price(task.shape()) / seen.worth(&unit)
            });
            (mean(lessons, gains) / mean(lessons, costs)).max(f64::NEG_INFINITY)
        };
        let rest = Vec::from_iter((0..learners.len()).filter(|learner| !order.contains(learner)));
        order.push(rest[argmax(&Vec::from_iter(rest.iter().map(worth)))]);
    }
    order
}
