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
    #[arg(long = "selector", value_name = "NAMES", value_delimiter = ',')]
    #[arg(value_parser = one_of::<Selector>(Selector::NAMES))]
    selectors: Vec<Selector>,
    /// The families are dealt into this many folds
    #[arg(long, value_name = "K", default_value_t = Protocol::default().folds, value_parser = count(2, 100_000))]
    folds: usize,
    /// A table of each dataset's fold, such as ASlib's cv.arff; the fold `train` is never held out
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    split: Option<std::path::PathBuf>,
    /// Instead, tell how well distances between tables show where each learner is appropriate
    #[arg(long, conflicts_with = "selectors")]
    goodness: bool,
    /// The distances of --goodness
    #[arg(long = "distance", value_name = "NAMES", requires = "goodness", value_delimiter = ',')]
    #[arg(default_values_t = Distance::ALL.to_vec())]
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
        (protocol.selectors, protocol.folds) = (self.selectors.clone(), self.folds);
        (protocol.matching, protocol.seed) = (self.pairing.matching, session.seed);
        (protocol.measure, protocol.t_test) = (self.judging.measure, self.judging.t_test);
        protocol.split = self.split.as_deref().map(metakin_knowledge::read_split).transpose()?;
        let evaluation = protocol.evaluate(&self.recall.experience()?)?;
        session.notes(&evaluation.notes);
        Ok(Box::new(evaluation))
    }
}

impl Answer for Evaluation {
    fn text(&self) -> String {
        let mut table = TextTable::new(&[
            "selector",
            ">regret",
            ">of best of 3",
            ">gap closed",
            ">95% interval",
            ">accuracy",
            ">weighted",
            "counted on",
        ]);
        for result in &self.selectors {
            table.row([
                format!("{}{}", result.name, if result.default { " (default)" } else { "" }),
                points(result.regret),
                points(result.best_of_three_regret),
                percent(result.gap_closed),
                result.gap_closed_interval.map_or("-".to_owned(), |[low, high]| {
                    format!("{:.0} to {:.0}%", 100.0 * low, 100.0 * high)
                }),
                percent(result.accuracy),
                percent(result.weighted_accuracy),
                if result.predicts_meta_label { "meta-labels" } else { "best learners" }.to_owned(),
            ]);
        }
        let mut text = format!(
            "Choosing from the '{}' portfolio for {}, on {} in {}, held out in {}.\nEach family weighs the \
             same. Regrets are in points.\n\n{table}",
            self.portfolio,
            self.measure,
            counted(self.datasets, "table"),
            counted(self.families, "family"),
            counted(self.folds, "fold"),
        );
        text.extend(
            self.majority_label_share
                .map(|share| format!("\nAlways the most frequent meta-label scores {}.\n", percent(share))),
        );
        if let Some(calibration) = self.selectors.iter().find_map(|result| result.calibration.as_ref()) {
            let mut chances = TextTable::new(&[">stated chance", ">came true", ">forecasts"]);
            calibration.chances.iter().for_each(|bin| {
                chances.row([percent(bin.stated), percent(bin.observed), bin.forecasts.to_string()])
            });
            let mut inputs = TextTable::new(&["inputs", ">regret", ">gap closed"]);
            self.contributions.iter().for_each(|one| {
                inputs.row([one.inputs.to_owned(), points(one.regret), percent(one.gap_closed)])
            });
            text += &format!(
                "\nOf 'landmarks': its 80% ranges held {} of scores.\n\n{chances}\n{inputs}",
                percent(calibration.range_coverage)
            );
        }
        text
    }

    fn json(&self) -> Value {
        to_json(self)
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.selectors)
    }
}
