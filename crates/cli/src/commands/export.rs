//! `export`: run the model elsewhere.

use std::path::PathBuf;

use metakin_api::export::Request;
use metakin_api::{Destination, Model};

use crate::output::Context;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The file that `fit` wrote
    model: PathBuf,
    /// The ONNX file to write
    #[arg(long, short, value_name = "MODEL.onnx")]
    output: PathBuf,
    /// For a regression: the share of true numbers that intervals should hold, as in 0.9 or 90 [default: 0.8]
    #[arg(long, value_name = "SHARE")]
    level: Option<f64>,
    /// Predict the class of interest above this probability [default: the model's threshold]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    /// The class of interest [default: the model's]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
}

impl Flags {
    pub(super) fn run(self, context: &Context<'_>) -> anyhow::Result<()> {
        Destination::new(&self.output, &[&self.model])?;
        let mut request = Request::new(Model::load(&self.model)?);
        (request.output, request.level) = (Some(self.output), self.level);
        (request.threshold, request.positive) = (self.threshold, self.positive);
        context.print(&request.run()?)
    }
}
