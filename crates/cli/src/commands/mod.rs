//! The commands. Each module holds one's flags, and turns them into a request.

mod benchmark;
mod compare;
mod completions;
mod describe;
mod evaluate;
mod explain;
mod export;
mod fit;
mod hardness;
mod inspect;
mod knowledge;
mod learn;
mod predict;
mod recommend;
mod report;
mod similar;

use clap::builder::TypedValueParser;
use clap::{CommandFactory, Parser, Subcommand, value_parser};
use metakin_api::ranges::THREADS;

use crate::output::{Context, Format};

/// Says which model to use for a labelled table, how sure it is, and why; and fits it.
#[derive(Parser)]
#[command(name = "metakin", bin_name = "metakin", version, max_term_width = 110)]
#[command(
    after_help = "Start with:\n  metakin recommend table.csv --target label\n  metakin fit table.csv --target label --output model.metakin\n  metakin predict model.metakin new.csv"
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How to write the result
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "General")]
    pub format: Format,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = thread_count(), help_heading = "General")]
    pub threads: Option<usize>,
    /// The seed of every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 0, help_heading = "General")]
    pub seed: u64,
    /// Show no notes and no progress
    #[arg(long, short, global = true, help_heading = "General")]
    pub quiet: bool,
}

fn thread_count() -> impl TypedValueParser<Value = usize> {
    value_parser!(u16).range(THREADS.least as i64..=THREADS.most as i64).map(usize::from)
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Which learner should I use?
    #[command(after_help = "Example:\n  metakin recommend examples/penguins.csv --target species")]
    Recommend(recommend::Flags),
    /// Give me the model
    #[command(
        after_help = "Example:\n  metakin fit examples/penguins.csv --target species --output penguins.metakin"
    )]
    Fit(Box<fit::Flags>),
    /// What are these rows?
    #[command(
        after_help = "Example:\n  metakin predict penguins.metakin new.csv --keep id --output predictions.csv"
    )]
    Predict(predict::Flags),
    /// How good is the model on these rows, and what does it rest on?
    #[command(after_help = "Example:\n  metakin explain penguins.metakin held_out.csv --output model.html")]
    Explain(explain::Flags),
    /// Run the model elsewhere, in ONNX
    #[command(after_help = "Example:\n  metakin export penguins.metakin --output penguins.onnx")]
    Export(export::Flags),
    /// How was my file read? What is this model?
    #[command(after_help = "Example:\n  metakin inspect survey.xlsx --sheet answers --ignore respondent")]
    Inspect(inspect::Flags),
    /// What is this table like?
    #[command(after_help = "Example:\n  metakin describe tables/*.csv --groups beta --format csv")]
    Describe(describe::Flags),
    /// Which rows are hard, or mislabelled?
    #[command(after_help = "Example:\n  metakin hardness examples/penguins.csv --target species --suspects")]
    Hardness(hardness::Flags),
    /// What does trying every learner say?
    #[command(
        after_help = "Example:\n  metakin benchmark examples/penguins.csv --target species --portfolio paper"
    )]
    Benchmark(benchmark::Flags),
    /// Which known tables are like mine?
    #[command(after_help = "Example:\n  metakin similar examples/penguins.csv --target species --top 10")]
    Similar(similar::Flags),
    /// How do two tables differ? Which columns have drifted?
    #[command(after_help = "Example:\n  metakin compare spring.csv autumn.csv --target outcome")]
    Compare(compare::Flags),
    /// All of it, with plots, on one page
    #[command(
        after_help = "Example:\n  metakin report examples/penguins.csv --target species --output penguins.html"
    )]
    Report(report::Flags),
    /// Learn from my own tables
    #[command(after_help = "Example:\n  metakin learn tables/ --knowledge mine.sqlite")]
    Learn(learn::Flags),
    /// What does it know?
    #[command(after_help = "Example:\n  metakin knowledge list --knowledge mine.sqlite")]
    Knowledge(knowledge::Flags),
    /// How good is each selector?
    #[command(after_help = "Example:\n  metakin evaluate --measure balanced-accuracy")]
    Evaluate(evaluate::Flags),
    /// Complete commands and flags in my shell
    #[command(after_help = "Example:\n  source <(metakin completions bash)")]
    Completions(completions::Flags),
}

impl Command {
    pub(crate) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        match self {
            Self::Recommend(flags) => flags.run(context),
            Self::Fit(flags) => flags.run(context),
            Self::Predict(flags) => flags.run(context),
            Self::Explain(flags) => flags.run(context),
            Self::Export(flags) => flags.run(context),
            Self::Inspect(flags) => flags.run(context),
            Self::Describe(flags) => flags.run(context),
            Self::Hardness(flags) => flags.run(context),
            Self::Benchmark(flags) => flags.run(context),
            Self::Similar(flags) => flags.run(context),
            Self::Compare(flags) => flags.run(context),
            Self::Report(flags) => flags.run(context),
            Self::Learn(flags) => flags.run(context),
            Self::Knowledge(flags) => flags.run(context),
            Self::Evaluate(flags) => flags.run(context),
            Self::Completions(flags) => flags.run(Arguments::command(), context),
        }
    }
}
