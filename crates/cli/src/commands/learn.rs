//! `learn`: add tables to a knowledge base.

use std::path::PathBuf;

use metakin_api::learn::{Request, tables_in};
use metakin_api::{Portfolio, ranges};

use crate::flags::{Folds, Reading, Scaling, count, one_of};
use crate::output::{Context, fail_if_skipped};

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
    #[arg(long, value_name = "N", default_value_t = Request::new(Vec::new(), "").max_rows)]
    #[arg(value_parser = count(ranges::MAX_ROWS))]
    max_rows: usize,
    /// Also learn binary tasks made from each table: each missing-value policy with up to this many divisions of
    /// the classes
    #[arg(long, value_name = "CODES", num_args = 0..=1, require_equals = true, default_missing_value = "7")]
    #[arg(value_parser = count(ranges::AUGMENT))]
    augment: Option<usize>,
    /// Also learn up to this many tasks derived from each table: with other columns as the target, subsets of its
    /// classes, rows and columns, or a generated target
    #[arg(long, value_name = "TASKS", value_parser = count(ranges::DERIVE))]
    derive: Option<usize>,
    #[command(flatten)]
    scaling: Scaling,
    #[command(flatten)]
    reading: Reading,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let mut request = Request::new(tables_in(&self.tables, &self.reading.options())?, self.knowledge);
        (request.portfolios, request.max_rows, request.augment) =
            (self.portfolios, self.max_rows, self.augment);
        (request.folds, request.repeats, request.seed) = (self.folds.folds, self.folds.repeats, context.seed);
        (request.scale, request.imputation) = (self.scaling.scale, self.reading.impute);
        request.derive = self.derive;
        let answer = request.run(context.listener)?;
        context.print(&answer)?;
        fail_if_skipped(&answer.summary.skipped)
    }
}
