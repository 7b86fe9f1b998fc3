//! How good selectors are on tasks from families that they have not seen.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use crate::experience::{Case, Experience, family_weights};
use crate::profile::Part;
use crate::random::{permutation, stream};
use crate::runtime::Progress;
use crate::selectors::{Advice, Tuning};
use crate::significance::TTest;
use crate::statistics::weighted_mean;
use crate::{Error, Measure, Result, Selector};

/// How selectors are evaluated.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Protocol {
    /// The selectors to evaluate; all that the knowledge base can serve if empty. `average` is always included.
    pub selectors: Vec<Selector>,
    /// The measure of the learners' scores.
    pub measure: Measure,
    /// The test behind the meta-labels.
    pub t_test: TTest,
    /// The families are dealt into this many folds.
    pub folds: usize,
    /// The selectors' choices, and the seed of the folds.
    pub tuning: Tuning,
}

impl Default for Protocol {
    fn default() -> Self {
        Self {
            selectors: Vec::new(),
            measure: Measure::default(),
            t_test: TTest::default(),
            folds: 10,
            tuning: Tuning::default(),
        }
    }
}

/// The selectors' results. In every mean, each family weighs the same.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The portfolio that was chosen from.
    pub portfolio: String,
    /// The measure of the regrets.
    pub measure: Measure,
    /// The number of tasks.
    pub datasets: usize,
    /// The number of families.
    pub families: usize,
    /// The number of folds.
    pub folds: usize,
    /// The share of the most frequent meta-label, which is the accuracy to beat.
    pub majority_label_share: Option<f64>,
    /// Each selector's results.
    pub selectors: Vec<SelectorResult>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// One selector's results.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SelectorResult {
    /// The selector.
    pub name: Selector,
    /// Whether `recommend` uses it unless told otherwise.
    pub default: bool,
    /// The mean regret of its first choice.
    pub regret: f64,
    /// 1 − its regret / that of `average`; `None` if `average` has no regret.
    pub gap_closed: Option<f64>,
    /// Whether the two accuracies count predicted meta-labels. If not, they count first choices that are best.
    pub predicts_meta_label: bool,
    /// The share of tasks that it gets right.
    pub accuracy: f64,
    /// That share within each meta-label, or each best learner, averaged over them.
    pub weighted_accuracy: f64,
}

impl Protocol {
    /// Evaluates each selector on the same tasks, with whole families held out.
    pub fn evaluate(&self, experience: &Experience) -> Result<Evaluation> {
        let (selectors, mut notes) = self.selectors(experience);
        let parts: BTreeSet<Part> = selectors.iter().flat_map(|selector| selector.parts()).copied().collect();
        let (cases, left_out) = experience.cases(&Vec::from_iter(parts), self.measure, self.t_test)?;
        notes.extend(left_out);
        let cases: Vec<&Case<'_>> = cases.iter().collect();
        let (folds, n_families) = family_folds(&cases, self.folds, self.tuning.seed)?;
        let n_folds = self.folds.min(n_families);
        let progress = Progress::start("evaluating", selectors.len() as u64);
        let weights = family_weights(&cases);
        let mut results: Vec<SelectorResult> = Vec::new();
        for selector in selectors {
            let advice = held_out(&cases, &folds, |training, tests| {
                let adviser = selector.fit(training, self.tuning);
                tests.par_iter().map(|case| adviser.advise(&case.known.profile)).collect()
            });
            results.push(judge(selector, &cases, &weights, &advice, results.first()));
            progress.advance(1);
        }
        let labelled =
            || cases.iter().zip(&weights).filter_map(|(case, &weight)| Some((case.meta_label?, weight)));
        let share = |label| weighted_mean(labelled().map(|(own, weight)| (f64::from(own == label), weight)));
        Ok(Evaluation {
            portfolio: experience.portfolio.clone(),
            measure: self.measure,
            datasets: cases.len(),
            families: n_families,
            folds: n_folds,
            majority_label_share: (0..7).map(share).reduce(f64::max).filter(|share| share.is_finite()),
            selectors: results,
            notes,
        })
    }

