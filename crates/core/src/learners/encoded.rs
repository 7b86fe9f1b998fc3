//! A training set from some rows of a task, under any encoding.

use super::Training;
use super::generated::with_features;
use crate::data::encode::ScoredTexts;
use crate::data::{Encoder, Encoding, Task};

impl Training {
    /// These rows of a task, and the encoder that was fitted on them alone.
    pub(crate) fn of_rows(task: &Task, rows: &[usize], encoding: Encoding) -> (Encoder, Self) {
        Self::sharing(task, rows, encoding, &ScoredTexts::default())
    }

    /// [`of_rows`](Self::of_rows), with the scores of texts that other encodings of the same rows have found.
    pub(crate) fn sharing(
        task: &Task,
        rows: &[usize],
        encoding: Encoding,
        texts: &ScoredTexts,
    ) -> (Encoder, Self) {
        match encoding {
            Encoding::Generated => with_features(task, rows, texts),
            _ => Self::of_given_columns(task, rows, encoding, texts),
        }
    }
}
