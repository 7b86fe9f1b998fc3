//! `evaluate --goodness`: how well distances between tables show where each learner is appropriate.

use std::path::PathBuf;

use metakin_core::data::TaskKind;
use metakin_core::measures::Measure;
use metakin_core::meta::dissimilarity::Matching;
use metakin_core::meta::selectors::goodness::goodness;
use serde::Serialize;

pub use metakin_core::meta::selectors::goodness::{
    Bound, Distance, DistanceGoodness, Goodness, LearnerGoodness,
};

use crate::error::Result;
use crate::recall;
use crate::tabular::{Rows, Tabular, to_row};

/// Measures the (ε, γ)-goodness of distances on a knowledge base. Its default is the command's.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// The distances; all if empty.
    pub distances: Vec<Distance>,
    /// The kind of the known tables; if `None`, that of the measure or of the knowledge base.
    pub task: Option<TaskKind>,
    /// What a learner should be good at.
    pub measure: Measure,
    /// The knowledge base; the shipped one if `None`.
    pub knowledge: Option<PathBuf>,
    /// The learners; if `None`, `standard`, or else the first portfolio that the knowledge base holds.
    pub portfolio: Option<String>,
    /// How the dissimilarity pairs columns.
    pub matching: Matching,
}

/// Each distance's goodness.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The distances, in the request's order.
    pub goodness: Vec<DistanceGoodness>,
}

impl Request {
    /// Measures the distances.
    pub fn run(self) -> Result<Answer> {
        let measure = recall::measure(self.knowledge.as_deref(), self.task, self.measure)?;
        let experience =
            recall::experience(self.knowledge.as_deref(), measure.kind(), self.portfolio.as_deref())?;
        let distances = if self.distances.is_empty() { Distance::ALL } else { &self.distances };
        Ok(Answer { goodness: goodness(&experience, distances, measure, self.matching)? })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        Box::new(self.goodness.iter().flat_map(|result| {
            result.learners.iter().map(|learner| {
                let mut row = to_row(learner);
                row["distance"] = result.distance.as_str().into();
                row
            })
        }))
    }
}
