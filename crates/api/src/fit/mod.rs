//! `fit`: give me the model.

mod budget;
mod executor;
mod parcel;
mod partitions;
mod settings;

pub use executor::{Executor, Folds};
pub use partitions::{Partitions, learn_share};

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use metakin_core::data::Task;
use metakin_core::learners::{Learner, Portfolio};
use metakin_core::measures::Measure;
use metakin_core::model::fit::{Fit, Fitting, HeldOut, WholeTable};
use metakin_core::validation::{Guide, Workers};
use serde::Serialize;

pub use metakin_core::model::fit::{Account, Gains, OwnScore, Raced, ScoredRows, Scorer, Skipped};
pub use metakin_core::validation::{Effort, FurtherGain, Obstacle};

use crate::destination::Destination;
use crate::error::Result;
use crate::input::{Input, Listener, pass_on};
use crate::model::{Demands, Description, Model, Provenance};
use crate::predict::{Format, Predictions};
use crate::recall;
use crate::tabular::{Rows, Tabular, to_row};
use budget::Budget;
use executor::OnExecutor;
use metakin_read::Loaded;
use partitions::OnPartitions;

/// Runs those of a portfolio's learners that are worth their work, and blends them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table. Its [`Preparation`](crate::Preparation) names any exposure, monotone columns and folds.
    pub input: Input,
    /// The file to write the model to, if any.
    pub output: Option<PathBuf>,
    /// The one learner to fit, in place of a blend.
    pub learner: Option<String>,
    /// What a gain may cost; if `None`, `normal`, or with a time limit whatever the time allows.
    pub effort: Option<Effort>,
    /// The seconds after which the model must be ready, reading included.
    pub time_limit: Option<f64>,
    /// What the model should be good at. With a quantile the default is the pinball loss, and with an exposure Poisson's.
    pub measure: Measure,
    /// A measure of the caller's own, by which the members are chosen.
    pub scorer: Option<Arc<dyn Scorer>>,
    /// The quantile of the pinball loss; the median if `None`.
    pub quantile: Option<f64>,
    /// The probability above which the model answers the class of interest.
    pub threshold: Option<f64>,
    /// The share of that class's rows that the threshold should find.
    pub recall: Option<f64>,
    /// The share of the rows above the threshold that should be of that class.
    pub precision: Option<f64>,
    /// How many false alarms a missed row of that class costs. Unless one of those three is set, it sets the threshold.
    pub miss_cost: Option<f64>,
    /// The file to write the out-of-fold predictions of the training rows to, in the format of its name.
    pub predictions: Option<PathBuf>,
    /// Whether the answer has those even if no file is named.
    pub keep_predictions: bool,
    /// The knowledge base; the shipped one if `None`.
    pub knowledge: Option<PathBuf>,
    /// The built-in portfolio to choose from; `tuned` if `None`.
    pub portfolio: Option<String>,
    /// Whether to leave out what [`export`](crate::export) cannot express: columns of free text, and the words of categories.
    pub exportable: bool,
    /// Whether the model may hold training rows, and levels that one row alone has.
    pub keep_rows: bool,
    /// The most rows to learn from. A longer table is sampled at random while it is read.
    pub max_rows: Option<usize>,
    /// The most bytes that the model's file may have.
    pub max_size: Option<u64>,
    /// The most seconds that the loaded model may take for one typical row, on this machine.
    pub max_predict_time: Option<f64>,
    /// What runs the search's fits in other processes.
    pub executor: Option<Arc<dyn Executor>>,
    /// A table too large for one process, of which the input is a random sample. The members learn from all its rows.
    pub partitions: Option<Arc<dyn Partitions>>,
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
    /// The out-of-fold predictions, if they were asked for. They are not part of the JSON.
    #[serde(skip)]
    pub predictions: Option<Predictions>,
    /// For each of the model's classes, the first of the table's rows that has it, counted from 0.
    #[serde(skip)]
    pub first_rows: Vec<usize>,
}

