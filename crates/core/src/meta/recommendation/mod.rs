//! The answer to "which learner?".

pub mod code;
mod dependent;
mod growth;
mod race;
mod reasons;
mod tuned;

use crate::meta::experience::Quantity;
use crate::meta::policy::Policy;
pub use crate::meta::selectors::Forecast;
use crate::validation::Measured;

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::{Error, Result};
use crate::data::Task;
use crate::diagnostics::alarms::pooling;
use crate::diagnostics::new_rows::NewRows;
use crate::learners::{Learner, Portfolio, TableSize};
use crate::measures::Measure;
use crate::meta::dissimilarity::Matching;
use crate::meta::experience::{
    Case, DISSIMILARITY_PARTS, Dissimilarity, Experience, Part, Profile, SELECTOR_PAIRS, as_stored,
    landmarks_of,
};
use crate::meta::landmarks::{Landmarks, Trials};
use crate::meta::selectors::{Selector, Tuning};
use crate::meta::similar::{Neighbour, neighbours};
use crate::numeric::ridge::{Example, Ridge};
use crate::validation::{Decision, Estimate, Estimator, Evidence, FoldScore, Holdout, MIN_ROWS, TTest, Z};

/// The known tables that a recommendation names.
const NEIGHBOURS: usize = 3;

/// What to recommend by.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The selector; the best that the knowledge base can serve if `None`.
    pub selector: Option<Selector>,
    /// The measure that the learner should be good at.
    pub measure: Measure,
    /// The test behind the meta-labels.
    pub t_test: TTest,
    /// Whether to cross-validate the shortlist on the full table, and rank it by that.
    pub race: bool,
    /// Estimators of the caller's own. In a race they run on the same folds: those that the experience knows by name if
    /// they make the shortlist, and the others in any case.
    pub estimators: &'a [&'a dyn Estimator],
    /// How the dissimilarity pairs columns.
    pub matching: Matching,
    /// The seed of every random choice.
    pub seed: u64,
}

/// A ranking of every learner for one task.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Recommendation {
    /// The portfolio that was ranked.
    pub portfolio: String,
    /// The selector that ranked it.
    pub selector: Selector,
    /// The measure of scores and regrets.
    pub measure: Measure,
    /// What the known scores are, if they are none of the measures. Regrets are then in its units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity: Option<Quantity>,
    /// The class of interest, if the measure or its threshold has one.
    pub positive: Option<String>,
    /// The score of the best answer that is the same for every row, if trial runs or a race were held.
    pub baseline: Option<f64>,
    /// The rows that the expected scores are for.
    pub estimate_for: NewRows,
    /// Where groups or a time were found: what the first choice scores on rows like the training rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub like_training_rows: Option<Estimate>,
    /// The number of known tasks behind it.
    pub known_datasets: usize,
    /// Every learner, best first.
    pub ranking: Vec<Ranked>,
    /// The predicted meta-label, where the selector predicts one.
    pub meta_label: Option<u8>,
    /// Why, from the table's own numbers.
    pub reasons: Vec<String>,
    /// What should make the user doubt the advice, or the question.
    pub warnings: Vec<String>,
    /// The nearest known tables.
    pub neighbours: Vec<Neighbour>,
    /// Python that makes the first choice, with its preparation, if it is a scikit-learn estimator.
    pub code: Option<String>,
    /// What was sampled or left out.
    pub notes: Vec<String>,
}

