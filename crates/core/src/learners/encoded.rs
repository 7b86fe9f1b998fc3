//! A training set from some rows of a task, under any encoding.

use super::Training;
use super::generated::with_features;
use crate::data::encode::{Origin, Reading, ScoredTexts};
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
        let (encoder, mut training) = match encoding {
            Encoding::Generated => with_features(task, rows, texts),
            _ => Self::of_given_columns(task, rows, encoding, texts),
        };
        if matches!(encoding, Encoding::Native | Encoding::Generated) {
            training.trace(task, &encoder.origins());
        }
        (encoder, training)
    }

    /// Notes what its binned columns come from. Of a monotone feature, only the number itself may be used.
    fn trace(&mut self, task: &Task, origins: &[Origin]) {
        let reading = |(column, origin): (usize, &Origin)| match origin.reading {
            Reading::Derived => None,
            Reading::Level => Some(origins.len() + origin.sources[0]),
            _ => Some(column),
        };
        self.readings = origins.iter().enumerate().map(reading).collect();
        // A score of two classes is the log odds of the second.
        let sign = if task.positive() == Some(0) { -1 } else { 1 };
        for (column, Origin { sources, reading }) in
            origins.iter().enumerate().filter(|_| !task.aim.directions.is_empty())
        {
            let direction =
                sources.iter().map(|&own| task.aim.direction(&task.inputs()[own].name)).find(|&own| own != 0);
            if direction.is_some() && *reading != Reading::Number {
                self.blank(column);
            }
            self.directions.push(sign * direction.unwrap_or(0));
        }
    }
}
