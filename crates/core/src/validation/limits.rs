//! What keeps a search from running a learner.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Workers;
use crate::learners::Learner;

/// What a search may spend.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    /// The most work.
    pub budget: f64,
    /// The least gain that a unit of work must promise.
    pub price: f64,
    pub deadline: Option<Instant>,
    /// Whether a learner could be fitted on the whole table, of which the search may see a sample.
    pub admits: &'a (dyn Fn(&Learner) -> bool + Sync),
    /// The processes that fit the learners, unless this one does.
    pub workers: Option<&'a dyn Workers>,
}

impl Limits<'_> {
    /// Limits that let every learner run.
    pub(crate) const NONE: Self = Self {
        budget: f64::INFINITY,
        price: f64::NEG_INFINITY,
        deadline: None,
        admits: &|_| true,
        workers: None,
    };
}

/// Why a learner did not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Obstacle {
    /// On known tasks with such results it gained too little for its work.
    LittleGain,
    /// The effort's budget had no room for it.
    Budget,
    /// It would not have ended within the time limit.
    Time,
    /// It could not have been fitted on all rows.
    Size,
}

impl Obstacle {
    /// The reason, as a clause about several learners.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::LittleGain => "which gained too little for their time on similar tasks",
            Self::Budget => "for which this effort had no room",
            Self::Time => "for which no time was left",
            Self::Size => "for which the table is too large at this effort",
        }
    }
}