/// One learner of a [`Recommendation`]. What its selector does not estimate is `None`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// The learner's id.
    pub learner: String,
    /// How far it is expected to fall short of the best learner; for a regression, as a share of its error.
    pub expected_regret: Option<f64>,
    /// Its expected score, with the interval and the chance of being about the best.
    #[serde(flatten)]
    pub forecast: Option<Forecast>,
    /// The share of the vote for "appropriate".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub appropriate_vote: Option<f64>,
    /// The expected time of one fit on the whole table, on one core of the machine that made the knowledge base.
    pub fit_seconds: Option<f64>,
    /// Its result in the race, if it ran.
    pub measured: Option<Measured>,
    /// The scikit-learn estimator that it stands for, such as `svm.SVC()`.
    pub scikit_learn: Option<String>,
    /// For a `tuned` learner: each of its settings as an id writes it, or `None` if it follows from the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<IndexMap<&'static str, Option<String>>>,
    /// For a `tuned` learner or a regression: Python for the nearest estimator of scikit-learn, LightGBM or CatBoost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
    /// How its probabilities become classes, by a threshold that was tuned out of fold. Classes are the task's.
    #[serde(skip)]
    pub decision: Decision,
    /// The probability above which it should answer the class of interest, if the measure has a threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
}

impl Ranked {
    /// A learner of which the knowledge base knows nothing.
    pub(super) fn unranked(name: &str) -> Self {
        Self {
            learner: name.to_owned(),
            expected_regret: None,
            forecast: None,
            appropriate_vote: None,
            fit_seconds: None,
            measured: None,
            scikit_learn: None,
            settings: None,
            nearest: None,
            decision: Decision::default(),
            threshold: None,
        }
    }

    fn set_estimate(&mut self, Estimate { expected_score, low, high }: Estimate) {
        self.forecast = self.forecast.map(|forecast| Forecast { expected_score, low, high, ..forecast });
    }
}

/// What a recommendation draws on.
#[derive(Clone, Copy)]
pub enum Knowledge<'a> {
    /// The scores of a portfolio's learners on known tasks, from which a selector ranks them.
    Scores(&'a Experience),
    /// The policy that chooses among the `tuned` learners, which are ranked by running them.
    Policy(&'a Policy),
}

impl<'a> From<&'a Experience> for Knowledge<'a> {
    fn from(experience: &'a Experience) -> Self {
        Self::Scores(experience)
    }
}

