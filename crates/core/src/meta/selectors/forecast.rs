//! From expected regrets to scores, intervals and chances, each fitted to how such advice turned out on known tasks.

use super::advice::{Forecast, NEAR_BEST};
use super::trial::{Trial, flattened};
use crate::learners::Training;
use crate::learners::linear::Logistic;
use crate::measures::Measure;
use crate::meta::experience::{Case, family_weights};
use crate::numeric::Matrix;
use crate::numeric::ridge::{Example, Ridge};
use crate::numeric::statistics::{descending_order, extremes, weighted_quantile};
use crate::predictors::Predictor;

/// The share of scores that fall within their interval.
const COVERAGE: f64 = 0.8;

/// The inputs of the best score's regression are brought to the size of its standard error, about a point, so that
/// one penalty suits all: the intercept is this, and the effect of cutting down is divided by the second.
const LEVEL_INTERCEPT: f64 = 0.01;
const CUT_DOWN_DIVISOR: f64 = 4.0;
const LEVEL_PENALTY: f64 = 1e-3;

/// What makes a score uncertain. Only their proportions matter much, since intervals and chances are fitted in this unit.
/// They weigh the standard error, its growth when learners are cut down, the errors that more rows may mend, and a
/// learner's own regret.
const FROM_NOISE: f64 = 0.6;
const FROM_CUTTING_DOWN: f64 = 0.3;
const FROM_UNSEEN_ROWS: f64 = 0.1;
const FROM_REGRET: f64 = 0.25;

/// Two made-up tasks, half of whose learners each missed by this many units, keep a small knowledge base from giving
/// narrow intervals.
const PRIOR_MISS: f64 = 3.0;

/// A learner this near the first choice is too close to call, however sure the trial runs are.
const ALWAYS_TOO_CLOSE: f64 = NEAR_BEST / 4.0;

/// The inputs of each learner's chance.
const CHANCE_INPUTS: usize = 3;

/// A task's landmarkers, and the regrets that are expected from them.
pub(super) struct Outlook<'a> {
    pub trial: &'a Trial<'a>,
    pub regrets: Vec<f64>,
}

impl Outlook<'_> {
    /// The inputs from which the best learner's score, less the best trial run's, is predicted.
    fn level_features(&self) -> Vec<f64> {
        let Trial { ref landmarks, reached, noise, unseen_rows, .. } = *self.trial;
        vec![
            noise,
            unseen_rows * (1.0 - reached).min(reached),
            landmarks.cut_down() * (1.0 - reached).min(reached) / CUT_DOWN_DIVISOR,
            LEVEL_INTERCEPT,
        ]
    }

    /// The unit in which a learner's score is uncertain.
    fn scale(&self, regret: f64) -> f64 {
        let Trial { ref landmarks, reached, noise, unseen_rows, .. } = *self.trial;
        noise * (FROM_NOISE + FROM_CUTTING_DOWN * landmarks.cut_down())
            + FROM_UNSEEN_ROWS * unseen_rows * (1.0 - reached)
            + FROM_REGRET * flattened(regret.max(0.0))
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
    /// The ends of the interval, in units of [`Outlook::scale`].
    range: [f64; 2],
    chance: Predictor,
}

impl Forecaster {
    pub(super) fn fit(cases: &[&Case<'_>], outlooks: &[Outlook<'_>]) -> Self {
        let weights = family_weights(cases);
        let all = || {
            cases.iter().zip(outlooks).zip(&weights).map(|((case, outlook), &weight)| (case, outlook, weight))
        };
        let level = all().map(|(case, outlook, weight)| {
            let target = flattened(case.oriented_scores()[case.best()] - outlook.trial.best);
            Example { features: outlook.level_features(), target, weight, fold: 0 }
        });
        let level = Ridge::fit(&level.collect::<Vec<_>>(), LEVEL_PENALTY);

        let n_learners = cases[0].scores.len();
        let mut misses = vec![(-PRIOR_MISS, n_learners as f64 / 2.0), (PRIOR_MISS, n_learners as f64 / 2.0)];
        let (mut features, mut near_best) = (Vec::new(), Vec::new());
        for (case, outlook, weight) in all() {
            let best = outlook.trial.best + level.predict(&outlook.level_features());
            let miss =
                |(score, &regret): (&f64, &f64)| ((score - (best - regret)) / outlook.scale(regret), weight);
            misses.extend(case.oriented_scores().iter().zip(&outlook.regrets).map(miss));
            features.extend(outlook.chance_features());
            near_best.extend(case.regrets().iter().map(|&regret| u32::from(regret <= NEAR_BEST)));
        }
        let training = Training::new(Matrix::new(near_best.len(), CHANCE_INPUTS, features), &near_best, 2);
        Self {
            range: [0.5 - COVERAGE / 2.0, 0.5 + COVERAGE / 2.0]
                .map(|level| weighted_quantile(misses.clone(), level)),
            chance: training
                .predictor(|| Logistic::DEFAULT.fit(&training))
                .unwrap_or_else(|_| training.of_priors()),
            level,
        }
    }

    /// The oriented score that the best learner is expected to have.
    pub(super) fn best(&self, outlook: &Outlook<'_>) -> f64 {
        outlook.trial.best + self.level.predict(&outlook.level_features())
    }

    /// Each learner's score in a full cross-validation of the same rows.
    pub(super) fn forecast(&self, outlook: &Outlook<'_>, measure: Measure) -> Vec<Forecast> {
        let best = self.best(outlook);
        let features = Matrix::new(outlook.regrets.len(), CHANCE_INPUTS, outlook.chance_features().collect());
        let mut chances: Vec<f64> = self.chance.outputs(&features).column(1).collect();
        let ranking = descending_order(&outlook.regrets.iter().map(|regret| -regret).collect::<Vec<_>>());
        ranking.windows(2).for_each(|pair| chances[pair[1]] = chances[pair[1]].min(chances[pair[0]]));
        let closest = outlook.regrets[ranking[0]] + outlook.scale(0.0).max(ALWAYS_TOO_CLOSE);
        let forecast = |(&regret, chance): (&f64, f64)| {
            let oriented = measure.possible(best - regret);
            let ends = self.range.map(|end| measure.score_of(oriented + end * outlook.scale(regret)));
            let expected_score = measure.score_of(oriented);
            let (low, high) = extremes([ends[0], expected_score, ends[1]]);
            Forecast { expected_score, low, high, chance, too_close_to_call: regret <= closest }
        };
        outlook.regrets.iter().zip(chances).map(forecast).collect()
    }
}
