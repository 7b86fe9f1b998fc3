//! `predict`: what are these rows?

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use metakin_api::predict::{Format as Rows, Request};
use metakin_api::{Destination, Input, Model, ranges};

use crate::flags::{Cells, count};
use crate::output::{Context, Format};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The file that `fit` wrote
    model: PathBuf,
    /// The rows, in any format that metakin reads; - is standard input
    file: PathBuf,
    /// Columns to copy to the output, such as an id, separated by commas
    #[arg(long, value_name = "COLUMNS")]
    keep: Vec<String>,
    /// Write only these columns, in this order, as in id,prediction; the input's own may be among them
    #[arg(long, value_name = "COLUMNS")]
    columns: Vec<String>,
    /// For a regression: the share of true numbers that intervals should hold, as in 0.9 or 90 [default: 0.8]
    #[arg(long, value_name = "SHARE")]
    level: Option<f64>,
    /// Name for each row the N columns with the largest contributions
    #[arg(long, value_name = "N", value_parser = count(ranges::REASONS))]
    reasons: Option<usize>,
    /// Add a base and each column's contribution, which sum to the prediction, or to the probability of the class of interest
    #[arg(long)]
    contributions: bool,
    /// Predict the class of interest above this probability [default: the model's threshold]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    /// The class of interest [default: the model's]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// The file to write, in the format of its name: .csv, .tsv, .json, .jsonl or .parquet [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Reading")]
    cells: Cells,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        let inputs = [&*self.model, &*self.file];
        let named = self.output.as_deref().map(Rows::of).transpose()?.flatten();
        let format =
            named.unwrap_or(if matches!(context.format, Format::Json) { Rows::Json } else { Rows::Csv });
        let destination = self.output.map(|path| Destination::new(&path, &inputs)?.check()).transpose()?;
        let mut request = Request::new(
            Model::load(&self.model)?,
            Input::file(self.file).with_options(self.cells.options()),
        );
        (request.keep, request.level, request.reasons) = (self.keep, self.level, self.reasons);
        (request.contributions, request.threshold, request.positive) =
            (self.contributions, self.threshold, self.positive);
        request.columns = self.columns;
        if let Some(destination) = destination {
            return Ok(destination.write_with(|write| request.write(format, context.listener, write))?);
        }
        let mut stdout = std::io::stdout().lock();
        if stdout.is_terminal() {
            context.terminal.end_progress();
        }
        let written = request
            .write(format, context.listener, &mut |piece| Ok::<(), anyhow::Error>(stdout.write_all(piece)?));
        let Err(error) = written.and_then(|()| Ok(stdout.flush()?)) else { return Ok(()) };
        match error.downcast::<std::io::Error>() {
            Ok(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            Ok(error) => anyhow::bail!("cannot write the output: {error}"),
            Err(error) => Err(error),
        }
    }
}
