//! The commands. Each module holds one's flags, its work and its answer.

mod benchmark;
mod catalogue;
mod columns;
mod compare;
mod completions;
mod describe;
mod evaluate;
mod goodness;
mod hardness;
pub(crate) mod inspect;
mod knowledge;
mod learn;
mod predictions;
pub(crate) mod recommend;
mod report;
mod similar;

pub use learn::Lesson;

use clap::Subcommand;
use metakin_core::Task;

use crate::output::{Answer, counted, escape_controls};
use crate::session::Session;

type Answered = anyhow::Result<Box<dyn Answer>>;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Which classifier should I use?
    #[command(after_help = "Example:\n  metakin recommend examples/penguins.csv --target species")]
    Recommend(recommend::Flags),
    /// How was my file read?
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
    /// How do two tables differ?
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
    pub(crate) fn run(&self, session: &Session) -> Answered {
        match self {
            Self::Recommend(flags) => flags.run(session),
            Self::Inspect(flags) => flags.run(session),
            Self::Describe(flags) => flags.run(session),
            Self::Hardness(flags) => flags.run(session),
            Self::Benchmark(flags) => flags.run(session),
            Self::Similar(flags) => flags.run(session),
            Self::Compare(flags) => flags.run(session),
            Self::Report(flags) => flags.run(session),
            Self::Learn(flags) => flags.run(session),
            Self::Knowledge(flags) => flags.run(session),
            Self::Evaluate(flags) => flags.run(session),
            Self::Completions(flags) => flags.run(),
        }
    }
}

/// Why a command that went on past bad files has failed all the same.
fn skipped_files(reasons: &[String]) -> Option<String> {
    Some(format!("{} skipped, the first being {}", counted(reasons.len(), "file"), reasons.first()?))
}

/// A result, with the task that it is about.
#[derive(serde::Serialize)]
struct About<T> {
    #[serde(skip)]
    headline: String,
    target: Option<String>,
    #[serde(flatten)]
    result: T,
}

impl<T> About<T> {
    fn new(task: &Task, result: T) -> Self {
        let size =
            format!("{}, {}", counted(task.n_rows(), "row"), counted(task.features().len(), "feature"));
        let headline = match task.target() {
            Some(target) => {
                format!("{size}, {} in '{}'", counted(task.n_classes(), "class"), escape_controls(target))
            }
            None => size,
        };
        Self { headline, target: task.target().map(str::to_owned), result }
    }
}
