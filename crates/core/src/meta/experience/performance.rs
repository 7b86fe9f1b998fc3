//! How one learner performed on one known table, in enough detail to tell what it adds to a blend.

use crate::base::random::derive;
use crate::data::strata::Split;
use crate::data::{Task, TaskKind};
use crate::learners::{Failure, Learner, Portfolio, TableSize};
use crate::measures::{Loss, Measure, results};
use crate::meta::experience::Known;
use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;
use crate::validation::{
    Bag, CrossValidation, Effort, KeptFolds, Resampling, Tried, reference, work_of_fits,
};

/// A table of more rows than this is *large*.
pub(crate) const SMALL_ROWS: usize = 4000;

/// A known table of more rows than this teaches the order for large tables.
const TEACHES_LARGE: usize = 10_000;

/// The rows that are sampled of a table that teaches the order for small tables, and for large ones. A third is tested.
const SAMPLED: [usize; 2] = [1500, 7500];

/// A learner is not tried if it would take more than `normal` has for all learners, or more work than this.
const MAX_WORK: f64 = 1e9;

/// The numbers that stand before the rows' results in a stored performance.
const HEADER: usize = 8;

/// A learner's calibrated results: the probabilities that it gave the true classes, or its errors.
#[derive(Debug, Clone)]
pub struct Performance {
    /// Its work, in references.
    pub(crate) cost: f64,
    pub(crate) is_large: bool,
    pub(crate) loss: Loss,
    /// Of the training rows when their fold was held out, and of the test rows by the mean of the folds' fits.
    pub(crate) out_of_fold: Vec<f32>,
    pub(crate) test: Vec<f32>,
}

/// A known table, and each learner's performance on it in the order of the `tuned` portfolio, if it has one.
#[derive(Debug, Clone)]
pub struct Performances {
    /// The table. It has no outcomes.
    pub known: Known,
    /// The performances.
    pub of_learners: Vec<Option<Performance>>,
}

impl Performance {
    /// Runs the learner on a sample of the task, and gives the numbers to store; none if it would take too long.
    pub fn measure(task: &Task, learner: &'static Learner, seed: u64) -> Result<Vec<f64>, Failure> {
        let is_large = task.n_rows() > TEACHES_LARGE;
        let sample = task.sample(SAMPLED[usize::from(is_large)], seed);
        let Split { train, test } = sample.split(3, derive(seed, "test rows", 0), 0);
        let resampling = Resampling::of(Portfolio::Tuned, None, None, seed);
        let training = sample.select(&train);
        let shape = TableSize::with_text(&training);
        if work_of_fits(learner, shape, resampling.folds as f64) > Effort::Normal.budget(shape).min(MAX_WORK)
        {
            return Ok(Vec::new());
        }
        let of_sample = |places: Vec<usize>| places.into_iter().map(|place| train[place]).collect();
        let splits = CrossValidation::of_any_size(&training, resampling).usable_splits().into_iter();
        let splits = Vec::from_iter(
            splits.map(|split| Split { train: of_sample(split.train), test: of_sample(split.test) }),
        );
        if splits.is_empty() || test.is_empty() {
            return Err("no row can be tested".to_owned());
        }
        let kept = KeptFolds::new(splits);
        let folds = CrossValidation::of_any_size(&sample, resampling).on(&kept);
        let bag = Bag::of(folds, learner, None)?;
        let loss = Loss::of(Measure::of(task.kind())[0]);
        let Tried { bag, calibration, results: out_of_fold, .. } =
            Tried::new(learner, bag, &sample, loss, 0.0);
        let mut mean = Matrix::zeros(test.len(), sample.n_outputs());
        for (fold, predictor) in bag.predictors.iter().enumerate() {
            let mut own =
                predictor.outputs(&folds.encoder(fold, learner.encoding).encode(sample.inputs(), &test));
            (0..test.len()).for_each(|row| calibration.apply(own.row_mut(row)));
            add_scaled(mean.values_mut(), 1.0 / kept.len() as f64, own.values());
        }
        let TableSize { rows, features, numeric, width, classes } = shape;
        let header: [f64; HEADER] =
            [bag.fits, rows, features, numeric, width, classes, is_large.into(), out_of_fold.len() as f64];
        let all = out_of_fold.into_iter().chain(results(mean.values(), &sample, &test));
        Ok(header.into_iter().chain(all.map(f64::from)).collect())
    }

    /// The performance that these stored numbers hold, if they hold one.
    pub fn of(learner: &Learner, numbers: &[f64]) -> Option<Self> {
        let (&[fits, rows, features, numeric, width, classes, is_large, n_folded], results) =
            numbers.split_first_chunk::<HEADER>()?;
        let (shape, (out_of_fold, test)) = (
            TableSize { rows, features, numeric, width, classes },
            results.split_at_checked(n_folded as usize)?,
        );
        let (loss, least) =
            if shape.is_regression() { (Loss::Squared, f32::MIN) } else { (Loss::Log, 1e-12) };
        let narrow = |values: &[f64]| values.iter().map(|&value| (value as f32).max(least)).collect();
        let cost = work_of_fits(learner, shape, fits) / reference(shape);
        (cost.is_normal() && !out_of_fold.is_empty() && !test.is_empty()).then(|| Self {
            cost,
            is_large: is_large > 0.0,
            loss,
            out_of_fold: narrow(out_of_fold),
            test: narrow(test),
        })
    }
}

impl Performances {
    /// The table with those performances that are on the same rows as the first; `None` if there is none.
    pub fn new(known: Known, mut of_learners: Vec<Option<Performance>>) -> Option<Self> {
        let rows = |own: &Performance| (own.out_of_fold.len(), own.test.len());
        let first = rows(of_learners.iter().flatten().next()?);
        of_learners.iter_mut().for_each(|own| drop(own.take_if(|own| rows(own) != first)));
        Some(Self { known, of_learners })
    }

    pub(crate) fn loss(&self) -> Loss {
        self.of_learners.iter().flatten().next().map_or(Loss::Log, |performance| performance.loss)
    }

    pub(crate) fn kind(&self) -> TaskKind {
        self.loss().measure().kind()
    }

    pub(crate) fn is_large(&self) -> bool {
        self.of_learners.iter().flatten().any(|performance| performance.is_large)
    }
}
