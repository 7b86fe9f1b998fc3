//! `hardness`: which rows are hard, or mislabelled.

use metakin_api::hardness::{DEFAULT_BINS, DEFAULT_TOP, Request};
use metakin_api::ranges;

use crate::flags::{Scaling, Table, count};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Also tell how likely each label is wrong, and suggest another
    #[arg(long)]
    suspects: bool,
    /// Also give each row's kDN, N1, N2 and local set size
    #[arg(long)]
    neighbourhood: bool,
    #[command(flatten)]
    scaling: Scaling,
    /// The bins of the histogram
    #[arg(long, value_name = "K", default_value_t = DEFAULT_BINS, value_parser = count(ranges::BINS))]
    bins: usize,
    /// How many rows the text lists
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOP)]
    top: usize,
    #[command(flatten)]
    table: Table,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let mut request = Request::new(self.table.input());
        (request.suspects, request.neighbourhood) = (self.suspects, self.neighbourhood);
        (request.bins, request.top) = (self.bins, self.top);
        (request.scale, request.seed) = (self.scaling.scale, context.seed);
        context.print(&request.run(context.listener)?)
    }
}
