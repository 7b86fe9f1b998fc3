//! `recommend`: which learner to use.

use std::path::{Path, PathBuf};

use metakin_core::data::Scale;
use metakin_core::measures::Measure;
use metakin_core::meta::dissimilarity::Matching;
use metakin_core::meta::experience::Experience;
use metakin_core::meta::recommendation::Knowledge;
use metakin_core::meta::selectors::Selector;
use metakin_core::validation::TTest;
use metakin_read::Loaded;
use serde::Serialize;

pub use metakin_core::meta::recommendation::{Forecast, Ranked, Recommendation};
pub use metakin_core::validation::Measured;

use crate::error::{Error, Result};
use crate::estimators::Estimators;
use crate::input::{Input, Listener, pass_on};
use crate::recall;
use crate::scikit_learn::{self, Recipe};
use crate::summary::TaskSummary;
use crate::tabular::{Rows, Tabular, to_row};

/// Ranks a portfolio's learners for a table.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table.
    pub input: Input,
    /// Whether to cross-validate the shortlist on the full table, and rank it by that.
    pub race: bool,
    /// Estimators of the caller's own, which join the race.
    pub estimators: Estimators,
    /// How to choose; if `None`, the selector that `evaluate` marks as the default.
    pub selector: Option<Selector>,
    /// What a learner should be good at.
    pub measure: Measure,
    /// The test of differences between learners, from which meta-labels follow.
    pub t_test: TTest,
    /// The knowledge base; the shipped one if `None`.
    pub knowledge: Option<PathBuf>,
    /// The learners to choose among; if `None`, `standard`, or else the first that the knowledge base holds. Those of
    /// `tuned` are ranked by running them. It is the default for a measure that learners train on.
    pub portfolio: Option<String>,
    /// How the dissimilarity pairs columns.
    pub matching: Matching,
    /// The scale of meta-features. That of the knowledge base takes precedence, with a note.
    pub scale: Option<Scale>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// Every learner, best first, with the reasons.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The task.
    #[serde(flatten)]
    pub task: TaskSummary,
    /// The advice.
    #[serde(flatten)]
    pub recommendation: Recommendation,
    #[doc(hidden)]
    #[serde(skip)]
    pub recipe: Recipe,
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(input: Input) -> Self {
        Self {
            input,
            race: false,
            estimators: Estimators::default(),
            selector: None,
            measure: Measure::default(),
            t_test: TTest::default(),
            knowledge: None,
            portfolio: None,
            matching: Matching::default(),
            scale: None,
            seed: 0,
        }
    }

    /// The files that it reads.
    pub fn files(&self) -> Vec<&Path> {
        self.input.path().into_iter().chain(self.knowledge.as_deref()).collect()
    }

    /// Reads the table and ranks the learners.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        self.run_keeping_inputs(listener).map(|(answer, ..)| answer)
    }

    /// The answer, with the table and the experience that it came from.
    pub(crate) fn run_keeping_inputs(self, listener: Listener<'_>) -> Result<(Answer, Loaded, Experience)> {
        let is_tuned = recall::is_tuned(self.portfolio.as_deref())
            || (self.portfolio.is_none() && self.measure.is_trained_on());
        if is_tuned && (self.selector.is_some() || !self.estimators.all().is_empty()) {
            return Err(Error::invalid(
                "portfolio",
                "tuned",
                "its learners are ranked by running them, so it takes no selector and no estimators",
            ));
        }
        let loaded = self.input.load_for(self.measure, listener)?;
        let (knowledge, kind) = (self.knowledge.as_deref(), loaded.prepared.task.kind());
        let policy = is_tuned.then(|| recall::policy(knowledge, kind, listener)).transpose()?;
        // The report still sets a table beside the shipped ones.
        let experience = match is_tuned {
            true => recall::experience(None, kind, None)?,
            false => recall::experience(knowledge, kind, self.portfolio.as_deref())?,
        };
        pass_on(&recall::scale_note(self.scale, &experience), listener);
        let mut request = metakin_core::meta::recommendation::Request::default();
        (request.selector, request.matching, request.seed) = (self.selector, self.matching, self.seed);
        (request.measure, request.t_test, request.race) = (self.measure, self.t_test, self.race);
        let estimators = self.estimators.all();
        request.estimators = &estimators;
        let knowledge = policy.as_ref().map_or(Knowledge::Scores(&experience), Knowledge::Policy);
        let mut recommendation = request.recommend(&loaded.prepared.task, knowledge)?;
        let recipe = scikit_learn::complete(&mut recommendation, &loaded, self.seed);
        pass_on(&recommendation.notes, listener);
        Ok((
            Answer { task: TaskSummary::of(&loaded.prepared.task), recommendation, recipe },
            loaded,
            experience,
        ))
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        Box::new(self.recommendation.ranking.iter().map(|ranked| {
            let mut row = to_row(ranked);
            row["measured"] = ranked.measured.map(|measured| measured.mean).into();
            row["measured_sd"] = ranked.measured.map(|measured| measured.sd).into();
            row
        }))
    }
}
