//! `compare`: two tables, column by column.

use std::path::PathBuf;

use metakin_api::compare::Request;
use metakin_api::{Input, Target};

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
    /// Treat every column as a feature, and give only the drift
    #[arg(long, conflicts_with_all = ["target", "target_b"])]
    no_target: bool,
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
        let mut options = self.reading.options();
        if self.no_target {
            options.target = Target::Absent;
        }
        let [a, b] = [self.a, self.b].map(|file| Input::file(file).with_options(options.clone()));
        let mut request = Request::new(a, self.target_b.into_iter().fold(b, Input::with_target));
        (request.knowledge, request.portfolio) = (self.recall.knowledge, self.recall.portfolio);
        (request.matching, request.scale, request.seed) =
            (self.pairing.matching, self.scale.scale, context.seed);
        context.print(&request.run(context.listener)?)
    }
}
