//! `fit`: give me the model.

use std::path::PathBuf;

use metakin_api::fit::{Effort, Request};
use metakin_api::{Measure, ranges};

use crate::flags::{Recall, ScoredTable, count, one_of};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The model file to write
    #[arg(long, short, value_name = "MODEL.metakin")]
    output: PathBuf,
    /// The one learner to fit, with any settings, as in boosting:leaves=16; additive can be read in full [default: a blend]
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
    /// A file for the out-of-fold predictions of the training rows, laid out as those of `predict`
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    table: ScoredTable,
    #[command(flatten)]
    demands: Demands,
    #[command(flatten)]
    budgets: Budgets,
}

/// What the table and the model may cost.
#[derive(clap::Args)]
#[command(next_help_heading = "Budgets")]
struct Budgets {
    /// Learn from a random sample of this many rows, drawn as the file is read
    #[arg(long, value_name = "N", value_parser = count(ranges::MAX_ROWS))]
    max_rows: Option<usize>,
    /// Prune the model until its file has at most this size, as in 500kB or 2MB
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    max_size: Option<u64>,
    /// Prune the model until one row takes at most this long on this machine, as in 100us or 2ms
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    max_predict_time: Option<std::time::Duration>,
}

/// What is asked of the model beyond a good score.
#[derive(clap::Args)]
#[command(next_help_heading = "Decisions, losses and constraints")]
struct Demands {
    /// Predict the class of interest above this probability
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    /// Missing a row of the class of interest costs C false alarms; the threshold follows from that
    #[arg(long, value_name = "C")]
    miss_cost: Option<f64>,
    /// Set the threshold to find this share of the class of interest, as in 0.8
    #[arg(long, value_name = "SHARE")]
    recall: Option<f64>,
    /// Set the threshold so that this share of the rows above it are of the class of interest
    #[arg(long, value_name = "SHARE")]
    precision: Option<f64>,
    /// Predict this quantile, as in 0.9, by the pinball loss
    #[arg(long, value_name = "Q")]
    quantile: Option<f64>,
    /// The column that the target is proportional to, such as the years insured [default measure: poisson]
    #[arg(long, value_name = "COLUMN")]
    exposure: Option<String>,
    /// Columns with which the prediction, or the probability of the class of interest, never falls
    #[arg(long, value_name = "COLUMNS")]
    increasing: Vec<String>,
    /// Columns with which it never rises
    #[arg(long, value_name = "COLUMNS")]
    decreasing: Vec<String>,
}

impl Demands {
    fn add_to(self, request: &mut Request) {
        (request.threshold, request.recall, request.precision) =
            (self.threshold, self.recall, self.precision);
        (request.miss_cost, request.quantile) = (self.miss_cost, self.quantile);
        let preparation = &mut request.input.options.preparation;
        (preparation.exposure, preparation.increasing, preparation.decreasing) =
            (self.exposure, self.increasing, self.decreasing);
    }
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
        (request.keep_rows, request.predictions) = (self.keep_rows, self.predictions);
        (request.max_rows, request.max_size) = (self.budgets.max_rows, self.budgets.max_size);
        request.max_predict_time = self.budgets.max_predict_time.map(|own| own.as_secs_f64());
        self.demands.add_to(&mut request);
        context.print(&request.run(context.listener)?)
    }
}