/// What a fit gives besides its model.
struct Course {
    race: Vec<Raced>,
    gains: Gains,
    held_out: Option<HeldOut>,
    notes: Vec<String>,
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
            scorer: None,
            quantile: None,
            threshold: None,
            recall: None,
            precision: None,
            miss_cost: None,
            predictions: None,
            keep_predictions: false,
            knowledge: None,
            portfolio: None,
            exportable: false,
            keep_rows: false,
            max_rows: None,
            max_size: None,
            max_predict_time: None,
            executor: None,
            partitions: None,
            seed: 0,
        }
    }

    /// Reads the table, and chooses and fits the model.
    pub fn run(mut self, listener: Listener<'_>) -> Result<Answer> {
        let mut fitting = self.fitting()?;
        let (learner, portfolio) = self.named()?;
        let budget = Budget::new(self.max_size, self.max_predict_time)?;
        self.limit_rows()?;
        fitting.is_readable = learner.is_some_and(Learner::is_readable);
        fitting.is_exportable |= fitting.is_readable;

        let inputs = Vec::from_iter(self.input.path().into_iter().chain(self.knowledge.as_deref()));
        let [destination, for_predictions] = [&self.output, &self.predictions]
            .map(|path| path.as_ref().map(|path| Destination::new(path, &inputs)?.check()).transpose());
        let (destination, for_predictions) = (destination?, for_predictions?);
        let format =
            self.predictions.as_deref().map(Format::of).transpose()?.flatten().unwrap_or(Format::Csv);
        self.input.options.preparation.accepts_text_alone =
            !fitting.is_exportable && learner.map_or(portfolio == Portfolio::Tuned, Learner::is_rich);
        let roles = [&self.input.options.preparation.group_by, &self.input.options.preparation.order_by]
            .map(Clone::clone);
        let (input, names) =
            if self.partitions.is_some() { self.input.in_memory()? } else { (self.input, Vec::new()) };
        let mut loaded = input.load_for(fitting.measure, listener)?;
        let reason = if self.exportable { "ONNX cannot express" } else { "a person cannot read" };
        for name in if fitting.is_exportable { loaded.prepared.task.drop_texts() } else { Vec::new() } {
            listener(&format!("left out '{name}', since {reason} a model of free text"));
        }
        if let Some(learner) =
            learner.filter(|own| fitting.measure.is_trained_on() && !own.trains_on(fitting.measure))
        {
            listener(&format!(
                "{} trains on squared error, and is only calibrated by {}",
                learner.algorithm(),
                fitting.measure.in_words()
            ));
        }
        let whole = self
            .partitions
            .as_deref()
            .map(|own| OnPartitions::new(own, names, &loaded, roles))
            .transpose()?;
        let Loaded { prepared, schema, texts, exposure, labels, labels_are_text, .. } = loaded;
        let task = prepared.task;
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
        let (rows, weight_by) = (
            whole.as_ref().map_or(task.n_rows(), |own| own.size().0),
            task.weight_column().map(str::to_owned),
        );
        let monotone = |rises: bool| {
            task.monotone_columns().filter(|own| own.1 == rises).map(|own| own.0.to_owned()).collect()
        };
        let interest = task.positive().map(|class| class as usize);
        let demands = Demands {
            quantile: (fitting.measure == Measure::Pinball).then(|| self.quantile.unwrap_or(0.5)),
            increasing: monotone(true),
            decreasing: monotone(false),
            miss_cost: self.miss_cost,
            ..Demands::default()
        };
        let workers = self.executor.as_deref().map(OnExecutor);
        let fit = |fitting: &Fitting, task: Task| {
            let (workers, whole) = (
                workers.as_ref().map(|own| own as &dyn Workers),
                whole.as_ref().map(|own| own as &dyn WholeTable),
            );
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
                findings,
                warnings,
                notes,
                ..
            } = fitting.fit_with(task, &*guide, workers, whole)?;
            let training = Provenance {
                release: env!("CARGO_PKG_VERSION").to_owned(),
                rows,
                seed: self.seed,
                expectation,
                warnings,
                positive: classes.iter().position(|class| Some(class) == positive.as_ref()),
                decision,
                weight_by: weight_by.clone(),
                summary: Some(summary.into()),
                pools_lone_levels: !self.keep_rows,
                search: account,
                alone: (race.iter().filter(|own| {
                    own.measured.mean.is_finite() && blend.members().any(|member| member.0 == own.learner)
                }))
                .map(|own| (own.learner.to_owned(), own.measured.mean))
                .collect(),
                interest,
                demands: Demands {
                    expected_decision: findings.consequences,
                    own_measure: findings.own_score,
                    pruning_loss: findings.pruning.and_then(|own| own.loss_increase),
                    ..demands.clone()
                },
            };
            let texts = if blend.reads_beyond(levels.len()) { &texts[..] } else { &[] };
            let mut schema = schema.clone().with_texts(texts.iter().chain(&exposure).cloned().collect());
            schema.features.iter_mut().zip(levels).for_each(|(feature, levels)| feature.set_levels(levels));
            let model = Model::new(schema, blend, labels.clone(), labels_are_text, training);
            Ok((model, findings.pruning, Course { race, gains, held_out: findings.held_out, notes }))
        };
        let deadline = fitting.deadline;
        let (model, cost, Course { race, gains, held_out, notes }) = match budget {
            None => fit(&fitting, task).map(|(model, _, course)| (model, None, course))?,
            Some(budget) => budget
                .keep(|allowance| {
                    // Half of the time is kept for another attempt.
                    fitting.deadline =
                        deadline.map(|own| own - own.saturating_duration_since(Instant::now()) / 2);
                    fitting.allowance = Some(allowance);
                    fit(&fitting, task.clone())
                })
                .map(|(model, cost, course)| (model, Some(cost), course))?,
        };
        pass_on(&notes, listener);
        destination.map_or(Ok(()), |destination| destination.write(&model.to_bytes()))?;
        let predictions = held_out.map(|own| Predictions::held_out(&model, own));
        if let Some(own) = &predictions {
            let n_untested = rows.saturating_sub(own.probabilities.n_rows());
            if n_untested > 0 {
                listener(&format!(
                    "{n_untested} of the {rows} rows have no out-of-fold prediction, since no fold tests them"
                ));
            }
            for_predictions
                .map_or(Ok(()), |file| file.write_with(|write| own.write(format, &model, listener, write)))?;
        }
        Ok(Answer {
            description: Description { cost, ..model.describe() },
            first_rows: model.class_order().iter().filter_map(|&class| first_rows[class]).collect(),
            model,
            race,
            gains,
            output: self.output.map(|path| path.display().to_string()),
            predictions,
        })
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
