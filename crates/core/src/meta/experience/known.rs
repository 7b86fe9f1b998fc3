//! Experience: known tasks, with their profiles and the scores of one portfolio.

use std::collections::BTreeMap;

use crate::base::{Error, Result};
use crate::data::{Task, TaskKind};
use crate::learners::Portfolio;
use crate::measures::Measure;
use crate::meta::experience::{Part, Profile, ProfileSettings};
use crate::numeric::statistics::{argmax, extremes};
use crate::validation::{Outcome, Scores, TTest};

/// A known task.
#[derive(Debug, Clone, Default)]
pub struct Known {
    /// The dataset's name.
    pub name: String,
    /// Datasets of one family share their origin, so an evaluation never splits them.
    pub family: String,
    /// The parts of its profile that can be reproduced on a new task.
    pub profile: Profile,
    /// Each learner's outcome, in the order of [`Experience::learners`].
    pub outcomes: Vec<Outcome>,
}

/// What a knowledge base knows about one portfolio. `metakin-knowledge` makes it.
#[derive(Debug, Clone, Default)]
pub struct Experience {
    /// The portfolio's name.
    pub portfolio: String,
    /// The learners' ids.
    pub learners: Vec<String>,
    /// The tasks on which every learner was tried.
    pub tasks: Vec<Known>,
    /// For each part, the settings under which the tasks' values were computed.
    pub settings: BTreeMap<Part, ProfileSettings>,
    /// For each part, the number of tasks whose stored values are of another revision or other settings.
    pub outdated: BTreeMap<Part, usize>,
    /// The names of the imported meta-features, if the portfolio came with any.
    pub imported_keys: Vec<String>,
    /// The command that brings the knowledge base up to date.
    pub refresh: String,
    /// What the scores really are, if they were imported and are none of the measures.
    pub quantity: Option<Quantity>,
}

/// A score that is none of the measures, such as a running time. It stands in the place of one, with higher better.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Quantity {
    /// What its source calls it.
    pub name: String,
    /// Whether lower is better, so that the scores are negated.
    pub is_cost: bool,
    /// Whether it is a running time.
    pub is_runtime: bool,
}

impl Quantity {
    /// One of this name.
    pub fn new(name: impl Into<String>, is_cost: bool, is_runtime: bool) -> Self {
        Self { name: name.into(), is_cost, is_runtime }
    }

    /// A stored score in its own units and direction.
    pub fn value(&self, score: f64) -> f64 {
        if self.is_cost { 0.0 - score } else { score }
    }
}

/// A known task under one measure.
#[derive(Debug, Clone)]
pub struct Case<'a> {
    /// The task.
    pub known: &'a Known,
    /// What it is part of.
    pub experience: &'a Experience,
    /// The measure of the scores.
    pub measure: Measure,
    /// Each learner's mean score, in the measure's own units. A learner that failed counts as the worst that did not.
    pub scores: Vec<f64>,
    /// For the `paper` portfolio, the meta-label, unless the t-tests contradict each other.
    pub meta_label: Option<u8>,
}

impl Case<'_> {
    /// The best learner; the first on a tie.
    pub fn best(&self) -> usize {
        argmax(&self.upward())
    }

    /// The scores, negated if lower is better.
    pub(crate) fn upward(&self) -> Vec<f64> {
        self.scores.iter().map(|&score| self.measure.upward(score)).collect()
    }

    /// The scores on the scale of [`Measure::oriented`].
    pub(crate) fn oriented_scores(&self) -> Vec<f64> {
        self.scores.iter().map(|&score| self.measure.oriented(score)).collect()
    }

    /// How far each learner's score falls short of the best. For a regression, it is the share of the learner's error
    /// that the best one saves.
    pub fn regrets(&self) -> Vec<f64> {
        let best = self.scores[self.best()];
        self.scores.iter().map(|&score| self.measure.regret(self.measure.lead(best, score)) + 0.0).collect()
    }

    /// Whether each learner is within one standard deviation, across learners, of the best.
    pub fn appropriate(&self) -> Vec<bool> {
        crate::numeric::statistics::appropriate(&if self.measure.is_regression() {
            self.oriented_scores()
        } else {
            self.upward()
        })
    }

    /// The values of a part that the case was chosen to have.
    pub(crate) fn part(&self, part: Part) -> &[f64] {
        &self.known.profile[&part]
    }
}

/// For each case, 1 / (the cases of its family), so that each family weighs the same.
pub fn family_weights(cases: &[&Case<'_>]) -> Vec<f64> {
    weights_of_families(cases.iter().map(|case| case.known))
}

pub(crate) fn weights_of_families<'a>(tasks: impl Iterator<Item = &'a Known> + Clone) -> Vec<f64> {
    let mut sizes = BTreeMap::<&str, f64>::new();
    tasks.clone().for_each(|known| *sizes.entry(&known.family).or_default() += 1.0);
    tasks.map(|known| 1.0 / sizes[&*known.family]).collect()
}

