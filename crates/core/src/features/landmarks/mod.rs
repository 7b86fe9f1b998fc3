//! Landmarkers, or trial runs: the `standard` learners, cut down to a budget of work and raced on a seeded sample.
//!
//! All learners start on the same fold. Those that trail clearly under every measure drop out, so that the budget
//! goes where it decides the ranking. A small table gets the learners in full, and repeats while its scores are noisy.
//! Folds and seeds come from streams of their own, never those of the scores that judge the advice.

mod budget;
mod values;

#[cfg(test)]
pub(crate) use values::made_up;
pub(crate) use values::{Landmarks, keys};

use budget::{FOLDS, Plan};

use crate::base::random::derive;
use crate::data::{Scaling, Task};
use crate::learners::{Effort, Learner, Portfolio, Training, most_probable};
use crate::measures::Measure;
use crate::numeric::Matrix;
use crate::numeric::statistics::{argmax, extremes};
use crate::validation::{Attempt, Candidate, CrossValidation, Fold, Predicted, Race, Resampling, Standings};

/// The folds that are run together before losers drop out: one at a time, then whole repeats.
const STAGES: [usize; 10] = [1, 1, 1, 1, 1, 5, 5, 5, 5, 5];

/// A learner within this of the leader stays in, however sure the difference is.
const MARGIN: f64 = 0.001;

/// On few rows a learner may trail by luck, and keeping it is cheap, so it takes more evidence to drop it.
fn standard_errors(rows: f64) -> f64 {
    (55.0 / rows.sqrt()).clamp(1.25, 2.5)
}

/// A learner as the trial runs have it.
enum Landmarker {
    /// It is fitted on each fold of a sample that is `share` of the task.
    Fitted { learner: &'static Learner, effort: Effort, share: f64, seed: u64 },
    /// A forest's probabilities for every row, from the trees that did not see it.
    OutOfBag(Matrix),
}

impl Candidate for Landmarker {
    type Output = Attempt;

    fn run(&self, fold: &Fold<'_>) -> Attempt {
        let labels = match *self {
            Self::Fitted { learner, effort, share, seed } => learner
                .fit_cut_down(&fold.training, effort, share, derive(seed, "fit", fold.index))
                .predict(&fold.test),
            Self::OutOfBag(ref probabilities) => most_probable(&probabilities.select_rows(fold.test_rows)),
        };
        Ok(Predicted { labels, ..Predicted::default() })
    }
}

fn landmarkers(sample: &Task, effort: Effort, share: f64, seed: u64) -> Vec<Landmarker> {
    let all_rows = std::cell::LazyCell::new(|| {
        Training::of_rows(sample, &Vec::from_iter(0..sample.n_rows()), Scaling::Standard).1
    });
    let landmarker = |learner: &'static Learner| match learner.out_of_bag(effort) {
        Some(forest) => Landmarker::OutOfBag(forest.out_of_bag(&all_rows, derive(seed, learner.id, 0))),
        None => Landmarker::Fitted { learner, effort, share, seed },
    };
    Portfolio::Standard.learners().iter().map(landmarker).collect()
}

/// The values of [`keys`] for a task that is within the knowledge base's cap on rows, and drawn from `table_rows`.
pub(crate) fn measure(task: &Task, table_rows: usize, seed: u64) -> Vec<f64> {
    let (plan, learners) =
        (Plan::new(task, table_rows as f64 / task.n_rows() as f64), Portfolio::Standard.learners());
    let sample = task.sample(plan.rows(), derive(seed, "sample", 0));
    let landmarkers = landmarkers(&sample, plan.effort, sample.n_rows() as f64 / task.n_rows() as f64, seed);
    let resampling = Resampling {
        folds: FOLDS,
        repeats: STAGES.iter().sum::<usize>() / FOLDS,
        seed: derive(seed, "folds", 0),
    };
    let race = Race {
        name: "trial runs",
        stages: &STAGES,
        min_folds: plan.folds,
        measures: Measure::ALL,
        margin: MARGIN,
        standard_errors,
        exempt: &Vec::from_iter(
            (0..learners.len()).filter(|&learner| plan.is_nearly_free(&learners[learner])),
        ),
    };
    let mut spent = plan.out_of_bag_work();
    let affordable = |standings: &Standings, n_folds: usize| {
        spent += n_folds as f64 * plan.fold_work(standings.active.iter().map(|&learner| &learners[learner]));
        standings.n_folds() < plan.folds || plan.affords(standings.n_folds(), spent, least_error(standings))
    };
    let standings = race.run(
        CrossValidation::of_any_size(&sample, resampling),
        &Vec::from_iter(&landmarkers),
        affordable,
    );

    let counts = task.class_counts();
    let mut values = vec![
        task.n_rows() as f64,
        sample.n_rows() as f64,
        plan.shape.width,
        counts.len() as f64,
        counts[argmax(&counts)] as f64 / task.n_rows() as f64,
        plan.effort.level as f64,
    ];
    let estimates: Vec<Vec<f64>> = Measure::ALL.iter().map(|&measure| standings.estimates(measure)).collect();
    for learner in 0..learners.len() {
        values.extend(
            estimates.iter().map(|scores| scores[learner]).chain([standings.folds_of(learner) as f64]),
        );
    }
    values
}

/// What the best learner gets wrong, by the hardest measure.
fn least_error(standings: &Standings) -> f64 {
    extremes(Measure::ALL.iter().map(|&measure| 1.0 - extremes(standings.estimates(measure)).1)).1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{normal, stream};

    /// The class is the product of the signs of two columns, which no straight boundary can follow.
    /// One label in ten is wrong, so that no learner wins at once.
    fn checkerboard(n_rows: usize) -> Task {
        let mut random = stream(0, "test", 0);
        let x = Matrix::from_fn(n_rows, 2, |_, _| normal(&mut random));
        let label = |(index, row): (usize, &[f64])| u32::from((row[0] * row[1] > 0.0) != (index % 10 == 0));
        Task::from_matrix(&x, &Vec::from_iter(x.rows().enumerate().map(label)))
    }

    fn value(values: &[f64], key: &str) -> f64 {
        values[keys().iter().position(|known| known == key).unwrap()]
    }

    #[test]
    fn linear_learners_lose_on_a_checkerboard_and_stop_early() {
        let values = measure(&checkerboard(300), 300, 0);
        assert_eq!(values.len(), keys().len());
        assert!(
            value(&values, "lda.accuracy") < 0.7 && value(&values, "random_forest.balanced_accuracy") > 0.8
        );
        assert!(value(&values, "lda.folds") < value(&values, "random_forest.folds"));
        let landmarks = Landmarks(&values);
        assert_eq!((landmarks.tested_rows(), landmarks.cut_down(), landmarks.classes()), (300.0, 0.0, 2.0));
        assert_eq!(landmarks.scores(Measure::Accuracy)[1], value(&values, "lda.accuracy"));
    }

    #[test]
    fn forests_that_are_judged_out_of_bag_do_not_recall_random_labels() {
        let mut random = stream(1, "test", 0);
        let x = Matrix::from_fn(4000, 20, |_, _| normal(&mut random));
        let values = measure(&Task::from_matrix(&x, &[0, 1].repeat(2000)), 4000, 0);
        let effort = Effort { level: value(&values, "effort") as usize };
        assert!(Learner::named("extra_trees").unwrap().out_of_bag(effort).is_some());
        assert!(Landmarks(&values).scores(Measure::Accuracy).iter().all(|score| (score - 0.5).abs() < 0.08));
    }
}
