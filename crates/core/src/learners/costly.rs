//! The learners that `thorough` adds to those of the `tuned` order.
//!
//! Each wins by much on some tables and adds nothing on others. Boosters and networks stop early where they have
//! nothing to gain, so most of the work goes to the tables with little noise.

use super::{Learner, TableSize};
use crate::data::Task;

/// In the order of what they added to the blend for their work.
const ORDER: [&str; 11] = [
    "boosting:pace=0.6:inputs=generated",
    "boosting:shape=leafwise:leaves=200:min_leaf=3:columns=0.5:noise=0:pace=0.5",
    "periodic_mlp:units=128",
    "boosting:shape=leafwise:leaves=128:min_leaf=3:columns=0.3:noise=0:pace=0.5:inputs=generated",
    "boosting:shape=leafwise:cuts=random:leaves=7:columns=0.5:noise=0:inputs=generated",
    FOREST,
    "periodic_mlp:units=128:rate=0.008:frequency=2:dropout=0.2:decay=0.2",
    "periodic_mlp:units=128:rate=0.02:frequency=0.1:dropout=0:decay=0.2",
    "periodic_mlp:units=64:rate=0.003:frequency=0.05:dropout=0.2:decay=0.2",
    "near_centres",
    "periodic_mlp:rate=0.01:dropout=0.05:decay=0.2",
];

/// It is tried up to so many rows and encoded columns. Beyond, its trees grow deep and make a large file.
const FOREST: &str = "extra_trees:min_leaf=2:features=0.6:encoding=rich";
const FOREST_UP_TO: [f64; 2] = [15_000.0, 100.0];

/// Those that suit a task, in order.
pub(crate) fn costly_order(task: &Task) -> Vec<&'static Learner> {
    let TableSize { rows, width, .. } = TableSize::with_text(task);
    let suits = |id: &&str| *id != FOREST || (rows <= FOREST_UP_TO[0] && width <= FOREST_UP_TO[1]);
    ORDER.into_iter().filter(suits).map(|id| Learner::named(id).expect("each is a learner")).collect()
}
