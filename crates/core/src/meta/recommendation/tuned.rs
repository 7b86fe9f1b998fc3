//! The answer to "which learner, with which settings?".

use statrs::distribution::{ContinuousCDF, Normal};

use super::race::estimates;
use super::{Forecast, Ranked, Recommendation, Request, code, growth};
use crate::base::Result;
use crate::data::Task;
use crate::diagnostics::new_rows::NewRows;
use crate::diagnostics::scores::{imbalance, no_better_than_baseline};
use crate::learners::{Learner, Portfolio, TableSize};
use crate::measures::Measure;
use crate::meta::policy::Policy;
use crate::meta::selectors::{NEAR_BEST, Selector};
use crate::validation::searching::SearchSettings;
use crate::validation::{Effort, Estimate, Search, Standings, Z, searching};

impl Request<'_> {
    /// Ranks the `tuned` learners by running those that experience chooses, at `normal` effort on a sample,
    /// or in a race at `thorough`.
    pub(super) fn rank_tuned(&self, task: &Task, policy: &Policy) -> Result<Recommendation> {
        let Self { measure, seed, .. } = *self;
        let (effort, of_sample) =
            if self.race { (Effort::Thorough, Effort::Thorough) } else { (Effort::Normal, Effort::Quick) };
        let searching = SearchSettings {
            measure,
            max_rows: of_sample.max_rows(),
            effort: Some(effort),
            deadline: None,
            seed,
        };
        searching.run(&searching.sample(task, None), policy, &|_| true, None, |search| {
            let (sample, mut warnings) = (search.folds.task, Vec::new());
            let (ranking, baseline) = self.ranking(task, measure, &search, &mut warnings);
            warnings.extend(imbalance(task, measure, false).into_iter().chain(searching::failures(&search)));
            let (first, rows) = (&ranking[0], sample.n_rows());
            let reasons = [
                Some(format!(
                    "Of the learners that did most for known tasks with such results, {} ran on {rows} rows; {} scores {}.",
                    ranking.len(),
                    measure.baseline_answer(),
                    measure.written(baseline)
                )),
                first
                    .nearest
                    .as_ref()
                    .map(|nearest| format!("Elsewhere, the nearest to the first choice is {nearest}.")),
                Some("`metakin fit` blends them, which is mostly better than any one.".to_owned()),
            ];
            Ok(Recommendation {
                quantity: None,
                portfolio: Portfolio::Tuned.to_string(),
                selector: Selector::Landmarks,
                measure,
                positive: measure.positive_in(task),
                baseline: Some(baseline),
                estimate_for: NewRows::of(task),
                like_training_rows: None,
                known_datasets: policy.n_tasks(),
                meta_label: None,
                reasons: reasons.into_iter().flatten().collect(),
                warnings,
                neighbours: Vec::new(),
                code: Some(code::native(&first.learner, measure)),
                notes: Vec::from_iter(
                    (rows < task.n_rows())
                        .then(|| format!("ran the learners on a stratified sample of {rows} rows")),
                ),
                ranking,
            })
        })
    }

    /// The learners that ran, and the baseline.
    fn ranking(
        &self,
        task: &Task,
        measure: Measure,
        search: &Search<'_>,
        warnings: &mut Vec<String>,
    ) -> (Vec<Ranked>, f64) {
        let (measured, shape) = (searching::measured(search, measure), TableSize::with_text(task));
        let finished =
            Vec::from_iter(measured[..search.finished.len()].iter().map(|(tried, _)| &tried.bag.out_of_fold));
        let standings = Standings::of(search.folds, measure, &finished);
        let sampled_rows = search.folds.task.n_rows() as f64;
        let holdout = growth::holdout(task, measured[0].0.learner, sampled_rows, measure, self.seed);
        let (evidence, estimates) = estimates(&standings, measure, task, holdout);
        warnings.extend(no_better_than_baseline(&evidence, measure));
        let forecast = |place: usize| {
            let Estimate { expected_score, low, high } = *estimates.get(place)?;
            // The first is set against the second, and every other against the first.
            let (gap, error) = standings.gap(usize::from(place == 0).min(finished.len() - 1), place, measure);
            let chance = Normal::standard().cdf((NEAR_BEST - gap) / error.max(1e-9));
            Some(Forecast { expected_score, low, high, chance, too_close_to_call: gap <= Z * error })
        };
        let described = |learner: &Learner| Ranked {
            settings: Some(learner.settings().into_iter().collect()),
            nearest: learner.nearest(shape, task),
            ..Ranked::unranked(learner.id)
        };
        let ranking = measured.iter().enumerate().map(|(place, (tried, measured))| {
            let decision = tried.bag.out_of_fold.decision(search.folds.task, measure);
            Ranked {
                forecast: forecast(place),
                measured: Some(*measured),
                threshold: decision.threshold(),
                decision,
                ..described(tried.learner)
            }
        });
        (ranking.collect(), evidence.baseline)
    }
}
