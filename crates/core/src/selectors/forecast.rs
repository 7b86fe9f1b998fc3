//! From expected regrets to scores, ranges and chances, each fitted to how such advice turned out on known tasks.

use serde::Serialize;

use super::corrected::{Trial, flattened};
use crate::Matrix;
use crate::experience::{Case, family_weights};
use crate::learners::linear::Logistic;
use crate::learners::{Model, Training};
use crate::ridge::{Example, Ridge};
use crate::statistics::{descending_order, extremes, weighted_quantile};

/// A learner is as good as the best if it is within this of it: one point.
pub(crate) const NEAR_BEST: f64 = 0.01;

/// The share of scores that fall within their range.
const COVERAGE: f64 = 0.8;

/// What to expect of one learner.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// Its cross-validated score.
    pub expected_score: f64,
    /// The lower end of the range that holds the score four times in five.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The chance that it is within one point of the best learner.
    pub chance: f64,
    /// Whether the evidence cannot tell it from the first choice, which it may be itself.
    pub too_close_to_call: bool,
}

/// A task's landmarkers, and the regrets that are expected from them.
pub(super) struct Outlook<'a> {
    pub trial: &'a Trial<'a>,
    pub regrets: Vec<f64>,
}

impl Outlook<'_> {
    /// What the best learner's score differs from the best landmarker's by.
    fn level_features(&self) -> Vec<f64> {
        let Trial { landmarks, best, noise, shortfall, .. } = *self.trial;
        vec![
            noise,
            shortfall * (1.0 - best).min(best),
            landmarks.economy() * (1.0 - best).min(best) / 4.0,
            0.01,
        ]
    }

    /// The unit in which a learner's score is uncertain.
    fn scale(&self, regret: f64) -> f64 {
        let Trial { landmarks, best, noise, shortfall, .. } = *self.trial;
        noise * (0.6 + 0.3 * landmarks.economy())
            + 0.1 * shortfall * (1.0 - best)
            + 0.25 * flattened(regret.max(0.0))
    }

    /// For each learner: how far it trails the best of the others, against the uncertainty and in itself.
    fn chance_features(&self) -> impl Iterator<Item = f64> {
        let scale = self.scale(0.0);
        self.regrets.iter().enumerate().flat_map(move |(learner, regret)| {
            let others = self.regrets.iter().enumerate().filter(|(other, _)| *other != learner);
            let gap = (regret - extremes(others.map(|(_, &regret)| regret)).0).max(-1.0);
            [((gap - NEAR_BEST) / scale).asinh(), (gap / NEAR_BEST).asinh(), (scale / NEAR_BEST).ln()]
        })
    }
}

pub(super) struct Forecaster {
    level: Ridge,
    /// The ends of the range, in units of [`Outlook::scale`].
    range: [f64; 2],
    chance: Model,
}

impl Forecaster {
    pub(super) fn fit(cases: &[&Case<'_>], outlooks: &[Outlook<'_>]) -> Self {
        let weights = family_weights(cases);
        let all = || {
            cases.iter().zip(outlooks).zip(&weights).map(|((case, outlook), &weight)| (case, outlook, weight))
        };
        let level = all().map(|(case, outlook, weight)| {
            let target = flattened(case.scores[case.best()] - outlook.trial.best);
            Example { features: outlook.level_features(), target, weight, fold: 0 }
        });
        let level = Ridge::fit(&level.collect::<Vec<_>>(), 1e-3);

        // Two made-up tasks that missed widely keep a small knowledge base from being sure of anything.
        let n_learners = cases[0].scores.len();
        let mut misses = vec![(-3.0, n_learners as f64 / 2.0), (3.0, n_learners as f64 / 2.0)];
        let (mut features, mut near_best) = (Vec::new(), Vec::new());
        for (case, outlook, weight) in all() {
            let best = outlook.trial.best + level.predict(&outlook.level_features());
            let miss =
                |(score, &regret): (&f64, &f64)| ((score - (best - regret)) / outlook.scale(regret), weight);
            misses.extend(case.scores.iter().zip(&outlook.regrets).map(miss));
            features.extend(outlook.chance_features());
            near_best.extend(case.regrets().iter().map(|&regret| u32::from(regret <= NEAR_BEST)));
        }
        let training = Training::new(Matrix::new(near_best.len(), 3, features), &near_best, 2);
        Self {
            range: [0.5 - COVERAGE / 2.0, 0.5 + COVERAGE / 2.0]
                .map(|level| weighted_quantile(misses.clone(), level)),
            chance: Model::fit(&training, || Logistic::DEFAULT.fit(&training))
                .unwrap_or_else(|_| Model::of_priors(&training)),
            level,
        }
    }

    pub(super) fn forecast(&self, outlook: &Outlook<'_>) -> Vec<Forecast> {
        let best = outlook.trial.best + self.level.predict(&outlook.level_features());
        let features = Matrix::new(outlook.regrets.len(), 3, outlook.chance_features().collect());
        let mut chances: Vec<f64> = self.chance.probabilities(&features).column(1).collect();
        let ranking = descending_order(&outlook.regrets.iter().map(|regret| -regret).collect::<Vec<_>>());
        ranking.windows(2).for_each(|pair| chances[pair[1]] = chances[pair[1]].min(chances[pair[0]]));
        let closest = outlook.regrets[ranking[0]] + outlook.scale(0.0).max(NEAR_BEST / 4.0);
        let forecast = |(&regret, chance): (&f64, f64)| {
            let expected_score = (best - regret).clamp(0.0, 1.0);
            let [low, high] =
                self.range.map(|end| (expected_score + end * outlook.scale(regret)).clamp(0.0, 1.0));
            let (low, high) = (low.min(expected_score), high.max(expected_score));
            Forecast { expected_score, low, high, chance, too_close_to_call: regret <= closest }
        };
        outlook.regrets.iter().zip(chances).map(forecast).collect()
    }
}
