//! `evaluate`: how good each selector is.

use metakin_core::Selector;
use metakin_core::dissimilarity::{Distance, goodness};
use metakin_core::evaluation::{Evaluation, Protocol};
use serde_json::Value;

use super::Answered;
use crate::arguments::{Judging, Pairing, Recall, count, one_of};
use crate::output::{Answer, Rows, TextTable, counted, percent, points, to_json, to_rows};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The selectors to evaluate beside `average` [default: all]
    #[arg(long = "selector", value_name = "NAMES", value_delimiter = ',', value_parser = one_of::<Selector>(Selector::NAMES))]
    selectors: Vec<Selector>,
    /// The families are dealt into this many folds
    #[arg(long, value_name = "K", default_value_t = Protocol::default().folds, value_parser = count(2, 100_000))]
    folds: usize,
    /// Instead, tell how well distances between tables show where each learner is appropriate
    #[arg(long, conflicts_with = "selectors")]
    goodness: bool,
    /// The distances of --goodness
    #[arg(long = "distance", value_name = "NAMES", requires = "goodness", value_delimiter = ',', default_values_t = Distance::ALL.to_vec())]
    #[arg(value_parser = one_of::<Distance>(Distance::NAMES))]
    distances: Vec<Distance>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    pairing: Pairing,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        if self.goodness {
            return Ok(Box::new(goodness(
                &self.recall.experience()?,
                &self.distances,
                self.judging.measure,
                self.pairing.matching,
            )?));
        }
        let mut protocol = Protocol::default();
        (protocol.selectors, protocol.folds, protocol.tuning) =
            (self.selectors.clone(), self.folds, self.pairing.tuning(session.seed));
        (protocol.measure, protocol.t_test) = (self.judging.measure, self.judging.t_test);
        let evaluation = protocol.evaluate(&self.recall.experience()?)?;
        session.notes(&evaluation.notes);
        Ok(Box::new(evaluation))
    }
}

impl Answer for Evaluation {
    fn text(&self) -> String {
        let mut table = TextTable::new(&[
            "selector",
            ">regret, points",
            ">gap closed",
            ">accuracy",
            ">weighted",
            "counted on",
        ]);
        for result in &self.selectors {
            table.row([
                format!("{}{}", result.name, if result.default { " (default)" } else { "" }),
                points(result.regret),
                percent(result.gap_closed),
                percent(result.accuracy),
                percent(result.weighted_accuracy),
                if result.predicts_meta_label { "meta-labels" } else { "best learners" }.to_owned(),
            ]);
        }
        let majority = self
            .majority_label_share
            .map(|share| format!("\nAlways the most frequent meta-label scores {}.", percent(share)));
        format!(
            "Choosing from the '{}' portfolio for {}, on {} in {}.\nWhole families are held out in {} folds, and each \
             family weighs the same.\n\n{table}{}",
            self.portfolio,
            self.measure,
            counted(self.datasets, "table"),
            counted(self.families, "family"),
            self.folds,
            majority.unwrap_or_default()
        )
    }

    fn json(&self) -> Value {
        to_json(self)
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.selectors)
    }
}
