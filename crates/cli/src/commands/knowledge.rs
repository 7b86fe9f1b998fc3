//! `knowledge`: look into a knowledge base, or change it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Context;
use metakin_knowledge::{Dataset, KnowledgeBase};
use serde_json::Value;

use super::Answered;
use crate::arguments::open;
use crate::output::{Answer, Rows, TextTable, counted, one_row, to_json, to_rows};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The knowledge base [default: the shipped one, which cannot be changed]
    #[arg(long, global = true, value_name = "FILE")]
    knowledge: Option<PathBuf>,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the known tables
    List,
    /// Forget tables and all their results
    Remove {
        /// The tables, as `list` names them
        #[arg(required = true)]
        names: Vec<String>,
    },
}

impl Flags {
    pub(super) fn run(&self, _: &Session) -> Answered {
        let changed = || {
            self.knowledge
                .as_deref()
                .context("the shipped knowledge base cannot be changed; name yours with --knowledge")
        };
        match &self.action {
            Action::List => Ok(Box::new(Listing::of(&open(self.knowledge.as_deref())?)?)),
            Action::Remove { names } => {
                KnowledgeBase::open(changed()?)?.remove(names)?;
                Ok(Box::new(Changed { verb: "removed", datasets: BTreeSet::from_iter(names).len() }))
            }
        }
    }
}

#[derive(serde::Serialize)]
struct Listing {
    format: i64,
    portfolios: BTreeMap<String, Vec<String>>,
    /// How many results an earlier or later release made by another algorithm.
    outdated_results: usize,
    datasets: Vec<Dataset>,
}

impl Listing {
    fn of(knowledge: &KnowledgeBase) -> metakin_knowledge::Result<Self> {
        let records = knowledge.records()?;
        Ok(Self {
            format: metakin_knowledge::FORMAT,
            portfolios: knowledge.portfolios()?,
            outdated_results: records.values().flatten().filter(|record| !record.recipe.is_current()).count(),
            datasets: knowledge.datasets()?,
        })
    }
}

impl Answer for Listing {
    fn text(&self) -> String {
        let mut table = TextTable::new(&["table", "family", ">rows", ">columns", ">classes", "source"]);
        for dataset in &self.datasets {
            let [rows, columns, classes] = [dataset.rows, dataset.columns, dataset.classes]
                .map(|count| count.map_or("-".to_owned(), |count| count.to_string()));
            table.row([
                dataset.name.clone(),
                dataset.family.clone(),
                rows,
                columns,
                classes,
                dataset.source.clone(),
            ]);
        }
        let families: BTreeSet<&str> = self.datasets.iter().map(|dataset| &*dataset.family).collect();
        let mut text = format!(
            "{table}\n{} in {}.\n",
            counted(self.datasets.len(), "table"),
            counted(families.len(), "family")
        );
        for (name, learners) in &self.portfolios {
            text += &format!("Portfolio '{name}': {}.\n", counted(learners.len(), "learner"));
        }
        if self.outdated_results > 0 {
            text += &format!(
                "{} of another revision; `learn` refreshes them.\n",
                counted(self.outdated_results, "result")
            );
        }
        text
    }

    fn json(&self) -> Value {
        to_json(self)
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.datasets)
    }
}

struct Changed {
    verb: &'static str,
    datasets: usize,
}

impl Answer for Changed {
    fn text(&self) -> String {
        format!("{} {}.", counted(self.datasets, "table"), self.verb)
    }

    fn json(&self) -> Value {
        serde_json::json!({self.verb: self.datasets})
    }

    fn rows(&self) -> Rows<'_> {
        one_row(self.json())
    }
}
