//! `knowledge`: look into a knowledge base, or change it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use metakin_core::experience::Known;
use metakin_core::{Experience, Measure};
use metakin_knowledge::{Dataset, Import, KnowledgeBase, export};
use serde_json::{Value, json};

use super::Answered;
use crate::arguments::{one_of, open};
use crate::output::{Answer, Rows, TextTable, counted, csv, one_row, to_json, to_rows, write_whole};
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
    /// Add all that other knowledge bases know
    Merge {
        /// Their files; `shipped` is the one inside the program
        #[arg(required = true)]
        others: Vec<PathBuf>,
    },
    /// Add other people's results as a portfolio
    Import {
        /// An ASlib scenario's folder, or a table of scores
        source: PathBuf,
        /// The portfolio's name [default: that of the source]
        #[arg(long, value_name = "NAME")]
        portfolio: Option<String>,
        /// What the scores count as, where the source does not say
        #[arg(long, default_value_t, value_parser = one_of::<Measure>(Measure::NAMES))]
        measure: Measure,
        /// The scores are errors or costs
        #[arg(long)]
        lower_is_better: bool,
        /// A table of meta-features, with a row for each dataset
        #[arg(long, value_name = "FILE")]
        features: Option<PathBuf>,
    },
    /// Write a portfolio's results for other programs
    Export {
        /// A .csv file for each fold's scores, or else a folder for an ASlib scenario
        destination: PathBuf,
        /// The portfolio [default: standard, or else the first]
        #[arg(long, value_name = "NAME")]
        portfolio: Option<String>,
        /// The measure of an ASlib scenario
        #[arg(long, default_value_t, value_parser = one_of::<Measure>(Measure::NAMES))]
        measure: Measure,
    },
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let changed = || {
            self.knowledge
                .as_deref()
                .context("the shipped knowledge base cannot be changed; name yours with --knowledge")
        };
        match &self.action {
            Action::List => Ok(Box::new(Listing::of(&open(self.knowledge.as_deref())?)?)),
            Action::Merge { others } => {
                let source =
                    |path: &PathBuf| open(Some(&**path).filter(|path| path.exists() || *path != "shipped"));
                let others = others.iter().map(source).collect::<Result<Vec<_>, _>>()?;
                let (mut knowledge, mut datasets) = (KnowledgeBase::open_or_create(changed()?)?, 0);
                for other in others {
                    let change = knowledge.merge(&other)?;
                    session.notes(&change.notes);
                    datasets += change.datasets;
                }
                Ok(Box::new(Changed { verb: "merged", datasets }))
            }
            Action::Import { source, portfolio, measure, lower_is_better, features } => {
                let mut import = Import::default();
                (import.portfolio, import.features) = (portfolio.clone(), features.clone());
                (import.measure, import.lower_is_better) = (*measure, *lower_is_better);
                let change = import.run(source, changed()?)?;
                session.notes(&change.notes);
                Ok(Box::new(Changed { verb: "imported", datasets: change.datasets }))
            }
            Action::Export { destination, portfolio, measure } => {
                let experience = open(self.knowledge.as_deref())?.experience(portfolio.as_deref())?;
                let inputs = Vec::from_iter(self.knowledge.as_deref());
                if destination.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
                    write_whole(destination, &csv(fold_rows(&experience))?, &inputs)?;
                } else {
                    let files = export(&experience, *measure)?;
                    std::fs::create_dir_all(destination).map_err(|error| {
                        anyhow!("{}: cannot make the folder: {error}", destination.display())
                    })?;
                    files.iter().try_for_each(|(name, content)| {
                        write_whole(&destination.join(name), content, &inputs)
                    })?;
                }
                Ok(Box::new(Changed { verb: "exported", datasets: experience.tasks.len() }))
            }
            Action::Remove { names } => {
                KnowledgeBase::open(changed()?)?.remove(names)?;
                Ok(Box::new(Changed { verb: "removed", datasets: BTreeSet::from_iter(names).len() }))
            }
        }
    }
}

/// A row for each fold of each learner on each table. A learner that failed has one, without scores.
fn fold_rows(experience: &Experience) -> Rows<'_> {
    let outcomes = experience
        .tasks
        .iter()
        .flat_map(|known| experience.learners.iter().zip(&known.outcomes).map(move |pair| (known, pair)));
    Box::new(outcomes.flat_map(|(known, (learner, outcome))| {
        let [plain, balanced] = [Measure::Accuracy, Measure::BalancedAccuracy]
            .map(|measure| outcome.as_ref().map_or(&[][..], |scores| scores.of(measure)));
        (0..plain.len().max(balanced.len()).max(1)).map(move |fold| {
            let Known { name, family, .. } = known;
            json!({
                "dataset": name, "family": family, "learner": learner, "fold": fold + 1,
                "accuracy": plain.get(fold), "balanced_accuracy": balanced.get(fold),
            })
        })
    }))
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
        json!({self.verb: self.datasets})
    }

    fn rows(&self) -> Rows<'_> {
        one_row(self.json())
    }
}
