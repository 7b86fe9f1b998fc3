//! `compare`: two tables, column by column.

use std::path::PathBuf;

use metakin_core::data::Scale;
use metakin_core::data::table::find_column;
use metakin_core::diagnostics::drift::drift;
use metakin_core::meta::compare::compare;
use metakin_core::meta::dissimilarity::Matching;
use metakin_read::Target;
use serde::Serialize;

pub use metakin_core::diagnostics::drift::{Drift, Separability};
pub use metakin_core::meta::compare::{Comparison, Pair};

use crate::error::{Error, Result};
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
    /// The dissimilarity and the pairs. Without a target its numbers are NaN, and null in JSON.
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
        let ((mut a, of_a), (mut b, of_b)) = (self.a.in_memory()?, self.b.in_memory()?);
        let lacks =
            |names: &[String], name: &str| find_column(names.iter().map(String::as_str), name).is_err();
        // New rows often come without the labels that the training rows have.
        let is_unlabelled = match (&a.options.target, &b.options.target) {
            (Target::Named(first), Target::Named(second)) => {
                first == second && !lacks(&of_a, first) && lacks(&of_b, first)
            }
            (Target::Default, Target::Default) => {
                of_a.last().is_some_and(|last| lacks(&of_b, last))
                    && of_b.iter().all(|name| !lacks(&of_a, name))
            }
            _ => false,
        };
        if is_unlabelled {
            listener(&format!(
                "{} lacks the target, so only the columns that both tables have are compared",
                names[1]
            ));
            (a.options.target, b.options.target) = (Target::Absent, Target::Absent);
        }
        let load = |mut input: Input, name: &str| {
            input.options.preparation.hands_back_uninformative = true;
            input.load(&|note| listener(&format!("{name}: {note}"))).map(|loaded| loaded.prepared)
        };
        let both = |a: Input, b: Input| Ok::<_, Error>((load(a, &names[0])?, load(b, &names[1])?));
        let is_guessed = a.options.target == Target::Default && b.options.target == Target::Default;
        let spare = is_guessed.then(|| [a.clone(), b.clone()]);
        let (a, b) = both(a, b).or_else(|refusal| {
            let Some(mut inputs) = spare else { return Err(refusal) };
            inputs.iter_mut().for_each(|input| input.options.target = Target::Absent);
            let [a, b] = inputs;
            let loaded = both(a, b)?;
            listener(&format!(
                "the tables are compared without a target, since the last column is none ({refusal})"
            ));
            Ok(loaded)
        })?;
        let ((drift, separability), a, b) = (drift(&a, &b, self.seed), a.task, b.task);
        if a.target().is_none() || b.target().is_none() {
            if drift.is_empty() {
                return Err(Error::Usage(
                    "the tables have no target and share no column by name, so nothing can be compared"
                        .to_owned(),
                ));
            }
            return Ok(Answer {
                names,
                comparison: Comparison::undefined(self.matching),
                drift,
                separability,
            });
        }
        let experience = recall::experience(self.knowledge.as_deref(), a.kind(), self.portfolio.as_deref())?;
        let comparison = compare(&a, &b, &experience, self.matching, self.seed)?;
        pass_on(comparison.notes.iter().chain(&recall::scale_note(self.scale, &experience)), listener);
        Ok(Answer { names, comparison, drift, separability })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        if self.comparison.dissimilarity.is_nan() {
            to_rows(&self.drift)
        } else {
            to_rows(&self.comparison.pairs)
        }
    }
}
