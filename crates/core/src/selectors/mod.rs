//! Selectors, which turn experience and a new task's profile into a ranking of learners.

mod neighbours;
mod pairs;
mod space;

pub use neighbours::{inverse_distance_weights, vote_on_labels};
pub use space::Space;

use neighbours::{AllNn, Nearest};
use pairs::Voters;

use crate::dissimilarity::{self, Matching};
use crate::experience::{Case, family_weights};
use crate::named;
use crate::profile::{Part, Profile};
use crate::statistics::{descending_order, weighted_mean};

named! {
    /// A way to rank learners for a task.
    #[derive(Default)]
    pub enum Selector as "selector" {
        /// The learners in order of their mean regret over known tasks, whatever the new one is like.
        Average = "average",
        /// The meta-learner of Chen et al.: every known task votes with weight 1/d between β-frequencies.
        #[default]
        AllNn = "all-nn",
        /// The paper's baseline: the same vote, between min-max scaled conventional meta-features.
        AllNnConventional = "all-nn-conventional",
        /// The same vote among the 15 known tasks that are nearest by the dissimilarity of Raynaut et al.
        Dissimilarity = "dissimilarity",
        /// The share of random pairs of known tasks that call each learner appropriate.
        PairVote = "pair-vote",
        /// The same question, answered by boosting such pairs.
        DBoost = "dboost",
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
pub trait Adviser: Sync {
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
#[non_exhaustive]
pub struct Tuning {
    /// How the dissimilarity pairs columns.
    pub matching: Matching,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Selector {
    /// The parts of a profile that it reads.
    pub fn parts(self) -> &'static [Part] {
        match self {
            Self::Average => &[],
            Self::AllNn => &[Part::Beta],
            Self::AllNnConventional => &[Part::Conventional],
            Self::Dissimilarity | Self::PairVote | Self::DBoost => dissimilarity::PARTS,
        }
    }

    /// Fits on these cases alone, of which there is at least one and each has the selector's parts.
    pub fn fit<'a>(self, cases: &'a [&'a Case<'a>], tuning: Tuning) -> Box<dyn Adviser + 'a> {
        match self {
            Self::Average => Box::new(Advice::of_cases(cases, &family_weights(cases))),
            Self::AllNn => Box::new(AllNn::new(cases, Part::Beta, Space::as_they_are)),
            Self::AllNnConventional => Box::new(AllNn::new(cases, Part::Conventional, Space::scaled)),
            Self::Dissimilarity => Box::new(Nearest::new(cases, tuning.matching)),
            Self::PairVote => Box::new(Voters::pair_vote(cases, tuning)),
            Self::DBoost => Box::new(Voters::boosted(cases, tuning)),
        }
    }
}
