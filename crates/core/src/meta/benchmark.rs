//! The answer to "what does trying every learner say?".

use std::borrow::Cow;

use serde::Serialize;

use crate::base::{Error, Result};
use crate::data::{Task, TaskKind};
use crate::diagnostics::alarms::{alarms, pooling};
use crate::diagnostics::new_rows::NewRows;
use crate::diagnostics::structure::Structure;
use crate::learners::{Failure, Learner, Portfolio};
use crate::measures::{Measure, Predictions};
use crate::numeric::statistics::{appropriate, descending_order, deviation, extremes, mean};
use crate::validation::{
    CrossValidation, Entrant, Estimator, OutOfFold, Outcome, Resampling, SUPERIOR, TTest, estimator,
};

/// Which learners to cross-validate, and how to judge them.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Benchmarking<'a> {
    /// The portfolio to try.
    pub portfolio: Portfolio,
    /// The ids of the learners to try; all of the portfolio's if empty.
    pub learners: Vec<String>,
    /// Estimators of the caller's own, which run after the learners and on the same folds.
    pub estimators: &'a [&'a dyn Estimator],
    /// The folds of one repeat; the portfolio's own if `None`.
    pub folds: Option<usize>,
    /// The repeats; the portfolio's own if `None`.
    pub repeats: Option<usize>,
    /// The measure of the scores.
    pub measure: Measure,
    /// The test behind the p-values and the meta-label.
    pub t_test: TTest,
    /// Whether to give times, which vary between runs.
    pub timings: bool,
    /// The seed of the folds and of the learners.
    pub seed: u64,
}

/// What trying every learner says.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Benchmark {
    /// The portfolio that was tried.
    pub portfolio: Portfolio,
    /// The measure of the scores.
    pub measure: Measure,
    /// The class of interest, if the measure or its threshold has one.
    pub positive: Option<String>,
    /// The rows that the folds stand for.
    pub estimate_for: NewRows,
    /// The folds of one repeat.
    pub folds: usize,
    /// How often the rows were dealt.
    pub repeats: usize,
    /// The seed of the folds and of the learners.
    pub seed: u64,
    /// The test behind the p-values and the meta-label.
    pub t_test: TTest,
    /// Best first; learners that failed come last.
    pub results: Vec<LearnerResult>,
    /// For the `paper` portfolio, the label of Table 2; `None` if the t-tests contradict each other.
    pub meta_label: Option<u8>,
    /// The learners that the meta-label calls superior.
    pub superior: Vec<&'static str>,
    /// What should make the user doubt the scores.
    pub warnings: Vec<String>,
}

/// One learner's line of a [`Benchmark`].
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct LearnerResult {
    /// The learner's id.
    pub learner: &'static str,
    /// Its score on the rows of all folds together, averaged over the repeats.
    pub mean: Option<f64>,
    /// The standard deviation of its fold scores.
    pub sd: Option<f64>,
    /// The p-value of its difference from the best learner.
    pub p_value: Option<f64>,
    /// Whether it is within one standard deviation, across learners, of the best.
    pub appropriate: bool,
    /// Each fold's score. A fold that lacks the classes to tell it has that of its repeat.
    pub scores: Vec<f64>,
    /// The mean time of one fit on one thread, if times were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit_seconds: Option<f64>,
    /// The mean time of predicting one fold, if times were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predict_seconds: Option<f64>,
    /// Why it has no scores.
    pub failed: Option<Failure>,
}

/// The predictions for the test rows of one fold.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FoldPredictions {
    /// The repeat, counted from 0.
    pub repeat: usize,
    /// The fold within its repeat, counted from 0.
    pub fold: usize,
    /// The positions of the test rows in the task.
    pub rows: Vec<usize>,
    /// For each learner, its predictions for those rows; `None` if it failed. Under a measure with a threshold, that was
    /// tuned on other folds. Under accuracy there are no probabilities.
    pub predictions: Vec<Option<Predictions>>,
}

