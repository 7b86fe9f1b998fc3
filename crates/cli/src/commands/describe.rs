//! `describe`: tables' meta-features.

use std::path::PathBuf;

use metakin_api::describe::{Request, Summary, catalogue, columns};
use metakin_api::{Input, Target, ranges};

use crate::flags::{Reading, Scaling, count, one_of};
use crate::output::{Context, fail_if_skipped};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The tables; - is standard input
    #[arg(required_unless_present = "list")]
    files: Vec<PathBuf>,
    /// Groups (see --list), or the presets default, conventional and all [default: default,complexity,beta]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    groups: Vec<String>,
    /// Meta-features by id, such as n1, attr_ent or sd.max
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    features: Vec<String>,
    /// How values for each column or row are summarised
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_values_t = Request::new([]).summaries)]
    #[arg(value_parser = one_of::<Summary>(Summary::NAMES))]
    summaries: Vec<Summary>,
    /// Give every value in place of summaries
    #[arg(long, conflicts_with = "summaries")]
    raw: bool,
    /// Add 95% intervals from this many resamples
    #[arg(long, value_name = "N", value_parser = count(ranges::BOOTSTRAP))]
    bootstrap: Option<usize>,
    /// Treat every column as a feature, and give the meta-features that need no target
    #[arg(long, conflicts_with = "target")]
    no_target: bool,
    /// Costlier meta-features see a stratified sample of at most this many rows
    #[arg(long, value_name = "N", default_value_t = Request::new([]).max_rows)]
    #[arg(value_parser = count(ranges::MAX_ROWS))]
    max_rows: usize,
    /// The bins of the β-frequencies
    #[arg(long, value_name = "K", default_value_t = Request::new([]).bins, value_parser = count(ranges::BINS))]
    bins: usize,
    #[command(flatten)]
    scaling: Scaling,
    /// Describe each column of one table instead
    #[arg(long, conflicts_with_all = ["groups", "features", "list", "bootstrap"])]
    columns: bool,
    /// Show where the time went
    #[arg(long)]
    timings: bool,
    /// List the meta-features, and describe nothing
    #[arg(long, conflicts_with = "files")]
    list: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        if self.list {
            let mut request = catalogue::Request::default();
            (request.groups, request.features, request.no_target) =
                (self.groups, self.features, self.no_target);
            return context.print(&request.run()?);
        }
        let mut options = self.reading.options();
        if self.no_target {
            options.target = Target::Absent;
        }
        let input = |file: &PathBuf| Input::file(file).with_options(options.clone());
        if self.columns {
            let [file] = &self.files[..] else { anyhow::bail!("--columns takes one table") };
            let mut request = columns::Request::new(input(file));
            request.scale = self.scaling.scale;
            return context.print(&request.run(context.listener)?);
        }
        let mut request = Request::new(self.files.iter().map(input));
        (request.groups, request.features) = (self.groups, self.features);
        request.summaries = if self.raw { vec![Summary::Raw] } else { self.summaries };
        (request.scale, request.max_rows, request.bins) = (self.scaling.scale, self.max_rows, self.bins);
        (request.bootstrap, request.timings, request.seed) = (self.bootstrap, self.timings, context.seed);
        let answer = request.run(context.listener)?;
        context.print(&answer)?;
        fail_if_skipped(&answer.skipped)
    }
}
