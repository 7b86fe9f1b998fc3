//! `hardness`: which rows are hard, or mislabelled.

use metakin_core::Prepared;
use metakin_core::beta::{DEFAULT_BINS, beta, frequencies};
use metakin_core::hardness::{Neighbourhood, Suspect, neighbourhoods, suspects};
use metakin_core::numeric::statistics::{extremes, mean};
use serde_json::{Value, json};

use super::{About, Answered};
use crate::arguments::{Input, Scaling, count};
use crate::listed::Listed;
use crate::output::{Answer, Rows, TextTable, bar, counted, percent, to_json};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Also tell how likely each label is wrong, and suggest another
    #[arg(long)]
    suspects: bool,
    /// Also give each row's kDN, N1, N2 and local set size
    #[arg(long)]
    neighbourhood: bool,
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
        let (task, x) = (&prepared.task, prepared.task.matrix(self.scaling.scale)?);
        let suspects = if self.suspects { suspects(task, session.seed)? } else { Vec::new() };
        let neighbourhoods = if self.neighbourhood { neighbourhoods(task)? } else { Vec::new() };
        let betas = beta(&x, task.labels());
        let badness: Vec<f64> = match self.suspects {
            true => suspects.iter().map(|suspect| suspect.suspicion).collect(),
            false => betas.iter().map(|beta| -beta).collect(),
        };
        let worst = Listed::worst(&prepared, &x, &badness, self.top);
        Ok(Box::new(Hardness {
            frequencies: frequencies(&betas, self.bins),
            betas,
            suspects,
            neighbourhoods,
            worst,
            prepared,
        }))
    }
}

struct Hardness {
    prepared: Prepared,
    betas: Vec<f64>,
    frequencies: Vec<f64>,
    /// These two are empty unless they were asked for.
    suspects: Vec<Suspect>,
    neighbourhoods: Vec<Neighbourhood>,
    worst: Vec<Listed>,
}

impl Hardness {
    fn histogram(&self) -> TextTable {
        let (n_bins, tallest) = (self.frequencies.len() as f64, extremes(self.frequencies.iter().copied()).1);
        let mut histogram = TextTable::new(&["β", ">rows", ""]);
        for (bin, &share) in self.frequencies.iter().enumerate() {
            let range = format!("{:.2}–{:.2}", bin as f64 / n_bins, (bin + 1) as f64 / n_bins);
            histogram.row([range, percent(share), bar(share / tallest, 30)]);
        }
        histogram
    }

    fn listing(&self) -> String {
        let classes = self.prepared.task.classes();
        let entry = |Listed { row, place, class, values, neighbours }: &Listed| {
            let mut facts = vec![format!("{place}: {class}"), format!("β {:.2}", self.betas[*row])];
            facts.extend(self.suspects.get(*row).map(|suspect| match &classes[suspect.suggested as usize] {
                suggested if suggested == class => format!("suspicion {:.2}", suspect.suspicion),
                suggested => format!("suspicion {:.2}, suggested {suggested}", suspect.suspicion),
            }));
            facts.extend(
                self.neighbourhoods
                    .get(*row)
                    .map(|around| format!("kDN {:.1}, local set {}", around.kdn, around.local_set)),
            );
            let lines = [
                format!("  {}", facts.join(", ")),
                format!("      {values}"),
                format!("      nearest: {neighbours}"),
            ];
            lines.map(|line| crate::output::escape_controls(&line) + "\n").concat()
        };
        self.worst.iter().map(entry).collect()
    }
}

impl Answer for Hardness {
    fn text(&self) -> String {
        let heading = match self.suspects.iter().filter(|suspect| suspect.suspicion > 0.5).count() {
            _ if self.suspects.is_empty() => "The hardest rows".to_owned(),
            doubted => {
                format!("Another class looks likelier for {}. The most suspect", counted(doubted, "row"))
            }
        };
        format!(
            "{}\nMean β is {:.3}. A row among strangers has 0, and a row deep in its own class nears 1.\n\n{}\n\
             {heading} (--format csv lists all):\n\n{}",
            About::new(&self.prepared.task, ()).headline,
            mean(&self.betas),
            self.histogram(),
            self.listing()
        )
    }

    fn json(&self) -> Value {
        let target = self.prepared.task.target();
        json!({
            "target": target, "mean_beta": mean(&self.betas),
            "frequencies": self.frequencies, "rows": self.rows().collect::<Value>(),
        })
    }

    fn rows(&self) -> Rows<'_> {
        let task = &self.prepared.task;
        let class = |label: u32| &task.classes()[label as usize];
        Box::new(self.betas.iter().enumerate().map(move |(row, beta)| {
            let mut cells =
                json!({"row": task.source_rows()[row] + 1, "class": class(task.labels()[row]), "beta": beta});
            if let Some(suspect) = self.suspects.get(row) {
                (cells["suspicion"], cells["suggested"]) =
                    (json!(suspect.suspicion), json!(class(suspect.suggested)));
            }
            if let Some(Value::Object(measures)) = self.neighbourhoods.get(row).map(to_json) {
                measures.into_iter().for_each(|(name, value)| cells[name] = value);
            }
            cells
        }))
    }
}
