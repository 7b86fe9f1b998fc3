//! Landmarkers: the `standard` portfolio's twins, cut down to a budget of work and raced on a seeded sample.
//!
//! All learners start on the same fold. Those that trail clearly under both measures drop out, so that the budget
//! goes where it decides the ranking. A small table gets the twins themselves, and repeats while its scores are noisy.
//! Folds and seeds come from streams of their own, never those of the scores that judge the advice.

mod budget;
mod cut_down;

use budget::{EFFORTS, Plan};
use cut_down::{cut_down, out_of_bag};
use rayon::prelude::*;

use crate::contest::{Bar, Contest};
use crate::cross_validation::Fold;
use crate::learners::most_probable;
use crate::random::derive;
use crate::resampling::{Split, stratified_folds};
use crate::statistics::{argmax, extremes};
use crate::task::Scaling;
use crate::{Measure, Portfolio, Task};

const FOLDS: usize = 5;

/// The folds that are run together before losers drop out.
const STAGES: [usize; 10] = [1, 1, 1, 1, 1, 5, 5, 5, 5, 5];

/// On few rows a learner trails by luck, and keeping it costs little. On many, the best trails by little if at all.
const BAR: Bar = Bar { margin: 0.001, errors: |rows| (55.0 / rows.sqrt()).clamp(1.25, 2.5) };

/// What is stored of the run as a whole, then of each learner.
const OF_RUN: [&str; 6] = ["rows", "sampled_rows", "encoded_columns", "classes", "majority_share", "effort"];
const OF_LEARNER: [&str; 3] = ["accuracy", "balanced_accuracy", "folds"];

/// The names of the stored values.
pub(crate) fn keys() -> Vec<String> {
    let of_learners =
        Portfolio::Standard.ids().into_iter().flat_map(|id| OF_LEARNER.map(|key| format!("{id}.{key}")));
    OF_RUN.map(str::to_owned).into_iter().chain(of_learners).collect()
}

/// A view of the stored values. Learners are numbered as in the `standard` portfolio.
#[derive(Clone, Copy)]
pub(crate) struct Landmarks<'a>(pub &'a [f64]);

impl Landmarks<'_> {
    /// The rows at which the advice aims: all, up to the knowledge base's cap.
    pub(crate) fn rows(self) -> f64 {
        self.0[0]
    }

    /// The rows that the landmarkers saw.
    pub(crate) fn sampled_rows(self) -> f64 {
        self.0[1]
    }

    /// The rows of that sample on which the best of them were tested.
    pub(crate) fn tested_rows(self) -> f64 {
        let folds = self.0[OF_RUN.len()..].chunks(OF_LEARNER.len()).map(|learner| learner[2]);
        self.sampled_rows() * (extremes(folds).1 / FOLDS as f64).min(1.0)
    }

    pub(crate) fn encoded_columns(self) -> f64 {
        self.0[2]
    }

    pub(crate) fn classes(self) -> f64 {
        self.0[3]
    }

    /// The score of always answering the largest class.
    pub(crate) fn baseline(self, measure: Measure) -> f64 {
        if measure == Measure::Accuracy { self.0[4] } else { 1.0 / self.classes() }
    }

    /// From 0 for the twins themselves to 1 for the most cut down.
    pub(crate) fn economy(self) -> f64 {
        self.0[5] / (EFFORTS.len() - 1) as f64
    }

    pub(crate) fn scores(self, measure: Measure) -> Vec<f64> {
        self.0[OF_RUN.len() + measure as usize..].iter().copied().step_by(OF_LEARNER.len()).collect()
    }
}

/// The values of [`keys`] for a task that is within the knowledge base's cap on rows, and drawn from `table_rows`.
pub(crate) fn measure(task: &Task, table_rows: usize, seed: u64) -> Vec<f64> {
    let plan = Plan::new(task, table_rows as f64 / task.n_rows() as f64);
    let learners = Portfolio::Standard.learners();
    let (shape, level) = (plan.shape, plan.effort);
    let (sample, effort) = (task.sample(shape.rows, derive(seed, "sample", 0)), EFFORTS[level]);
    let out_of_bag =
        effort.out_of_bag_trees.map(|n_trees| out_of_bag(&sample, n_trees, seed)).unwrap_or_default();
    let mut contest = Contest::new(&sample, learners.len());
    let share = sample.n_rows() as f64 / task.n_rows() as f64;
    let mut spent = shape.out_of_bag(effort);
    for n_folds in STAGES {
        let first = contest.truths.len();
        let fits: f64 = contest.active.iter().map(|&learner| shape.fit(learners[learner].id, effort)).sum();
        spent += n_folds as f64 * (shape.preparation() + fits);
        if first >= plan.folds
            && (contest.active.len() < 2 || !plan.affords(first, spent, least_error(&contest)))
        {
            break;
        }
        let folds = stratified_folds(
            sample.labels(),
            sample.n_classes(),
            FOLDS,
            derive(seed, "folds", 0),
            first / FOLDS,
        );
        let run = |index: usize| {
            let split = Split::holding_out(index % FOLDS, &folds);
            let fold = Fold::new(&sample, &split, Scaling::Standard);
            let predict = |&learner: &usize| {
                let (learner, seed) = (&learners[learner], derive(seed, "fit", index));
                match out_of_bag.iter().find(|(id, _)| *id == learner.id) {
                    Some((_, probabilities)) => most_probable(&probabilities.select_rows(&split.test)),
                    None => cut_down(learner, &fold.training, effort, share, seed).predict(&fold.test),
                }
            };
            let truth: Vec<u32> = split.test.iter().map(|&row| sample.labels()[row]).collect();
            (truth, contest.active.par_iter().with_max_len(1).map(predict).collect::<Vec<_>>())
        };
        for (truth, all) in (first..first + n_folds).into_par_iter().map(run).collect::<Vec<_>>() {
            contest.record(truth, all);
        }
        contest.drop_losers(Measure::ALL, BAR);
        if contest.truths.len() < FOLDS {
            let stays = |learner: &usize| {
                contest.active.contains(learner) || plan.is_nearly_free(learners[*learner].id)
            };
            contest.active = (0..learners.len()).filter(stays).collect();
        }
    }

    let counts = task.class_counts();
    let majority = counts[argmax(&counts)] as f64 / task.n_rows() as f64;
    let of_run = [
        task.n_rows() as f64,
        sample.n_rows() as f64,
        shape.width,
        counts.len() as f64,
        majority,
        level as f64,
    ];
    let folds = contest.predictions.iter().map(|folds| folds.len() as f64).collect();
    let columns = [contest.estimates(Measure::Accuracy), contest.estimates(Measure::BalancedAccuracy), folds];
    of_run
        .into_iter()
        .chain((0..learners.len()).flat_map(|learner| columns.each_ref().map(|column| column[learner])))
        .collect()
}

/// What the best learner gets wrong, by the harder measure.
fn least_error(contest: &Contest) -> f64 {
    extremes(Measure::ALL.iter().map(|&measure| 1.0 - extremes(contest.estimates(measure)).1)).1
}