impl Benchmarking<'_> {
    /// The learners that it asks for in this kind of task, whether or not they suit it: those of the portfolio in its
    /// order, and then any others.
    pub fn chosen(&self, kind: TaskKind) -> Result<Vec<&'static Learner>> {
        let own = self.portfolio.learners_for(kind)?;
        if self.learners.is_empty() {
            return Ok(own.iter().collect());
        }
        let mut chosen = Learner::rejoined(&self.learners)
            .iter()
            .map(|id| Learner::named(id))
            .collect::<Result<Vec<_>>>()?;
        chosen.sort_by_key(|learner| {
            (own.iter().position(|known| known.id == learner.id).unwrap_or(own.len()), learner.id)
        });
        chosen.dedup_by_key(|learner| learner.id);
        Ok(chosen)
    }

    /// The ids of the chosen learners, then the names of the caller's own estimators.
    pub fn names(&self, kind: TaskKind) -> Result<Vec<&'static str>> {
        Ok(self.entrants(kind)?.0)
    }

    /// The names of the chosen learners and of the estimators, and each as a candidate.
    fn entrants(&self, kind: TaskKind) -> Result<(Vec<&'static str>, Vec<&Entrant<'_>>)> {
        let learners = self.chosen(kind)?;
        learners.iter().try_for_each(|learner| learner.check(kind))?;
        let names = learners
            .iter()
            .map(|learner| learner.id)
            .chain(estimator::names(self.estimators, &learners)?)
            .collect();
        let own = self.estimators.iter().map(|estimator| estimator as &Entrant<'_>);
        Ok((names, learners.into_iter().map(|learner| learner as &Entrant<'_>).chain(own).collect()))
    }

    /// The groups and the time that the folds respect. Groups that were found need not fill every fold.
    fn structure(&self, task: &Task) -> Result<Structure> {
        Resampling::of(self.portfolio, self.folds, self.repeats, self.seed).check(task)?;
        Ok(Structure::find(task, self.measure.for_kind(task.kind())?, self.seed))
    }

    /// Rows in an order alone can be divided in one way only, so by default they get one repeat.
    fn validation<'a>(&self, task: &'a Task) -> Result<CrossValidation<'a>> {
        let repeats = self.repeats.or((task.times().is_some() && task.groups().is_none()).then_some(1));
        let resampling = Resampling::of(self.portfolio, self.folds, repeats, self.seed).for_task(task);
        resampling.check_some_fold(task)?;
        Ok(CrossValidation::of_any_size(task, resampling).under(self.measure.for_kind(task.kind())?))
    }

    /// What each learner and estimator says of each row when its fold is held out.
    pub fn predictions(&self, task: &Task) -> Result<Vec<FoldPredictions>> {
        let (_, entrants) = self.entrants(task.kind())?;
        let task = &*self.measure.for_kind(task.kind())?.aimed(Cow::Borrowed(task), None)?;
        let task = &*self.structure(task)?.applied(task);
        let validation = self.validation(task)?;
        let (results, n_folds) =
            (validation.run_all("cross-validation", &entrants), validation.resampling.folds);
        let mut all = Vec::new();
        for results in validation.repeats(&results) {
            let decided = |learner: usize| {
                let mut pooled = OutOfFold::default();
                for fold in results {
                    fold.outputs[learner]
                        .iter()
                        .for_each(|own| pooled.add(&fold.test_rows, &own.predictions));
                }
                let decided = pooled.decided(task, self.measure);
                Vec::from_iter(decided.folds.iter().map(|fold| decided.of_fold(fold))).into_iter()
            };
            let mut decided = Vec::from_iter((0..entrants.len()).map(decided));
            for fold in results {
                let attempts = fold.outputs.iter().zip(&mut decided);
                all.push(FoldPredictions {
                    repeat: fold.index / n_folds,
                    fold: fold.index % n_folds,
                    rows: fold.test_rows.clone(),
                    predictions: attempts
                        .map(|(attempt, own)| attempt.as_ref().ok().and_then(|_| own.next()))
                        .collect(),
                });
            }
        }
        Ok(all)
    }

    /// Cross-validates the learners and the caller's own estimators, on the same folds.
    pub fn run(&self, task: &Task) -> Result<Benchmark> {
        let (&Self { portfolio, t_test, seed, .. }, measure) = (self, self.measure.for_kind(task.kind())?);
        let task = &*measure.aimed(Cow::Borrowed(task), None)?;
        let structure = self.structure(task)?;
        let task = &*structure.applied(task);
        let validation = self.validation(task)?;
        let Resampling { folds: n_folds, repeats, .. } = validation.resampling;
        if t_test == TTest::Paper && repeats < 2 {
            return Err(Error::Setting(
                "the paper's t-test compares repeats; pass --repeats 2 or more".to_owned(),
            ));
        }
        let (names, learners) = self.entrants(task.kind())?;
        let folds = validation.run_all("cross-validation", &learners);
        let outcomes: Vec<_> =
            (0..learners.len()).map(|learner| validation.outcome(&folds, learner, &[measure])).collect();
        let predict_seconds = |learner: usize| {
            let attempts = folds.iter().flat_map(|fold| &fold.outputs[learner]);
            mean(&attempts.map(|predicted| predicted.predict_seconds).collect::<Vec<_>>())
        };
        let of_folds = |outcome: &Outcome| {
            Vec::from_iter(
                outcome.iter().flat_map(|scores| scores.of(measure)).copied().filter(|score| !score.is_nan()),
            )
        };
        let scores: Vec<Vec<f64>> = outcomes.iter().map(of_folds).collect();
        let upward = |outcome: &Outcome| {
            outcome.as_ref().map_or(f64::NEG_INFINITY, |scores| measure.upward(scores.mean(measure)))
        };
        let means: Vec<f64> = outcomes.iter().map(upward).collect();
        let order = descending_order(&means);
        let worst = extremes(means.iter().copied().filter(|mean| mean.is_finite())).0;
        // The tests allow for rounding, which must not depend on the target's units.
        let unit = if measure == Measure::R2 { 1.0 } else { task.unit() };
        let in_units = |learner: usize| Vec::from_iter(scores[learner].iter().map(|score| score / unit));
        let appropriate = appropriate(&means.iter().map(|mean| mean.max(worst) / unit).collect::<Vec<_>>());
        let result = |&index: &usize| match &outcomes[index] {
            Ok(outcome) => LearnerResult {
                learner: names[index],
                mean: Some(outcome.mean(measure)),
                sd: Some(deviation(&scores[index])),
                p_value: t_test.p_value(&in_units(order[0]), &in_units(index), n_folds),
                appropriate: appropriate[index],
                scores: scores[index].clone(),
                fit_seconds: outcome.fit_seconds.filter(|_| self.timings),
                predict_seconds: self.timings.then(|| predict_seconds(index)),
                failed: None,
            },
            Err(failure) => {
                LearnerResult { learner: names[index], failed: Some(failure.clone()), ..Default::default() }
            }
        };
        let meta_label = match (portfolio, &scores[..]) {
            (Portfolio::Paper, [knn, bayes, tree, ..]) if names.starts_with(&portfolio.ids()) => {
                let upward = [knn, bayes, tree]
                    .map(|own| Vec::from_iter(own.iter().map(|&score| measure.upward(score))));
                t_test.meta_label(upward.each_ref().map(Vec::as_slice), n_folds)
            }
            _ => None,
        };
        let superior =
            meta_label.iter().flat_map(|&label| SUPERIOR[label as usize]).map(|&index| names[index]);
        let (results, superior) = (order.iter().map(result).collect(), superior.collect());
        let failed =
            |(name, outcome): (&&str, &Outcome)| Some(format!("{name} failed: {}", outcome.as_ref().err()?));
        let mut warnings = alarms(task, &structure, measure, seed);
        warnings.extend(pooling(task, self.chosen(task.kind())?));
        warnings.extend(names.iter().zip(&outcomes).filter_map(failed));
        Ok(Benchmark {
            warnings,
            portfolio,
            measure,
            positive: measure.positive_in(task),
            estimate_for: NewRows::of(task),
            folds: n_folds,
            repeats,
            seed,
            t_test,
            results,
            meta_label,
            superior,
        })
    }
}
