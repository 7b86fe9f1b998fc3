//! `recommend`: which learner to use.

use metakin_api::Selector;
use metakin_api::recommend::Request;

use crate::flags::{Judging, KnownScale, Pairing, Recall, ScoredTable, one_of};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Cross-validate the shortlist on the full table, and rank it by that
    #[arg(long)]
    race: bool,
    /// How to choose [default: the one that `evaluate` marks]
    #[arg(long, value_name = "NAME", value_parser = one_of::<Selector>(Selector::NAMES))]
    selector: Option<Selector>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    pairing: Pairing,
    #[command(flatten)]
    scale: KnownScale,
    #[command(flatten)]
    table: ScoredTable,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        context.print(&self.request(context.seed).run(context.listener)?)
    }

    pub(super) fn request(self, seed: u64) -> Request {
        let mut request = Request::new(self.table.scored_by(self.judging.measure));
        (request.race, request.selector) = (self.race, self.selector);
        (request.measure, request.t_test) = (self.judging.measure.unwrap_or_default(), self.judging.t_test);
        (request.knowledge, request.portfolio) = (self.recall.knowledge, self.recall.portfolio);
        (request.matching, request.scale, request.seed) = (self.pairing.matching, self.scale.scale, seed);
        request
    }
}
