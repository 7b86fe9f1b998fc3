//! `inspect`: how a file was read, or what a model is.

use metakin_api::inspect::Request;
use metakin_api::model::{Model, is_model_file};

use crate::flags::Table;
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    #[command(flatten)]
    table: Table,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let input = self.table.input();
        match input.path().filter(|path| is_model_file(path)) {
            Some(path) => context.print(&Model::load(path)?.inspect()),
            None => context.print(&Request::new(input).run(context.listener)?),
        }
    }
}
