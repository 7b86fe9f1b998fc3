//! The flags that several commands share.

mod reading;

pub(crate) use reading::Reading;

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, value_parser};
use metakin_core::{Experience, Matching, Measure, Scale, TTest};
use metakin_knowledge::KnowledgeBase;

use crate::commands::Command;
use crate::output::Format;

/// Says which classifier to use for a labelled table, how sure it is, and why.
#[derive(Parser)]
#[command(name = "metakin", bin_name = "metakin", version, max_term_width = 110)]
#[command(after_help = "Start with:\n  metakin recommend table.csv --target label")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// How to write the result
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "General")]
    pub format: Format,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = value_parser!(u16).range(1..=1024), help_heading = "General")]
    pub threads: Option<u16>,
    /// The seed of every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 0, help_heading = "General")]
    pub seed: u64,
    /// Show no notes and no progress
    #[arg(long, short, global = true, help_heading = "General")]
    pub quiet: bool,
}

/// Parses one of the names of an enumeration, and lists them in the help.
pub(crate) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = metakin_core::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

/// Parses a count from `least` to `most`.
pub(crate) fn count(least: u64, most: u64) -> impl TypedValueParser<Value = usize> {
    value_parser!(u64).range(least..=most).map(|count| count as usize)
}

/// One table, and how to read it.
#[derive(Args)]
pub(crate) struct Input {
    /// The table; - is standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub(crate) struct Scaling {
    /// Whether numbers are scaled to 0…1 before distances and statistics are taken
    #[arg(long, default_value_t, value_parser = one_of::<Scale>(Scale::NAMES))]
    pub scale: Scale,
}

/// `--scale` where a table is compared with known ones.
#[derive(Args)]
pub(crate) struct KnownScale {
    /// The scale of meta-features; that of the knowledge base takes precedence
    #[arg(long, value_parser = one_of::<Scale>(Scale::NAMES), hide_short_help = true)]
    scale: Option<Scale>,
}

impl KnownScale {
    pub(crate) fn note(&self, experience: &Experience) -> Option<String> {
        let overruled = experience
            .settings
            .values()
            .any(|settings| self.scale.is_some_and(|scale| scale != settings.scale));
        overruled.then(|| {
            "--scale has no effect: tables are scaled as the known ones were, so that they compare".to_owned()
        })
    }
}

/// How learners are judged.
#[derive(Args)]
pub(crate) struct Judging {
    /// What a learner should be good at
    #[arg(long, default_value_t, value_parser = one_of::<Measure>(Measure::NAMES))]
    pub measure: Measure,
    /// The test of differences between learners, from which meta-labels follow
    #[arg(long, value_name = "TEST", default_value_t, value_parser = one_of::<TTest>(TTest::NAMES))]
    pub t_test: TTest,
}

#[derive(Args)]
pub(crate) struct Pairing {
    /// How the dissimilarity pairs columns
    #[arg(long, default_value_t, value_parser = one_of::<Matching>(Matching::NAMES))]
    pub matching: Matching,
}

/// The folds of cross-validation.
#[derive(Args)]
pub(crate) struct Folds {
    /// The folds of one repeat [default: the portfolio's]
    #[arg(long, value_name = "K", value_parser = count(2, 100_000))]
    pub folds: Option<usize>,
    /// How often the rows are dealt anew [default: the portfolio's]
    #[arg(long, value_name = "R", value_parser = count(1, 1000))]
    pub repeats: Option<usize>,
}

/// Where experience comes from.
#[derive(Args)]
pub(crate) struct Recall {
    /// The knowledge base [default: the shipped one]
    #[arg(long, value_name = "FILE")]
    pub knowledge: Option<PathBuf>,
    /// The learners to choose among: standard, paper, or another that the knowledge base holds
    #[arg(long, value_name = "NAME")]
    portfolio: Option<String>,
}

impl Recall {
    pub(crate) fn experience(&self) -> metakin_knowledge::Result<Experience> {
        open(self.knowledge.as_deref())?.experience(self.portfolio.as_deref())
    }
}

/// The knowledge base at this path, or the shipped one.
pub(crate) fn open(path: Option<&std::path::Path>) -> metakin_knowledge::Result<KnowledgeBase> {
    path.map_or_else(KnowledgeBase::shipped, KnowledgeBase::open)
}
