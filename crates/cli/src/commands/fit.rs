//! `fit`: give me the model.

use std::path::PathBuf;

use metakin_api::Measure;
use metakin_api::fit::Request;

use crate::flags::{Recall, Table, one_of};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The model file to write
    #[arg(long, short, value_name = "MODEL.metakin")]
    output: PathBuf,
    /// The learner to fit [default: the winner of a race]
    #[arg(long, value_name = "ID")]
    learner: Option<String>,
    /// What the model should be good at
    #[arg(long, default_value_t, value_parser = one_of::<Measure>(Measure::NAMES))]
    measure: Measure,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    table: Table,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let mut request = Request::new(self.table.input());
        (request.output, request.learner, request.measure) = (Some(self.output), self.learner, self.measure);
        (request.knowledge, request.portfolio, request.seed) =
            (self.recall.knowledge, self.recall.portfolio, context.seed);
        context.print(&request.run(context.listener)?)
    }
}
