//! How good selectors are on tasks from families that they have not seen.

mod judge;

pub use judge::{ChanceBin, ForecastCalibration};
pub use judge::{Verdict, accuracies};

use std::collections::{BTreeMap, BTreeSet};

use judge::Judge;
use rayon::prelude::*;
use serde::Serialize;

use crate::base::Result;
use crate::base::runtime::Progress;
use crate::measures::Measure;
use crate::meta::dissimilarity::Matching;
use crate::meta::experience::{Case, Experience, Part, Quantity, family_folds, held_out, named_folds};
use crate::meta::selectors::{Advice, Adviser, Corrected, Inputs, Selector, Tuning};
use crate::validation::TTest;

/// The variants of the `landmarks` selector that show what each group of inputs contributes.
const VARIANTS: [(&str, Inputs); 6] = [
    ("the table's size alone", Inputs::WithoutLandmarkers),
    ("landmarkers alone", Inputs::Uncorrected),
    ("landmarkers, corrected by known tables", Inputs::Usual),
    ("those and the β-frequencies", Inputs::With(Part::Beta)),
    ("those and the conventional meta-features", Inputs::With(Part::Conventional)),
    ("those and the dissimilarity's general term", Inputs::With(Part::General)),
];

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
    /// Each dataset's fold by name, in place of dealing. Those in the fold `train` are never held out.
    pub split: Option<BTreeMap<String, String>>,
    /// How the dissimilarity pairs columns.
    pub matching: Matching,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for Protocol {
    fn default() -> Self {
        let (measure, t_test, matching) = Default::default();
        Self { selectors: Vec::new(), measure, t_test, folds: 10, split: None, matching, seed: 0 }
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
    /// What the known scores are, if they are none of the measures. Regrets are then in its units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity: Option<Quantity>,
    /// The number of tasks that were held out.
    pub datasets: usize,
    /// The number of their families.
    pub families: usize,
    /// The number of folds.
    pub folds: usize,
    /// The share of the most frequent meta-label, which is the accuracy to beat.
    pub majority_label_share: Option<f64>,
    /// Each selector's results.
    pub selectors: Vec<SelectorResult>,
    /// The results of `landmarks` with other inputs, if it was evaluated.
    pub contributions: Vec<Contribution>,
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
    /// The central 95% of that over resamples of the families.
    pub regret_interval: Option<[f64; 2]>,
    /// 1 − its regret / that of `average`; `None` if `average` has no regret.
    pub gap_closed: Option<f64>,
    /// The central 95% of that over resamples of the families.
    pub gap_closed_interval: Option<[f64; 2]>,
    /// The mean regret of the best of its first three choices.
    pub best_of_three_regret: f64,
    /// Whether the two accuracies count predicted meta-labels. If not, they count first choices that are best.
    pub predicts_meta_label: bool,
    /// The share of tasks that it gets right.
    pub accuracy: f64,
    /// The accuracy within each meta-label, or each best learner, averaged over them.
    pub weighted_accuracy: f64,
    /// How its chances and intervals came true, if it states any.
    pub calibration: Option<ForecastCalibration>,
}

/// The result of one choice of inputs.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Contribution {
    /// The inputs, in words.
    pub inputs: &'static str,
    /// The mean regret.
    pub regret: f64,
    /// The gap closed.
    pub gap_closed: Option<f64>,
}

fn advise_each(adviser: &dyn Adviser, tests: &[&Case<'_>]) -> Vec<Advice> {
    tests.par_iter().map(|case| adviser.advise(&case.known.profile)).collect()
}

impl Protocol {
    /// Evaluates each selector on the same tasks. All fitting and tuning sees the training side alone.
    pub fn evaluate(&self, experience: &Experience) -> Result<Evaluation> {
        let (selectors, mut notes) = self.selectors(experience);
        let parts: BTreeSet<Part> =
            selectors.iter().flat_map(|selector| selector.parts(self.measure)).collect();
        let (cases, left_out) = experience.cases(&Vec::from_iter(parts), self.measure, self.t_test)?;
        notes.extend(left_out);
        let cases: Vec<&Case<'_>> = cases.iter().collect();
        let folds = match &self.split {
            Some(split) => named_folds(&cases, split)?,
            None => family_folds(&cases, self.folds, self.seed)?.0.into_iter().map(Some).collect(),
        };
        let tests: Vec<&Case<'_>> =
            cases.iter().zip(&folds).filter_map(|(&case, fold)| fold.map(|_| case)).collect();
        let (datasets, families) =
            (tests.len(), tests.iter().map(|case| &case.known.family).collect::<BTreeSet<_>>().len());

        let tuning = Tuning { matching: self.matching, seed: self.seed };
        let advice_of = |selector: Selector| {
            held_out(&cases, &folds, |training, tests| advise_each(&*selector.fit(training, tuning), tests))
        };
        let judge = Judge::new(tests, &advice_of(Selector::Average), self.seed);
        let (default, progress) = (
            Selector::best_for(experience, self.measure).0,
            Progress::start("evaluating", selectors.len() as u64),
        );
        let result = |&selector: &Selector| {
            let result = judge.result(selector, selector == default, &advice_of(selector));
            progress.advance(1);
            result
        };
        let is_possible = |(_, inputs): &(_, Inputs)| match inputs {
            _ if !selectors.contains(&Selector::Landmarks) => false,
            Inputs::With(part) => cases.iter().all(|case| case.known.profile.contains_key(part)),
            Inputs::Uncorrected => experience.built_in() == Some(crate::learners::Portfolio::Standard),
            _ => true,
        };
        let contribution = |(name, inputs)| {
            let advice = held_out(&cases, &folds, |training, tests| {
                advise_each(&Corrected::fit(training, inputs, tuning), tests)
            });
            let (regret, gap_closed) = judge.regret_and_gap(&advice);
            Contribution { inputs: name, regret, gap_closed }
        };
        Ok(Evaluation {
            portfolio: experience.portfolio.clone(),
            quantity: experience.quantity.clone(),
            measure: self.measure,
            datasets,
            families,
            folds: folds.iter().flatten().collect::<BTreeSet<_>>().len(),
            majority_label_share: judge.majority_label_share(),
            selectors: selectors.iter().map(result).collect(),
            contributions: VARIANTS.into_iter().filter(is_possible).map(contribution).collect(),
            notes,
        })
    }

    /// The selectors to run, and a note on each whose stored values are all outdated.
    fn selectors(&self, experience: &Experience) -> (BTreeSet<Selector>, Vec<String>) {
        let (mut selectors, mut notes) = (BTreeSet::from([Selector::Average]), Vec::new());
        selectors.extend(&self.selectors);
        for &selector in if self.selectors.is_empty() { Selector::ALL } else { &[] } {
            let is_outdated = selector
                .parts(self.measure)
                .iter()
                .any(|part| experience.outdated.get(part).is_some_and(|&count| count > 0));
            match experience.cases(&selector.parts(self.measure), self.measure, self.t_test) {
                Ok(_) => drop(selectors.insert(selector)),
                Err(error) => notes.extend(is_outdated.then(|| format!("skipped '{selector}': {error}"))),
            }
        }
        (selectors, notes)
    }
}
