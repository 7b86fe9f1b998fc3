//! `similar`: the nearest known tables.

use metakin_core::Measure;
use metakin_core::dissimilarity::{Neighbour, Search, Similar};
use serde_json::Value;

use super::{About, Answered};
use crate::arguments::{Input, KnownScale, Pairing, Recall, count, one_of};
use crate::output::{Answer, Rows, TextTable, percent, to_json, to_rows};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How many tables to list
    #[arg(long, value_name = "N", default_value_t = Search::default().count, value_parser = count(1, u64::MAX))]
    top: usize,
    /// The measure by which a learner wins
    #[arg(long, default_value_t, value_parser = one_of::<Measure>(Measure::NAMES))]
    measure: Measure,
    #[command(flatten)]
    pairing: Pairing,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    scale: KnownScale,
    #[command(flatten)]
    input: Input,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let (task, experience) = (session.load(&self.input)?.prepared.task, self.recall.experience()?);
        let mut search = Search::default();
        (search.count, search.measure) = (self.top, self.measure);
        (search.matching, search.seed) = (self.pairing.matching, session.seed);
        let similar = search.similar(&task, &experience)?;
        session.notes(similar.notes.iter().chain(&self.scale.note(&experience)));
        Ok(Box::new(About::new(&task, similar)))
    }
}

impl Answer for About<Similar> {
    fn text(&self) -> String {
        let mut table = TextTable::new(&[
            "known table",
            ">dissimilarity",
            "won by",
            &format!(">{}", self.result.measure),
            "in common",
        ]);
        for Neighbour { dataset, dissimilarity, best_learner, best_score, shares, .. } in
            &self.result.neighbours
        {
            table.row([
                dataset.clone(),
                format!("{dissimilarity:.3}"),
                best_learner.clone(),
                percent(*best_score),
                shares.join(", "),
            ]);
        }
        format!(
            "{}\n\n{table}\nA table's twin is at 0, and the farthest known tables are about 2 apart.",
            self.headline
        )
    }

    fn json(&self) -> Value {
        to_json(self)
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.result.neighbours)
    }
}
