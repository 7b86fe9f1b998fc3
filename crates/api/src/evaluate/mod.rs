//! `evaluate`: how good each selector is.

pub mod goodness;
pub mod orders;

use std::path::PathBuf;

use metakin_core::data::TaskKind;
use metakin_core::measures::Measure;
use metakin_core::meta::dissimilarity::Matching;
use metakin_core::meta::selectors::Selector;
use metakin_core::meta::selectors::evaluation::Protocol;
use metakin_core::validation::TTest;
use serde::Serialize;

pub use metakin_core::meta::selectors::evaluation::{
    ChanceBin, Contribution, Evaluation, ForecastCalibration, SelectorResult,
};

use crate::error::{Error, Result};
use crate::input::{Listener, pass_on};
use crate::tabular::{Rows, Tabular, to_rows};
use crate::{ranges, recall};

/// Scores selectors on a knowledge base, with whole families held out. Its default is the command's.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// The selectors to evaluate beside `average`; all if empty.
    pub selectors: Vec<Selector>,
    /// The folds into which the families are divided; [`default_folds`] if `None`.
    pub folds: Option<usize>,
    /// In place of `folds`: a table of each dataset's fold, such as ASlib's `cv.arff`. The fold `train` is never
    /// held out.
    pub split: Option<PathBuf>,
    /// The kind of the known tables; if `None`, that of the measure or of the knowledge base.
    pub task: Option<TaskKind>,
    /// What a learner should be good at.
    pub measure: Measure,
    /// The test of differences between learners, from which meta-labels follow.
    pub t_test: TTest,
    /// The knowledge base; the shipped one if `None`.
    pub knowledge: Option<PathBuf>,
    /// The learners to choose among; if `None`, `standard`, or else the first that the knowledge base holds.
    pub portfolio: Option<String>,
    /// How the dissimilarity pairs columns.
    pub matching: Matching,
    /// The seed of every random choice.
    pub seed: u64,
}

/// Each selector's results on held-out families.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The results.
    #[serde(flatten)]
    pub evaluation: Evaluation,
}

/// The folds of a request that names neither folds nor a split.
pub fn default_folds() -> usize {
    Protocol::default().folds
}

impl Request {
    /// Whether it names the `tuned` portfolio, which has [`orders`](Self::orders) to evaluate in place of selectors.
    pub fn is_of_orders(&self) -> bool {
        recall::is_tuned(self.portfolio.as_deref())
    }

    /// Compares fixed orders of the `tuned` learners and policies, by the trials that the knowledge base holds.
    pub fn orders(self) -> Result<orders::Answer> {
        ranges::FOLDS.check(self.folds)?;
        if !self.selectors.is_empty() || self.split.is_some() {
            return Err(Error::invalid(
                "portfolio",
                "tuned",
                "its orders are compared, so it takes no selector and no split",
            ));
        }
        let kind = recall::measure(self.knowledge.as_deref(), self.task, self.measure)?.kind();
        let (tables, folds) = (
            recall::open_trials(self.knowledge.as_deref())?.trials(kind)?,
            self.folds.unwrap_or_else(default_folds),
        );
        Ok(orders::Answer {
            comparison: metakin_core::meta::policy::compare(&tables, folds, self.matching, self.seed)?,
        })
    }

    /// Evaluates the selectors.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        ranges::FOLDS.check(self.folds)?;
        if self.folds.is_some() && self.split.is_some() {
            return Err(Error::conflict("split", "folds"));
        }
        let mut protocol = Protocol::default();
        (protocol.selectors, protocol.folds) = (self.selectors, self.folds.unwrap_or_else(default_folds));
        (protocol.measure, protocol.t_test) =
            (recall::measure(self.knowledge.as_deref(), self.task, self.measure)?, self.t_test);
        (protocol.matching, protocol.seed) = (self.matching, self.seed);
        protocol.split = self.split.as_deref().map(metakin_knowledge::read_split).transpose()?;
        let experience = recall::experience(
            self.knowledge.as_deref(),
            protocol.measure.kind(),
            self.portfolio.as_deref(),
        )?;
        let evaluation = protocol.evaluate(&experience)?;
        pass_on(&evaluation.notes, listener);
        Ok(Answer { evaluation })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.evaluation.selectors)
    }
}
