//! Landmarkers, or trial runs: the `standard` learners, cut down to a budget of work and raced on a seeded sample.
//!
//! All learners start on the same fold. Those that trail clearly drop out, so that the budget
//! goes where it decides the ranking. A small table gets the learners in full, and repeats while its scores are noisy.
//! Accuracy shares a race with balanced accuracy, by the most probable classes. Every other measure, and balanced
//! accuracy with a tuned threshold, has a race of its own.
//! Folds and seeds come from streams of their own, never those of the scores that judge the advice.

mod budget;
mod values;

#[cfg(test)]
pub(crate) use values::made_up;
pub(crate) use values::{Landmarks, keys};

use std::sync::OnceLock;

use budget::{FOLDS, Plan};
use values::{OF_CLASSES, measures_of_probabilities, race_width};

use crate::base::Result;
use crate::base::random::derive;
use crate::data::{Encoding, Sampling, Task};
use crate::learners::{Effort, Failure, Learner, Portfolio, Training};
use crate::measures::Measure;
use crate::numeric::Matrix;
use crate::numeric::statistics::extremes;
use crate::validation::{
    Attempt, Candidate, CrossValidation, Decision, Evidence, Fold, Predicted, Race, Resampling, Standings,
};

/// A sample is made of whole groups only if it can have this many. Otherwise some rows of every group tell more.
const MIN_GROUPS: usize = 100;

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
    /// It is fitted on each fold of a sample that is `share` of the task. Races share its `attempts`.
    Fitted {
        learner: &'static Learner,
        effort: Effort,
        share: f64,
        seed: u64,
        attempts: Vec<OnceLock<Attempt>>,
    },
    /// A forest's probabilities for every row, from the trees that did not see it.
    OutOfBag(Matrix),
}

impl Candidate for Landmarker {
    type Output = Attempt;

    fn run(&self, fold: &Fold<'_>) -> Attempt {
        match *self {
            Self::Fitted { learner, effort, share, seed, ref attempts } => {
                let fit =
                    || learner.fit_cut_down(&fold.training, effort, share, derive(seed, "fit", fold.index));
                attempts[fold.index].get_or_init(|| Ok(fold.predict(&fit()?))).clone()
            }
            Self::OutOfBag(ref probabilities) => {
                let predicted = Predicted::of(probabilities.select_rows(fold.test_rows));
                Ok(Predicted {
                    probabilities: predicted.probabilities.filter(|_| fold.wants_probabilities),
                    ..predicted
                })
            }
        }
    }
}

/// What a recommendation takes from the trial runs on its own table.
pub(crate) struct Trials {
    /// The values of [`keys`]. Those of other measures' races are NaN.
    pub values: Vec<f64>,
    pub evidence: Evidence,
    /// For each learner, its decision under the measure, and why it failed on a fold if it did.
    pub decisions: Vec<Decision>,
    pub failures: Vec<Option<Failure>>,
}

/// The learners and the sample of one task's trial runs.
pub(crate) struct TrialRuns<'a> {
    table: &'a Task,
    sample: Task,
    plan: Plan,
    landmarkers: Vec<Landmarker>,
    with_probabilities: bool,
    /// The values of the runs as a whole.
    of_run: [f64; 6],
    seed: u64,
}

impl<'a> TrialRuns<'a> {
    /// `cap` draws the sample of the table that the advice is about, by the way in which the runs draw theirs.
    pub(crate) fn new(
        table: &'a Task,
        with_probabilities: bool,
        seed: u64,
        cap: impl FnOnce(Sampling) -> Result<Task>,
    ) -> Result<Self> {
        let sampling =
            Sampling { max_rows: 0, favours_rare_classes: with_probabilities, min_groups: MIN_GROUPS, seed };
        let task = cap(sampling)?;
        let plan = Plan::new(&task, table.n_rows() as f64 / task.n_rows() as f64);
        let sample = task
            .draw(Sampling { max_rows: plan.rows(), seed: derive(seed, "sample", 0), ..sampling })
            .into_owned();
        resampling(seed).check_some_fold(&sample)?;
        let (effort, share) = (plan.effort, sample.n_rows() as f64 / task.n_rows() as f64);
        let all_rows = std::cell::LazyCell::new(|| {
            Training::of_rows(&sample, &Vec::from_iter(0..sample.n_rows()), Encoding::STANDARD).1
        });
        // A row's bag may hold its group, or later rows.
        let landmarker = |learner: &'static Learner| match learner
            .out_of_bag(effort)
            .filter(|_| !sample.dependence.is_given())
        {
            Some(forest) => Landmarker::OutOfBag(forest.out_of_bag(&all_rows, derive(seed, learner.id, 0))),
            None => {
                let attempts = vec![OnceLock::new(); STAGES.iter().sum()];
                Landmarker::Fitted { learner, effort, share, seed, attempts }
            }
        };
        let landmarkers = Portfolio::Standard.learners().iter().map(landmarker).collect();
        drop(all_rows);
        let [rows, sampled, classes] =
            [task.n_rows(), sample.n_rows(), task.n_classes()].map(|count| count as f64);
        let of_run =
            [rows, sampled, plan.shape.width, classes, extremes(task.class_shares()).1, effort.level as f64];
        Ok(Self { table, sample, plan, landmarkers, with_probabilities, of_run, seed })
    }

