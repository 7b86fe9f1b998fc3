//! `fit`: give me the model.

use std::path::PathBuf;

use metakin_core::answers::fit::{Fit, Fitting};
use metakin_core::learners::Learner;
use metakin_core::{Experience, Measure};
use serde::Serialize;

pub use metakin_core::answers::fit::Raced;

use crate::destination::Destination;
use crate::error::{Error, Result};
use crate::input::{Input, Listener, pass_on};
use crate::model::{Description, Model, Training};
use crate::recall;
use crate::tabular::{Rows, Tabular, to_row};

/// Races the learners that a recommendation shortlists, and fits the winner on all rows.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table.
    pub input: Input,
    /// The file to write the model to, if any.
    pub output: Option<PathBuf>,
    /// The learner to fit, in place of the winner.
    pub learner: Option<String>,
    /// What the model should be good at.
    pub measure: Measure,
    /// The knowledge base; the shipped one if `None`.
    pub knowledge: Option<PathBuf>,
    /// The built-in portfolio to choose from; `standard` if `None`.
    pub portfolio: Option<String>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// The model, and how it was chosen.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The model. It is not part of the JSON.
    #[serde(skip)]
    pub model: Model,
    /// What it is.
    #[serde(flatten)]
    pub description: Description,
    /// The learners that raced, the winner first.
    pub race: Vec<Raced>,
    /// The file that was written.
    pub output: Option<String>,
    /// For each of the model's classes, the first of the table's rows that has it, counted from 0.
    #[serde(skip)]
    pub first_rows: Vec<usize>,
}

impl Request {
    /// The request with the command's defaults. It writes no file.
    pub fn new(input: Input) -> Self {
        Self {
            input,
            output: None,
            learner: None,
            measure: Measure::default(),
            knowledge: None,
            portfolio: None,
            seed: 0,
        }
    }

    /// Reads the table, and chooses and fits the model.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        if let Some((id, Err(metakin_core::Error::Unknown { hint, .. }))) =
            self.learner.as_ref().map(|id| (id, Learner::named(id)))
        {
            return Err(Error::invalid("learner", id, hint));
        }
        let inputs = Vec::from_iter(self.input.path().into_iter().chain(self.knowledge.as_deref()));
        let destination =
            self.output.as_ref().map(|path| Destination::new(path, &inputs)?.check()).transpose()?;
        let experience = match self.learner {
            Some(_) => Experience::default(),
            None => recall::experience(self.knowledge.as_deref(), self.portfolio.as_deref())?,
        };
        let loaded = self.input.load(listener)?;
        let (task, mut fitting) = (&loaded.prepared.task, Fitting::default());
        (fitting.learner, fitting.measure, fitting.seed) = (self.learner, self.measure, self.seed);
        let Fit { pipeline, decision, positive, expectation, race, warnings, notes, .. } =
            fitting.fit(task, &experience)?;
        pass_on(&notes, listener);
        let release = env!("CARGO_PKG_VERSION").to_owned();
        let positive = task.classes().iter().position(|class| Some(class) == positive.as_ref());
        let training = Training {
            release,
            rows: task.n_rows(),
            seed: self.seed,
            expectation,
            warnings,
            positive,
            decision,
        };
        let model = Model::new(loaded.schema, pipeline, loaded.labels, loaded.labels_are_text, training);
        destination.map_or(Ok(()), |destination| destination.write(&model.to_bytes()))?;
        let first_row = |&class: &usize| {
            Some(task.source_rows()[task.labels().iter().position(|&label| label as usize == class)?])
        };
        Ok(Answer {
            description: model.describe(),
            first_rows: model.class_order().iter().filter_map(first_row).collect(),
            model,
            race,
            output: self.output.map(|path| path.display().to_string()),
        })
    }
}

/// A row for each member, with what to expect of the whole model.
impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        Box::new(self.description.members.iter().map(|member| {
            let mut row = to_row(member);
            to_row(&self.description.expectation)
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| row[key] = value.clone());
            row
        }))
    }
}
