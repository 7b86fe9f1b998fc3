//! `fit`: give me the model.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use metakin_core::data::Cutoff;
use metakin_core::learners::{Learner, Portfolio};
use metakin_core::measures::Measure;
use metakin_core::model::fit::{Fit, Fitting};
use metakin_core::validation::Guide;
use serde::Serialize;

pub use metakin_core::model::fit::{Account, Gains, OwnScore, Raced, ScoredRows, Scorer, Skipped};
pub use metakin_core::validation::{Effort, FurtherGain, Obstacle};

use crate::destination::Destination;
use crate::error::{Error, Result};
use crate::input::{Input, Listener, pass_on};
use crate::model::{Demands, Description, Model, Provenance};
use crate::predict::{Format, Predictions};
use crate::tabular::{Rows, Tabular, to_row};
use crate::{ranges, recall};

/// A time limit is at most this many seconds, which is a year.
const MAX_SECONDS: f64 = 31_536_000.0;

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
            seed: 0,
        }
    }

    /// Reads the table, and chooses and fits the model.
    pub fn run(mut self, listener: Listener<'_>) -> Result<Answer> {
        let mut fitting = self.fitting()?;
        let (learner, portfolio) = self.named()?;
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
        let mut loaded = self.input.load_for(fitting.measure, listener)?;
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
        let monotone = |rises: bool| {
            task.monotone_columns().filter(|own| own.1 == rises).map(|own| own.0.to_owned()).collect()
        };
        let interest = task.positive().map(|class| class as usize);
        let mut demands = Demands {
            quantile: (fitting.measure == Measure::Pinball).then(|| self.quantile.unwrap_or(0.5)),
            increasing: monotone(true),
            decreasing: monotone(false),
            miss_cost: self.miss_cost,
            ..Demands::default()
        };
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
        } = fitting.fit(task, &*guide)?;
        pass_on(&notes, listener);
        (demands.expected_decision, demands.own_measure) = (findings.consequences, findings.own_score);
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
            interest,
            demands,
        };
        let texts = if blend.reads_beyond(levels.len()) { loaded.texts } else { Vec::new() };
        let mut schema = loaded.schema.with_texts(texts.into_iter().chain(loaded.exposure).collect());
        schema.features.iter_mut().zip(levels).for_each(|(feature, levels)| feature.set_levels(levels));
        let model = Model::new(schema, blend, loaded.labels, loaded.labels_are_text, training);
        destination.map_or(Ok(()), |destination| destination.write(&model.to_bytes()))?;
        let predictions = findings.held_out.map(|own| Predictions::held_out(&model, own));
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
            description: model.describe(),
            first_rows: model.class_order().iter().filter_map(|&class| first_rows[class]).collect(),
            model,
            race,
            gains,
            output: self.output.map(|path| path.display().to_string()),
            predictions,
        })
    }

    /// Checks the settings, and gives them to the fitting.
    fn fitting(&self) -> Result<Fitting> {
        let mut fitting = Fitting::default();
        (fitting.effort, fitting.seed, fitting.scorer) = (self.effort, self.seed, self.scorer.clone());
        (fitting.keeps_rows, fitting.is_exportable) = (self.keep_rows, self.exportable);
        fitting.keeps_predictions = self.keep_predictions || self.predictions.is_some();
        let [output, predictions] =
            [&self.output, &self.predictions].map(|path| std::path::absolute(path.as_ref()?).ok());
        if let Some(path) = predictions.filter(|path| Some(path) == output.as_ref()) {
            return Err(Error::invalid(
                "predictions",
                path.display(),
                "the model is written there; name another file",
            ));
        }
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
        ranges::share("quantile", self.quantile)?;
        fitting.measure = match (self.measure == Measure::default(), self.quantile) {
            (true, Some(_)) => Measure::Pinball,
            (true, None) if self.input.options.preparation.exposure.is_some() => Measure::Poisson,
            (false, Some(quantile)) if self.measure != Measure::Pinball => {
                return Err(Error::invalid(
                    "quantile",
                    quantile,
                    format!("it is for --measure pinball, and not for {}", self.measure),
                ));
            }
            _ => self.measure,
        };
        (fitting.quantile, fitting.miss_cost, fitting.cutoff) =
            (self.quantile, self.miss_cost, self.cutoff()?);
        Ok(fitting)
    }

    /// How the threshold is set, if the request says.
    fn cutoff(&self) -> Result<Option<Cutoff>> {
        ranges::miss_cost(self.miss_cost)?;
        let ways = [("threshold", self.threshold), ("recall", self.recall), ("precision", self.precision)];
        ways.iter().try_for_each(|&(setting, value)| ranges::share(setting, value))?;
        if let [(first, _), (second, _), ..] =
            Vec::from_iter(ways.into_iter().filter(|way| way.1.is_some()))[..]
        {
            return Err(Error::conflict(first, second));
        }
        // Above this probability, a miss is expected to cost more than a false alarm.
        let by_cost = self.miss_cost.map(|cost| 1.0 / (1.0 + cost));
        let wanted = self.recall.map(Cutoff::Recall).or(self.precision.map(Cutoff::Precision));
        Ok(wanted.or(self.threshold.or(by_cost).map(Cutoff::Threshold)))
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
