//! The flags that several commands share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, value_parser};
use metakin_core::dissimilarity::Matching;
use metakin_core::experience::Experience;
use metakin_core::selectors::Tuning;
use metakin_core::significance::TTest;
use metakin_core::{Imputation, Measure, Preparation, Scale};
use metakin_knowledge::KnowledgeBase;
use metakin_read::{DateOrder, DecimalMark, Limits, Options, Target};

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
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = "General")]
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

/// How to read a table.
#[derive(Args, Clone)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// The column of labels [default: what the format declares, else the last column]
    #[arg(long, short, value_name = "COLUMN")]
    pub target: Option<String>,
    /// Columns that are no features, separated by commas
    #[arg(long, value_name = "COLUMNS")]
    ignore: Vec<String>,
    /// Columns to use although they are constant or look like identifiers
    #[arg(long, value_name = "COLUMNS", hide_short_help = true)]
    keep: Vec<String>,
    /// Columns to read as categories
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,
    /// Columns to read as numbers; other cells in them are missing
    #[arg(long, value_name = "COLUMNS", hide_short_help = true)]
    numeric: Vec<String>,
    /// Cells that mean "missing" besides the usual ones, separated by commas
    #[arg(long, value_name = "CELLS", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Cells that are values although they usually mean "missing", such as NA
    #[arg(long, value_name = "CELLS", hide_short_help = true)]
    not_missing: Vec<String>,
    /// What becomes of missing values: the mean and a level of their own, the mean and the mode, or no such columns
    #[arg(long, value_name = "POLICY", default_value_t, value_parser = one_of::<Imputation>(Imputation::NAMES), hide_short_help = true)]
    pub impute: Imputation,
    /// A character, or comma, semicolon, tab, pipe or space
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter, hide_short_help = true)]
    delimiter: Option<u8>,
    /// The first row is data
    #[arg(long, hide_short_help = true)]
    no_header: bool,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header", hide_short_help = true)]
    header: bool,
    /// The encoding of text, such as utf-16 or windows-1250
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    encoding: Option<String>,
    /// The sheet of a workbook, by name or position
    #[arg(long, value_name = "SHEET", hide_short_help = true)]
    sheet: Option<String>,
    /// The decimal mark in numbers such as 1,234 and 1.234
    #[arg(long, value_name = "MARK", value_parser = one_of::<DecimalMark>(DecimalMark::NAMES), hide_short_help = true)]
    decimal: Option<DecimalMark>,
    /// The order in dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(DateOrder::NAMES), hide_short_help = true)]
    dates: Option<DateOrder>,
    /// Labels that differ only in letter case are different classes
    #[arg(long, hide_short_help = true)]
    case_sensitive: bool,
    /// Refuse a table with more cells
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_cells, hide_short_help = true)]
    max_cells: usize,
    /// Refuse a table with more columns
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_columns, hide_short_help = true)]
    max_columns: usize,
    /// Refuse a target with more classes
    #[arg(long, value_name = "N", default_value_t = Preparation::default().max_classes, hide_short_help = true)]
    max_classes: usize,
    /// Refuse a longer line
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_line_bytes, value_parser = count(1, 1 << 31), hide_short_help = true)]
    max_line_bytes: usize,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        b"tab" | b"\\t" => Ok(b'\t'),
        b"pipe" => Ok(b'|'),
        b"space" | b"spaces" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or comma, semicolon, tab, pipe or space"),
    }
}

impl Reading {
    pub(crate) fn options(&self) -> Options {
        // A cell may hold a comma itself, so an entry counts both whole and in parts.
        let cells = |entries: &[String]| {
            entries.iter().flat_map(|entry| entry.split(',').chain([&**entry])).map(str::to_owned).collect()
        };
        let mut options = Options::default();
        options.target = self.target.clone().map_or(Target::Default, Target::Named);
        options.ignore.clone_from(&self.ignore);
        options.categorical.clone_from(&self.categorical);
        options.numeric.clone_from(&self.numeric);
        (options.missing, options.not_missing) = (cells(&self.missing), cells(&self.not_missing));
        options.header = (self.header || self.no_header).then_some(self.header);
        (options.encoding, options.sheet) = (self.encoding.clone(), self.sheet.clone());
        (options.delimiter, options.decimal, options.dates) = (self.delimiter, self.decimal, self.dates);
        options.case_sensitive = self.case_sensitive;
        options.limits.max_cells = self.max_cells;
        options.limits.max_columns = self.max_columns;
        options.limits.max_line_bytes = self.max_line_bytes;
        options.preparation.keep.clone_from(&self.keep);
        options.preparation.imputation = self.impute;
        options.preparation.max_classes = self.max_classes;
        options
    }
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

impl Pairing {
    pub(crate) fn tuning(&self, seed: u64) -> Tuning {
        let mut tuning = Tuning::default();
        (tuning.matching, tuning.seed) = (self.matching, seed);
        tuning
    }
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
