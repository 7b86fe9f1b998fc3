//! The search for a blend: learners run in order on shared folds, while a budget of work lasts.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use super::bag::{Bag, work_of_fits};
use super::blend::Blending;
use super::calibration::Calibration;
use super::cross_validation::CrossValidation;
use super::out_of_fold::OutOfFold;
use crate::base::runtime::Progress;
use crate::data::Task;
use crate::learners::{Failure, Learner, TableSize, text_work};
use crate::measures::Loss;
use crate::measures::Predictions;
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::numeric::statistics::{deviation, mean};

/// A learner that would take more than this share of the budget first runs on so many folds.
const COSTLY: f64 = 0.04;
const FIRST_FOLDS: usize = 2;

/// It is hopeless if its loss there is this many times the blend's, beyond doubt, and a little of it would not help.
const FAR_BEHIND: f64 = 1.1;

/// Work takes this many nanoseconds until some has been timed. Forecasts of time get the second factor for safety.
const SLOWNESS: f64 = 2.0;
const CAUTION: f64 = 1.5;

/// Learners in order, and the work that they may take together. Those that ran in an earlier stage are passed over.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub order: &'a [&'static Learner],
    pub budget: f64,
}

/// A learner that has run, with each fold's predictions calibrated by the other folds.
pub(crate) struct Tried {
    pub learner: &'static Learner,
    pub bag: Bag,
    pub calibration: Calibration,
    pub results: Vec<f32>,
    /// The work of the search until it had run.
    pub work_so_far: f64,
}

/// Tells how long work takes on this machine, from the work so far.
pub(crate) struct Clock {
    started: Instant,
    pub work: f64,
    seconds_a_unit: f64,
}

impl Clock {
    fn add(&mut self, work: f64) {
        self.work += work;
        self.seconds_a_unit = self.started.elapsed().as_secs_f64() / self.work;
    }

    /// Whether this much work, if it starts now, is likely to end by the deadline.
    pub(crate) fn allows(&self, work: f64, deadline: Option<Instant>) -> bool {
        let needed =
            Duration::try_from_secs_f64(CAUTION * self.seconds_a_unit * work).unwrap_or(Duration::MAX);
        deadline.is_none_or(|deadline| needed < deadline.saturating_duration_since(Instant::now()))
    }
}

pub(crate) struct Search<'a> {
    pub folds: CrossValidation<'a>,
    pub loss: Loss,
    /// The learners that have run on all folds, in order; those dropped after the first; and those that failed.
    pub finished: Vec<Tried>,
    pub dropped: Vec<Tried>,
    pub failures: Vec<(&'static str, Failure)>,
    /// How many learners there was no room for.
    pub n_skipped: usize,
    pub clock: Clock,
    /// The weight of each tested row, fold after fold.
    weights: Option<Vec<f32>>,
    /// The results of the finished learners' blend.
    blend: Vec<f32>,
}

impl Tried {
    pub(crate) fn new(
        learner: &'static Learner,
        mut bag: Bag,
        task: &Task,
        loss: Loss,
        work_so_far: f64,
    ) -> Self {
        let calibration;
        (calibration, bag.out_of_fold) = bag.out_of_fold.cross_calibrated(task, loss);
        Self { learner, results: bag.out_of_fold.results(task), bag, calibration, work_so_far }
    }
}

impl<'a> Search<'a> {
    /// Runs each learner that its stage's budget and the deadline leave room for, and any until one has finished.
    pub(crate) fn run(
        folds: CrossValidation<'a>,
        stages: &[Stage<'_>],
        loss: Loss,
        deadline: Option<Instant>,
    ) -> Self {
        let clock = Clock { started: Instant::now(), work: 0.0, seconds_a_unit: SLOWNESS * 1e-9 };
        let (finished, dropped, failures) = Default::default();
        let mut search = Self {
            folds,
            loss,
            finished,
            dropped,
            failures,
            n_skipped: 0,
            clock,
            weights: None,
            blend: Vec::new(),
        };
        let shape = TableSize::with_text(folds.task);
        let work = |stage: &Stage<'_>| search.usual_work(stage, shape);
        let mut progress = Progress::start("fitting", stages.iter().map(work).sum::<f64>() as u64 + 1);
        stages.iter().for_each(|stage| search.run_stage(stage, shape, deadline, &mut progress));
        let all = BTreeSet::from_iter(stages.iter().flat_map(|stage| stage.order).map(|learner| learner.id));
        search.n_skipped = all.into_iter().filter(|id| !search.has_run(id)).count();
        search
    }

    fn usual_work(&self, stage: &Stage<'_>, shape: TableSize) -> f64 {
        let n_folds = self.folds.n_folds() as f64;
        stage.order.iter().map(|learner| work_of_fits(learner, shape, n_folds)).sum::<f64>().min(stage.budget)
    }

    fn ran(&self) -> impl Iterator<Item = &'static Learner> {
        self.finished.iter().chain(&self.dropped).map(|tried| tried.learner)
    }

    fn has_run(&self, id: &str) -> bool {
        self.ran()
            .map(|learner| learner.id)
            .chain(self.failures.iter().map(|failure| failure.0))
            .any(|own| own == id)
    }

