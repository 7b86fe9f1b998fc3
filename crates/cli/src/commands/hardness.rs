//! `hardness`: β of each row.

use metakin_core::beta::{DEFAULT_BINS, beta, frequencies};
use metakin_core::statistics::{descending_order, extremes, mean};
use metakin_core::{Prepared, Task};
use serde_json::{Value, json};

use super::{About, Answered};
use crate::arguments::{Input, Scaling, count};
use crate::output::{Answer, Rows, TextTable, bar, percent};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    #[command(flatten)]
    scaling: Scaling,
    /// The bins of the histogram
    #[arg(long, value_name = "K", default_value_t = DEFAULT_BINS, value_parser = count(1, 1000))]
    bins: usize,
    /// How many rows the text lists
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    input: Input,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let prepared = session.load(&self.input)?.prepared;
        let betas = beta(&prepared.task.matrix(self.scaling.scale)?, prepared.task.labels());
        Ok(Box::new(Hardness { frequencies: frequencies(&betas, self.bins), betas, prepared, top: self.top }))
    }
}

struct Hardness {
    prepared: Prepared,
    betas: Vec<f64>,
    frequencies: Vec<f64>,
    top: usize,
}

fn class_of(task: &Task, row: usize) -> &String {
    &task.classes()[task.labels()[row] as usize]
}

impl Answer for Hardness {
    fn text(&self) -> String {
        let task = &self.prepared.task;
        let (n_bins, tallest) = (self.frequencies.len() as f64, extremes(self.frequencies.iter().copied()).1);
        let mut histogram = TextTable::new(&["β", ">rows", ""]);
        for (bin, &share) in self.frequencies.iter().enumerate() {
            let range = format!("{:.2}–{:.2}", bin as f64 / n_bins, (bin + 1) as f64 / n_bins);
            histogram.row([range, percent(share), bar(share / tallest, 30)]);
        }
        let mut hardest = TextTable::new(&[">row", ">line", "class", ">β"]);
        for row in descending_order(&self.betas.iter().map(|beta| -beta).collect::<Vec<_>>())
            .into_iter()
            .take(self.top)
        {
            let source = task.source_rows()[row];
            let line = self.prepared.lines.get(source).map_or("-".to_owned(), u32::to_string);
            hardest.row([
                (source + 1).to_string(),
                line,
                class_of(task, row).clone(),
                format!("{:.3}", self.betas[row]),
            ]);
        }
        format!(
            "{}\nMean β is {:.3}. A row among strangers has 0, and a row deep in its own class nears 1.\n\n{histogram}\n\
             The hardest rows (--format csv lists all):\n\n{hardest}",
            About::new(task, ()).headline,
            mean(&self.betas)
        )
    }

    fn json(&self) -> Value {
        let target = self.prepared.task.target();
        json!({"target": target, "mean_beta": mean(&self.betas), "frequencies": self.frequencies, "rows": self.rows().collect::<Value>()})
    }

    fn rows(&self) -> Rows<'_> {
        let task = &self.prepared.task;
        let row = move |(row, beta): (usize, &f64)| json!({"row": task.source_rows()[row] + 1, "class": class_of(task, row), "beta": beta});
        Box::new(self.betas.iter().enumerate().map(row))
    }
}
