//! `fit`: give me the model.

use std::path::PathBuf;

use metakin_api::Measure;
use metakin_api::fit::{Effort, Request};

use crate::flags::{Recall, ScoredTable, one_of};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The model file to write
    #[arg(long, short, value_name = "MODEL.metakin")]
    output: PathBuf,
    /// The one learner to fit, with any settings, as in boosting:leaves=16 [default: a blend]
    #[arg(long, value_name = "ID")]
    learner: Option<String>,
    /// How much time to spend on a better model; it repeats exactly [default: normal, or no bound with --time-limit]
    #[arg(long, value_parser = one_of::<Effort>(Effort::NAMES))]
    effort: Option<Effort>,
    /// Have the model ready after this long, reading included
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
    /// What the model should be good at [default: accuracy, or for a regression rmse]
    #[arg(long, value_parser = one_of::<Measure>(Measure::NAMES))]
    measure: Option<Measure>,
    /// Leave out what `export` would refuse: columns of free text, and the words of categories
    #[arg(long)]
    exportable: bool,
    /// The model may hold training rows, as kNN does, and levels that one row alone has
    #[arg(long)]
    keep_rows: bool,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    table: ScoredTable,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let mut request = Request::new(self.table.scored_by(self.measure));
        (request.output, request.learner, request.measure) =
            (Some(self.output), self.learner, self.measure.unwrap_or_default());
        (request.knowledge, request.portfolio, request.seed) =
            (self.recall.knowledge, self.recall.portfolio, context.seed);
        (request.effort, request.time_limit, request.exportable) =
            (self.effort, self.time_limit, self.exportable);
        request.keep_rows = self.keep_rows;
        context.print(&request.run(context.listener)?)
    }
}
