//! Counts the cells of new rows that could not be used, and says so.

use std::collections::{BTreeMap, BTreeSet};

use super::Applier;
use crate::{Feature, Rule};

/// The most columns that notes name. The rest are counted.
const MAX_NOTES: usize = 12;

/// The cells that could not be used, in all batches so far.
#[derive(Debug, Default)]
pub struct Unused {
    /// By feature, and by what was wrong: how many cells, and the first with its place.
    pub(super) cells: BTreeMap<(usize, Problem), (usize, String)>,
    /// The features of which some cell was understood.
    pub(super) readable: BTreeSet<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Problem {
    Unreadable,
    UnseenLevel,
    UnseenClass,
    /// It was read, but by a decimal mark that the rest of its source speaks against.
    Doubtful,
}

impl Applier {
    /// See [`Rows::unreadable`](super::Rows::unreadable).
    pub(super) fn unreadable(&self, unused: &Unused) -> Vec<(usize, String)> {
        let problem = |(&(index, problem), (_, first)): (&(usize, Problem), &(usize, String))| {
            let (kind, flag) = match self.schema.features[index].rule {
                Rule::Dates { .. } => ("dates", "pass --dates if day and month are in another order, "),
                Rule::Durations { .. } => ("durations", ""),
                Rule::Categories { .. } => ("the names of levels", ""),
                _ => ("numbers", ""),
            };
            (matches!(problem, Problem::Unreadable | Problem::UnseenLevel) && !unused.readable.contains(&index)).then(|| {
                let remedy = format!("correct them, {flag}or name them with --missing if they mean that there is none");
                (index, format!("the model needs {kind} here, and none of its cells is one, the first being {first}; {remedy}"))
            })
        };
        unused.cells.iter().filter_map(problem).collect()
    }

    /// A note on each column that had cells which could not be used.
    pub fn notes(&self, unused: &Unused) -> Vec<String> {
        let note = |(&(index, problem), (count, first)): (&(usize, Problem), &(usize, String))| {
            let Feature { name, rule, .. } = &self.schema.features[index];
            let what = match (problem, rule) {
                (Problem::UnseenLevel, _) if self.schema.is_of_format_1 => {
                    "are levels that the model has not seen, and count as missing"
                }
                (Problem::UnseenLevel, _) => "are levels that the model has not seen",
                (Problem::UnseenClass, _) => "are classes that the model has not seen, and count as wrong",
                (Problem::Doubtful, _) => {
                    "were read with the decimal mark of the training rows, though other cells have the other; --decimal changes it"
                }
                (_, Rule::Dates { order: None }) => {
                    "are no dates, or ambiguous ones, and count as missing; --dates gives the order of day and month"
                }
                (_, Rule::Dates { .. }) => {
                    "are no dates in the order of the training rows, and count as missing; --dates changes it"
                }
                (_, Rule::Durations { .. }) => "are no durations, and count as missing",
                _ => "are no numbers, and count as missing",
            };
            format!("in column '{name}', {count} cell(s), the first being {first}, {what}")
        };
        let mut notes: Vec<String> = unused.cells.iter().take(MAX_NOTES).map(note).collect();
        let more = Vec::from_iter(
            unused
                .cells
                .keys()
                .skip(MAX_NOTES)
                .map(|&(index, _)| format!("'{}'", self.schema.features[index].name)),
        );
        notes.extend((!more.is_empty()).then(|| format!("there are such cells in {} too", more.join(", "))));
        notes
    }
}
