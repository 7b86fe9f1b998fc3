//! The selectors by name.

use super::advice::{Advice, Adviser, Tuning};
use super::corrected::{Corrected, Inputs};
use super::forest::RegretForest;
use super::neighbours::{AllNn, Nearest};
use super::pairs::Voters;
use super::space::Space;
use crate::measures::Measure;
use crate::meta::experience::{Case, DISSIMILARITY_PARTS, Experience, Part, family_weights};
use crate::named;
use crate::validation::TTest;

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
        /// The paper's baseline: a weighted vote, by distances between min-max scaled conventional meta-features.
        AllNnConventional = "all-nn-conventional",
        /// A weighted vote among the 15 known tasks that are nearest by the dissimilarity of Raynaut et al.
        Dissimilarity = "dissimilarity",
        /// The share of random pairs of known tasks that call each learner appropriate.
        PairVote = "pair-vote",
        /// Whether each learner is appropriate, by boosting pairs of known tasks.
        DBoost = "dboost",
        /// allNN on the meta-features that came with imported results.
        AllNnImported = "all-nn-imported",
        /// Extra trees that regress regrets on those meta-features.
        ForestImported = "forest-imported",
    }
}

impl Selector {
    /// The default selector if the knowledge base can serve it; else the next best, and a note that says why.
    pub(crate) fn best_for(experience: &Experience, measure: Measure) -> (Self, Option<String>) {
        let refusal =
            |selector: Self| experience.cases(&selector.parts(measure), measure, TTest::default()).err();
        let Some(reason) = refusal(Self::default()) else { return (Self::default(), None) };
        let next = [Self::Dissimilarity, Self::AllNn]
            .into_iter()
            .find(|&next| refusal(next).is_none())
            .unwrap_or(Self::Average);
        (next, Some(format!("used the selector '{next}', since for '{}' {reason}", Self::default())))
    }

    /// The parts of a profile that it reads under this measure.
    pub(crate) fn parts(self, measure: Measure) -> Vec<Part> {
        match self {
            Self::Average => Vec::new(),
            Self::Landmarks => vec![Part::needed_for(measure)],
            Self::AllNnImported | Self::ForestImported => vec![Part::Imported],
            Self::AllNn => vec![Part::Beta],
            Self::AllNnConventional => vec![Part::Conventional],
            Self::Dissimilarity | Self::PairVote | Self::DBoost => DISSIMILARITY_PARTS.to_vec(),
        }
    }

    /// Fits on these cases alone, of which there is at least one and each has the selector's parts.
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
