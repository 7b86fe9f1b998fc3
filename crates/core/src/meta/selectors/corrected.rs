//! The ranking of the trial runs, corrected by how far they missed on known tasks.
//!
//! A learner's expected regret is that of its trial run plus two ridge regressions of the miss. One is pooled over
//! learners, and learns how much of a lead is chance. The other is the learner's own, and learns its bias when it is
//! cut down. A learner that has no trial run gets only the second, on how all the trial runs fared. All is on the
//! scale of [`Measure::oriented`].

use super::forecast::{Forecaster, Outlook};
use super::trial::{Trial, flattened, flattened_widely};
use super::{Advice, Adviser, Space, Tuning};
use crate::learners::Portfolio;
use crate::measures::Measure;
use crate::meta::experience::{Case, Part, Profile, family_folds, family_weights};
use crate::numeric::ridge::{Example, Ridge};
use crate::numeric::statistics::{mean, shortfalls, weighted_mean};

/// A learner this far behind counts half as much in the fits as the leader.
const FOCUS: f64 = 0.03;

/// The size of a typical miss. Features are brought to it, so that one penalty suits all.
const UNIT: f64 = 0.02;

/// A task counts for less the noisier its trial runs are. This is added to the noise, so that none counts for all.
const NOISE_FLOOR: f64 = UNIT / 2.0;

/// A learner without a trial run has its whole regret predicted, not just a miss, so its targets get a cap this many
/// times as wide; and the trial runs' regrets, which are its inputs, one this many times as wide.
const TARGET_WIDTH: f64 = 4.0;
const INPUT_WIDTH: f64 = 2.0;

/// The trial runs' regrets are multiplied by this, which makes the penalty on them lighter than on the table's size.
const INPUT_GAIN: f64 = 2.0;

/// The rows, encoded columns and classes of a typical table. Sizes enter as logarithms of their ratios to these.
const TYPICAL_SIZE: [f64; 3] = [1000.0, 20.0, 3.0];

/// An input this large needs so small a coefficient that the penalty leaves it alone, as an intercept should be.
const INTERCEPT: f64 = 10.0;

/// The standard deviation of one row's score is at most ½. This brings it to 2, the size of the other inputs.
const DIFFICULTY_GAIN: f64 = 4.0;

/// The folds of families on which the penalties are chosen.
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

/// The inputs of the pooled regression, for the learner of this trial run.
fn pooled_features(trial: &Trial<'_>, run: usize) -> Vec<f64> {
    let regret = flattened(trial.regrets[run]);
    let within_noise = trial.noise * (trial.regrets[run] / trial.noise).tanh();
    vec![regret, regret * trial.landmarks.cut_down(), regret * trial.unseen_rows, within_noise, trial.noise]
}

/// The map from a profile to expected regrets.
struct Correction {
    inputs: Inputs,
    /// For each learner, its position in the `standard` portfolio if it has a trial run.
    runs: Vec<Option<usize>>,
    extra: Option<(Part, Space)>,
    pooled: Option<Ridge>,
    own: Vec<Ridge>,
}

impl Correction {
    fn fit(cases: &[&Case<'_>], trials: &[Trial<'_>], inputs: Inputs, seed: u64) -> Self {
        let has_runs = cases[0].experience.built_in() == Some(Portfolio::Standard)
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
            runs: (0..cases[0].scores.len()).map(|learner| has_runs.then_some(learner)).collect(),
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
            let weight = families[case] * UNIT / (trial.noise + NOISE_FLOOR);
            let miss = |((regret, expected), run): ((f64, f64), &Option<usize>)| match run {
                Some(run) => {
                    (flattened(regret - expected), weight / (1.0 + (trial.regrets[*run] / FOCUS).powi(2)))
                }
                None => (flattened_widely(regret, TARGET_WIDTH), families[case]),
            };
            shortfalls(&cases[case].oriented_scores())
                .into_iter()
                .zip(expected)
                .zip(&correction.runs)
                .map(miss)
                .collect()
        };

