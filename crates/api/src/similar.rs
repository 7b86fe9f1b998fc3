//! `similar`: the nearest known tables.

use std::path::PathBuf;

use metakin_core::data::Scale;
use metakin_core::measures::Measure;
use metakin_core::meta::dissimilarity::Matching;
use metakin_core::meta::similar::SimilarityQuery;
use serde::Serialize;

pub use metakin_core::meta::similar::{Neighbour, Similar};

use crate::error::Result;
use crate::input::{Input, Listener, pass_on};
use crate::summary::TaskSummary;
use crate::tabular::{Rows, Tabular, to_rows};
use crate::{ranges, recall};

/// Finds the known tables that are most like one, and what won on them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table.
    pub input: Input,
    /// How many tables to list.
    pub top: usize,
    /// Whether several tables of one family may be listed, and not just its nearest.
    pub whole_families: bool,
    /// The measure by which a learner wins.
    pub measure: Measure,
    /// How the dissimilarity pairs columns.
    pub matching: Matching,
    /// The knowledge base; the shipped one if `None`.
    pub knowledge: Option<PathBuf>,
    /// The learners among which one wins; if `None`, `standard`, or else the first that the knowledge base holds.
    pub portfolio: Option<String>,
    /// The scale of meta-features. That of the knowledge base takes precedence, with a note.
    pub scale: Option<Scale>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// The nearest known tables, nearest first.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The task.
    #[serde(flatten)]
    pub task: TaskSummary,
    /// The known tables.
    #[serde(flatten)]
    pub similar: Similar,
}

/// How many tables a request lists, unless it says otherwise.
pub fn default_top() -> usize {
    SimilarityQuery::default().count
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(input: Input) -> Self {
        let SimilarityQuery { count: top, measure, matching, seed, whole_families, .. } =
            SimilarityQuery::default();
        Self {
            input,
            top,
            whole_families,
            measure,
            matching,
            knowledge: None,
            portfolio: None,
            scale: None,
            seed,
        }
    }

    /// Reads the table and searches the knowledge base.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        ranges::NEIGHBOURS.check(self.top)?;
        let task = self.input.load_for(self.measure, listener)?.prepared.task;
        let experience =
            recall::experience(self.knowledge.as_deref(), task.kind(), self.portfolio.as_deref())?;
        let mut search = SimilarityQuery::default();
        (search.count, search.measure) = (self.top, self.measure);
        (search.matching, search.seed, search.whole_families) =
            (self.matching, self.seed, self.whole_families);
        let similar = search.similar(&task, &experience)?;
        pass_on(similar.notes.iter().chain(&recall::scale_note(self.scale, &experience)), listener);
        Ok(Answer { task: TaskSummary::of(&task), similar })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.similar.neighbours)
    }
}
