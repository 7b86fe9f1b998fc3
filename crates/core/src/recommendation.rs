//! The answer to "which classifier?".

use serde::Serialize;

use crate::benchmark::MIN_ROWS;
use crate::experience::{Case, Experience};
use crate::selectors::Tuning;
use crate::significance::TTest;
use crate::{Measure, Result, Selector, Task};

/// What to recommend by.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// The selector; the default one if `None`.
    pub selector: Option<Selector>,
    /// The measure that the learner should be good at.
    pub measure: Measure,
    /// The test behind the meta-labels.
    pub t_test: TTest,
    /// The selector's choices, and the seed of samples.
    pub tuning: Tuning,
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
    /// The number of known tasks behind it.
    pub known_datasets: usize,
    /// Every learner, best first.
    pub ranking: Vec<Ranked>,
    /// The predicted meta-label, for the `paper` portfolio.
    pub meta_label: Option<u8>,
    /// What was sampled or left out.
    pub notes: Vec<String>,
}

/// One learner of a [`Recommendation`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// The learner's id.
    pub learner: String,
    /// How far it is expected to fall short of the best learner.
    pub expected_regret: Option<f64>,
}

impl Request {
    /// Ranks the learners that `experience` knows for this task.
    pub fn recommend(&self, task: &Task, experience: &Experience) -> Result<Recommendation> {
        task.require(MIN_ROWS, "a recommendation")?;
        let selector = self.selector.unwrap_or_default();
        let (cases, mut notes) = experience.cases(selector.parts(), self.measure, self.t_test)?;
        let cases: Vec<&Case<'_>> = cases.iter().collect();
        let advice = selector.fit(&cases, self.tuning).advise(&experience.profile(
            task,
            selector.parts(),
            self.tuning.seed,
        )?);
        notes.extend(experience.sampling_note(task, selector.parts()));
        let ranked = |index: usize| Ranked {
            learner: experience.learners[index].clone(),
            expected_regret: advice.regrets.as_ref().map(|regrets| regrets[index]),
        };
        Ok(Recommendation {
            portfolio: experience.portfolio.clone(),
            selector,
            measure: self.measure,
            known_datasets: cases.len(),
            ranking: advice.ranking().into_iter().map(ranked).collect(),
            meta_label: advice.meta_label,
            notes,
        })
    }
}