        let mut pooled = Vec::new();
        for (case, trial) in trials.iter().enumerate() {
            for ((target, weight), run) in misses(&correction, case).into_iter().zip(&correction.runs) {
                pooled.extend(run.map(|run| Example {
                    features: pooled_features(trial, run),
                    target,
                    weight,
                    fold: folds[case],
                }));
            }
        }
        correction.pooled = (!pooled.is_empty()).then(|| Ridge::fit_each_tuned(&[pooled]).remove(0));

        let mut own: Vec<Vec<Example>> = correction.runs.iter().map(|_| Vec::new()).collect();
        for (case, trial) in trials.iter().enumerate() {
            let misses = misses(&correction, case);
            // What all the trial runs miss by alike says nothing about any one of them.
            let common = weighted_mean(
                misses.iter().zip(&correction.runs).filter_map(|(&miss, run)| run.map(|_| miss)),
            );
            for ((examples, (miss, weight)), run) in own.iter_mut().zip(misses).zip(&correction.runs) {
                let features = correction.own_features(&cases[case].known.profile, trial, run.is_some());
                examples.push(Example {
                    features,
                    target: miss - run.map_or(0.0, |_| common),
                    weight,
                    fold: folds[case],
                });
            }
        }
        correction.own = Ridge::fit_each_tuned(&own);
        correction
    }

    fn own_features(&self, profile: &Profile, trial: &Trial<'_>, has_run: bool) -> Vec<f64> {
        let Trial { ref landmarks, reached, noise, unseen_rows, .. } = *trial;
        let mut features = if has_run {
            // Few trees and few rounds lose most where many classes are hard to tell apart.
            let difficulty =
                (landmarks.classes() / 2.0).ln() * DIFFICULTY_GAIN * (reached * (1.0 - reached)).sqrt();
            [1.0, landmarks.cut_down(), landmarks.cut_down() * difficulty, unseen_rows]
                .map(|feature| UNIT * feature)
                .to_vec()
        } else {
            let sizes = [landmarks.rows(), landmarks.encoded_columns(), landmarks.classes()];
            let sizes =
                sizes.into_iter().zip(TYPICAL_SIZE).map(|(size, typical)| UNIT * (size / typical).ln());
            [INTERCEPT].into_iter().chain(sizes).collect()
        };
        if !has_run && self.inputs != Inputs::WithoutLandmarkers {
            let regrets: Vec<f64> =
                trial.regrets.iter().map(|&regret| flattened_widely(regret, INPUT_WIDTH)).collect();
            let centre = mean(&regrets);
            features
                .extend(regrets.iter().map(|regret| INPUT_GAIN * (regret - centre)).chain([noise, centre]));
        }
        if let Some((part, space)) = &self.extra {
            features.extend(space.point(&profile[part]).iter().map(|value| UNIT * value.clamp(0.0, 1.0)));
        }
        features
    }

    fn regrets(&self, profile: &Profile, trial: &Trial<'_>) -> Vec<f64> {
        let regret = |(learner, run): (usize, &Option<usize>)| {
            let pooled = run
                .zip(self.pooled.as_ref())
                .map_or(0.0, |(run, pooled)| pooled.predict(&pooled_features(trial, run)));
            let own = self
                .own
                .get(learner)
                .map_or(0.0, |own| own.predict(&self.own_features(profile, trial, run.is_some())));
            run.map_or(0.0, |run| trial.regrets[run]) + pooled + own
        };
        self.runs.iter().enumerate().map(regret).collect()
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
        let best = self.forecaster.best(&outlook);
        let in_own_units = |regret: &f64| match self.measure {
            Measure::LogLoss => self.measure.score_of(best - regret.max(0.0)) - self.measure.score_of(best),
            measure if measure.is_regression() => measure.regret(regret.max(0.0)),
            measure => regret.max(0.0) / measure.oriented_slope(best),
        };
        let regrets = Some(outlook.regrets.iter().map(in_own_units).collect());
        Advice {
            regrets,
            forecasts: Some(self.forecaster.forecast(&outlook, self.measure)),
            ..Advice::of_regrets(outlook.regrets)
        }
    }
}