impl Request<'_> {
    /// Ranks the learners for this task.
    pub fn recommend<'k>(&self, task: &Task, knowledge: impl Into<Knowledge<'k>>) -> Result<Recommendation> {
        let (task, knowledge) = (&*task.written_out(), knowledge.into());
        task.require(MIN_ROWS, "a recommendation")?;
        let request = Self { measure: self.measure.for_kind(task.kind())?, ..*self };
        let task = &*request.measure.aimed(std::borrow::Cow::Borrowed(task), None)?;
        dependent::advise(task, request.measure, self.seed, |task| match knowledge {
            Knowledge::Scores(experience) => request.rank(task, experience),
            Knowledge::Policy(policy) => request.rank_tuned(task, policy),
        })
    }

    /// Ranks the learners by a selector. The measure is one of the task's kind.
    fn rank(&self, task: &Task, experience: &Experience) -> Result<Recommendation> {
        let estimators = self.estimators;
        let (standard, shape) =
            (Portfolio::Standard.of(task.kind()), self.measure.is_regression().then(|| TableSize::of(task)));
        if self.race && experience.built_in().is_none() && estimators.is_empty() {
            return Err(Error::Setting(format!(
                "--race runs built-in learners, and those of '{}' are not",
                experience.portfolio
            )));
        }
        let built_in = |id: &str| experience.built_in().and_then(|_| Learner::named(id).ok());
        let (selector, fallback) =
            self.selector.map_or_else(|| Selector::best_for(experience, self.measure), |named| (named, None));
        let (measure, parts) = (self.measure, selector.parts(self.measure));
        let (cases, mut notes) = experience.cases(&parts, measure, self.t_test)?;
        let cases: Vec<&Case<'_>> = cases.iter().collect();
        notes.extend(fallback.into_iter().chain(experience.sampling_note(task, &parts)));
        let tuning = Tuning { matching: self.matching, seed: self.seed };
        let (profiled, (adviser, nearest)) = rayon::join(
            || self.profile(task, experience, selector),
            || (selector.fit(&cases, tuning), self.nearest_known(task, experience)),
        );
        let ((profile, trials), (neighbours, is_outlier)) = (profiled?, nearest.unwrap_or_default());
        let advice = adviser.advise(&profile);
        let landmarks = trials.as_ref().and_then(|_| landmarks_of(&profile, measure));

        let ranked = |index: usize| {
            let learner = &experience.learners[index];
            let own_trial = trials.as_ref().filter(|_| experience.built_in() == Some(Portfolio::Standard));
            Ranked {
                expected_regret: advice.regrets.as_ref().map(|regrets| regrets[index]),
                forecast: advice.forecasts.as_ref().map(|forecasts| forecasts[index]),
                appropriate_vote: advice.appropriate_votes.as_ref().map(|votes| votes[index]),
                fit_seconds: landmarks
                    .as_ref()
                    .and_then(|landmarks| fit_seconds(&cases, index, task.n_rows(), landmarks)),
                nearest: shape.and_then(|shape| built_in(learner)?.nearest(shape, task)),
                scikit_learn: built_in(learner)
                    .and_then(|learner| learner.scikit_learn.filter(|_| shape.is_none()))
                    .map(|(module, call)| format!("{module}.{call}")),
                decision: own_trial.map(|trials| trials.decisions[index].clone()).unwrap_or_default(),
                ..Ranked::unranked(learner)
            }
        };
        let mut ranking: Vec<Ranked> = advice.ranking().into_iter().map(ranked).collect();
        let (mut evidence, mut failures) = (None, Vec::new());
        if let Some((trials, landmarks)) = trials.as_ref().zip(landmarks.as_ref()) {
            let first = built_in(&ranking[0].learner).filter(|_| !self.race);
            let holdout = first
                .and_then(|first| growth::holdout(task, first, landmarks.sampled_rows(), measure, self.seed));
            evidence =
                Some(estimate_new_rows(&mut ranking, trials.evidence, holdout, measure, landmarks.rows()));
            let rows =
                holdout.map_or(landmarks.rows(), |holdout| holdout.training_rows.max(landmarks.rows()));
            notes.extend((!self.race && task.n_rows() as f64 > 2.0 * rows).then(|| {
                format!(
                    "expected scores are carried over from {rows} rows; --race measures what all rows give"
                )
            }));
            let failed =
                |(id, failure): (&str, &Option<_>)| Some(race::failed(id, "a trial run", failure.as_ref()?));
            failures
                .extend(standard.iter().map(|learner| learner.id).zip(&trials.failures).filter_map(failed));
        }
        if self.race {
            let (of_race, failed) =
                race::rerank(task, &mut ranking, experience.built_in(), estimators, measure, self.seed)?;
            evidence = Some(of_race);
            failures.extend(failed);
        }
        ranking.iter_mut().for_each(|ranked| ranked.threshold = ranked.decision.threshold());
        let facts = reasons::Facts {
            task,
            measure,
            profile: &profile,
            evidence,
            ranking: &ranking,
            neighbours: &neighbours,
        };
        Ok(Recommendation {
            portfolio: experience.portfolio.clone(),
            quantity: experience.quantity.clone(),
            selector,
            measure,
            positive: measure.positive_in(task),
            baseline: evidence.map(|evidence| evidence.baseline),
            estimate_for: NewRows::of(task),
            like_training_rows: None,
            known_datasets: cases.len(),
            meta_label: advice.meta_label,
            reasons: facts.reasons(),
            warnings: [
                pooling(task, standard.iter().filter(|_| shape.is_none())),
                facts.warnings(is_outlier, cases.len()),
                failures,
            ]
            .concat(),
            code: built_in(&ranking[0].learner).and_then(|learner| match shape {
                Some(_) => Some(code::native(learner.id, measure)),
                None => code::script(learner, &ranking[0].decision, task, &code::Frame::default(), self.seed),
            }),
            ranking,
            neighbours,
            notes,
        })
    }

    /// The parts of the task's profile that the selector reads, and its trial runs if it has any.
    fn profile(
        &self,
        task: &Task,
        experience: &Experience,
        selector: Selector,
    ) -> Result<(Profile, Option<Trials>)> {
        let parts = selector.parts(self.measure);
        if selector != Selector::Landmarks {
            return Ok((experience.profile(task, &parts, self.seed)?, None));
        }
        let part = Part::of_trials(self.measure);
        let trials = experience.settings_of(parts[0]).trial_runs(task, part, self.seed)?.under(self.measure);
        Ok((Profile::from([(part, trials.values.iter().copied().map(as_stored).collect())]), Some(trials)))
    }

    /// The nearest known tables, and whether even they are far.
    fn nearest_known(&self, task: &Task, experience: &Experience) -> Result<(Vec<Neighbour>, bool)> {
        let (cases, _) = experience.cases(DISSIMILARITY_PARTS, self.measure, self.t_test)?;
        let cases: Vec<&Case<'_>> = cases.iter().collect();
        let profile = experience.profile(task, DISSIMILARITY_PARTS, self.seed)?;
        let fitted = Dissimilarity::fit(&cases, self.matching);
        let query = fitted.normalise(&profile);
        let nearest = fitted.nearest(&query, NEIGHBOURS, SELECTOR_PAIRS);
        Ok((neighbours(&nearest, &cases, &profile, &experience.learners), fitted.is_outlier(&query, &cases)))
    }
}

