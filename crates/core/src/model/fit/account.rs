//! What a search tried, what it skipped and why, and what more effort would gain.

use serde::{Deserialize, Serialize};

use crate::validation::{FurtherGain, Guide, Obstacle, Search};

/// What a search that experience guided has to say for itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Account {
    /// How many learners ran.
    pub learners_tried: usize,
    /// How many others there were to choose from.
    pub learners_skipped: usize,
    /// The kinds of learner that ran, in order.
    pub tried: Vec<String>,
    /// The kinds of which none ran, the most promising first.
    pub skipped: Vec<Skipped>,
    /// What running all the others would gain.
    pub further_gain: FurtherGain,
}

/// A kind of learner of which none ran.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The kind, as a plural.
    pub kind: String,
    /// What kept its most promising learner from running.
    pub reason: Obstacle,
}

impl Account {
    /// `None` if the guide makes no forecasts.
    pub(super) fn of(search: &Search<'_>, guide: &dyn Guide) -> Option<Self> {
        let (further_gain, mut named) =
            (guide.further_gain(&search.seen)?, std::collections::BTreeSet::new());
        let tried = search.seen.runs.iter().map(|run| run.learner.kind_in_words());
        let tried = tried.filter(|&kind| named.insert(kind)).map(str::to_owned).collect();
        let skipped = search.skipped.iter().map(|&(learner, reason)| (learner.kind_in_words(), reason));
        let skipped = skipped.filter(|&(kind, _)| named.insert(kind));
        Some(Self {
            learners_tried: search.seen.runs.len(),
            learners_skipped: search.skipped.len(),
            tried,
            skipped: skipped.map(|(kind, reason)| Skipped { kind: kind.to_owned(), reason }).collect(),
            further_gain,
        })
    }

    /// All of it, in whole sentences.
    pub fn in_words(&self) -> String {
        let all = self.learners_tried + self.learners_skipped;
        let mut text = format!(
            "The search tried {} of {all} learners: {}.",
            self.learners_tried,
            listed(self.tried.iter())
        );
        let reasons = std::collections::BTreeSet::from_iter(self.skipped.iter().map(|own| own.reason));
        let clauses = Vec::from_iter(reasons.into_iter().map(|reason| {
            let kinds = self.skipped.iter().filter(|own| own.reason == reason).map(|own| &own.kind);
            format!("{}, {}", listed(kinds), reason.in_words())
        }));
        if !clauses.is_empty() {
            text += &format!(" It skipped {}.", clauses.join("; and "));
        }
        if self.learners_skipped > 0 {
            let FurtherGain { measure, expected, low, high } = self.further_gain;
            // Adding zero turns −0 into 0.
            let [expected, low, high] =
                [expected, low, high].map(|share| (1000.0 * share).round() / 10.0 + 0.0);
            let change = if expected > 0.0 {
                format!("by about {expected:.1}%")
            } else {
                "by next to nothing".to_owned()
            };
            text += &format!(
                " With the effort to try them all, {} would fall {change} (80% interval {low:.1}% to {high:.1}%).",
                measure.in_words()
            );
        }
        text
    }
}

fn listed<'a>(kinds: impl Iterator<Item = &'a String>) -> String {
    match &Vec::from_iter(kinds.map(String::as_str))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        one => one.concat(),
    }
}
