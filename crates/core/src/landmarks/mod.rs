//! Landmarkers: the `standard` portfolio's twins, cut down to a budget of work and raced on a seeded sample.
//!
//! All learners start on the same fold. Those that trail clearly under both measures drop out, so that the budget
//! goes where it decides the ranking. A small table gets the twins themselves, and repeats while the budget lasts.
//! Folds and seeds come from streams of their own, never those of the scores that judge the advice.

mod budget;

use budget::{EFFORTS, Effort, Plan};
use rayon::prelude::*;

use crate::benchmark::Fold;
use crate::contest::Contest;
use crate::learners::boosting::Boosting;
use crate::learners::forest::Forest;
use crate::learners::linear::Logistic;
use crate::learners::mlp::Mlp;
use crate::learners::{Learner, Model, Training, most_probable};
use crate::random::derive;
use crate::resampling::{Split, stratified_folds};
use crate::statistics::argmax;
use crate::task::Scaling;
use crate::{Matrix, Measure, Portfolio, Task};

const FOLDS: usize = 5;

/// The folds that are run together before losers drop out. The first repeat is always finished.
const STAGES: [usize; 7] = [1, 1, 1, 2, 5, 5, 5];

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

/// The values of [`keys`] for a task that is within the knowledge base's cap on rows.
pub(crate) fn measure(task: &Task, seed: u64) -> Vec<f64> {
    let (Plan { shape, effort: level, budget }, learners) = (Plan::new(task), Portfolio::Standard.learners());
    let (sample, effort) = (task.sample(shape.rows, derive(seed, "sample", 0)), EFFORTS[level]);
    let out_of_bag =
        effort.out_of_bag_trees.map(|n_trees| out_of_bag(&sample, n_trees, seed)).unwrap_or_default();
    let mut contest = Contest::new(&sample, learners.len());
    let mut spent = shape.out_of_bag(effort);
    for n_folds in STAGES {
        let first = contest.truths.len();
        let fits: f64 = contest.active.iter().map(|&learner| shape.fit(learners[learner].id, effort)).sum();
        spent += n_folds as f64 * (shape.preparation() + fits);
        if first >= FOLDS && spent > budget {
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
            let predict =
                |&learner: &usize| match out_of_bag.iter().find(|(id, _)| *id == learners[learner].id) {
                    Some((_, probabilities)) => most_probable(&probabilities.select_rows(&split.test)),
                    None => cut_down(&learners[learner], &fold.training, effort, derive(seed, "fit", index))
                        .predict(&fold.test),
                };
            let truth: Vec<u32> = split.test.iter().map(|&row| sample.labels()[row]).collect();
            (truth, contest.active.par_iter().with_max_len(1).map(predict).collect::<Vec<_>>())
        };
        for (truth, all) in (first..first + n_folds).into_par_iter().map(run).collect::<Vec<_>>() {
            contest
                .active
                .iter()
                .zip(all)
                .for_each(|(&learner, predicted)| contest.predictions[learner].push(predicted));
            contest.truths.push(truth);
        }
        contest.drop_losers(Measure::ALL);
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

/// Each forest's probabilities for every row, from the trees that did not see it.
fn out_of_bag(task: &Task, n_trees: usize, seed: u64) -> Vec<(&'static str, Matrix)> {
    let all = Split { train: (0..task.n_rows()).collect(), test: Vec::new() };
    let training = Fold::new(task, &all, Scaling::Standard).training;
    let forests = [("random_forest", Forest::RANDOM), ("extra_trees", Forest::EXTRA)];
    forests
        .map(|(id, forest)| (id, Forest { n_trees, ..forest }.out_of_bag(&training, derive(seed, id, 0))))
        .into()
}

/// A learner at this effort. One that cannot be fitted answers the largest class.
fn cut_down(learner: &Learner, training: &Training, effort: Effort, seed: u64) -> Model {
    let (haste, n_classes) = (effort.haste, training.n_classes() as f64);
    let fitted = match learner.id {
        "gradient_boosting" => {
            // The first Newton step of a rare class is the rate times the classes, and long ones diverge.
            let rate = (Boosting::DEFAULT.rate * (haste as f64).powf(0.75))
                .min(0.8 / n_classes)
                .max(Boosting::DEFAULT.rate);
            let boosting =
                Boosting { rounds: Boosting::DEFAULT.rounds / haste, rate, max_bins: effort.max_bins() };
            Model::fit(training, || boosting.fit(training, seed))
        }
        "mlp" => {
            let mlp =
                Mlp { max_epochs: Mlp::DEFAULT.max_epochs / haste, rate: Mlp::DEFAULT.rate * haste as f32 };
            Model::fit(training, || mlp.fit(training, seed))
        }
        "logistic_regression" => {
            Model::fit(training, || Logistic { max_iterations: 400 / haste }.fit(training))
        }
        _ => learner.fit(training, seed),
    };
    fitted.unwrap_or_else(|_| Model::of_priors(training))
}
