//! `evaluate`: how good each selector is.

use metakin_api::evaluate::goodness::{self, Distance};
use metakin_api::evaluate::{Request, default_folds};
use metakin_api::{Selector, TaskKind, ranges};

use crate::flags::{Judging, Pairing, Recall, count, one_of};
use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The selectors to evaluate beside `average` [default: all]
    #[arg(long = "selector", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = one_of::<Selector>(Selector::NAMES))]
    selectors: Vec<Selector>,
    /// The families are dealt into this many folds
    #[arg(long, value_name = "K", default_value_t = default_folds(), value_parser = count(ranges::FOLDS))]
    folds: usize,
    /// A table of each dataset's fold, such as ASlib's cv.arff; the fold `train` is never held out
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    split: Option<std::path::PathBuf>,
    /// Instead, tell how well distances between tables show where each learner is appropriate
    #[arg(long, conflicts_with = "selectors")]
    goodness: bool,
    /// The distances of --goodness
    #[arg(long = "distance", value_name = "NAMES", requires = "goodness", value_delimiter = ',')]
    #[arg(default_values_t = Distance::ALL.to_vec())]
    #[arg(value_parser = one_of::<Distance>(Distance::NAMES))]
    distances: Vec<Distance>,
    /// The kind of the known tables [default: that of the measure, or of the knowledge base]
    #[arg(long, value_parser = one_of::<TaskKind>(TaskKind::NAMES))]
    task: Option<TaskKind>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    pairing: Pairing,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        if self.goodness {
            let mut request = goodness::Request::default();
            (request.knowledge, request.portfolio) = (self.recall.knowledge, self.recall.portfolio);
            (request.measure, request.matching) =
                (self.judging.measure.unwrap_or_default(), self.pairing.matching);
            (request.distances, request.task) = (self.distances, self.task);
            return context.print(&request.run()?);
        }
        let mut request = Request::default();
        (request.knowledge, request.portfolio) = (self.recall.knowledge, self.recall.portfolio);
        (request.folds, request.split) = (self.split.is_none().then_some(self.folds), self.split);
        (request.measure, request.t_test) = (self.judging.measure.unwrap_or_default(), self.judging.t_test);
        (request.selectors, request.matching, request.seed) =
            (self.selectors, self.pairing.matching, context.seed);
        request.task = self.task;
        if request.is_of_orders() {
            return context.print(&request.orders()?);
        }
        context.print(&request.run(context.listener)?)
    }
}
