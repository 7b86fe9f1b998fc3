//! `similar`: the nearest known tables.

use metakin_api::similar::{Request, default_top};
use metakin_api::{Measure, ranges};

use crate::flags::{KnownScale, Pairing, Recall, Table, count, one_of};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How many tables to list
    #[arg(long, value_name = "N", default_value_t = default_top(), value_parser = count(ranges::NEIGHBOURS))]
    top: usize,
    /// List several tables of one family, and not just its nearest
    #[arg(long)]
    whole_families: bool,
    /// The measure by which a learner wins [default: accuracy, or for a regression rmse]
    #[arg(long, value_parser = one_of::<Measure>(Measure::NAMES))]
    measure: Option<Measure>,
    #[command(flatten)]
    pairing: Pairing,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    scale: KnownScale,
    #[command(flatten)]
    table: Table,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let mut request = Request::new(self.table.scored_by(self.measure));
        (request.top, request.measure) = (self.top, self.measure.unwrap_or_default());
        request.whole_families = self.whole_families;
        (request.knowledge, request.portfolio) = (self.recall.knowledge, self.recall.portfolio);
        (request.matching, request.scale, request.seed) =
            (self.pairing.matching, self.scale.scale, context.seed);
        context.print(&request.run(context.listener)?)
    }
}
