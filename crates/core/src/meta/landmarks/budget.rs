//! How much work the trial runs get, and how far the learners are cut down to fit it.
//!
//! Work is in the units of each learner's cost: about a nanosecond. The amounts below trade the cost of advice against
//! its regret on the known tables. Changing one changes the trial runs, so it needs a new revision and relearning.

use crate::data::{Task, TaskKind};
use crate::learners::forest::Forest;
use crate::learners::{Learner, Portfolio, TableSize, TrialLevel};

/// The folds of one repeat.
pub(super) const FOLDS: usize = 5;

/// The first repeat gets this share of cross-validating every learner once, but within these limits.
const SHARE: f64 = 1.0 / 13.0;
const LEAST_WORK: f64 = 0.18e9;
const MOST_WORK: f64 = 0.5e9;

/// A table above the knowledge base's cap on rows costs more to try, and gets more in proportion, up to this.
const MOST_WORK_FOR_TALL: f64 = 1.2e9;

/// The learners of a regression have this many encodings, and get the second figure times the work.
const ENCODINGS_OF_REGRESSION: f64 = 4.0;
const FOR_REGRESSION: f64 = 2.0;

/// A large table is tested on at least this many of its folds.
const MIN_FOLDS: usize = 3;

/// Repeats average out noise, so they may go on up to this much work for each unit of the best score's variance.
const WORK_FOR_VARIANCE: f64 = 900e9;
const MOST_WORK_FOR_REPEATS: f64 = 0.8e9;

/// A sample is never cut below this many rows, nor below a few for each class.
const MIN_ROWS: usize = 200;
const MIN_ROWS_A_CLASS: usize = 5;

/// A sample that is too costly loses one in this many of its rows at a time, until it fits.
const SHRINK_BY_ONE_IN: usize = 20;

/// A learner whose fit takes at most this share of the budget is not worth dropping from the first repeat.
const NEARLY_FREE: f64 = 0.005;

/// The sample and the effort for one task.
#[derive(Debug, Clone, Copy)]
pub(super) struct TrialPlan {
    /// The whole sample.
    pub shape: TableSize,
    pub effort: TrialLevel,
    /// The folds that are run in any case.
    pub folds: usize,
    budget: f64,
}

impl TrialPlan {
    /// The fullest effort that fits the budget; failing that, the least one on fewer folds, then on fewer rows.
    ///
    /// The task stands for a table of `growth` times its rows.
    pub(super) fn new(task: &Task, growth: f64) -> Self {
        Self::for_shape(TableSize::of(task), growth)
    }

    fn for_shape(shape: TableSize, growth: f64) -> Self {
        let mut plan = Self { shape, effort: TrialLevel::FULL, folds: FOLDS, budget: 0.0 };
        let share = (SHARE * plan.work(FOLDS as f64)).clamp(LEAST_WORK, MOST_WORK);
        plan.budget = (share * growth * if shape.is_regression() { FOR_REGRESSION } else { 1.0 })
            .min(MOST_WORK_FOR_TALL);
        plan.effort =
            TrialLevel::all().find(|&effort| Self { effort, ..plan }.fits()).unwrap_or(TrialLevel::LEAST);
        // A row that is tested costs the same either way, but with fewer folds the learners train on more.
        plan.folds = (MIN_FOLDS..=FOLDS).rfind(|&folds| Self { folds, ..plan }.fits()).unwrap_or(MIN_FOLDS);
        let least_rows = MIN_ROWS.max(MIN_ROWS_A_CLASS * shape.classes as usize);
        while !plan.fits() && plan.rows() > least_rows {
            plan.shape.rows =
                (plan.rows() * (SHRINK_BY_ONE_IN - 1) / SHRINK_BY_ONE_IN).max(least_rows) as f64;
        }
        plan
    }