impl Experience {
    /// The tasks that have these parts and scores under this measure, and a note on each part that some lack.
    ///
    /// # Errors
    /// [`Error::LacksKnowledge`] if there is no such task.
    pub fn cases(
        &self,
        parts: &[Part],
        measure: Measure,
        t_test: TTest,
    ) -> Result<(Vec<Case<'_>>, Vec<String>)> {
        if measure.is_trained_on()
            && self.tasks.iter().all(|known| self.case(known, measure, t_test).is_none())
        {
            return Err(Error::LacksKnowledge(format!(
                "learners train on {measure}, so known tables have no such scores; `fit`, `benchmark` and `recommend --portfolio tuned` measure it on your table"
            )));
        }
        let mut notes = Vec::new();
        for part in parts {
            let lacking = self.tasks.iter().filter(|known| !known.profile.contains_key(part)).count();
            let cause = match self.outdated.get(part) {
                Some(1..) => "are of another revision or other settings",
                _ => "were never computed",
            };
            if lacking > 0 {
                let (all, refresh) = (self.tasks.len(), &self.refresh);
                notes.push(format!(
                    "left out {lacking} of {all} known tables, whose '{part}' values {cause}; refresh them with \
                     `{refresh}`"
                ));
            }
        }
        let complete =
            self.tasks.iter().filter(|known| parts.iter().all(|part| known.profile.contains_key(part)));
        let cases: Vec<Case<'_>> = complete.filter_map(|known| self.case(known, measure, t_test)).collect();
        if cases.is_empty() {
            let cause = notes.pop().unwrap_or_else(|| {
                format!(
                    "it has no {measure} scores of the '{}' portfolio; add them with `{}`",
                    self.portfolio, self.refresh
                )
            });
            return Err(Error::LacksKnowledge(format!("the knowledge base has nothing to go on: {cause}")));
        }
        Ok((cases, notes))
    }

    fn case<'a>(&'a self, known: &'a Known, measure: Measure, t_test: TTest) -> Option<Case<'a>> {
        let upward = |outcome: &Outcome| {
            outcome.as_ref().map_or(f64::NAN, |scores| measure.upward(scores.mean(measure)))
        };
        let means: Vec<f64> = known.outcomes.iter().map(upward).collect();
        let worst = Some(extremes(means.iter().copied()).0).filter(|worst| worst.is_finite())?;
        // Only the measures whose folds' scores are stored can be tested.
        let same_folds = |all: [&Scores; 3]| {
            let shape = |one: &Scores| (one.n_folds, one.of(measure).len());
            shape(all[0]).1 > 0 && all.iter().all(|one| shape(one) == shape(all[0]))
        };
        let meta_label = match &known.outcomes[..] {
            [Ok(knn), Ok(bayes), Ok(tree)]
                if self.built_in() == Some(Portfolio::Paper) && same_folds([knn, bayes, tree]) =>
            {
                t_test.meta_label([knn, bayes, tree].map(|scores| scores.of(measure)), knn.n_folds)
            }
            _ => None,
        };
        Some(Case {
            known,
            experience: self,
            measure,
            scores: means.iter().map(|mean| measure.upward(mean.max(worst))).collect(),
            meta_label,
        })
    }

    /// The built-in portfolio that this is about, if it is one. Other learners may bear the same names.
    pub fn built_in(&self) -> Option<Portfolio> {
        let has_learners = |portfolio: &Portfolio| {
            TaskKind::ALL
                .iter()
                .any(|&kind| self.learners.iter().eq(portfolio.of(kind).iter().map(|learner| learner.id)))
        };
        self.portfolio.parse().ok().filter(has_learners)
    }

    /// These parts of a new task's profile, under the settings of the known tasks.
    pub fn profile(&self, task: &Task, parts: &[Part], seed: u64) -> Result<Profile> {
        parts.iter().map(|&part| Ok((part, part.compute(task, self.settings_of(part), seed)?))).collect()
    }

    pub(crate) fn settings_of(&self, part: Part) -> ProfileSettings {
        self.settings.get(&part).copied().unwrap_or_default()
    }

    /// Says so if these parts of the task's profile rest on a sample.
    pub(crate) fn sampling_note(&self, task: &Task, parts: &[Part]) -> Option<String> {
        let rows = parts
            .iter()
            .map(|&part| self.settings_of(part).max_rows)
            .min()
            .filter(|&rows| rows < task.n_rows())?;
        Some(format!("described a stratified sample of {rows} rows, as was done for the known tables"))
    }
}
