//! How the `tuned` learners did on one known task, in enough detail to tell what each adds to any blend of the others.

use std::sync::Arc;

use super::blend_losses::blend_losses;
use super::{Known, Performance};
use crate::base::random::derive;
use crate::data::strata::Split;
use crate::data::{Task, TaskKind};
use crate::learners::{Failure, Learner, Portfolio, TableSize};
use crate::measures::{Loss, baseline_loss};
use crate::numeric::Matrix;
use crate::validation::{CrossValidation, KeptFolds, Resampling};

/// Trials take a sample of at most this many rows, or of the second number of cells if that leaves the third of rows.
const MAX_ROWS: usize = 30_000;
const MAX_CELLS: usize = 300_000;
const LEAST_SAMPLED: usize = 12_000;

/// A learner is not tried if its usual work is more than this, and the second figure for each training row.
const MAX_WORK: [f64; 2] = [14e9, 2e6];

/// The numbers that describe the task in stored trials.
const HEADER: usize = 6;

/// A known task, which has no outcomes, and its trials.
#[derive(Debug, Clone)]
pub struct KnownTrials {
    /// The task.
    pub known: Known,
    /// Its trials.
    pub trials: Arc<Trials>,
}

/// The learners that ran on a task, with the losses of all their blends.
#[derive(Debug, Clone)]
pub struct Trials {
    /// The size of the training rows.
    pub(crate) shape: TableSize,
    /// The loss of the best answer that is the same for every row.
    pub(crate) baseline: f64,
    pub(crate) learners: Vec<&'static Learner>,
    /// The share of its usual work that each took.
    pub(crate) lengths: Vec<f64>,
    /// The [`blend_losses`] on the folds, and on further test rows.
    pub(crate) on_folds: Matrix,
    pub(crate) on_test: Matrix,
}

