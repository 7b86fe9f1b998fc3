//! `fit`: give me the model.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use metakin_core::learners::{Learner, Portfolio};
use metakin_core::measures::Measure;
use metakin_core::model::fit::{Fit, Fitting};
use metakin_core::validation::Guide;
use serde::Serialize;

pub use metakin_core::model::fit::{Account, Gains, Raced, Skipped};
pub use metakin_core::validation::{Effort, FurtherGain, Obstacle};

use crate::destination::Destination;
use crate::error::{Error, Result};
use crate::input::{Input, Listener, pass_on};
use crate::model::{Description, Model, Provenance};
use crate::recall;
use crate::tabular::{Rows, Tabular, to_row};

/// A time limit is at most this many seconds, which is a year.
const MAX_SECONDS: f64 = 31_536_000.0;

/// Runs those of a portfolio's learners that are worth their work, and blends them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table.
    pub input: Input,
    /// The file to write the model to, if any.
    pub output: Option<PathBuf>,
    /// The one learner to fit, in place of a blend.
    pub learner: Option<String>,
    /// What a gain may cost; if `None`, `normal`, or with a time limit whatever the time allows.
    pub effort: Option<Effort>,
    /// The seconds after which the model must be ready, reading included.
    pub time_limit: Option<f64>,
    /// What the model should be good at.
    pub measure: Measure,
    /// The knowledge base; the shipped one if `None`.
    pub knowledge: Option<PathBuf>,
    /// The built-in portfolio to choose from; `tuned` if `None`.
    pub portfolio: Option<String>,
    /// Whether to leave out what [`export`](crate::export) cannot express: columns of free text, and the words of categories.
    pub exportable: bool,
    /// Whether the model may hold training rows, and levels that one row alone has.
    pub keep_rows: bool,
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
    /// The learners that ran, the best first.
    pub race: Vec<Raced>,
    /// What the search gained.
    pub gains: Gains,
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
            effort: None,
            time_limit: None,
            measure: Measure::default(),
            knowledge: None,
            portfolio: None,
            exportable: false,
            keep_rows: false,
            seed: 0,
        }
    }

    /// Reads the table, and chooses and fits the model.
    pub fn run(mut self, listener: Listener<'_>) -> Result<Answer> {
        let mut fitting = Fitting::default();
        (fitting.measure, fitting.effort, fitting.seed) = (self.measure, self.effort, self.seed);
        (fitting.keeps_rows, fitting.is_exportable) = (self.keep_rows, self.exportable);
        if let Some(seconds) = self.time_limit {
            if !(seconds > 0.0 && seconds <= MAX_SECONDS) {
                return Err(Error::invalid(
                    "time_limit",
                    seconds,
                    format!("it must be above 0 and at most {MAX_SECONDS} seconds"),
                ));
            }
            fitting.deadline = Some(Instant::now() + Duration::from_secs_f64(seconds));
        }
        let (learner, portfolio) = self.named()?;

        let inputs = Vec::from_iter(self.input.path().into_iter().chain(self.knowledge.as_deref()));
        let destination =
            self.output.as_ref().map(|path| Destination::new(path, &inputs)?.check()).transpose()?;
        self.input.options.preparation.accepts_text_alone =
            !self.exportable && learner.map_or(portfolio == Portfolio::Tuned, Learner::is_rich);
        let mut loaded = self.input.load_for(self.measure, listener)?;
        for name in if self.exportable { loaded.prepared.task.drop_texts() } else { Vec::new() } {
            listener(&format!("left out '{name}', since ONNX cannot express a model of free text"));
        }
        let task = loaded.prepared.task;
        let guide: Box<dyn Guide> = match (learner, portfolio) {
            (Some(learner), _) => Box::new([learner]),
            (_, Portfolio::Tuned) => {
                let policy = recall::policy(self.knowledge.as_deref(), task.kind(), listener)?;
                Box::new(if self.keep_rows { policy } else { policy.without_rows() })
            }
            (_, fixed) => {
                let learners = fixed.learners_for(task.kind())?.iter();
                Box::new(Vec::from_iter(
                    learners.map(|own| if self.keep_rows { own } else { own.without_rows() }),
                ))
            }
        };
        let first_row = |class: usize| {
            Some(task.source_rows()[task.labels().iter().position(|&label| label as usize == class)?])
        };
        let (first_rows, classes) =
            (Vec::from_iter((0..task.n_classes()).map(first_row)), task.classes().to_vec());
        let (rows, weight_by) = (task.n_rows(), task.weight_column().map(str::to_owned));
        let Fit {
            blend,
            levels,
            summary,
            decision,
            positive,
            expectation,
            race,
            gains,
            account,
            warnings,
            notes,
            ..
        } = fitting.fit(task, &*guide)?;
        pass_on(&notes, listener);
        let training = Provenance {
            release: env!("CARGO_PKG_VERSION").to_owned(),
            rows,
            seed: self.seed,
            expectation,
            warnings,
            positive: classes.iter().position(|class| Some(class) == positive.as_ref()),
            decision,
            weight_by,
            summary: Some(summary.into()),
            pools_lone_levels: !self.keep_rows,
            search: account,
        };
        let texts = if blend.reads_beyond(levels.len()) { loaded.texts } else { Vec::new() };
        let mut schema = loaded.schema.with_texts(texts);
        schema.features.iter_mut().zip(levels).for_each(|(feature, levels)| feature.set_levels(levels));
        let model = Model::new(schema, blend, loaded.labels, loaded.labels_are_text, training);
        destination.map_or(Ok(()), |destination| destination.write(&model.to_bytes()))?;
        Ok(Answer {
            description: model.describe(),
            first_rows: model.class_order().iter().filter_map(|&class| first_rows[class]).collect(),
            model,
            race,
            gains,
            output: self.output.map(|path| path.display().to_string()),
        })
    }

    /// The one learner if it names one, and the portfolio.
    fn named(&self) -> Result<(Option<&'static Learner>, Portfolio)> {
        let learner = |id: &String| Learner::named(id).map_err(|error| Error::invalid("learner", id, error));
        let refusal =
            format!("a model is made of built-in learners, so choose from {}", Portfolio::NAMES.join(", "));
        let portfolio = |name: &String| name.parse().map_err(|_| Error::invalid("portfolio", name, refusal));
        Ok((
            self.learner.as_ref().map(learner).transpose()?,
            self.portfolio.as_ref().map_or(Ok(Portfolio::Tuned), portfolio)?,
        ))
    }
}

/// A row for each member, with what to expect of the whole model.
impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        Box::new(self.description.members.iter().map(|member| {
            let mut row = to_row(member);
            for (key, value) in to_row(&self.description.expectation).as_object().into_iter().flatten() {
                match value.as_object() {
                    Some(parts) => {
                        parts.iter().for_each(|(part, own)| row[format!("{key}.{part}")] = own.clone())
                    }
                    None => row[key] = value.clone(),
                }
            }
            row
        }))
    }
}
