//! The search for a blend: the learner that is worth most runs next on shared folds, until none is worth its work.

use std::ops::Range;

use super::bag::{Bag, fits_on};
use super::blend::Blending;
use super::calibration::Calibration;
use super::clock::Clock;
use super::cross_validation::CrossValidation;
use super::guide::{Guide, Prospect, Run, Seen};
use super::limits::{Limits, Obstacle};
use super::out_of_fold::OutOfFold;
use super::remote::{FoldJob, fits_by};
use crate::base::Error;
use crate::base::runtime::Progress;
use crate::data::{Targets, Task};
use crate::learners::{Failure, Learner, TableSize, text_work};
use crate::measures::Predictions;
use crate::measures::{Loss, TrueNumbers, baseline_loss, results};
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::numeric::statistics::{deviation, mean};

/// A learner that would take more than this share of the budget first runs on so many folds.
const COSTLY: f64 = 0.04;
const FIRST_FOLDS: usize = 2;

/// It is hopeless if its loss there is this many times the blend's, beyond doubt, and a little of it would not help.
const FAR_BEHIND: f64 = 1.1;

/// A learner that has run, with each fold's predictions calibrated by the other folds.
pub(crate) struct Tried {
    pub learner: &'static Learner,
    pub bag: Bag,
    pub calibration: Calibration,
    pub results: Vec<f32>,
    /// The work of the search until it had run.
    pub work_so_far: f64,
}

pub(crate) struct Search<'a> {
    pub folds: CrossValidation<'a>,
    pub loss: Loss,
    /// The learners that have run on all folds, in order; those dropped after the first; and those that failed.
    pub finished: Vec<Tried>,
    pub dropped: Vec<Tried>,
    pub failures: Vec<(&'static str, Failure)>,
    /// The guide's other learners, the worthiest first, and what kept each from running.
    pub skipped: Vec<(&'static Learner, Obstacle)>,
    pub seen: Seen,
    pub clock: Clock,
    /// What went wrong with the workers, if that has ended the search.
    pub breakdown: Option<Error>,
    /// The work of scoring the texts on all folds.
    of_texts: f64,
    /// The weight of each tested row, fold after fold.
    weights: Option<Vec<f32>>,
    /// Under a deviance, their true numbers in the units of the results.
    numbers: Vec<f32>,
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
        let mut calibration = Calibration::none(task.n_outputs());
        if learner.is_readable() {
            bag.out_of_fold = bag.out_of_fold.calibrated(Some(calibration));
        } else {
            (calibration, bag.out_of_fold) = bag.out_of_fold.cross_calibrated(task, loss);
        }
        Self { learner, results: bag.out_of_fold.results(task), bag, calibration, work_so_far }
    }

    /// The share of its usual work that each of its fits took.
    pub(crate) fn length(&self) -> f64 {
        self.bag.fits / self.bag.predictors.len() as f64
    }
}

impl<'a> Search<'a> {
    /// Runs the guide's learners while the limits allow, and any until one has finished.
    pub(crate) fn run(
        folds: CrossValidation<'a>,
        guide: &dyn Guide,
        mut limits: Limits<'_>,
        loss: Loss,
    ) -> Self {
        let seen = Seen::new(TableSize::with_text(folds.task), folds.n_folds(), baseline_loss(folds.task));
        let of_texts = seen.n_folds as f64 * seen.shape.rows * text_work(folds.task);
        let (finished, dropped, failures, skipped, numbers, blend) = Default::default();
        let (clock, weights) = (Clock::start(), None);
        let mut search = Self {
            folds,
            loss,
            finished,
            dropped,
            failures,
            skipped,
            seen,
            clock,
            breakdown: None,
            of_texts,
            weights,
            numbers,
            blend,
        };
        let mut untried = guide.prospects(&search.seen);
        let works = untried.iter().map(|own| search.seen.work(own.learner, own.length));
        let usual_work = works.sum::<f64>().min(limits.budget);
        let mut progress = Progress::start("fitting", usual_work as u64 + 1);
        // Only a search that nothing but its deadline ends has time left over.
        let reserve =
            if limits.budget.is_finite() || limits.deadline.is_none() { Vec::new() } else { guide.reserve() };
        loop {
            let is_open = |prospect: &Prospect| search.obstacle(prospect, &limits).is_none();
            let spare = || {
                reserve
                    .iter()
                    .map(|learner| Prospect::wanted(learner))
                    .find(|own| search.is_untried(own) && is_open(own))
            };
            let Some(next) = search.seen.best(untried.iter().copied().filter(is_open)).or_else(spare) else {
                search.skip(untried, &limits);
                return search;
            };
            let ahead =
                if limits.workers.is_some() { search.ahead(next, &untried, &limits) } else { Vec::new() };
            limits.budget += search.text_work(next.learner);
            let is_screened = search.is_screened(next, usual_work);
            let work = match search.bag(next.learner, is_screened, &limits, &ahead) {
                Ok(bag) => search.add(next.learner, bag, &mut progress),
                Err(error) => return Self { breakdown: Some(error), ..search },
            };
            search.clock.add(work);
            progress.advance(work as u64);
            untried = guide.prospects(&search.seen);
            untried.retain(|own| search.is_untried(own));
        }
    }

