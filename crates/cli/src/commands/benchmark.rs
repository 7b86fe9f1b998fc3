//! `benchmark`: cross-validate every learner.

use metakin_api::benchmark::Request;
use metakin_api::{Portfolio, ranges};

use crate::flags::{Folds, Judging, ScoredTable, count, one_of};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The learners to try
    #[arg(long, default_value_t, value_parser = one_of::<Portfolio>(Portfolio::NAMES))]
    portfolio: Portfolio,
    /// Only these learners, separated by commas; each may have settings, as in extra_trees:min_leaf=3
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    learners: Vec<String>,
    #[command(flatten)]
    folds: Folds,
    #[command(flatten)]
    judging: Judging,
    /// Use a stratified sample of at most this many rows [default: all rows]
    #[arg(long, value_name = "N", value_parser = count(ranges::MAX_ROWS))]
    max_rows: Option<usize>,
    /// Give each row's fold and out-of-fold predictions in place of the scores
    #[arg(long)]
    predictions: bool,
    /// Show the time of one fit, and of predicting one fold
    #[arg(long, conflicts_with = "predictions")]
    timings: bool,
    #[command(flatten)]
    table: ScoredTable,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let mut request = Request::new(self.table.scored_by(self.judging.measure));
        (request.portfolio, request.learners) = (self.portfolio, self.learners);
        (request.folds, request.repeats) = (self.folds.folds, self.folds.repeats);
        (request.measure, request.t_test) = (self.judging.measure.unwrap_or_default(), self.judging.t_test);
        (request.max_rows, request.timings, request.seed) = (self.max_rows, self.timings, context.seed);
        if self.predictions {
            return context.print(&request.predictions(context.listener)?);
        }
        context.print(&request.run(context.listener)?)
    }
}