/// Turns forecasts of cross-validation on this many rows into estimates for new rows. The holdout is that of the first
/// learner. Returns all the evidence.
fn estimate_new_rows(
    ranking: &mut [Ranked],
    evidence: Evidence,
    holdout: Option<Holdout>,
    measure: Measure,
    rows: f64,
) -> Evidence {
    let estimate = |Forecast { expected_score, low, high, .. }: Forecast| {
        let spread = (measure.oriented(high) - measure.oriented(low)).abs() / (2.0 * Z);
        FoldScore { oriented: measure.oriented(expected_score), spread, rows }
    };
    let scores = Vec::from_iter(ranking.iter().filter_map(|ranked| ranked.forecast.map(estimate)));
    let (evidence, estimates) = evidence.estimates_with(&scores, holdout);
    ranking.iter_mut().zip(estimates).for_each(|(ranked, estimate)| ranked.set_estimate(estimate));
    evidence
}

/// A power law in rows, columns and classes, fitted to the learner's times on known tasks.
fn fit_seconds(cases: &[&Case<'_>], learner: usize, n_rows: usize, landmarks: &Landmarks<'_>) -> Option<f64> {
    let features = |rows: f64, of: &Landmarks<'_>| {
        vec![100.0, (rows / 1000.0).ln(), (of.encoded_columns() / 20.0).ln(), (of.classes() / 2.0).ln()]
    };
    let example = |case: &&Case<'_>| {
        let (scores, known) =
            (case.known.outcomes[learner].as_ref().ok()?, &landmarks_of(&case.known.profile, case.measure)?);
        let rows = known.rows() * (1.0 - 1.0 / scores.n_folds.max(2) as f64);
        // Time per row, so that what the penalty falls back on is linear growth.
        Some(Example {
            features: features(rows, known),
            target: (scores.fit_seconds?.max(1e-6) / rows).ln(),
            weight: 1.0,
            fold: 0,
        })
    };
    let examples: Vec<Example> = cases.iter().filter_map(example).collect();
    (!examples.is_empty()).then(|| {
        n_rows as f64 * Ridge::fit(&examples, 1.0).predict(&features(n_rows as f64, landmarks)).exp()
    })
}

#[cfg(test)]
mod tests;