    pub(super) fn learners(&self) -> &'static [Learner] {
        Portfolio::Standard.of(if self.shape.is_regression() {
            TaskKind::Regression
        } else {
            TaskKind::Classification
        })
    }

    /// The forest that stands for a learner, if it is judged out of bag.
    pub(super) fn out_of_bag(&self, learner: &Learner) -> Option<Forest> {
        learner.out_of_bag(self.effort).filter(|_| !self.shape.is_regression())
    }

    /// The rows of the sample.
    pub(super) fn rows(&self) -> usize {
        self.shape.rows as usize
    }

    fn fits(&self) -> bool {
        // All learners run the first fold, and about half of the work is left once losers drop out.
        self.work((1 + self.folds) as f64 / 2.0) <= self.budget
    }

    /// The work of the out-of-bag forests, and of every learner on this many folds.
    fn work(&self, folds: f64) -> f64 {
        self.out_of_bag_work() + folds * self.fold_work(self.learners().iter())
    }

    /// The work of growing the forests that are judged out of bag.
    pub(super) fn out_of_bag_work(&self) -> f64 {
        let forests = self.learners().iter().filter_map(|learner| self.out_of_bag(learner));
        let growing = forests.map(|forest| forest.cost(self.shape)).reduce(|sum, cost| sum + cost);
        growing.map_or(0.0, |growing| growing + self.shape.preparation())
    }

    /// The work of one fold with these learners.
    pub(super) fn fold_work(&self, learners: impl Iterator<Item = &'static Learner>) -> f64 {
        let encodings = if self.shape.is_regression() { ENCODINGS_OF_REGRESSION } else { 1.0 };
        encodings * self.shape.preparation() + learners.map(|learner| self.fit_work(learner)).sum::<f64>()
    }

    fn fit_work(&self, learner: &'static Learner) -> f64 {
        let training = TableSize { rows: self.shape.rows * (1.0 - 1.0 / FOLDS as f64), ..self.shape };
        match self.out_of_bag(learner) {
            Some(_) => 0.0,
            None if training.is_regression() => learner.cut_down_regressor(self.effort).full_cost(training),
            None => learner.cost(training, self.effort),
        }
    }

    /// Whether dropping this learner from the first repeat would save next to nothing.
    pub(super) fn is_nearly_free(&self, learner: &'static Learner) -> bool {
        self.fit_work(learner) <= NEARLY_FREE * self.budget
    }

    /// Whether a further stage may start after this many folds, if all the work then comes to `spent` and the best
    /// learner gets a share `error` of the rows wrong.
    pub(super) fn affords(&self, n_folds: usize, spent: f64, error: f64) -> bool {
        let for_repeats =
            (WORK_FOR_VARIANCE * error * (1.0 - error) / self.shape.rows).min(MOST_WORK_FOR_REPEATS);
        spent <= for_repeats || (n_folds < FOLDS && spent <= self.budget)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(rows: f64, width: f64, classes: f64, growth: f64) -> TrialPlan {
        TrialPlan::for_shape(TableSize { rows, features: width, numeric: width, width, classes }, growth)
    }

    #[test]
    fn a_small_table_is_not_cut_down() {
        let plan = plan(150.0, 4.0, 3.0, 1.0);
        assert_eq!(
            (plan.effort, plan.folds, plan.rows(), plan.out_of_bag_work()),
            (TrialLevel::FULL, FOLDS, 150, 0.0)
        );
    }

    #[test]
    fn effort_goes_first_then_folds_then_rows() {
        for (rows, width) in
            [300, 1000, 2000, 5000].into_iter().flat_map(|rows| [5, 50, 500].map(|width| (rows, width)))
        {
            let plan = plan(rows as f64, width as f64, 4.0, 1.0);
            assert!(plan.fits() || plan.rows() == MIN_ROWS, "{plan:?}");
            assert!(plan.folds == FOLDS || plan.effort == TrialLevel::LEAST, "{plan:?}");
            assert!(plan.rows() == rows || plan.folds == MIN_FOLDS, "{plan:?}");
        }
    }

    #[test]
    fn a_sample_keeps_rows_for_each_class_and_grows_with_the_table() {
        assert_eq!(plan(5000.0, 2000.0, 100.0, 1.0).rows(), 100 * MIN_ROWS_A_CLASS);
        assert!(plan(5000.0, 200.0, 10.0, 2.0).rows() > plan(5000.0, 200.0, 10.0, 1.0).rows());
    }

    #[test]
    fn only_uncertain_scores_earn_repeats() {
        let plan = plan(200.0, 4.0, 2.0, 1.0);
        assert_eq!([0.0, 0.3].map(|error| plan.affords(FOLDS, 1e8, error)), [false, true]);
    }
}