    fn run_stage(
        &mut self,
        stage: &Stage<'_>,
        shape: TableSize,
        deadline: Option<Instant>,
        progress: &mut Progress,
    ) {
        let (n_folds, loss, usual_work) =
            (self.folds.n_folds() as f64, self.loss, self.usual_work(stage, shape));
        let mut budget = self.clock.work + stage.budget;
        for &learner in stage.order {
            if self.has_run(learner.id) {
                continue;
            }
            // Texts are scored once for all learners. What that may cost has set the size of the sample, so it takes
            // time but no budget.
            let is_first_rich = learner.is_rich() && !self.ran().any(Learner::is_rich);
            let of_texts =
                if is_first_rich { n_folds * shape.rows * text_work(self.folds.task) } else { 0.0 };
            budget += of_texts;
            let is_encoded = self.ran().any(|other| other.encoding == learner.encoding);
            let encoding =
                of_texts + if is_encoded { 0.0 } else { n_folds * shape.encoding(learner.encoding) };
            let work = encoding + work_of_fits(learner, shape, n_folds);
            if !self.finished.is_empty()
                && (self.clock.work + work > budget || !self.clock.allows(work, deadline))
            {
                continue;
            }
            let is_screened =
                !self.finished.is_empty() && !learner.fits_folds_together() && work > COSTLY * usual_work;
            let bag = match self.bag(learner, is_screened, deadline) {
                Ok(bag) => bag,
                Err(failure) => {
                    self.failures.push((learner.id, failure));
                    continue;
                }
            };
            let work = encoding + work_of_fits(learner, shape, bag.fits);
            let tried = Tried::new(learner, bag, self.folds.task, loss, self.clock.work + work);
            if tried.bag.predictors.len() < self.folds.n_folds() {
                self.dropped.push(tried);
            } else {
                let (task, rows) = (self.folds.task, &tried.bag.out_of_fold.rows);
                self.weights = task.weights().map(|all| rows.iter().map(|&row| all[row] as f32).collect());
                self.finished.push(tried);
                let blending = self.blending(&Vec::from_iter(0..self.finished.len()));
                let shares = blending.select();
                let so_far = loss.measure().written(loss.score(blending.loss(&shares), task));
                self.blend = blending.blended(&shares);
                progress.remark(format!("{} {so_far} so far", loss.measure().in_words()));
            }
            self.clock.add(work);
            progress.advance(work as u64);
        }
    }

    /// The learner on all folds; or, if it is screened, on the first few if they show that it has no hope beside the blend.
    fn bag(
        &self,
        learner: &'static Learner,
        is_screened: bool,
        deadline: Option<Instant>,
    ) -> Result<Bag, Failure> {
        let (mut bag, n_folds) = (Bag::default(), self.folds.n_folds());
        if is_screened && n_folds > FIRST_FOLDS {
            bag = bag.with(self.folds, learner, 0..FIRST_FOLDS, deadline)?;
            let so_far = Bag { out_of_fold: bag.out_of_fold.clone(), ..Bag::default() };
            if is_hopeless(
                &Tried::new(learner, so_far, self.folds.task, self.loss, 0.0).results,
                &self.blend,
                self.loss,
            ) {
                return Ok(bag);
            }
        }
        let rest = bag.predictors.len()..n_folds;
        bag.with(self.folds, learner, rest, deadline)
    }

    /// The results of some finished learners, to be blended.
    pub(crate) fn blending(&self, among: &[usize]) -> Blending<'_> {
        let candidates = among.iter().map(|&index| &self.finished[index].results[..]).collect();
        Blending { loss: self.loss, candidates, weights: self.weights.as_deref() }
    }

    /// The predictions of these finished learners' blend, with the shares that `shares_for` gives each fold.
    fn blended_by(&self, among: &[usize], shares_for: impl Fn(&Range<usize>) -> Vec<f64>) -> OutOfFold {
        let (first, n_outputs) = (&self.finished[0].bag.out_of_fold, self.folds.task.n_outputs());
        let mut blended = Matrix::zeros(first.rows.len(), n_outputs);
        for fold in &first.folds {
            let cells = fold.start * n_outputs..fold.end * n_outputs;
            for (&index, share) in among.iter().zip(shares_for(fold)) {
                if share > 0.0 {
                    let own = self.finished[index].bag.out_of_fold.predictions.outputs();
                    add_scaled(&mut blended.values_mut()[cells.clone()], share, &own[cells.clone()]);
                }
            }
        }
        first.with(Predictions::of(self.folds.task.kind(), blended))
    }

    pub(crate) fn blended(&self, among: &[usize], shares: &[f64]) -> OutOfFold {
        self.blended_by(among, |_| shares.to_vec())
    }

    /// Each fold's predictions by the blend that the other folds choose, so their score owes nothing to the choice.
    pub(crate) fn cross_fitted(&self, among: &[usize]) -> OutOfFold {
        let all = self.blending(among);
        self.blended_by(among, |fold| {
            if fold.len() == all.candidates[0].len() {
                return all.select();
            }
            let others = |values: &[f32]| [&values[..fold.start], &values[fold.end..]].concat();
            let (candidates, weights) =
                (Vec::from_iter(all.candidates.iter().copied().map(others)), all.weights.map(others));
            Blending {
                loss: self.loss,
                candidates: candidates.iter().map(Vec::as_slice).collect(),
                weights: weights.as_deref(),
            }
            .select()
        })
    }
}