    fn race(&self, measure: Measure) -> Standings<'_> {
        let (plan, learners) = (self.plan, Portfolio::Standard.learners());
        let measures = if self.with_probabilities { &[measure][..] } else { &OF_CLASSES };
        let race = Race {
            name: "trial runs",
            stages: &STAGES,
            min_folds: plan.folds,
            measures,
            margin: MARGIN,
            standard_errors,
            exempt: &Vec::from_iter(
                (0..learners.len()).filter(|&learner| plan.is_nearly_free(&learners[learner])),
            ),
        };
        let mut spent = plan.out_of_bag_work();
        let affordable = |standings: &Standings<'_>, n_folds: usize| {
            spent +=
                n_folds as f64 * plan.fold_work(standings.active.iter().map(|&learner| &learners[learner]));
            // What the best learner gets wrong, by the hardest measure.
            let error = |&measure: &Measure| {
                1.0 - measure.merit(standings.estimates(measure)[standings.leader(measure)])
            };
            standings.n_folds() < plan.folds
                || plan.affords(standings.n_folds(), spent, extremes(measures.iter().map(error)).1)
        };
        let validation = CrossValidation::of_any_size(&self.sample, resampling(self.seed)).under(measure);
        race.run(validation, &Vec::from_iter(&self.landmarkers), affordable)
    }

    /// The stored values of one race.
    fn values_of(&self, standings: &Standings<'_>, measure: Measure) -> Vec<f64> {
        if self.with_probabilities {
            let evidence = Evidence::of(standings, measure, self.table);
            return [
                vec![evidence.baseline, evidence.error(), standings.n_folds() as f64],
                standings.estimates(measure),
            ]
            .concat();
        }
        let [plain, balanced] = OF_CLASSES.map(|measure| standings.estimates(measure));
        (0..plain.len())
            .flat_map(|learner| [plain[learner], balanced[learner], standings.folds_of(learner) as f64])
            .collect()
    }

    fn all_values(&self, of_race: impl FnMut(Measure) -> Vec<f64>) -> Vec<f64> {
        let measures = if self.with_probabilities {
            measures_of_probabilities().collect()
        } else {
            vec![Measure::Accuracy]
        };
        self.of_run.into_iter().chain(measures.into_iter().flat_map(of_race)).collect()
    }

    /// The values of [`keys`].
    pub(crate) fn values(&self) -> Vec<f64> {
        self.all_values(|measure| self.values_of(&self.race(measure), measure))
    }

    /// Runs only the race of this measure.
    pub(crate) fn under(&self, measure: Measure) -> Trials {
        let (standings, learners) = (self.race(measure), 0..self.landmarkers.len());
        let order = self.table.class_positions_in(&self.sample);
        let of_race = |other| {
            if other == measure { self.values_of(&standings, measure) } else { vec![f64::NAN; race_width()] }
        };
        Trials {
            values: self.all_values(of_race),
            evidence: Evidence::of(&standings, measure, self.table),
            decisions: learners
                .clone()
                .map(|learner| {
                    standings.predictions(learner).decision(&self.sample, measure).reordered(&order)
                })
                .collect(),
            failures: learners.map(|learner| standings.failure(learner).cloned()).collect(),
        }
    }
}

fn resampling(seed: u64) -> Resampling {
    Resampling { folds: FOLDS, repeats: STAGES.iter().sum::<usize>() / FOLDS, seed: derive(seed, "folds", 0) }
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

    fn runs(task: &Task, with_probabilities: bool) -> TrialRuns<'_> {
        TrialRuns::new(task, with_probabilities, 0, |_| Ok(task.clone())).unwrap()
    }

    #[test]
    fn a_race_under_one_measure_is_the_one_that_is_stored() {
        let task = checkerboard(100);
        let all = runs(&task, true).values();
        assert_eq!(all.len(), keys(true).len());
        for measure in [Measure::LogLoss, Measure::F1] {
            let alone = runs(&task, true).under(measure).values;
            assert_eq!(
                Landmarks::of_probabilities(&alone, measure).scores,
                Landmarks::of_probabilities(&all, measure).scores
            );
        }
    }

    fn value(values: &[f64], key: &str) -> f64 {
        values[keys(false).iter().position(|known| known == key).unwrap()]
    }

    #[test]
    fn linear_learners_lose_on_a_checkerboard_and_stop_early() {
        let values = runs(&checkerboard(300), false).values();
        assert_eq!(values.len(), keys(false).len());
        assert!(
            value(&values, "lda.accuracy") < 0.7 && value(&values, "random_forest.balanced_accuracy") > 0.8
        );
        assert!(value(&values, "lda.folds") < value(&values, "random_forest.folds"));
        let landmarks = Landmarks::of_classes(&values, Measure::Accuracy);
        assert_eq!((landmarks.tested_rows(), landmarks.cut_down(), landmarks.classes()), (300.0, 0.0, 2.0));
        assert_eq!(landmarks.scores[1], value(&values, "lda.accuracy"));
    }

    #[test]
    fn forests_that_are_judged_out_of_bag_do_not_recall_random_labels() {
        let mut random = stream(1, "test", 0);
        let x = Matrix::from_fn(4000, 20, |_, _| normal(&mut random));
        let values = runs(&Task::from_matrix(&x, &[0, 1].repeat(2000)), false).values();
        let effort = Effort { level: value(&values, "effort") as usize };
        assert!(Learner::named("extra_trees").unwrap().out_of_bag(effort).is_some());
        assert!(
            Landmarks::of_classes(&values, Measure::Accuracy)
                .scores
                .iter()
                .all(|score| (score - 0.5).abs() < 0.08)
        );
    }
}
