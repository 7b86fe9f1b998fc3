//! `inspect`: how a file was read.

use metakin_api::inspect::Request;

use crate::flags::Table;
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    #[command(flatten)]
    table: Table,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        context.print(&Request::new(self.table.input()).run(context.listener)?)
    }
}
