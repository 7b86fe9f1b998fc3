//! The search for a blend: learners run in order on shared folds, while a budget of work lasts.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::blend::Blending;
use super::calibration::Calibration;
use super::loss::Loss;
use super::out_of_fold::OutOfFold;
use super::shared_folds::{Bag, SharedFolds, work_of_fits};
use crate::base::runtime::Progress;
use crate::data::Task;
use crate::learners::{Failure, Learner, Shape};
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
    pub folds: SharedFolds<'a>,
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
        (calibration, bag.predictions) =
            bag.predictions.cross_calibrated(task, loss).expect("shared folds want probabilities");
        Self { learner, results: bag.predictions.results(task), bag, calibration, work_so_far }
    }
}

impl<'a> Search<'a> {
    /// Runs each learner that the budget and the deadline leave room for, and any until one has finished.
    pub(crate) fn run(
        folds: SharedFolds<'a>,
        order: &[&'static Learner],
        loss: Loss,
        budget: f64,
        deadline: Option<Instant>,
    ) -> Self {
        let (shape, n_folds) = (Shape::with_text(folds.task()), folds.len() as f64);
        let clock = Clock { started: Instant::now(), work: 0.0, seconds_a_unit: SLOWNESS * 1e-9 };
        let (finished, dropped, failures) = Default::default();
        let mut search =
            Self { folds, loss, finished, dropped, failures, n_skipped: 0, clock, weights: None };
        let all_work: f64 = order.iter().map(|learner| work_of_fits(learner, shape, n_folds)).sum();
        let (mut progress, mut blend) =
            (Progress::start("fitting", all_work.min(budget) as u64 + 1), Vec::new());
        for &learner in order {
            let encoding = if search.folds.encoded(learner.encoding).is_empty() {
                n_folds * shape.preparation()
            } else {
                0.0
            };
            let work = encoding + work_of_fits(learner, shape, n_folds);
            if !search.finished.is_empty()
                && (search.clock.work + work > budget || !search.clock.allows(work, deadline))
            {
                search.n_skipped += 1;
                continue;
            }
            let is_screened =
                !blend.is_empty() && !learner.learns_in_step() && work > COSTLY * budget.min(all_work);
            let bag = match search.bag(learner, is_screened.then_some(&blend), deadline) {
                Ok(bag) => bag,
                Err(failure) => {
                    search.failures.push((learner.id, failure));
                    continue;
                }
            };
            let work = encoding + work_of_fits(learner, shape, bag.fits);
            let tried = Tried::new(learner, bag, search.folds.task(), loss, search.clock.work + work);
            if tried.bag.models.len() < search.folds.len() {
                search.dropped.push(tried);
            } else {
                let (task, rows) = (search.folds.task(), &tried.bag.predictions.rows);
                search.weights = task.weights().map(|all| rows.iter().map(|&row| all[row] as f32).collect());
                search.finished.push(tried);
                let blending = search.blending(&Vec::from_iter(0..search.finished.len()));
                let shares = blending.select();
                blend = blending.blended(&shares);
                let so_far = loss.measure().written(loss.score(blending.loss(&shares), task));
                progress.remark(format!("{} {so_far} so far", loss.measure().in_words()));
            }
            search.clock.add(work);
            progress.advance(work as u64);
        }
        search
    }

    /// The learner on all folds; or on the first few, if they show that it has no hope beside this blend.
    fn bag(
        &mut self,
        learner: &'static Learner,
        blend: Option<&Vec<f32>>,
        deadline: Option<Instant>,
    ) -> Result<Bag, Failure> {
        let (mut bag, n_folds) = (Bag::default(), self.folds.len());
        if let Some(blend) = blend.filter(|_| n_folds > FIRST_FOLDS) {
            self.folds.run(learner, 0..FIRST_FOLDS, &mut bag, deadline)?;
            let so_far = Bag { predictions: bag.predictions.clone(), ..Bag::default() };
            if is_hopeless(
                &Tried::new(learner, so_far, self.folds.task(), self.loss, 0.0).results,
                blend,
                self.loss,
            ) {
                return Ok(bag);
            }
        }
        self.folds.run(learner, bag.models.len()..n_folds, &mut bag, deadline)?;
        Ok(bag)
    }

    /// Those of these finished learners.
    pub(crate) fn blending(&self, among: &[usize]) -> Blending<'_> {
        let candidates = among.iter().map(|&index| &self.finished[index].results[..]).collect();
        Blending { loss: self.loss, candidates, weights: self.weights.as_deref() }
    }

    /// The predictions of these finished learners' blend, with the shares that `shares_for` gives each fold.
    fn blended_by(&self, among: &[usize], shares_for: impl Fn(&Range<usize>) -> Vec<f64>) -> OutOfFold {
        let (first, n_outputs) = (&self.finished[0].bag.predictions, self.folds.task().n_outputs());
        let mut blended = Matrix::zeros(first.rows.len(), n_outputs);
        for fold in &first.folds {
            let cells = fold.start * n_outputs..fold.end * n_outputs;
            for (&index, share) in among.iter().zip(shares_for(fold)) {
                if let Some(own) =
                    self.finished[index].bag.predictions.probabilities.as_ref().filter(|_| share > 0.0)
                {
                    add_scaled(&mut blended.values_mut()[cells.clone()], share, &own.values()[cells.clone()]);
                }
            }
        }
        first.with(blended)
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
