//! The landmarkers' ranking, corrected by how far they missed on known tasks.
//!
//! A learner's expected regret is its landmarker's regret plus two ridge regressions of the miss. One is pooled
//! over learners, and learns how much of a lead is luck. The other is the learner's own, and learns its bias when
//! it is cut down. A learner without a twin has only the second, on how all the landmarkers fared.

use super::forecast::{Forecaster, Outlook};
use super::{Advice, Adviser, Space, Tuning};
use crate::evaluation::family_folds;
use crate::experience::{Case, family_weights};
use crate::landmarks::Landmarks;
use crate::profile::{Part, Profile};
use crate::ridge::{Example, Ridge};
use crate::statistics::{extremes, mean, weighted_mean};
use crate::{Measure, Portfolio};

/// Differences beyond this many points are flattened, so that no hopeless learner steers a fit.
const CAP: f64 = 0.1;

/// A learner this far behind counts half as much in the fits as the leader.
const FOCUS: f64 = 0.03;

/// The size of a typical miss. Features are brought to it, so that one penalty suits all.
const UNIT: f64 = 0.02;

const INNER_FOLDS: usize = 5;

/// What the correction may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inputs {
    /// The landmarkers' scores as they are.
    Uncorrected,
    /// The table's size alone.
    WithoutLandmarkers,
    Usual,
    /// The usual ones, and this part of the profile.
    With(Part),
}

/// One task's landmarkers under one measure.
pub(super) struct Trial<'a> {
    pub landmarks: Landmarks<'a>,
    /// The best landmarker's score, and each one's shortfall from it.
    pub best: f64,
    regrets: Vec<f64>,
    /// About the standard error of that score.
    pub noise: f64,
    /// The logarithm of how many times more rows the advice is for than the landmarkers saw.
    pub shortfall: f64,
}

impl<'a> Trial<'a> {
    pub(super) fn new(profile: &'a Profile, measure: Measure) -> Self {
        let landmarks = Landmarks(&profile[&Part::Landmarks]);
        let scores = landmarks.scores(measure);
        let best = extremes(scores.iter().copied()).1;
        Self {
            landmarks,
            best,
            regrets: scores.iter().map(|score| best - score).collect(),
            noise: (best * (1.0 - best) + 0.01).sqrt() / landmarks.tested_rows().sqrt(),
            shortfall: (landmarks.rows() / landmarks.sampled_rows()).ln(),
        }
    }

    fn pooled_features(&self, twin: usize) -> Vec<f64> {
        let regret = flattened(self.regrets[twin]);
        let within_noise = self.noise * (self.regrets[twin] / self.noise).tanh();
        vec![regret, regret * self.landmarks.economy(), regret * self.shortfall, within_noise, self.noise]
    }
}

pub(super) fn flattened(difference: f64) -> f64 {
    CAP * (difference / CAP).tanh()
}

/// The map from a profile to expected regrets.
struct Correction {
    inputs: Inputs,
    /// For each learner, its position in the `standard` portfolio if it has a landmarker.
    twins: Vec<Option<usize>>,
    extra: Option<(Part, Space)>,
    pooled: Option<Ridge>,
    own: Vec<Ridge>,
}

impl Correction {
    fn fit(cases: &[&Case<'_>], trials: &[Trial<'_>], inputs: Inputs, seed: u64) -> Self {
        let has_twins = cases[0].experience.built_in() == Some(Portfolio::Standard)
            && inputs != Inputs::WithoutLandmarkers;
        let extra = match inputs {
            Inputs::With(part) => Some((
                part,
                Space::scaled(&cases.iter().map(|case| case.part(part).to_vec()).collect::<Vec<_>>()),
            )),
            _ => None,
        };
        let mut correction = Self {
            inputs,
            twins: (0..cases[0].scores.len()).map(|learner| has_twins.then_some(learner)).collect(),
            extra,
            pooled: None,
            own: Vec::new(),
        };
        if inputs == Inputs::Uncorrected {
            return correction;
        }
        let (families, folds) = (
            family_weights(cases),
            family_folds(cases, INNER_FOLDS, seed).map_or(vec![0; cases.len()], |folds| folds.0),
        );
        // For each case and learner: what the correction so far misses by, and how much that matters.
        let misses = |correction: &Self, case: usize| -> Vec<(f64, f64)> {
            let (trial, expected) =
                (&trials[case], correction.regrets(&cases[case].known.profile, &trials[case]));
            let weight = families[case] * UNIT / (trial.noise + UNIT / 2.0);
            let miss = |((regret, expected), twin): ((f64, f64), &Option<usize>)| match twin {
                Some(twin) => {
                    (flattened(regret - expected), weight / (1.0 + (trial.regrets[*twin] / FOCUS).powi(2)))
                }
                None => (4.0 * flattened(regret / 4.0), families[case]),
            };
            cases[case].regrets().into_iter().zip(expected).zip(&correction.twins).map(miss).collect()
        };

        let mut pooled = Vec::new();
        for (case, trial) in trials.iter().enumerate() {
            for ((target, weight), twin) in misses(&correction, case).into_iter().zip(&correction.twins) {
                pooled.extend(twin.map(|twin| Example {
                    features: trial.pooled_features(twin),
                    target,
                    weight,
                    fold: folds[case],
                }));
            }
        }
        correction.pooled = (!pooled.is_empty()).then(|| Ridge::fit_each_tuned(&[pooled]).remove(0));

        let mut own: Vec<Vec<Example>> = correction.twins.iter().map(|_| Vec::new()).collect();
        for (case, trial) in trials.iter().enumerate() {
            let misses = misses(&correction, case);
            // What all the twins miss by alike says nothing about any one of them.
            let common = weighted_mean(
                misses.iter().zip(&correction.twins).filter_map(|(&miss, twin)| twin.map(|_| miss)),
            );
            for ((examples, (miss, weight)), twin) in own.iter_mut().zip(misses).zip(&correction.twins) {
                let features = correction.own_features(&cases[case].known.profile, trial, twin.is_some());
                examples.push(Example {
                    features,
                    target: miss - twin.map_or(0.0, |_| common),
                    weight,
                    fold: folds[case],
                });
            }
        }
        correction.own = Ridge::fit_each_tuned(&own);
        correction
    }

