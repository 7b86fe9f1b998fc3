//! Groups of flags on scaling, scoring and experience.

use std::path::PathBuf;

use clap::Args;
use metakin_api::{Matching, Measure, Scale, TTest, ranges};

use super::parsers::{count, one_of};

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
    pub scale: Option<Scale>,
}

/// How learners are judged.
#[derive(Args)]
pub(crate) struct Judging {
    /// What a learner should be good at [default: accuracy, or for a regression rmse]
    #[arg(long, value_parser = one_of::<Measure>(Measure::NAMES))]
    pub measure: Option<Measure>,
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
    #[arg(long, value_name = "K", value_parser = count(ranges::FOLDS))]
    pub folds: Option<usize>,
    /// How often the rows are dealt anew [default: the portfolio's]
    #[arg(long, value_name = "R", value_parser = count(ranges::REPEATS))]
    pub repeats: Option<usize>,
}

/// Where experience comes from.
#[derive(Args)]
pub(crate) struct Recall {
    /// The knowledge base [default: the shipped one]
    #[arg(long, value_name = "FILE")]
    pub knowledge: Option<PathBuf>,
    /// The learners to choose among: standard, paper, tuned (the default of `fit`), or another that the knowledge
    /// base holds
    #[arg(long, value_name = "NAME")]
    pub portfolio: Option<String>,
}
