//! The known tasks that a policy or an order learns from.

use std::sync::Arc;

use super::replay::{Replay, badness};
use crate::learners::{Learner, TableSize};
use crate::meta::experience::{KnownTrials, Trials, weights_of_families};
use crate::validation::{Run, Seen};

/// A search has this many folds.
const FOLDS: usize = 5;

/// A task of so many rows has a weight of 1, and rows count up to the second multiple of that.
const USUAL_ROWS: f64 = 500.0;
const MOST_ROWS: f64 = 16.0;

/// Known tasks of one kind, and all the learners that ran on any.
#[derive(Debug, Clone)]
pub(super) struct Lessons {
    pub learners: Vec<&'static Learner>,
    pub tasks: Vec<Lesson>,
    /// The tasks of one family are alike, so they weigh as the root of their number together. Tasks of few rows are
    /// noisy, and weigh less.
    pub weights: Vec<f64>,
}

/// One known task. Learners are named by their places among those of all tasks.
#[derive(Debug, Clone)]
pub(super) struct Lesson {
    pub trials: Arc<Trials>,
    /// Each learner's place in the trials, if it ran.
    pub places: Vec<Option<usize>>,
    /// The logarithm of the share of its usual work that each took; NaN if it did not run.
    pub log_lengths: Vec<f64>,
}

impl Lessons {
    pub(super) fn new(tasks: &[&KnownTrials]) -> Self {
        let mut learners: Vec<&'static Learner> = Vec::new();
        for learner in tasks.iter().flat_map(|task| &task.trials.learners) {
            if learners.iter().all(|known| !std::ptr::eq(*known, *learner)) {
                learners.push(learner);
            }
        }

        let weight = |(of_family, task): (f64, &&KnownTrials)| {
            of_family.sqrt() * (task.trials.shape.rows / USUAL_ROWS).min(MOST_ROWS).sqrt()
        };
        Self {
            tasks: tasks.iter().map(|task| Lesson::new(&task.trials, &learners)).collect(),
            weights: weights_of_families(tasks.iter().map(|task| &task.known))
                .into_iter()
                .zip(tasks)
                .map(weight)
                .collect(),
            learners,
        }
    }

    /// Whether a learner may run first. That one runs on every table whatever the budget, so it must scale to any size
    /// and be able to end at a deadline.
    pub(super) fn can_start(&self, learner: usize) -> bool {
        self.learners[learner].fits_folds_together()
            && self.learners[learner].encoding == crate::data::Encoding::Native
    }
}

impl Lesson {
    pub(super) fn new(trials: &Arc<Trials>, learners: &[&'static Learner]) -> Self {
        let place = |learner: &&Learner| trials.learners.iter().position(|own| std::ptr::eq(*own, *learner));
        let places = Vec::from_iter(learners.iter().map(place));
        let log_lengths =
            places.iter().map(|place| place.map_or(f64::NAN, |own| trials.lengths[own].ln())).collect();
        Self { trials: trials.clone(), places, log_lengths }
    }

    pub(super) fn shape(&self) -> TableSize {
        self.trials.shape
    }

    /// The blend of those of these learners that ran; `None` if none did.
    pub(super) fn replay(&self, learners: &[usize]) -> Option<Replay<'_>> {
        Replay::of(&self.trials, &Vec::from_iter(learners.iter().filter_map(|&learner| self.places[learner])))
    }

    /// The badness on the test rows of the blend of every learner that ran.
    pub(super) fn best_badness(&self) -> f64 {
        Replay::of(&self.trials, &Vec::from_iter(0..self.trials.learners.len()))
            .map_or(f64::NAN, |all| all.badness())
    }

    /// A learner's loss alone on the folds. Here and below, one that did not run has NaN.
    pub(super) fn loss(&self, learner: usize) -> f64 {
        self.places[learner].map_or(f64::NAN, |own| self.trials.on_folds.row(own)[own])
    }

    /// A learner's badness alone on the test rows, less that of the first learner that ran.
    pub(super) fn lag(&self, learner: usize) -> f64 {
        let alone = |own: usize| badness(self.shape(), self.trials.on_test.row(own)[own]);
        self.places[learner].map_or(f64::NAN, |own| alone(own) - alone(0))
    }

    pub(super) fn length(&self, learner: usize) -> f64 {
        self.places[learner].map_or(f64::NAN, |own| self.trials.lengths[own])
    }

    /// What a search would have seen after these learners, and the work that they would have taken.
    pub(super) fn seen(&self, learners: &[usize]) -> (Seen, f64) {
        let (seen, work) = self.runs(learners);
        (Seen { blend: self.replay(learners).map_or(seen.baseline, |blend| blend.on_folds), ..seen }, work)
    }

    /// That work alone, for which no blend is needed.
    pub(super) fn work(&self, learners: &[usize]) -> f64 {
        self.runs(learners).1
    }

    fn runs(&self, learners: &[usize]) -> (Seen, f64) {
        let (mut seen, mut work) = (Seen::new(self.shape(), FOLDS, self.trials.baseline), 0.0);
        for (&learner, own) in learners.iter().filter_map(|learner| Some((learner, self.places[*learner]?))) {
            let run = Run {
                learner: self.trials.learners[own],
                loss: self.loss(learner),
                length: self.length(learner),
            };
            work += seen.work(run.learner, run.length);
            seen.runs.push(run);
        }
        (seen, work)
    }
}