    fn is_untried(&self, Prospect { learner, .. }: &Prospect) -> bool {
        !self.seen.has_run(learner) && self.failures.iter().all(|failure| failure.0 != learner.id)
    }

    /// The work of scoring the texts, if this learner is the first to need them. What that may cost has set the size of
    /// the sample, so it takes time but no budget.
    fn text_work(&self, learner: &Learner) -> f64 {
        let is_first = learner.is_rich() && !self.seen.runs.iter().any(|run| run.learner.is_rich());
        if is_first { self.of_texts } else { 0.0 }
    }

    fn obstacle(&self, prospect: &Prospect, limits: &Limits<'_>) -> Option<Obstacle> {
        let work = self.seen.work(prospect.learner, prospect.length);
        if self.finished.is_empty() {
            None
        } else if !(limits.admits)(prospect.learner) {
            Some(Obstacle::Size)
        } else if self.seen.worth(prospect) < limits.price {
            Some(Obstacle::LittleGain)
        } else if self.clock.work + work > limits.budget {
            Some(Obstacle::Budget)
        } else {
            (!self.clock.allows(work + self.text_work(prospect.learner), limits.deadline))
                .then_some(Obstacle::Time)
        }
    }

    fn skip(&mut self, mut untried: Vec<Prospect>, limits: &Limits<'_>) {
        untried.sort_by(|a, b| self.seen.worth(b).total_cmp(&self.seen.worth(a)));
        self.skipped =
            untried.iter().filter_map(|own| Some((own.learner, self.obstacle(own, limits)?))).collect();
    }

    /// The jobs of the learners that would run after the next if its result changed nothing.
    fn ahead(&self, next: Prospect, untried: &[Prospect], limits: &Limits<'_>) -> Vec<FoldJob> {
        let is_open =
            |own: &&Prospect| own.learner.id != next.learner.id && self.obstacle(own, limits).is_none();
        let mut open = Vec::from_iter(untried.iter().filter(is_open));
        open.sort_by(|a, b| self.seen.worth(b).total_cmp(&self.seen.worth(a)));
        open.into_iter().flat_map(|own| FoldJob::all(own.learner, 0..self.folds.n_folds())).collect()
    }

    /// Whether a learner is so costly that it first runs on a few folds.
    fn is_screened(&self, Prospect { learner, length, .. }: Prospect, usual_work: f64) -> bool {
        !self.finished.is_empty()
            && self.folds.task.aim.loss.is_none()
            && !learner.fits_folds_together()
            && self.seen.work(learner, length) > COSTLY * usual_work
    }

    /// Runs a learner that no guide has chosen, unless it has run.
    pub(crate) fn also_try(&mut self, learner: &'static Learner) {
        if self.is_untried(&Prospect::wanted(learner)) {
            self.add(learner, Bag::of(self.folds, learner, None), &mut Progress::silent());
        }
    }

