//! `knowledge export`: a portfolio's results for other programs.

use std::path::{Path, PathBuf};

use metakin_core::data::TaskKind;
use metakin_core::measures::Measure;
use metakin_core::meta::experience::Experience;

use serde_json::json;

use super::changed::{Action, Changed};
use crate::destination::Destination;
use crate::error::{Error, Result};
use crate::recall;
use crate::tabular::{Rows, csv};

/// Writes a portfolio's results for other programs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Export {
    /// The knowledge base.
    pub knowledge: Option<PathBuf>,
    /// A `.csv` file for each fold's scores, or else a folder for an ASlib scenario.
    pub destination: PathBuf,
    /// The portfolio; if `None`, `standard`, or else the first. Of `tuned`, the best fixed orders are written, as CSV.
    pub portfolio: Option<String>,
    /// The kind of the known tables; if `None`, that of the measure or of the knowledge base.
    pub task: Option<TaskKind>,
    /// The measure of an ASlib scenario.
    pub measure: Measure,
}

impl Export {
    /// The request with the command's defaults.
    pub fn new(knowledge: Option<PathBuf>, destination: impl Into<PathBuf>) -> Self {
        Self {
            knowledge,
            destination: destination.into(),
            portfolio: None,
            task: None,
            measure: Measure::default(),
        }
    }

    /// Writes the file or the scenario.
    pub fn run(self) -> Result<Changed> {
        let Self { knowledge, destination, portfolio, task, measure } = self;
        let measure = recall::measure(knowledge.as_deref(), task, measure)?;
        let kind = measure.kind();
        let write = |path: &Path, content: &str| {
            Destination::new(path, knowledge.as_deref().as_slice())?.write(content.as_bytes())
        };
        if recall::is_tuned(portfolio.as_deref()) {
            let lacking = || {
                metakin_core::base::Error::LacksKnowledge(
                    "the knowledge base has not learned the 'tuned' portfolio".to_owned(),
                )
            };
            let policy = recall::open_trials(knowledge.as_deref())?.policy(kind)?.ok_or_else(lacking)?;
            let n_tasks = policy.n_tasks();
            let rows = [("small", false), ("large", true)].into_iter().flat_map(|(size, is_large)| {
                let order = policy.fixed_order(is_large).into_iter();
                order
                    .map(move |learner| json!({"size": size, "known_tables": n_tasks, "learner": learner.id}))
            });
            write(&destination, &csv(Box::new(rows)))?;
            return Ok(Changed { action: Action::Exported, datasets: n_tasks });
        }
        let experience = recall::experience(knowledge.as_deref(), kind, portfolio.as_deref())?;
        if destination.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            write(&destination, &csv(fold_rows(&experience, Measure::of(kind))))?;
        } else {
            let files = metakin_knowledge::export(&experience, measure)?;
            std::fs::create_dir_all(&destination).map_err(|error| Error::Output {
                path: destination.clone(),
                problem: format!("cannot make the folder: {error}"),
            })?;
            files.iter().try_for_each(|(name, content)| write(&destination.join(name), content))?;
        }
        Ok(Changed { action: Action::Exported, datasets: experience.tasks.len() })
    }
}

/// A row for each fold of each learner on each table. A learner that failed has one, without scores. Under a measure
/// that is stored for whole repeats only, each fold has the score of its repeat.
fn fold_rows<'a>(experience: &'a Experience, measures: &'static [Measure]) -> Rows<'a> {
    let outcomes = experience
        .tasks
        .iter()
        .flat_map(|known| experience.learners.iter().zip(&known.outcomes).map(move |pair| (known, pair)));
    Box::new(outcomes.flat_map(move |(known, (learner, outcome))| {
        let n_folds =
            outcome.iter().flat_map(|scores| measures.iter().map(|&measure| scores.of(measure).len())).max();
        let score = move |measure, fold: usize| {
            let scores = outcome.as_ref().ok()?;
            let own = scores.of(measure).get(fold);
            own.or(scores.pooled(measure).get(fold / scores.n_folds))
        };
        // A fold without rows has no score.
        let has_rows = move |&fold: &usize| !score(measures[0], fold).is_some_and(|score| score.is_nan());
        (0..n_folds.unwrap_or(0).max(1)).filter(has_rows).map(move |fold| {
            let mut row =
                json!({"dataset": known.name, "family": known.family, "learner": learner, "fold": fold + 1});
            let as_measure = |measure| score(measure, fold).filter(|_| experience.quantity.is_none());
            measures.iter().for_each(|&measure| row[measure.identifier()] = json!(as_measure(measure)));
            if let Some(quantity) = &experience.quantity {
                let value =
                    measures.iter().find_map(|&measure| score(measure, fold)).map(|&own| quantity.value(own));
                row[if quantity.is_cost { "cost" } else { "score" }] = json!(value);
            }
            row
        })
    }))
}