    fn own_features(&self, profile: &Profile, trial: &Trial<'_>, has_twin: bool) -> Vec<f64> {
        let Trial { landmarks, best, noise, shortfall, .. } = *trial;
        let mut features = if has_twin {
            // Few trees and few rounds lose most where many classes are hard to tell apart.
            let strain = (landmarks.classes() / 2.0).ln() * 4.0 * (best * (1.0 - best)).sqrt();
            [1.0, landmarks.economy(), landmarks.economy() * strain, shortfall]
                .map(|feature| UNIT * feature)
                .to_vec()
        } else {
            let sizes =
                [landmarks.rows() / 1000.0, landmarks.encoded_columns() / 20.0, landmarks.classes() / 3.0];
            // A large constant is an intercept that the penalty leaves alone.
            [10.0].into_iter().chain(sizes.map(|size| UNIT * size.ln())).collect()
        };
        if !has_twin && self.inputs != Inputs::WithoutLandmarkers {
            let regrets: Vec<f64> =
                trial.regrets.iter().map(|&regret| 2.0 * flattened(regret / 2.0)).collect();
            let centre = mean(&regrets);
            features.extend(regrets.iter().map(|regret| 2.0 * (regret - centre)).chain([noise, centre]));
        }
        if let Some((part, space)) = &self.extra {
            features.extend(space.point(&profile[part]).iter().map(|value| UNIT * value.clamp(0.0, 1.0)));
        }
        features
    }

    fn regrets(&self, profile: &Profile, trial: &Trial<'_>) -> Vec<f64> {
        let regret = |(learner, twin): (usize, &Option<usize>)| {
            let pooled = twin
                .zip(self.pooled.as_ref())
                .map_or(0.0, |(twin, pooled)| pooled.predict(&trial.pooled_features(twin)));
            let own = self
                .own
                .get(learner)
                .map_or(0.0, |own| own.predict(&self.own_features(profile, trial, twin.is_some())));
            twin.map_or(0.0, |twin| trial.regrets[twin]) + pooled + own
        };
        self.twins.iter().enumerate().map(regret).collect()
    }
}

pub(crate) struct Corrected {
    measure: Measure,
    correction: Correction,
    forecaster: Forecaster,
}

impl Corrected {
    pub(crate) fn fit(cases: &[&Case<'_>], inputs: Inputs, tuning: Tuning) -> Self {
        let measure = cases[0].measure;
        let trials: Vec<Trial<'_>> =
            cases.iter().map(|case| Trial::new(&case.known.profile, measure)).collect();
        let correction = Correction::fit(cases, &trials, inputs, tuning.seed);
        let outlook = |(case, trial): (&&Case<'_>, _)| Outlook {
            regrets: correction.regrets(&case.known.profile, trial),
            trial,
        };
        let forecaster = Forecaster::fit(cases, &cases.iter().zip(&trials).map(outlook).collect::<Vec<_>>());
        Self { measure, correction, forecaster }
    }
}

impl Adviser for Corrected {
    fn advise(&self, profile: &Profile) -> Advice {
        let trial = &Trial::new(profile, self.measure);
        let outlook = Outlook { regrets: self.correction.regrets(profile, trial), trial };
        let regrets = Some(outlook.regrets.iter().map(|regret| regret.max(0.0)).collect());
        Advice {
            regrets,
            forecasts: Some(self.forecaster.forecast(&outlook)),
            ..Advice::of_regrets(outlook.regrets)
        }
    }
}
