//! `learn`: add tables to a knowledge base.

pub mod plan;
mod tables;

use std::path::PathBuf;

use metakin_core::data::{Imputation, Scale};
use metakin_core::learners::Portfolio;
use metakin_core::meta::experience::ProfileSettings;
use metakin_knowledge::{KnowledgeBase, Learning, Source};
use serde::Serialize;

pub use metakin_knowledge::Summary;
pub use tables::{Table, tables_in};

use crate::error::{Error, Result};
use crate::input::Listener;
use crate::ranges;
use crate::tabular::{Rows, Tabular, one_row};
use plan::Plan;

/// The divisions of the classes that `--augment` makes when it is given no number.
pub const DEFAULT_AUGMENT: usize = 7;

/// Brings a knowledge base up to date with tables. Each result is stored as it comes, so a run can be resumed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The tables; [`tables_in`] gives those of a folder or a manifest.
    pub tables: Vec<Table>,
    /// The knowledge base, which is made if there is none.
    pub knowledge: PathBuf,
    /// The learners to score.
    pub portfolios: Vec<Portfolio>,
    /// The folds of one repeat; each portfolio's own if `None`.
    pub folds: Option<usize>,
    /// How often the rows are divided anew; each portfolio's own if `None`.
    pub repeats: Option<usize>,
    /// The size of the stratified sample of a larger table.
    pub max_rows: usize,
    /// Also learn binary tasks made from each table: each missing-value policy with up to this many divisions of the
    /// classes.
    pub augment: Option<usize>,
    /// Also learn up to this many tasks derived from each table of 300 rows or more: with other columns as the target,
    /// subsets of its classes, rows and columns, or a generated target.
    pub derive: Option<usize>,
    /// Whether numbers are scaled before distances and statistics are taken.
    pub scale: Scale,
    /// What becomes of missing values. It replaces the policy in each table's options, so that results compare.
    pub imputation: Imputation,
    /// The seed of every random choice.
    pub seed: u64,
}

/// What a run did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The counts, and why tables were skipped.
    #[serde(flatten)]
    pub summary: Summary,
}

/// A request with its settings checked and its knowledge base open.
struct Opened {
    knowledge: KnowledgeBase,
    learning: Learning,
    sources: Vec<Source>,
    /// Why tables in memory were skipped.
    unread: Vec<String>,
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(tables: Vec<Table>, knowledge: impl Into<PathBuf>) -> Self {
        let Learning { portfolios, settings, folds, repeats, seed, .. } = Learning::default();
        let ProfileSettings { scale, imputation, max_rows, .. } = settings;
        let knowledge = knowledge.into();
        Self {
            tables,
            knowledge,
            portfolios,
            folds,
            repeats,
            max_rows,
            augment: None,
            derive: None,
            scale,
            imputation,
            seed,
        }
    }

    /// Computes and stores what is missing or outdated. A bad table is skipped, with a note.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        let Opened { mut knowledge, learning, sources, unread } = self.open(None)?;
        let report = |reason: &str| listener(&format!("skipped {reason}"));
        unread.iter().for_each(|reason| report(reason));
        let mut summary = learning.run(&mut knowledge, &sources, report)?;
        summary.skipped.extend(unread);
        Ok(Answer { summary })
    }

    /// Finds what is missing or outdated, for a caller that decides where each result is computed.
    ///
    /// The caller's `own` estimators, if there are any, replace the built-in portfolios.
    pub fn plan(self, own: Option<plan::OwnPortfolio>) -> Result<Plan> {
        let Opened { knowledge, learning, sources, unread } = self.open(own)?;
        let mut plan = Plan::new(knowledge, learning, &sources)?;
        plan.summary.skipped.extend(unread);
        Ok(plan)
    }

    fn open(self, own: Option<plan::OwnPortfolio>) -> Result<Opened> {
        let mut learning = self.learning()?;
        let (mut sources, mut unread) = (Vec::new(), Vec::new());
        for table in self.tables {
            let source = table.into_source(self.imputation);
            if let (Ok(source), Some(count)) = (&source, self.derive) {
                sources.extend(source.derived(count, self.seed));
            }
            match (source, self.augment) {
                (Ok(source), Some(max_codes)) => sources.extend(source.augmented(max_codes, self.seed)),
                (Ok(source), None) => sources.push(source),
                (Err(error), _) => unread.push(error.to_string()),
            }
        }
        if let Some(own) = own {
            learning.replace_portfolios(own.name, own.estimators)?;
        }
        Ok(Opened { knowledge: KnowledgeBase::open_or_create(&self.knowledge)?, learning, sources, unread })
    }

    fn learning(&self) -> Result<Learning> {
        if self.portfolios.is_empty() {
            return Err(Error::required("portfolio"));
        }
        self.tables.iter().try_for_each(|table| table.input.check())?;
        ranges::FOLDS.check(self.folds)?;
        ranges::REPEATS.check(self.repeats)?;
        ranges::MAX_ROWS.check(self.max_rows)?;
        ranges::AUGMENT.check(self.augment)?;
        ranges::DERIVE.check(self.derive)?;
        let mut learning = Learning::default();
        learning.portfolios =
            Portfolio::ALL.iter().copied().filter(|portfolio| self.portfolios.contains(portfolio)).collect();
        let settings = &mut learning.settings;
        (settings.scale, settings.imputation, settings.max_rows) =
            (self.scale, self.imputation, self.max_rows);
        (learning.folds, learning.repeats, learning.seed) = (self.folds, self.repeats, self.seed);
        Ok(learning)
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        one_row(self)
    }
}