impl Trials {
    /// Runs the learners on two thirds of a sample of the task, and tests them on the rest. More rows need fewer of the
    /// five folds. Learners run in the form that holds no rows, as they do in a model by default.
    pub fn measure(task: &Task, learners: &'static [Learner], seed: u64) -> Result<Self, Failure> {
        let max_rows = (MAX_CELLS / task.features().len().max(1)).clamp(LEAST_SAMPLED, MAX_ROWS);
        let mut sample = task.sample(max_rows, seed).into_owned();
        sample.find_codes();
        sample.pool_lone_levels(false);
        let Split { train, test } = sample.split(3, derive(seed, "test rows", 0), 0);
        let (resampling, training) =
            (Resampling::of(Portfolio::Tuned, None, None, seed), sample.select(&train));
        let n_folds = if train.len() <= 700 {
            5
        } else if train.len() <= 2500 {
            3
        } else {
            2
        };
        let of_sample = |places: Vec<usize>| places.into_iter().map(|place| train[place]).collect();
        let splits =
            CrossValidation::of_any_size(&training, resampling).usable_splits().into_iter().take(n_folds);
        let splits = Vec::from_iter(
            splits.map(|split| Split { train: of_sample(split.train), test: of_sample(split.test) }),
        );
        if splits.is_empty() || test.is_empty() {
            return Err("no row can be tested".to_owned());
        }
        let (kept, shape) = (KeptFolds::new(splits), TableSize::with_text(&training));
        let folds = CrossValidation::of_any_size(&sample, resampling).on(&kept);
        let is_affordable = |learner: &&'static Learner| {
            let of_fold = TableSize { rows: 0.8 * shape.rows, ..shape };
            resampling.folds as f64 * learner.without_rows().full_cost(of_fold)
                <= MAX_WORK[0] + MAX_WORK[1] * shape.rows
        };
        let performances = learners
            .iter()
            .filter(is_affordable)
            .filter_map(|learner| Performance::measure(folds, learner, &test).ok());
        Self::new(shape, baseline_loss(&training), &Vec::from_iter(performances))
            .ok_or_else(|| "no learner could be fitted in time".to_owned())
    }

    /// The trials of those performances that are on the same rows as the first; `None` if there is none.
    pub(crate) fn new(shape: TableSize, baseline: f64, performances: &[Performance]) -> Option<Self> {
        let rows = |own: &Performance| (own.out_of_fold.len(), own.test.len());
        let first = rows(performances.first()?);
        let is_usable = |own: &&Performance| {
            rows(own) == first && own.out_of_fold.iter().chain(&own.test).all(|result| result.is_finite())
        };
        let usable =
            Some(Vec::from_iter(performances.iter().filter(is_usable))).filter(|own| !own.is_empty())?;
        let loss = if shape.is_regression() { Loss::Squared } else { Loss::Log };
        Some(Self {
            shape,
            baseline,
            learners: usable.iter().map(|own| own.learner).collect(),
            lengths: usable.iter().map(|own| own.length).collect(),
            on_folds: blend_losses(loss, &Vec::from_iter(usable.iter().map(|own| &own.out_of_fold[..]))),
            on_test: blend_losses(loss, &Vec::from_iter(usable.iter().map(|own| &own.test[..]))),
        })
    }

    /// The trials of a task whose results were stored row by row, for each of these learners.
    pub fn from_rows<'a>(stored: impl Iterator<Item = (&'static Learner, &'a [f64])>) -> Option<Self> {
        let (shapes, performances): (Vec<_>, Vec<_>) =
            stored.filter_map(|(learner, numbers)| Performance::from_numbers(learner, numbers)).unzip();
        // The sizes of the classes were not stored, so they are taken to be equal.
        let shape = *shapes.first()?;
        Self::new(shape, if shape.is_regression() { 1.0 } else { shape.classes.ln() }, &performances)
    }

    /// The kind of its task.
    pub fn kind(&self) -> TaskKind {
        if self.shape.is_regression() { TaskKind::Regression } else { TaskKind::Classification }
    }

    /// The numbers to store, in rows that have one for each of these learners, which are at least six.
    ///
    /// The rows are: the task's rows, features, numeric features, encoded columns, outputs and baseline; the lengths;
    /// the test losses; and a square with the losses on the folds up to its diagonal and those on the test rows beyond.
    /// A learner that did not run has NaN.
    pub fn numbers(&self, learners: &[Learner]) -> Vec<f64> {
        let places = Vec::from_iter(
            learners.iter().map(|learner| self.learners.iter().position(|own| own.id == learner.id)),
        );
        let TableSize { rows, features, numeric, width, classes } = self.shape;
        let mut numbers = vec![rows, features, numeric, width, classes, self.baseline];
        numbers.resize(learners.len(), f64::NAN);
        numbers.extend(places.iter().map(|place| place.map_or(f64::NAN, |own| self.lengths[own])));
        numbers.extend(places.iter().map(|place| place.map_or(f64::NAN, |own| self.on_test.row(own)[own])));
        for (row, a) in places.iter().enumerate() {
            numbers.extend(places.iter().enumerate().map(|(column, b)| {
                let losses = if column <= row { &self.on_folds } else { &self.on_test };
                a.zip(*b).map_or(f64::NAN, |(a, b)| losses.row(a)[b])
            }));
        }
        numbers
    }

    /// The trials that these stored [`numbers`](Self::numbers) hold, if they hold any.
    pub fn from_numbers(learners: &[&'static Learner], numbers: &[f64]) -> Option<Self> {
        let n = learners.len();
        (n >= HEADER && numbers.len() == n * (n + 3)).then_some(())?;
        let &[rows, features, numeric, width, classes, baseline] = numbers.first_chunk::<HEADER>()?;
        let (lengths, alone, square) = (&numbers[n..2 * n], &numbers[2 * n..3 * n], &numbers[3 * n..]);
        let ran = Vec::from_iter((0..n).filter(|&learner| lengths[learner] >= 0.0));
        let matrix = |cell: &dyn Fn(usize, usize) -> f64| {
            Some(Matrix::from_fn(ran.len(), ran.len(), |a, b| cell(ran[a.min(b)], ran[a.max(b)])))
                .filter(|own| own.values().iter().all(|loss| loss.is_finite()))
        };
        (!ran.is_empty() && numbers[..HEADER].iter().all(|number| number.is_finite() && *number >= 0.0))
            .then_some(())?;
        Some(Self {
            shape: TableSize { rows, features, numeric, width, classes },
            baseline,
            learners: ran.iter().map(|&learner| learners[learner]).collect(),
            lengths: ran.iter().map(|&learner| lengths[learner]).collect(),
            on_folds: matrix(&|low, high| square[high * n + low])?,
            on_test: matrix(&|low, high| if low == high { alone[low] } else { square[low * n + high] })?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::Portfolio;

    #[test]
    fn stored_numbers_give_the_same_trials_without_the_learners_that_did_not_run() {
        let (all, shape) = (
            Portfolio::Tuned.learners(),
            TableSize { rows: 9.0, features: 3.0, numeric: 2.0, width: 5.0, classes: 2.0 },
        );
        let performance = |place: usize, shift: f32| Performance {
            learner: &all[place],
            length: shift.into(),
            out_of_fold: vec![0.5 + shift, 0.4],
            test: vec![0.3, 0.9 - shift, shift],
        };
        let trials =
            Trials::new(shape, 0.6, &[performance(1, 0.1), performance(4, 0.3), performance(7, 0.2)])
                .unwrap();
        let (learners, numbers) = (Vec::from_iter(all), trials.numbers(all));
        assert_eq!(
            format!("{:?}", Trials::from_numbers(&learners, &numbers).unwrap()),
            format!("{trials:?}")
        );
        assert!(Trials::from_numbers(&learners, &numbers[1..]).is_none());
    }
}