    /// Takes in what a learner has made of the folds, and gives the work that this took.
    fn add(&mut self, learner: &'static Learner, bag: Result<Bag, Failure>, progress: &mut Progress) -> f64 {
        let (task, n_folds) = (self.folds.task, self.folds.n_folds());
        let bag = match bag {
            Ok(bag) => bag,
            Err(failure) => {
                self.failures.push((learner.id, failure));
                return self.seen.shape.preparation();
            }
        };
        let work = self.text_work(learner) + self.seen.work(learner, bag.fits / n_folds as f64);
        let tried = Tried::new(learner, bag, task, self.loss, self.clock.work + work);
        let (length, of_guide) =
            (tried.length(), if self.loss == Loss::Log { Loss::Log } else { Loss::Squared });
        let loss_of =
            |results: &[f32], weights: Option<&[f32]>| of_guide.mixed([results, results], 0.0, weights, &[]);
        if tried.bag.predictors.len() < n_folds {
            // It has seen only the first folds, so it is set against the blend on those.
            let ratio = loss_of(&tried.results, None) / loss_of(&self.blend[..tried.results.len()], None);
            self.seen.runs.push(Run { learner, loss: ratio * self.seen.blend, length });
            self.dropped.push(tried);
            return work;
        }
        let rows = &tried.bag.out_of_fold.rows;
        self.weights =
            task.learning_weights(rows).map(|all| all.iter().map(|&weight| weight as f32).collect());
        if let (Loss::Deviance(_), Targets::Numbers(numbers)) = (self.loss, task.targets(rows)) {
            self.numbers = results(&numbers, task, rows);
        }
        // A loss of the task's own is told to the guide as the share of squared error that it would amount to.
        let of_constant = task.aim.loss.map(|loss| {
            let constant = TrueNumbers::of(task, rows.iter().copied()).best_constant(loss);
            self.mean_loss(&results(&vec![constant; rows.len()], task, rows)).max(f64::MIN_POSITIVE)
        });
        let for_guide = |search: &Self, results: &[f32]| match of_constant {
            Some(baseline) => (search.mean_loss(results) / baseline)
                .powi(if search.loss.quantile().is_some() { 2 } else { 1 }),
            None => loss_of(results, search.weights.as_deref()),
        };
        self.seen.runs.push(Run { learner, loss: for_guide(self, &tried.results), length });
        self.finished.push(tried);
        let all = Vec::from_iter(0..self.finished.len());
        let (blending, measure) = (self.blending(&all), self.loss.measure());
        let shares = blending.select();
        let so_far = measure.written(self.blended(&all, &shares).pooled(task, measure).score);
        progress.remark(format!("{} {so_far} so far", measure.in_words()));
        self.blend = blending.blended(&shares);
        self.seen.blend = for_guide(self, &self.blend);
        work
    }

    /// The mean loss of results on all folds.
    fn mean_loss(&self, results: &[f32]) -> f64 {
        self.loss.mixed([results, results], 0.0, self.weights.as_deref(), &self.numbers)
    }

    /// What a learner that is no member predicts on the first so many folds, unless it fails.
    pub(crate) fn on_first_folds(&self, learner: &'static Learner, n_folds: usize) -> Option<OutOfFold> {
        let bag = Bag::default().with(fits_on(self.folds, learner, 0..n_folds, None)).ok()?;
        Some(Tried::new(learner, bag, self.folds.task, self.loss, 0.0).bag.out_of_fold)
    }

    /// The learner on all folds; or, if it is screened, on the first few if they show that it has no hope beside the blend.
    /// The outer error is that of the workers.
    fn bag(
        &self,
        learner: &'static Learner,
        is_screened: bool,
        limits: &Limits<'_>,
        ahead: &[FoldJob],
    ) -> Result<Result<Bag, Failure>, Error> {
        let with = |bag: Bag, folds: Range<usize>| {
            let Some(workers) = limits.workers else {
                return Ok(bag.with(fits_on(self.folds, learner, folds, limits.deadline)));
            };
            let fits = fits_by(workers, self.folds, (learner, folds.clone()), ahead, limits.deadline)?;
            Ok(bag.with(fits.into_iter().zip(folds.map(|fold| self.folds.split(fold).test))))
        };
        let is_far_behind = |bag: &Bag| {
            let so_far = Bag { out_of_fold: bag.out_of_fold.clone(), ..Bag::default() };
            is_hopeless(
                &Tried::new(learner, so_far, self.folds.task, self.loss, 0.0).results,
                &self.blend,
                self.loss,
            )
        };
        let n_folds = self.folds.n_folds();
        let n_first = if is_screened { FIRST_FOLDS.min(n_folds) } else { n_folds };
        match with(Bag::default(), 0..n_first)? {
            Ok(bag) if n_first < n_folds && !is_far_behind(&bag) => with(bag, n_first..n_folds),
            so_far => Ok(so_far),
        }
    }

    /// The results of some finished learners, to be blended.
    pub(crate) fn blending(&self, among: &[usize]) -> Blending<'_> {
        let candidates = among.iter().map(|&index| &self.finished[index].results[..]).collect();
        Blending { loss: self.loss, candidates, weights: self.weights.as_deref(), numbers: &self.numbers }
    }

    /// The predictions of these finished learners' blend, with the shares that `shares_for` gives each fold.
    pub(crate) fn blended_by(
        &self,
        among: &[usize],
        shares_for: impl Fn(&Range<usize>) -> Vec<f64>,
    ) -> OutOfFold {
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
            let numbers = if all.numbers.is_empty() { Vec::new() } else { others(all.numbers) };
            Blending {
                loss: self.loss,
                candidates: candidates.iter().map(Vec::as_slice).collect(),
                weights: weights.as_deref(),
                numbers: &numbers,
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
mod tests;
