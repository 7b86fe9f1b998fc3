//! Selectors, which turn experience and a new task's profile into a ranking of learners.

mod all_nn;
mod space;

use all_nn::AllNn;
pub use space::Space;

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
    }
}

/// What a selector says of one task.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Advice {
    /// Each learner's expected regret.
    pub regrets: Vec<f64>,
    /// The predicted meta-label, if the selector predicts one.
    pub meta_label: Option<u8>,
}

impl Advice {
    /// The learners, best first.
    pub fn ranking(&self) -> Vec<usize> {
        descending_order(&self.regrets.iter().map(|regret| -regret).collect::<Vec<_>>())
    }
}

/// A fitted selector.
pub trait Adviser: Sync {
    /// The advice for a profile that has the selector's [`parts`](Selector::parts).
    fn advise(&self, profile: &Profile) -> Advice;
}

impl Selector {
    /// The parts of a profile that it reads.
    pub fn parts(self) -> &'static [Part] {
        match self {
            Self::Average => &[],
            Self::AllNn => &[Part::Beta],
            Self::AllNnConventional => &[Part::Conventional],
        }
    }

    /// Fits on these cases alone, of which there is at least one and each has the selector's parts.
    pub fn fit<'a>(self, cases: &'a [&'a Case<'a>]) -> Box<dyn Adviser + 'a> {
        match self {
            Self::Average => {
                Box::new(Advice { regrets: mean_regrets(cases, &family_weights(cases)), meta_label: None })
            }
            Self::AllNn => Box::new(AllNn { cases, space: Space::as_they_are(cases, Part::Beta) }),
            Self::AllNnConventional => {
                Box::new(AllNn { cases, space: Space::scaled(cases, Part::Conventional) })
            }
        }
    }
}

/// Fixed advice.
impl Adviser for Advice {
    fn advise(&self, _: &Profile) -> Advice {
        self.clone()
    }
}

/// Each learner's weighted mean regret.
fn mean_regrets(cases: &[&Case<'_>], weights: &[f64]) -> Vec<f64> {
    let regrets: Vec<Vec<f64>> = cases.iter().map(|case| case.regrets()).collect();
    let of_learner = |learner| {
        weighted_mean(regrets.iter().zip(weights).map(|(regrets, &weight)| (regrets[learner], weight)))
    };
    (0..regrets[0].len()).map(of_learner).collect()
}
