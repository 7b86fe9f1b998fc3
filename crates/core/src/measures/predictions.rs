//! What a learner or a model says of some rows.

use crate::data::TaskKind;
use crate::numeric::Matrix;
use crate::numeric::statistics::argmax;

/// A class or a number for each of some rows.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub enum Predictions {
    /// The predictions of a classification.
    Classes {
        /// Each row's class. One beyond the classes, as a fit that failed gives, is wrong.
        labels: Vec<u32>,
        /// Each row's probability of each class, if those were wanted.
        probabilities: Option<Matrix>,
    },
    /// The predictions of a regression.
    Numbers(Vec<f64>),
}

/// For each row of probabilities, the position of the greatest; the first on a tie.
pub(crate) fn most_probable(probabilities: &Matrix) -> Vec<u32> {
    probabilities.rows().map(|row| argmax(row) as u32).collect()
}

impl Predictions {
    /// The predictions that these *outputs* stand for: a probability for each class, or one column of numbers.
    pub(crate) fn of(kind: TaskKind, outputs: Matrix) -> Self {
        match kind {
            TaskKind::Classification => {
                Self::Classes { labels: most_probable(&outputs), probabilities: Some(outputs) }
            }
            TaskKind::Regression => Self::Numbers(outputs.values().to_vec()),
        }
    }

    /// Classes without probabilities.
    pub(crate) fn of_labels(labels: Vec<u32>) -> Self {
        Self::Classes { labels, probabilities: None }
    }

    /// The predictions with the classes that their probabilities now make most probable.
    pub(crate) fn with_most_probable(self) -> Self {
        match self {
            Self::Classes { probabilities: Some(own), .. } => Self::of(TaskKind::Classification, own),
            other => other,
        }
    }

    /// The outputs of all rows, row after row; none for classes without probabilities.
    pub fn outputs(&self) -> &[f64] {
        match self {
            Self::Classes { probabilities, .. } => probabilities.as_ref().map_or(&[], Matrix::values),
            Self::Numbers(numbers) => numbers,
        }
    }

    /// Each row's outputs, to write to. The classes stay as they are.
    pub(crate) fn rows_mut(&mut self) -> std::slice::ChunksMut<'_, f64> {
        match self {
            Self::Classes { probabilities: Some(own), .. } => {
                let width = own.n_columns();
                own.values_mut().chunks_mut(width)
            }
            Self::Classes { .. } => [].chunks_mut(1),
            Self::Numbers(numbers) => numbers.chunks_mut(1),
        }
    }

    /// The probabilities, if it has any.
    pub(crate) fn probabilities(&self) -> Option<&Matrix> {
        if let Self::Classes { probabilities, .. } = self { probabilities.as_ref() } else { None }
    }

    /// The predictions at these positions.
    pub(crate) fn select(&self, places: &[usize]) -> Self {
        match self {
            Self::Classes { labels, probabilities } => Self::Classes {
                labels: places.iter().map(|&place| labels[place]).collect(),
                probabilities: probabilities.as_ref().map(|all| all.select_rows(places)),
            },
            Self::Numbers(numbers) => Self::Numbers(places.iter().map(|&place| numbers[place]).collect()),
        }
    }

    /// Adds the predictions of further rows of the same task.
    pub(crate) fn append(&mut self, later: &Self) {
        match (self, later) {
            (
                Self::Classes { labels, probabilities },
                Self::Classes { labels: more, probabilities: theirs },
            ) => {
                labels.extend(more);
                probabilities.iter_mut().zip(theirs).for_each(|(own, theirs)| own.append(theirs));
            }
            (Self::Numbers(numbers), Self::Numbers(more)) => numbers.extend(more),
            _ => unreachable!("a task has one kind of prediction"),
        }
    }
}
