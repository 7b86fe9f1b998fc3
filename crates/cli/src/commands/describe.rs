//! `describe`: a table's meta-features.

use metakin_core::beta::{DEFAULT_BINS, beta, frequencies};
use serde_json::{Value, json};

use super::Answered;
use crate::arguments::{Input, Scaling, count};
use crate::output::{Answer, Rows, TextTable, one_row};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The groups of meta-features
    #[arg(long, value_delimiter = ',', value_parser = ["beta"])]
    groups: Vec<String>,
    /// The bins of the β-frequencies
    #[arg(long, value_name = "K", default_value_t = DEFAULT_BINS, value_parser = count(1, 1000))]
    bins: usize,
    #[command(flatten)]
    scaling: Scaling,
    #[command(flatten)]
    input: Input,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let task = session.load(&self.input)?.prepared.task;
        let shares = frequencies(&beta(&task.matrix(self.scaling.scale)?, task.labels()), self.bins);
        Ok(Box::new(Description(
            (1..).zip(shares).map(|(bin, share)| (format!("beta.bin_{bin}"), share.into())).collect(),
        )))
    }
}

struct Description(serde_json::Map<String, Value>);

impl Answer for Description {
    fn text(&self) -> String {
        let mut table = TextTable::new(&["meta-feature", "value"]);
        self.0.iter().for_each(|(id, value)| table.row([id.clone(), value.to_string()]));
        table.to_string()
    }

    fn json(&self) -> Value {
        json!({"features": self.0, "undefined": {}})
    }

    fn rows(&self) -> Rows<'_> {
        one_row(self.0.clone().into())
    }
}
