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
pub(crate) use values::{Landmarks, Races, keys};

use std::sync::OnceLock;

use budget::{FOLDS, TrialPlan};
use values::{OF_CLASSES, stored};

use crate::base::Result;
use crate::base::random::derive;
use crate::data::{Encoding, Sampling, Task, TaskKind};
use crate::learners::{Failure, Learner, Training, TrialLevel};
use crate::measures::{Measure, Predictions, most_probable};
use crate::numeric::Matrix;
use crate::numeric::statistics::extremes;
use crate::validation::{
    Attempt, Candidate, CrossValidation, Decision, Evidence, Fold, Race, Resampling, Standings,
};

/// A sample is made of whole groups only if it can have this many. Otherwise some rows of every group tell more.
const MIN_GROUPS: usize = 100;

/// The folds that are run together before losers drop out: one at a time, then whole repeats.
const STAGES: [usize; 10] = [1, 1, 1, 1, 1, 5, 5, 5, 5, 5];

/// A learner within this of the leader stays in, however sure the difference is.
const MARGIN: f64 = 0.001;

/// On few rows a learner may trail by chance, and keeping it is cheap, so it takes more evidence to drop it.
fn standard_errors(rows: f64) -> f64 {
    (55.0 / rows.sqrt()).clamp(1.25, 2.5)
}

/// A learner as the trial runs have it.
enum Landmarker {
    /// It is fitted on each fold of a sample that is `share` of the task. Races share its `attempts`.
    Fitted {
        learner: &'static Learner,
        effort: TrialLevel,
        share: f64,
        seed: u64,
        attempts: Vec<OnceLock<Attempt>>,
    },
    /// A forest's probabilities for every row, from the trees that did not see it.
    OutOfBag(Matrix),
}

impl Candidate for Landmarker {
    type Output = Attempt;

    fn encoding(&self) -> Encoding {
        if let Self::Fitted { learner, .. } = self { learner.encoding } else { Encoding::STANDARD }
    }

