//! `recommend`: which classifier to use.

use metakin_core::Selector;
use metakin_core::recommendation::{Recommendation, Request};
use serde_json::Value;

use super::{About, Answered};
use crate::arguments::{Input, Judging, KnownScale, Pairing, Recall, one_of};
use crate::output::{Answer, Rows, TextTable, counted, points, to_json, to_rows};
use crate::session::Session;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How to choose [default: the one that `evaluate` marks]
    #[arg(long, value_name = "NAME", value_parser = one_of::<Selector>(Selector::NAMES))]
    selector: Option<Selector>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    recall: Recall,
    #[command(flatten)]
    pairing: Pairing,
    #[command(flatten)]
    scale: KnownScale,
    #[command(flatten)]
    input: Input,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let experience = self.recall.experience()?;
        let task = session.load(&self.input)?.prepared.task;
        session.notes(&self.scale.note(&experience));
        let mut request = Request::default();
        (request.selector, request.tuning) = (self.selector, self.pairing.tuning(session.seed));
        (request.measure, request.t_test) = (self.judging.measure, self.judging.t_test);
        let recommendation = request.recommend(&task, &experience)?;
        session.notes(&recommendation.notes);
        Ok(Box::new(About::new(&task, recommendation)))
    }
}

impl Answer for About<Recommendation> {
    fn text(&self) -> String {
        let recommendation = &self.result;
        let mut table = TextTable::new(&[">", "learner", ">expected regret, points"]);
        for (place, ranked) in (1..).zip(&recommendation.ranking) {
            table.row([format!("{place}"), ranked.learner.clone(), points(ranked.expected_regret)]);
        }
        format!(
            "{}\n\nUse {}.\n\n{table}\nRanked for {} by '{}', from {}.",
            self.headline,
            recommendation.ranking[0].learner,
            recommendation.measure,
            recommendation.selector,
            counted(recommendation.known_datasets, "known table")
        )
    }

    fn json(&self) -> Value {
        to_json(self)
    }

    fn rows(&self) -> Rows<'_> {
        to_rows(&self.result.ranking)
    }
}
