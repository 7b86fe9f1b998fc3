//! `learn`: add tables to a knowledge base.

use std::path::PathBuf;

use metakin_core::{Portfolio, Settings};
use metakin_knowledge::{KnowledgeBase, Learning, Source, Summary, sources};
use serde_json::Value;

use super::Answered;
use crate::arguments::{Folds, Reading, Scaling, count, one_of};
use crate::output::{Answer, Rows, counted, one_row, to_json};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A folder of tables, or a CSV with the columns file and, if wanted, target, ignore, missing, family, source
    #[arg(value_name = "FOLDER_OR_MANIFEST")]
    tables: PathBuf,
    /// The knowledge base to make or to bring up to date
    #[arg(long, value_name = "FILE")]
    knowledge: PathBuf,
    /// The learners to score; several portfolios are separated by commas
    #[arg(long = "portfolio", value_name = "NAMES", value_delimiter = ',', default_values_t = [Portfolio::default()])]
    #[arg(value_parser = one_of::<Portfolio>(Portfolio::NAMES))]
    portfolios: Vec<Portfolio>,
    #[command(flatten)]
    folds: Folds,
    /// Use a stratified sample of at most this many rows of each table
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_rows, value_parser = count(10, u64::MAX))]
    max_rows: usize,
    /// Also learn binary tasks made from each table: each missing-value policy with up to this many divisions of
    /// the classes
    #[arg(long, value_name = "CODES", num_args = 0..=1, require_equals = true, default_missing_value = "7")]
    #[arg(value_parser = count(1, 1000))]
    augment: Option<usize>,
    #[command(flatten)]
    scaling: Scaling,
    #[command(flatten)]
    reading: Reading,
}

/// What a `learn` command asks for.
pub struct Lesson {
    /// What to learn about each table.
    pub learning: Learning,
    /// The folder or manifest.
    pub tables: PathBuf,
    /// How to read its tables.
    pub options: metakin_read::Options,
    /// The knowledge base.
    pub knowledge: PathBuf,
    augment: Option<usize>,
}

impl Lesson {
    /// These tables, and the tasks that `--augment` makes from them.
    pub fn expand(&self, sources: Vec<Source>) -> Vec<Source> {
        let Some(max_codes) = self.augment else { return sources };
        sources.iter().flat_map(|source| source.augmented(max_codes, self.learning.seed)).collect()
    }
}

impl Flags {
    pub(crate) fn lesson(&self, seed: u64) -> Lesson {
        let mut learning = Learning::default();
        learning.portfolios =
            Portfolio::ALL.iter().copied().filter(|portfolio| self.portfolios.contains(portfolio)).collect();
        let settings = &mut learning.settings;
        (settings.scale, settings.imputation, settings.max_rows) =
            (self.scaling.scale, self.reading.impute, self.max_rows);
        (learning.folds, learning.repeats, learning.seed) = (self.folds.folds, self.folds.repeats, seed);
        Lesson {
            learning,
            tables: self.tables.clone(),
            options: self.reading.options(),
            knowledge: self.knowledge.clone(),
            augment: self.augment,
        }
    }

    pub(super) fn run(&self, session: &Session) -> Answered {
        let lesson = self.lesson(session.seed);
        let (sources, mut knowledge) = (
            lesson.expand(sources(&lesson.tables, &lesson.options)?),
            KnowledgeBase::open_or_create(&lesson.knowledge)?,
        );
        Ok(Box::new(
            lesson
                .learning
                .run(&mut knowledge, &sources, |reason| session.note(&format!("skipped {reason}")))?,
        ))
    }
}

impl Answer for Summary {
    fn text(&self) -> String {
        let (tables, computed) = (counted(self.datasets, "table"), counted(self.computed, "result"));
        format!("{tables}: {computed} computed, {} up to date already.", self.up_to_date)
    }

    fn json(&self) -> Value {
        to_json(self)
    }

    fn rows(&self) -> Rows<'_> {
        one_row(self.json())
    }

    fn failure(&self) -> Option<String> {
        super::skipped_files(&self.skipped)
    }
}