    /// The selectors to run, `average` first, and a note on each that the knowledge base cannot serve.
    fn selectors(&self, experience: &Experience) -> (Vec<Selector>, Vec<String>) {
        let (mut selectors, mut notes) = (BTreeSet::from([Selector::Average]), Vec::new());
        selectors.extend(&self.selectors);
        for &selector in if self.selectors.is_empty() { Selector::ALL } else { &[] } {
            match experience.cases(selector.parts(), self.measure, self.t_test) {
                Ok(_) => drop(selectors.insert(selector)),
                Err(error) => notes.push(format!("skipped '{selector}': {error}")),
            }
        }
        (selectors.into_iter().collect(), notes)
    }
}

/// Each case's fold, with whole families dealt out at random; and the number of families.
pub fn family_folds(cases: &[&Case<'_>], n_folds: usize, seed: u64) -> Result<(Vec<usize>, usize)> {
    let families: BTreeSet<&str> = cases.iter().map(|case| &*case.known.family).collect();
    if n_folds < 2 {
        return Err(Error::Setting("an evaluation needs at least 2 folds".to_owned()));
    }
    if families.len() < 2 {
        let message =
            "holding families out needs at least 2, and the knowledge base has 1; learn more tables";
        return Err(Error::LacksKnowledge(message.to_owned()));
    }
    let places = permutation(families.len(), &mut stream(seed, "families", 0));
    let place_of: BTreeMap<&str, usize> = families.into_iter().zip(places).collect();
    Ok((cases.iter().map(|case| place_of[&*case.known.family] % n_folds).collect(), place_of.len()))
}

/// For each case, what `answer(training, tests)` gives for it when its fold is the test side.
pub fn held_out<'a, T: Send>(
    cases: &[&'a Case<'a>],
    folds: &[usize],
    answer: impl for<'b> Fn(&'b [&'b Case<'b>], &[&Case<'_>]) -> Vec<T> + Sync,
) -> Vec<T> {
    let distinct: BTreeSet<usize> = folds.iter().copied().collect();
    let mut answers: Vec<(usize, T)> = (distinct.into_par_iter())
        .flat_map_iter(|fold| {
            crate::runtime::checkpoint();
            let (tests, training): (Vec<usize>, Vec<usize>) =
                (0..cases.len()).partition(|&case| folds[case] == fold);
            let pick = |indices: &[usize]| indices.iter().map(|&case| cases[case]).collect::<Vec<_>>();
            let answers = answer(&pick(&training), &pick(&tests));
            tests.into_iter().zip(answers)
        })
        .collect();
    answers.sort_by_key(|(case, _)| *case);
    answers.into_iter().map(|(_, answer)| answer).collect()
}

fn judge(
    selector: Selector,
    cases: &[&Case<'_>],
    weights: &[f64],
    advice: &[Advice],
    baseline: Option<&SelectorResult>,
) -> SelectorResult {
    let regrets: Vec<f64> =
        cases.iter().zip(advice).map(|(case, advice)| case.regrets()[advice.ranking()[0]]).collect();
    let regret = weighted_mean(regrets.iter().copied().zip(weights.iter().copied()));
    let gap = baseline.map_or(regret, |baseline| baseline.regret);
    let predicts_meta_label = advice.iter().any(|advice| advice.meta_label.is_some());
    let verdict = |index: usize| {
        let (truth, right) = if predicts_meta_label {
            (cases[index].meta_label?.into(), cases[index].meta_label == advice[index].meta_label)
        } else {
            (cases[index].best(), regrets[index] < 1e-12)
        };
        Some(Verdict { truth, right, weight: weights[index] })
    };
    let (accuracy, weighted_accuracy) = accuracies(&(0..cases.len()).filter_map(verdict).collect::<Vec<_>>());
    SelectorResult {
        name: selector,
        default: selector == Selector::default(),
        regret,
        gap_closed: (gap > 0.0).then(|| 1.0 - regret / gap),
        predicts_meta_label,
        accuracy,
        weighted_accuracy,
    }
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