    fn run_fold(&self, fold: &Fold) -> Attempt {
        match *self {
            Self::Fitted { learner, effort, share, seed, ref attempts } => {
                let seed = derive(seed, "fit", fold.index);
                let fit = || match fold.training.kind() {
                    TaskKind::Regression => learner.cut_down_regressor(effort).fit(&fold.training, seed),
                    TaskKind::Classification => learner.fit_cut_down(&fold.training, effort, share, seed),
                };
                attempts[fold.index].get_or_init(|| Ok(fold.predict(&fit()?))).clone()
            }
            Self::OutOfBag(ref probabilities) => {
                let own = probabilities.select_rows(&fold.test_rows);
                let labels = most_probable(&own);
                Ok(Predictions::Classes { labels, probabilities: fold.wants_probabilities.then_some(own) }
                    .into())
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
    plan: TrialPlan,
    landmarkers: Vec<Landmarker>,
    races: Races,
    /// The values of the runs as a whole.
    of_run: [f64; 6],
    seed: u64,
}

impl<'a> TrialRuns<'a> {
    /// `cap` draws the sample of the table that the advice is about, by the way in which the runs draw theirs.
    pub(crate) fn new(
        table: &'a Task,
        races: Races,
        seed: u64,
        cap: impl FnOnce(Sampling) -> Result<Task>,
    ) -> Result<Self> {
        let sampling = Sampling {
            max_rows: 0,
            favours_rare_classes: races == Races::Probabilities,
            min_groups: MIN_GROUPS,
            seed,
        };
        let task = cap(sampling)?;
        let plan = TrialPlan::new(&task, table.n_rows() as f64 / task.n_rows() as f64);
        let sample = task
            .draw(Sampling { max_rows: plan.rows(), seed: derive(seed, "sample", 0), ..sampling })
            .into_owned();
        resampling(seed).check_some_fold(&sample)?;
        let (effort, share) = (plan.effort, sample.n_rows() as f64 / task.n_rows() as f64);
        let all_rows = std::cell::LazyCell::new(|| {
            Training::of_rows(&sample, &Vec::from_iter(0..sample.n_rows()), Encoding::STANDARD).1
        });
        // A row's bag may hold its group, or later rows.
        let landmarker = |learner: &'static Learner| match plan
            .out_of_bag(learner)
            .filter(|_| !sample.dependence.is_given())
        {
            Some(forest) => Landmarker::OutOfBag(forest.out_of_bag(&all_rows, derive(seed, learner.id, 0))),
            None => {
                let attempts = vec![OnceLock::new(); STAGES.iter().sum()];
                Landmarker::Fitted { learner, effort, share, seed, attempts }
            }
        };
        let landmarkers = plan.learners().iter().map(landmarker).collect();
        drop(all_rows);
        let [rows, sampled, classes] =
            [task.n_rows(), sample.n_rows(), task.n_outputs()].map(|count| count as f64);
        let of_run =
            [rows, sampled, plan.shape.width, classes, extremes(task.shares()).1, effort.level as f64];
        Ok(Self { table, sample, plan, landmarkers, races, of_run, seed })
    }

    fn race(&self, measure: Measure) -> Standings<'_> {
        let (plan, learners) = (self.plan, self.plan.learners());
        let measures = if self.races == Races::Classes { &OF_CLASSES } else { &[measure][..] };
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
            // What the best learner gets wrong, by the hardest measure. A regression's score is as noisy as any.
            let error = |&measure: &Measure| {
                let best = standings.estimates(measure)[standings.leader(measure)];
                if measure.is_regression() { 0.5 } else { 1.0 - measure.oriented(best) }
            };
            standings.n_folds() < plan.folds
                || plan.affords(standings.n_folds(), spent, extremes(measures.iter().map(error)).1)
        };
        let validation = CrossValidation::of_any_size(&self.sample, resampling(self.seed)).under(measure);
        race.run(validation, &Vec::from_iter(&self.landmarkers), affordable)
    }

    /// The stored values of one race.
    fn values_of(&self, standings: &Standings<'_>, measure: Measure) -> Vec<f64> {
        if self.races != Races::Classes {
            let evidence = Evidence::of(standings, measure, self.table);
            let of_race = [stored(measure, evidence.baseline), evidence.error(), standings.n_folds() as f64];
            let scores = standings.estimates(measure).into_iter().map(|score| stored(measure, score));
            return of_race.into_iter().chain(scores).collect();
        }
        let [plain, balanced] = OF_CLASSES.map(|measure| standings.estimates(measure));
        (0..plain.len())
            .flat_map(|learner| [plain[learner], balanced[learner], standings.folds_of(learner) as f64])
            .collect()
    }

    fn all_values(&self, of_race: impl FnMut(Measure) -> Vec<f64>) -> Vec<f64> {
        self.of_run.into_iter().chain(self.races.measures().flat_map(of_race)).collect()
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
            if other == measure {
                self.values_of(&standings, measure)
            } else {
                vec![f64::NAN; self.races.width()]
            }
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

    fn runs(task: &Task, races: Races) -> TrialRuns<'_> {
        TrialRuns::new(task, races, 0, |_| Ok(task.clone())).unwrap()
    }

    #[test]
    fn a_race_under_one_measure_is_the_one_that_is_stored() {
        let task = checkerboard(100);
        let all = runs(&task, Races::Probabilities).values();
        assert_eq!(all.len(), keys(Races::Probabilities).len());
        for measure in [Measure::LogLoss, Measure::F1] {
            let alone = runs(&task, Races::Probabilities).under(measure).values;
            assert_eq!(Landmarks::of_race(&alone, measure).scores, Landmarks::of_race(&all, measure).scores);
        }
    }

    fn value(values: &[f64], key: &str) -> f64 {
        values[keys(Races::Classes).iter().position(|known| known == key).unwrap()]
    }

    #[test]
    fn linear_learners_lose_on_a_checkerboard_and_stop_early() {
        let values = runs(&checkerboard(300), Races::Classes).values();
        assert_eq!(values.len(), keys(Races::Classes).len());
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
        let values = runs(&Task::from_matrix(&x, &[0, 1].repeat(2000)), Races::Classes).values();
        let effort = TrialLevel { level: value(&values, "effort") as usize };
        assert!(Learner::named("extra_trees").unwrap().out_of_bag(effort).is_some());
        assert!(
            Landmarks::of_classes(&values, Measure::Accuracy)
                .scores
                .iter()
                .all(|score| (score - 0.5).abs() < 0.08)
        );
    }
}
