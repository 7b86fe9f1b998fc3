//! Orders of the `tuned` learners: how one is learned from known tables, and how good the ways of doing that are.

mod comparison;
mod greedy;
#[cfg(test)]
mod tests;

pub use comparison::{Comparison, OrderResult};
pub use comparison::{PARTS, compare};

use std::collections::HashSet;

use crate::data::Task;
use crate::learners::{Learner, Portfolio};
use crate::meta::experience::{Performances, SMALL_ROWS};

/// The learners of an order.
const LENGTH: usize = 40;
/// A table of more rows than this is far larger than the samples that teach the orders.
const BEYOND_SAMPLES: usize = 8000;

/// The learners to run, in order: on a small table, and on a large one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Orders {
    /// For up to 4,000 rows. It has at least one.
    pub small: Vec<&'static Learner>,
    /// For more. It has at least one.
    pub large: Vec<&'static Learner>,
    /// The known tables that they were learned from.
    pub known_tables: usize,
}

impl Orders {
    /// These orders; `None` if one is empty.
    pub fn new(
        small: Vec<&'static Learner>,
        large: Vec<&'static Learner>,
        known_tables: usize,
    ) -> Option<Self> {
        (!small.is_empty() && !large.is_empty()).then_some(Self { small, large, known_tables })
    }

    /// The greedy orders of these tables, which are of one kind; `None` if there are none.
    /// Without tables of one size, the others stand in.
    pub fn learn(tables: &[Performances]) -> Option<Self> {
        let of_size = |is_large: bool| {
            let own = Vec::from_iter(tables.iter().filter(|table| table.is_large() == is_large));
            let own = if own.is_empty() { tables.iter().collect() } else { own };
            let order = greedy::order(&own, &greedy::even_weights(&own), &[], LENGTH);
            order.into_iter().map(|learner| &Portfolio::Tuned.of(own[0].kind())[learner]).collect()
        };
        (!tables.is_empty()).then(|| Self::new(of_size(false), of_size(true), tables.len()))?
    }

    /// The order for this task.
    ///
    /// Orders are learned on samples, which cannot show what deep trees gain from many more rows. So on a table far
    /// beyond them the booster at its defaults, whose trees grow with the rows, comes second.
    pub fn of(&self, task: &Task) -> Vec<&'static Learner> {
        let order = if task.n_rows() > SMALL_ROWS { &self.large } else { &self.small };
        let booster = Learner::named("boosting").ok().filter(|_| task.n_rows() > BEYOND_SAMPLES);
        let mut seen = HashSet::new();
        order[..1]
            .iter()
            .copied()
            .chain(booster)
            .chain(order[1..].iter().copied())
            .filter(|own| seen.insert(own.id))
            .collect()
    }
}
