//! `benchmark --predictions`: what each learner says of each row when its fold is held out.

use std::sync::Arc;

use indexmap::IndexMap;
use metakin_core::data::Task;
use metakin_core::measures::Predictions as OfLearner;
use metakin_core::meta::benchmark::Benchmarking;

use serde::Serialize;

use crate::error::Result;
use crate::hardness;
use crate::tabular::{Rows, Tabular, to_rows};

/// Every learner's out-of-fold predictions.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Predictions {
    /// Each row once for each repeat, fold by fold.
    pub predictions: Vec<PredictedRow>,
}

/// One row in one repeat.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PredictedRow {
    /// The repeat, from 1.
    pub repeat: usize,
    /// The fold that holds the row out, from 1.
    pub fold: usize,
    /// Its position among the source's data rows, from 1.
    pub row: usize,
    /// Its label; empty for a regression.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub class: Arc<str>,
    /// Its number, for a regression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<f64>,
    /// The class that each learner predicted; `None` if the learner failed on this fold.
    #[serde(flatten)]
    pub predicted: IndexMap<&'static str, Option<Arc<str>>>,
    /// Under a measure other than the two accuracies, each learner's probability of each class, by keys such as
    /// `knn.probability.yes`. For a regression, each learner's prediction, by its name.
    #[serde(flatten)]
    pub probabilities: IndexMap<Arc<str>, Option<f64>>,
}

impl Predictions {
    pub(super) fn of(task: &Task, benchmarking: &Benchmarking<'_>) -> Result<Self> {
        let (names, mut predictions) = (benchmarking.names(task.kind())?, Vec::new());
        let (classes, numbers) = (hardness::names(task), task.numbers());
        let n_outputs = classes.len().max(1);
        let mut keys: Vec<(Arc<str>, usize, usize)> = Vec::new();
        for (learner, &name) in names.iter().enumerate() {
            if numbers.is_some() {
                keys.push((name.into(), learner, 0));
            } else if !benchmarking.measure.is_percentage() {
                keys.extend(
                    classes
                        .iter()
                        .zip(0..)
                        .map(|(class, index)| (format!("{name}.probability.{class}").into(), learner, index)),
                );
            }
        }
        for fold in benchmarking.predictions(task)? {
            predictions.extend(fold.rows.iter().enumerate().map(|(place, &row)| {
                let predicted = fold.predictions.iter().map(|own| match own {
                    Some(OfLearner::Classes { labels, .. }) => {
                        Some(hardness::name(&classes, Some(labels[place])))
                    }
                    _ => None,
                });
                let probability = |(key, learner, output): &(Arc<str>, usize, usize)| {
                    (
                        key.clone(),
                        fold.predictions[*learner]
                            .as_ref()
                            .map(|own| own.outputs()[place * n_outputs + output]),
                    )
                };
                PredictedRow {
                    probabilities: keys.iter().map(probability).collect(),
                    repeat: fold.repeat + 1,
                    fold: fold.fold + 1,
                    row: task.source_rows()[row] + 1,
                    class: hardness::name(&classes, task.labels().get(row).copied()),
                    target: numbers.map(|all| all[row]),
                    predicted: names.iter().copied().zip(predicted).filter(|_| numbers.is_none()).collect(),
                }
            }));
        }
        Ok(Self { predictions })
    }
}

impl Tabular for Predictions {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.predictions)
    }
}
