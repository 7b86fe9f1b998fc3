//! What every selector gives, and what it is given.

use serde::Serialize;

use crate::meta::dissimilarity::Matching;
use crate::meta::experience::{Case, Profile};
use crate::numeric::statistics::{descending_order, weighted_mean};

/// A learner is as good as the best if it is within this of it: one point.
pub(crate) const NEAR_BEST: f64 = 0.01;

/// What to expect of one learner.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// Its score on new rows from the same source.
    pub expected_score: f64,
    /// The lower end of the interval that holds the score four times in five.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The chance that it is within one point, or 0.01, of the best learner; for a regression, within 1% of its error.
    pub chance: f64,
    /// Whether the evidence cannot tell it from the first choice, which it may be itself.
    pub too_close_to_call: bool,
}

/// What a selector says of one task. Each list has a value for each learner.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Advice {
    /// What the ranking goes by: higher is better.
    pub preferences: Vec<f64>,
    /// The expected regret, if the selector estimates it.
    pub regrets: Option<Vec<f64>>,
    /// The share of the vote for "appropriate", if the selector holds one.
    pub appropriate_votes: Option<Vec<f64>>,
    /// Scores, intervals and chances, if the selector estimates them. They are those of cross-validating the same rows.
    pub forecasts: Option<Vec<Forecast>>,
    /// The predicted meta-label, if the selector predicts one.
    pub meta_label: Option<u8>,
}

impl Advice {
    /// The learners, best first.
    pub fn ranking(&self) -> Vec<usize> {
        descending_order(&self.preferences)
    }

    pub(super) fn of_regrets(regrets: Vec<f64>) -> Self {
        Self {
            preferences: regrets.iter().map(|regret| -regret).collect(),
            regrets: Some(regrets),
            ..Self::default()
        }
    }

    /// Each learner's weighted mean regret.
    pub(super) fn of_cases(cases: &[&Case<'_>], weights: &[f64]) -> Self {
        let regrets: Vec<Vec<f64>> = cases.iter().map(|case| case.regrets()).collect();
        let of_learner = |learner| {
            weighted_mean(regrets.iter().zip(weights).map(|(regrets, &weight)| (regrets[learner], weight)))
        };
        Self::of_regrets((0..regrets[0].len()).map(of_learner).collect())
    }
}

/// A fitted selector.
pub trait Adviser: Send + Sync {
    /// The advice for a profile that has the parts that the selector reads.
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
