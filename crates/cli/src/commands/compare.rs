//! `compare`: two tables, column by column.

use std::path::PathBuf;

use metakin_core::dissimilarity::{Comparison, compare};
use metakin_read::{Target, dataset_name};
use serde_json::Value;

use super::Answered;
use crate::arguments::{KnownScale, Pairing, Reading, Recall};
use crate::output::{Answer, Rows, TextTable, to_json, to_rows};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The first table
    a: PathBuf,
    /// The second table
    b: PathBuf,
    /// The second table's target, if it is not that of --target
    #[arg(long, value_name = "COLUMN")]
    target_b: Option<String>,
    #[command(flatten)]
    pairing: Pairing,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    scale: KnownScale,
    #[command(flatten)]
    reading: Reading,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let (mut options, names) =
            (self.reading.options(), [&self.a, &self.b].map(|path| dataset_name(path)));
        let a = session.load_labelling(&self.a, &options, &format!("{}: ", names[0]))?.prepared.task;
        options.target = self.target_b.clone().map_or(options.target, Target::Named);
        let b = session.load_labelling(&self.b, &options, &format!("{}: ", names[1]))?.prepared.task;
        let experience = self.recall.experience()?;
        let comparison = compare(&a, &b, &experience, self.pairing.matching, session.seed)?;
        session.notes(comparison.notes.iter().chain(&self.scale.note(&experience)));
        Ok(Box::new(Compared { names, comparison }))
    }
}

struct Compared {
    names: [String; 2],
    comparison: Comparison,
}

impl Answer for Compared {
    fn text(&self) -> String {
        let Comparison { dissimilarity, general_term, column_term, target_cost, pairs, .. } =
            &self.comparison;
        let mut table = TextTable::new(&[&self.names[0], &self.names[1], ">cost"]);
        let name = |column: &Option<String>| column.clone().unwrap_or_else(|| "-".to_owned());
        pairs.iter().for_each(|pair| table.row([name(&pair.a), name(&pair.b), format!("{:.4}", pair.cost)]));
        table.row(["(target)".to_owned(), "(target)".to_owned(), format!("{target_cost:.4}")]);
        format!(
            "Dissimilarity {dissimilarity:.4}: {general_term:.4} from the tables as wholes, \
             {column_term:.4} from their columns.\n\n{table}"
        )
    }

    fn json(&self) -> Value {
        to_json(&self.comparison)
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.comparison.pairs)
    }
}
