//! `knowledge list`: what a knowledge base holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use metakin_core::data::TaskKind;
use metakin_knowledge::Dataset;
use serde::Serialize;

use crate::error::Result;
use crate::recall;
use crate::tabular::{Rows, Tabular, to_rows};

/// Lists the known tables and the portfolios.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct List {
    /// The knowledge base.
    pub knowledge: Option<PathBuf>,
    /// Which of the shipped ones, if it names none.
    pub task: TaskKind,
}

/// What a knowledge base holds.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// The version of the stored format.
    pub format: i64,
    /// Each portfolio's learners.
    pub portfolios: BTreeMap<String, Vec<String>>,
    /// How many results an earlier or later release made by another algorithm.
    pub outdated_results: usize,
    /// The known tables.
    pub datasets: Vec<Dataset>,
}

impl List {
    /// The request for this knowledge base.
    pub fn new(knowledge: Option<PathBuf>) -> Self {
        Self { knowledge, task: TaskKind::default() }
    }

    /// Reads the knowledge base.
    pub fn run(self) -> Result<Listing> {
        let knowledge = recall::open(self.knowledge.as_deref(), self.task)?;
        let records = knowledge.records()?;
        Ok(Listing {
            format: metakin_knowledge::FORMAT,
            portfolios: knowledge.portfolios()?,
            outdated_results: records.values().flatten().filter(|record| !record.recipe.is_current()).count(),
            datasets: knowledge.datasets()?,
        })
    }
}

impl Tabular for Listing {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.datasets)
    }
}
