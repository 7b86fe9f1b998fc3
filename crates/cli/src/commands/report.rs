//! `report`: all of it, with plots, on one page.

use std::path::PathBuf;

use metakin_api::Destination;
use metakin_api::report::Request;

use super::recommend;
use crate::output::Context;
use crate::page;
use crate::text::{Written, verdict};

#[derive(clap::Args)]
#[group(id = "report")]
pub(crate) struct Flags {
    /// The page to write
    #[arg(long, short, value_name = "PAGE.html")]
    output: PathBuf,
    #[command(flatten)]
    advice: recommend::Flags,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let advice = self.advice.request(context.seed);
        let destination = Destination::new(&self.output, &advice.files())?.check()?;
        let report = Request::from(advice).run(context.listener)?;
        destination.write(page::render(&report).as_bytes())?;
        context.print(&Written::new(&self.output, verdict(&report.advice.recommendation)))
    }
}
