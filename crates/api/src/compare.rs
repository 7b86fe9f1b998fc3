//! `compare`: two tables, column by column.

use std::path::PathBuf;

use metakin_core::data::Scale;
use metakin_core::diagnostics::drift::drift;
use metakin_core::meta::compare::compare;
use metakin_core::meta::dissimilarity::Matching;
use serde::Serialize;

pub use metakin_core::diagnostics::drift::{Drift, Separability};
pub use metakin_core::meta::compare::{Comparison, Pair};

use crate::error::Result;
use crate::input::{Input, Listener, pass_on};
use crate::recall;
use crate::tabular::{Rows, Tabular, to_rows};

/// Pairs the columns of two tables, and measures the tables' dissimilarity and the drift between them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The first table.
    pub a: Input,
    /// The second table.
    pub b: Input,
    /// How columns are paired.
    pub matching: Matching,
    /// The knowledge base whose tables give each descriptor's range; the shipped one if `None`.
    pub knowledge: Option<PathBuf>,
    /// The portfolio whose tables those are; if `None`, `standard`, or else the first that it holds.
    pub portfolio: Option<String>,
    /// The scale of meta-features. That of the knowledge base takes precedence, with a note.
    pub scale: Option<Scale>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// The dissimilarity of two tables, and the pairing of their columns.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The tables' names. They are not part of the JSON.
    #[serde(skip)]
    pub names: [String; 2],
    /// The dissimilarity and the pairs.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// How each column that both have by name has moved, and the target; the largest shift first. It is empty, and
    /// not part of the JSON, unless they share a feature.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drift: Vec<Drift>,
    /// How well a model tells their rows apart by those columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separability: Option<Separability>,
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(a: Input, b: Input) -> Self {
        Self { a, b, matching: Matching::default(), knowledge: None, portfolio: None, scale: None, seed: 0 }
    }

    /// Reads both tables and compares them. A note on one table starts with its name.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        let names = [self.a.name(), self.b.name()];
        let load = |mut input: Input, name: &str| {
            input.options.preparation.hands_back_uninformative = true;
            input.load(&|note| listener(&format!("{name}: {note}"))).map(|loaded| loaded.prepared)
        };
        let (a, b) = (load(self.a, &names[0])?, load(self.b, &names[1])?);
        let ((drift, separability), a, b) = (drift(&a, &b, self.seed), a.task, b.task);
        let experience = recall::experience(self.knowledge.as_deref(), a.kind(), self.portfolio.as_deref())?;
        let comparison = compare(&a, &b, &experience, self.matching, self.seed)?;
        pass_on(comparison.notes.iter().chain(&recall::scale_note(self.scale, &experience)), listener);
        Ok(Answer { names, comparison, drift, separability })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.comparison.pairs)
    }
}
