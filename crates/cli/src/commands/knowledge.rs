//! `knowledge`: look into a knowledge base, or change it.

use std::path::PathBuf;

use metakin_api::knowledge::{Export, Import, List, Merge, Remove};
use metakin_api::{Measure, TaskKind};

use crate::flags::one_of;
use crate::output::Context;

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
    List {
        /// Which of the shipped knowledge bases
        #[arg(long, default_value_t, value_parser = one_of::<TaskKind>(TaskKind::NAMES))]
        task: TaskKind,
    },
    /// Forget tables and all their results
    Remove {
        /// The tables, as `list` names them
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Add all that other knowledge bases know
    Merge {
        /// Their files; `shipped`, `shipped-regression` and `shipped-tuned` are those inside the program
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
        /// The kind of the known tables [default: that of the measure, or of the knowledge base]
        #[arg(long, value_parser = one_of::<TaskKind>(TaskKind::NAMES))]
        task: Option<TaskKind>,
        /// The measure of an ASlib scenario
        #[arg(long, default_value_t, value_parser = one_of::<Measure>(Measure::NAMES))]
        measure: Measure,
    },
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let changed = match self.action {
            Action::List { task } => {
                let mut request = List::new(self.knowledge);
                request.task = task;
                return context.print(&request.run()?);
            }
            Action::Remove { names } => Remove::new(self.knowledge, names).run(),
            Action::Merge { others } => Merge::new(self.knowledge, others).run(context.listener),
            Action::Import { source, portfolio, measure, lower_is_better, features } => {
                let mut request = Import::new(self.knowledge, source);
                (request.portfolio, request.features) = (portfolio, features);
                (request.measure, request.lower_is_better) = (measure, lower_is_better);
                request.run(context.listener)
            }
            Action::Export { destination, portfolio, task, measure } => {
                let mut request = Export::new(self.knowledge, destination);
                (request.portfolio, request.task, request.measure) = (portfolio, task, measure);
                request.run()
            }
        };
        context.print(&changed?)
    }
}