/// `own` are a learner's results on the first of the blend's rows.
fn is_hopeless(own: &[f32], blend: &[f32], loss: Loss) -> bool {
    let pairs = || own.iter().copied().zip(blend.iter().copied());
    let in_errors = |values: Vec<f64>| mean(&values) * (values.len() as f64).sqrt() / deviation(&values);
    in_errors(pairs().map(|(own, blend)| loss.of_row(own).0 - FAR_BEHIND * loss.of_row(blend).0).collect())
        > 2.0
        && in_errors(pairs().map(|(own, blend)| loss.of_row(blend).1 * f64::from(blend - own)).collect())
            < 1.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{normal, stream};
    use crate::measures::Measure;
    use crate::validation::Resampling;

    /// Rows whose class is whether two columns have the same sign, which no line can tell.
    fn crossed(n_rows: usize) -> Task {
        let random = &mut stream(0, "test", 0);
        let mut x = Matrix::zeros(n_rows, 2);
        x.values_mut().fill_with(|| normal(random));
        let labels = Vec::from_iter(x.rows().map(|row| u32::from(row[0] * row[1] > 0.0)));
        Task::from_matrix(&x, &labels)
    }

    fn search<'a>(task: &'a Task, ids: &[&str], budget: f64, deadline: Option<Instant>) -> Search<'a> {
        let order = Vec::from_iter(ids.iter().map(|id| Learner::named(id).unwrap()));
        let resampling = Resampling::of(crate::learners::Portfolio::Tuned, None, None, 0);
        Search::run(
            CrossValidation::of_any_size(task, resampling),
            &[Stage { order: &order, budget }],
            Loss::Log,
            deadline,
        )
    }

    fn ids(tried: &[Tried]) -> Vec<&str> {
        tried.iter().map(|tried| tried.learner.id).collect()
    }

    #[test]
    fn with_no_budget_or_no_time_only_the_first_learner_that_works_runs() {
        let task = crossed(300);
        for (budget, deadline) in [(0.0, None), (f64::INFINITY, Some(Instant::now()))] {
            // A regressor fails on classes.
            let found = search(&task, &["ridge", "lda", "knn", "decision_tree"], budget, deadline);
            assert_eq!((ids(&found.finished), found.n_skipped), (vec!["lda"], 2));
            assert_eq!(found.failures[0].0, "ridge");
        }
    }

    #[test]
    fn a_cheap_learner_runs_after_one_that_the_budget_has_no_room_for() {
        let task = crossed(300);
        let budget = 1.01 * search(&task, &["lda", "knn"], f64::INFINITY, None).clock.work;
        let found = search(&task, &["lda", "random_forest", "knn"], budget, None);
        assert_eq!((ids(&found.finished), found.n_skipped), (vec!["lda", "knn"], 1));
        assert!(found.clock.work <= budget);
    }

    #[test]
    fn a_costly_learner_without_hope_is_dropped_after_its_first_folds() {
        let task = crossed(1500);
        let found = search(&task, &["knn", "logistic_regression"], f64::INFINITY, None);
        assert_eq!((ids(&found.finished), ids(&found.dropped)), (vec!["knn"], vec!["logistic_regression"]));
        assert_eq!(found.dropped[0].bag.predictors.len(), FIRST_FOLDS);
    }

    #[test]
    fn a_poor_learner_has_hope_if_a_little_of_it_helps() {
        // The blend is confidently wrong on every twentieth row. An even guess loses more, yet softens those.
        let blend = Vec::from_iter((0..4000).map(|row| if row % 20 == 0 { 0.001 } else { 0.999 }));
        assert!(!is_hopeless(&[0.5; 4000], &blend, Loss::Log));
        assert!(is_hopeless(&[0.5; 4000], &[0.9; 4000], Loss::Log));
    }

    #[test]
    fn a_blend_loses_no_more_than_its_best_member_and_choosing_it_on_other_folds_costs_a_little() {
        let task = crossed(300);
        let found = search(&task, &["decision_tree", "knn", "random_forest"], f64::INFINITY, None);
        let all = Vec::from_iter(0..found.finished.len());
        let loss = |predictions: &OutOfFold| predictions.pooled(&task, Measure::LogLoss).score;
        let best = found.finished.iter().map(|tried| loss(&tried.bag.out_of_fold)).fold(f64::MAX, f64::min);
        let chosen = loss(&found.blended(&all, &found.blending(&all).select()));
        let honest = loss(&found.cross_fitted(&all));
        assert!(all.len() > 1 && chosen <= best + 1e-6, "{chosen} against {best}");
        assert!(chosen < honest && honest < 1.5 * chosen, "{chosen} against {honest}");
    }
}
