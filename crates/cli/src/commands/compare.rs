//! `compare`: two tables, column by column.

use std::path::PathBuf;

use metakin_api::Input;
use metakin_api::compare::Request;

use crate::flags::{KnownScale, Pairing, Reading, Recall};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The first table
    a: PathBuf,
    /// The second table
    b: PathBuf,
    /// The second table's target, if it is not that of --target
    #[arg(long, value_name = "COLUMN")]
    target_b: Option<String>,
    #[command(flatten)]
    pairing: Pairing,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    scale: KnownScale,
    #[command(flatten)]
    reading: Reading,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let [a, b] = [self.a, self.b].map(|file| Input::file(file).with_options(self.reading.options()));
        let mut request = Request::new(a, self.target_b.into_iter().fold(b, Input::with_target));
        (request.knowledge, request.portfolio) = (self.recall.knowledge, self.recall.portfolio);
        (request.matching, request.scale, request.seed) =
            (self.pairing.matching, self.scale.scale, context.seed);
        context.print(&request.run(context.listener)?)
    }
}
