//! Scores advice against what really happened.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use serde::Serialize;

use super::SelectorResult;
use crate::base::random::stream;
use crate::meta::experience::{Case, family_weights};
use crate::meta::selectors::{Advice, Forecast, NEAR_BEST, Selector};
use crate::numeric::statistics::{extremes, quantile, sorted, weighted_mean};

const RESAMPLES: usize = 1000;
const CALIBRATION_BINS: usize = 5;

/// Held-out cases, and what the baseline lost on each.
pub(super) struct Judge<'a> {
    cases: Vec<&'a Case<'a>>,
    weights: Vec<f64>,
    baseline: Vec<f64>,
    seed: u64,
}

/// For each case, the regret of the best of the first `count` choices.
fn regrets(cases: &[&Case<'_>], advice: &[Advice], count: usize) -> Vec<f64> {
    let regret = |(case, advice): (&&Case<'_>, &Advice)| {
        extremes(advice.ranking().iter().take(count).map(|&learner| case.regrets()[learner])).0
    };
    cases.iter().zip(advice).map(regret).collect()
}

impl<'a> Judge<'a> {
    pub(super) fn new(cases: Vec<&'a Case<'a>>, baseline: &[Advice], seed: u64) -> Self {
        Self { weights: family_weights(&cases), baseline: regrets(&cases, baseline, 1), cases, seed }
    }

    fn mean(&self, values: &[f64]) -> f64 {
        weighted_mean(values.iter().copied().zip(self.weights.iter().copied()))
    }

    /// The mean regret of the first choices, and the share of the baseline's that they save.
    pub(super) fn regret_and_gap(&self, advice: &[Advice]) -> (f64, Option<f64>) {
        let (regret, gap) = (self.mean(&regrets(&self.cases, advice, 1)), self.mean(&self.baseline));
        (regret, (gap > 0.0).then(|| 1.0 - regret / gap))
    }

    pub(super) fn majority_label_share(&self) -> Option<f64> {
        let labelled = || {
            self.cases
                .iter()
                .zip(&self.weights)
                .filter_map(|(case, &weight)| Some((case.meta_label?, weight)))
        };
        let share = |label| weighted_mean(labelled().map(|(own, weight)| (f64::from(own == label), weight)));
        labelled().map(|(label, _)| label).collect::<BTreeSet<_>>().into_iter().map(share).reduce(f64::max)
    }

    pub(super) fn result(&self, name: Selector, default: bool, advice: &[Advice]) -> SelectorResult {
        let firsts = regrets(&self.cases, advice, 1);
        let predicts_meta_label = advice.iter().any(|advice| advice.meta_label.is_some());
        let verdict = |(index, case): (usize, &&Case<'_>)| {
            let (truth, right) = match predicts_meta_label {
                true => (case.meta_label?.into(), case.meta_label == advice[index].meta_label),
                false => (case.best(), firsts[index] < 1e-12),
            };
            Some(Verdict { truth, right, weight: self.weights[index] })
        };
        let (accuracy, weighted_accuracy) =
            accuracies(&self.cases.iter().enumerate().filter_map(verdict).collect::<Vec<_>>());
        let ((regret, gap_closed), [regret_interval, gap_closed_interval]) =
            (self.regret_and_gap(advice), self.intervals(&firsts));
        SelectorResult {
            name,
            default,
            regret,
            regret_interval,
            gap_closed,
            gap_closed_interval,
            best_of_three_regret: self.mean(&regrets(&self.cases, advice, 3)),
            predicts_meta_label,
            accuracy,
            weighted_accuracy,
            calibration: self.calibration(advice),
        }
    }

    /// The central 95% of the regret and of the gap closed, over resamples of the families.
    fn intervals(&self, regrets: &[f64]) -> [Option<[f64; 2]>; 2] {
        let mut families = BTreeMap::<&str, [f64; 2]>::new();
        for (index, case) in self.cases.iter().enumerate() {
            let sums = families.entry(&case.known.family).or_default();
            *sums = [
                sums[0] + self.weights[index] * regrets[index],
                sums[1] + self.weights[index] * self.baseline[index],
            ];
        }
        let (families, mut random): (Vec<[f64; 2]>, _) =
            (families.into_values().collect(), stream(self.seed, "resample", 0));
        let resample = |_| {
            let drawn = families.iter().map(|_| families[random.random_range(0..families.len())]);
            let [own, baseline] =
                drawn.fold([0.0; 2], |sums, family| [sums[0] + family[0], sums[1] + family[1]]);
            [own / families.len() as f64, 1.0 - own / baseline]
        };
        let resamples: Vec<[f64; 2]> = (0..RESAMPLES).map(resample).collect();
        [0, 1].map(|figure| {
            let rising =
                sorted(resamples.iter().map(|figures| figures[figure]).filter(|value| value.is_finite()));
            (!rising.is_empty()).then(|| [quantile(&rising, 0.025), quantile(&rising, 0.975)])
        })
    }

    fn calibration(&self, advice: &[Advice]) -> Option<ForecastCalibration> {
        // Each forecast with the score and the regret that came of it, and its weight.
        let mut outcomes: Vec<(Forecast, f64, f64, f64)> = Vec::new();
        for ((case, advice), &weight) in self.cases.iter().zip(advice).zip(&self.weights) {
            let learners = advice.forecasts.as_ref()?.iter().zip(&case.scores).zip(case.regrets());
            outcomes.extend(learners.map(|((&forecast, &score), regret)| (forecast, score, regret, weight)));
        }
        let bin = |index: usize| {
            let members = || {
                outcomes.iter().filter(move |outcome| {
                    ((outcome.0.chance * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1) == index
                })
            };
            ChanceBin {
                stated: weighted_mean(members().map(|&(forecast, .., weight)| (forecast.chance, weight))),
                observed: weighted_mean(
                    members().map(|&(.., regret, weight)| (f64::from(regret <= NEAR_BEST), weight)),
                ),
                forecasts: members().count(),
            }
        };
        let covered = outcomes.iter().map(|&(forecast, score, _, weight)| {
            (f64::from((forecast.low..=forecast.high).contains(&score)), weight)
        });
        Some(ForecastCalibration {
            chances: (0..CALIBRATION_BINS).map(bin).filter(|bin| bin.forecasts > 0).collect(),
            range_coverage: weighted_mean(covered),
        })
    }
}

/// Whether stated chances and intervals come true.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ForecastCalibration {
    /// The chances of being within one point of the best, in fifths.
    pub chances: Vec<ChanceBin>,
    /// The share of cross-validated scores within the interval that was forecast for them, which should be four in five.
    /// A recommendation widens that interval to new rows, of which a knowledge base has none.
    pub range_coverage: f64,
}

/// Forecasts of about one chance.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ChanceBin {
    /// Their mean chance.
    pub stated: f64,
    /// The share that came true.
    pub observed: f64,
    /// Their number.
    pub forecasts: usize,
}

/// Whether one prediction was right.
#[derive(Debug, Clone, Copy)]
pub struct Verdict {
    /// The true label.
    pub truth: usize,
    /// Whether it was predicted.
    pub right: bool,
    /// How much the task counts.
    pub weight: f64,
}

/// The unweighted and the weighted accuracy of Chen et al., section 4.4. The latter counts each label equally.
pub fn accuracies(verdicts: &[Verdict]) -> (f64, f64) {
    let among = |label: Option<usize>| {
        let chosen = verdicts.iter().filter(|verdict| label.is_none_or(|label| verdict.truth == label));
        weighted_mean(chosen.map(|verdict| (f64::from(verdict.right), verdict.weight)))
    };
    let labels: BTreeSet<usize> = verdicts.iter().map(|verdict| verdict.truth).collect();
    (among(None), weighted_mean(labels.into_iter().map(|label| (among(Some(label)), 1.0))))
}
