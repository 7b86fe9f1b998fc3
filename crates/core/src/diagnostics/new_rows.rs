//! Which new rows an estimate is about.

use serde::{Deserialize, Serialize};

use crate::data::Task;
use crate::measures::Measure;

/// The rows that an estimate is for. They follow from the groups and the order that were given or found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NewRows {
    /// Rows from the same source as the training rows.
    #[default]
    LikeTrainingRows,
    /// Rows of groups that the training rows lack.
    UnseenGroups,
    /// Rows that are later than all training rows.
    LaterRows,
    /// Rows that are later, and of groups that the training rows lack.
    LaterRowsOfUnseenGroups,
    /// Later rows of groups that recur through the training rows, as shops do.
    LaterRowsOfSameGroups,
    /// Rows that are to the training rows as each of the user's own folds is to the others.
    LikeGivenFolds,
}

impl NewRows {
    pub(crate) fn of(task: &Task) -> Self {
        if task.dependence.folds.is_some() {
            return Self::LikeGivenFolds;
        }
        match (task.groups(), task.times(), &task.dependence.series) {
            (None, None, _) => Self::LikeTrainingRows,
            (Some(_), None, _) => Self::UnseenGroups,
            (Some(_), Some(_), _) => Self::LaterRowsOfUnseenGroups,
            (None, Some(_), None) => Self::LaterRows,
            (None, Some(_), Some(_)) => Self::LaterRowsOfSameGroups,
        }
    }

    /// The rows as a sentence names them, such as `unseen groups`.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::LikeTrainingRows => "new rows",
            Self::UnseenGroups => "unseen groups",
            Self::LaterRows => "later rows",
            Self::LikeGivenFolds => "rows like those that your folds hold out",
            Self::LaterRowsOfUnseenGroups => "later rows of unseen groups",
            Self::LaterRowsOfSameGroups => "later rows of the same groups",
        }
    }

    /// The simple answer whose score is a model's baseline on such rows, in words.
    pub fn baseline_answer(self, measure: Measure) -> &'static str {
        if self == Self::LaterRowsOfSameGroups {
            "each group's recent mean"
        } else {
            measure.baseline_answer()
        }
    }
}
