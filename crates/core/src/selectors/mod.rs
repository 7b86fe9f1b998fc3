//! Selectors, which turn experience and a new task's profile into a ranking of learners.

mod corrected;
mod forecast;
mod forest;
mod neighbours;
mod pairs;
mod space;

pub(crate) use corrected::{Corrected, Inputs};
pub use forecast::Forecast;
pub(crate) use forecast::NEAR_BEST;
pub use neighbours::vote_on_labels;
pub use space::Space;

use forest::RegretForest;
use neighbours::{AllNn, Nearest};
use pairs::Voters;

use crate::dissimilarity::{self, Matching};
use crate::experience::{Case, Experience, family_weights};
use crate::profile::{Part, Profile};
use crate::significance::TTest;
use crate::statistics::{descending_order, weighted_mean};
use crate::{Measure, named};

named! {
    /// A way to rank learners for a task.
    #[derive(Default)]
    pub enum Selector as "selector" {
        /// The learners in order of their mean regret over known tasks, whatever the new one is like.
        Average = "average",
        /// Trial runs of cut-down learners on the task, corrected by how such runs turned out on known tasks.
        #[default]
        Landmarks = "landmarks",
        /// The meta-learner of Chen et al.: every known task votes with weight 1/d between β-frequencies.
        AllNn = "all-nn",
        /// The paper's baseline: the same vote, between min-max scaled conventional meta-features.
        AllNnConventional = "all-nn-conventional",
        /// The same vote among the 15 known tasks that are nearest by the dissimilarity of Raynaut et al.
        Dissimilarity = "dissimilarity",
        /// The share of random pairs of known tasks that call each learner appropriate.
        PairVote = "pair-vote",
        /// The same question, answered by boosting such pairs.
        DBoost = "dboost",
        /// allNN on the meta-features that came with imported results.
        AllNnImported = "all-nn-imported",
        /// Extra trees that regress regrets on those meta-features.
        ForestImported = "forest-imported",
    }
}

/// What a selector says of one task. Each list has a value for each learner.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Advice {
    /// What the ranking goes by: higher is better.
    pub merits: Vec<f64>,
    /// The expected regret, if the selector estimates it.
    pub regrets: Option<Vec<f64>>,
    /// The share of the vote for "appropriate", if the selector holds one.
    pub appropriate_votes: Option<Vec<f64>>,
    /// Scores, ranges and chances, if the selector estimates them.
    pub forecasts: Option<Vec<Forecast>>,
    /// The predicted meta-label, if the selector predicts one.
    pub meta_label: Option<u8>,
}

impl Advice {
    /// The learners, best first.
    pub fn ranking(&self) -> Vec<usize> {
        descending_order(&self.merits)
    }

    fn of_regrets(regrets: Vec<f64>) -> Self {
        Self {
            merits: regrets.iter().map(|regret| -regret).collect(),
            regrets: Some(regrets),
            ..Self::default()
        }
    }

    /// Each learner's weighted mean regret.
    fn of_cases(cases: &[&Case<'_>], weights: &[f64]) -> Self {
        let regrets: Vec<Vec<f64>> = cases.iter().map(|case| case.regrets()).collect();
        let of_learner = |learner| {
            weighted_mean(regrets.iter().zip(weights).map(|(regrets, &weight)| (regrets[learner], weight)))
        };
        Self::of_regrets((0..regrets[0].len()).map(of_learner).collect())
    }
}

/// A fitted selector.
pub trait Adviser: Send + Sync {
    /// The advice for a profile that has the selector's [`parts`](Selector::parts).
    fn advise(&self, profile: &Profile) -> Advice;
}

/// Fixed advice.
impl Adviser for Advice {
    fn advise(&self, _: &Profile) -> Advice {
        self.clone()
    }
}

/// The choices that selectors leave to the user.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tuning {
    /// How the dissimilarity pairs columns.
    pub matching: Matching,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Selector {
    /// The default selector if the knowledge base can serve it; else the next best, and a note that says why.
    pub(crate) fn best_for(experience: &Experience, measure: Measure) -> (Self, Option<String>) {
        let refusal = |selector: Self| experience.cases(selector.parts(), measure, TTest::default()).err();
        let Some(reason) = refusal(Self::default()) else { return (Self::default(), None) };
        let next = [Self::Dissimilarity, Self::AllNn]
            .into_iter()
            .find(|&next| refusal(next).is_none())
            .unwrap_or(Self::Average);
        (next, Some(format!("used the selector '{next}', since for '{}' {reason}", Self::default())))
    }

    /// The parts of a profile that it reads.
    pub(crate) fn parts(self) -> &'static [Part] {
        match self {
            Self::Average => &[],
            Self::Landmarks => &[Part::Landmarks],
            Self::AllNnImported | Self::ForestImported => &[Part::Imported],
            Self::AllNn => &[Part::Beta],
            Self::AllNnConventional => &[Part::Conventional],
            Self::Dissimilarity | Self::PairVote | Self::DBoost => dissimilarity::PARTS,
        }
    }

    /// Fits on these cases alone, of which there is at least one and each has the selector's parts.
    #[doc(hidden)]
    pub fn fit<'a>(self, cases: &'a [&'a Case<'a>], tuning: Tuning) -> Box<dyn Adviser + 'a> {
        match self {
            Self::Average => Box::new(Advice::of_cases(cases, &family_weights(cases))),
            Self::Landmarks => Box::new(Corrected::fit(cases, Inputs::Usual, tuning)),
            Self::AllNnImported => Box::new(AllNn::new(cases, Part::Imported, Space::scaled)),
            Self::ForestImported => Box::new(RegretForest::fit(cases, Part::Imported, tuning.seed)),
            Self::AllNn => Box::new(AllNn::new(cases, Part::Beta, Space::as_they_are)),
            Self::AllNnConventional => Box::new(AllNn::new(cases, Part::Conventional, Space::scaled)),
            Self::Dissimilarity => Box::new(Nearest::new(cases, tuning.matching)),
            Self::PairVote => Box::new(Voters::pair_vote(cases, tuning)),
            Self::DBoost => Box::new(Voters::boosted(cases, tuning)),
        }
    }
}
