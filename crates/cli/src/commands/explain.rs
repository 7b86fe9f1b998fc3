//! `explain`: how good is the model on these rows, and what does it rest on?

use std::path::PathBuf;

use metakin_api::explain::Request;
use metakin_api::{Destination, Input, Measure, Model, ranges};

use crate::flags::{Cells, count, one_of};
use crate::output::Context;
use crate::page;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The file that `fit` wrote
    model: PathBuf,
    /// Labelled rows, best such as the model has not seen; - is standard input
    file: PathBuf,
    /// A page to write, with plots
    #[arg(long, short, value_name = "PAGE.html")]
    output: Option<PathBuf>,
    /// The column of labels [default: the model's target]
    #[arg(long, short, value_name = "COLUMN")]
    target: Option<String>,
    /// The column of row weights, for the scores [default: the model's, if the rows have it]
    #[arg(long, value_name = "COLUMN")]
    weight_by: Option<String>,
    /// The class of interest [default: the model's, or the rarer of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Missing a row of the class of interest costs C false alarms [default: the model's]
    #[arg(long, value_name = "C")]
    miss_cost: Option<f64>,
    /// Score the rows of each value of this column apart; it need be no feature
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// The measure of the importances [default: the model's]
    #[arg(long, value_parser = one_of::<Measure>(Measure::NAMES))]
    measure: Option<Measure>,
    /// How often each column is shuffled [default: 5]
    #[arg(long, value_name = "R", value_parser = count(ranges::SHUFFLES))]
    repeats: Option<usize>,
    /// The most rows that importances rest on [default: 5000, and fewer beyond 100 columns]
    #[arg(long, value_name = "N", value_parser = count(ranges::MAX_ROWS))]
    max_rows: Option<usize>,
    #[command(flatten, next_help_heading = "Reading")]
    cells: Cells,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let inputs = [&*self.model, &*self.file];
        let destination =
            self.output.as_ref().map(|path| Destination::new(path, &inputs)?.check()).transpose()?;
        let mut request = Request::new(
            Model::load(&self.model)?,
            Input::file(self.file).with_options(self.cells.options()),
        );
        let settings = &mut request.settings;
        (settings.target, settings.weight_by, settings.positive) =
            (self.target, self.weight_by, self.positive);
        (settings.measure, settings.repeats, settings.max_rows) = (self.measure, self.repeats, self.max_rows);
        (settings.miss_cost, settings.by, settings.seed) = (self.miss_cost, self.by, context.seed);
        let answer = request.run(context.listener)?;
        if let Some((destination, path)) = destination.zip(self.output) {
            destination.write(page::render_model(&answer).as_bytes())?;
            (context.listener)(&format!("wrote {}", path.display()));
        }
        context.print(&answer)
    }
}
