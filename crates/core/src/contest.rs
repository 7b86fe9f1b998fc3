//! Learners that are compared fold by fold, and drop out once the evidence is against them.

use crate::statistics::{argmax, mean, quantile, sorted};
use crate::{Measure, Task};

/// When a learner drops out: once it trails the leader by `margin`, plus `errors(rows)` standard errors.
///
/// Under balanced accuracy the rows count for less, the more a few of them weigh.
#[derive(Clone, Copy)]
pub(crate) struct Bar {
    pub margin: f64,
    pub errors: fn(f64) -> f64,
}

/// The predictions so far. A learner has them for the first so many folds.
pub(crate) struct Contest {
    /// For each class, what one of its rows counts for in balanced accuracy, relative to plain accuracy.
    class_weights: Vec<f64>,
    n_rows: f64,
    pub truths: Vec<Vec<u32>>,
    pub predictions: Vec<Vec<Vec<u32>>>,
    /// The learners that are still in.
    pub active: Vec<usize>,
}

impl Contest {
    pub(crate) fn new(task: &Task, n_learners: usize) -> Self {
        let weight = |count: usize| task.n_rows() as f64 / (task.n_classes() * count) as f64;
        Self {
            class_weights: task.class_counts().into_iter().map(weight).collect(),
            n_rows: task.n_rows() as f64,
            truths: Vec::new(),
            predictions: vec![Vec::new(); n_learners],
            active: (0..n_learners).collect(),
        }
    }

    /// Adds a fold: its labels, and what each learner that is still in predicted.
    pub(crate) fn record(&mut self, truth: Vec<u32>, predictions: Vec<Vec<u32>>) {
        self.truths.push(truth);
        for (&learner, predicted) in self.active.iter().zip(predictions) {
            self.predictions[learner].push(predicted);
        }
    }

    /// A learner's score on each of its folds.
    pub(crate) fn scores(&self, learner: usize, measure: Measure) -> Vec<f64> {
        self.truths
            .iter()
            .zip(&self.predictions[learner])
            .map(|(truth, predicted)| measure.score(truth, predicted))
            .collect()
    }

    /// Each learner's mean score, corrected for how easy the folds were that it did not see; NaN if it saw none.
    pub(crate) fn estimates(&self, measure: Measure) -> Vec<f64> {
        let by_fold: Vec<Vec<f64>> =
            (0..self.predictions.len()).map(|learner| self.scores(learner, measure)).collect();
        // Those still in tell how easy each fold is: by their median, since one may have failed on it.
        let ease = |fold: usize| {
            let gains = self.active.iter().map(|&learner| by_fold[learner][fold] - mean(&by_fold[learner]));
            quantile(&sorted(gains), 0.5)
        };
        let ease: Vec<f64> = (0..self.truths.len()).map(ease).collect();
        by_fold
            .iter()
            .map(|own| (mean(own) + (mean(&ease) - mean(&ease[..own.len()]))).clamp(0.0, 1.0))
            .collect()
    }

    /// Drops the learners that are out of the running under each of these measures.
    pub(crate) fn drop_losers(&mut self, measures: &[Measure], bar: Bar) {
        let leader = |&measure: &Measure| {
            let means: Vec<f64> =
                self.active.iter().map(|&learner| mean(&self.scores(learner, measure))).collect();
            Some((measure, *self.active.get(argmax(&means))?))
        };
        let leaders: Vec<(Measure, usize)> = measures.iter().filter_map(leader).collect();
        let has_hope = |learner: &usize| {
            leaders.iter().any(|&(measure, leader)| !self.trails(*learner, leader, measure, bar))
        };
        self.active = self.active.iter().copied().filter(has_hope).collect();
    }

    /// A paired test on single rows: only those that one of the two gets right tell anything.
    fn trails(&self, learner: usize, leader: usize, measure: Measure, bar: Bar) -> bool {
        let (mut sum, mut squares, mut n_rows) = (0.0, 0.0, 0.0);
        for ((truth, own), leaders) in
            self.truths.iter().zip(&self.predictions[learner]).zip(&self.predictions[leader])
        {
            for ((&truth, &own), &leaders) in truth.iter().zip(own).zip(leaders) {
                let weight =
                    if measure == Measure::Accuracy { 1.0 } else { self.class_weights[truth as usize] };
                let difference = weight * (f64::from(leaders == truth) - f64::from(own == truth));
                (sum, squares, n_rows) = (sum + difference, squares + difference * difference, n_rows + 1.0);
            }
        }
        let spread = if measure == Measure::Accuracy { 1.0 } else { mean(&self.class_weights) };
        sum > bar.margin * n_rows + (bar.errors)(self.n_rows / spread) * squares.sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Matrix;

    #[test]
    fn a_clear_loser_drops_out_and_is_not_flattered_by_its_easy_fold() {
        let truth = [0, 1].repeat(50);
        let wrong_on = |rows: usize| {
            truth.iter().enumerate().map(|(row, &label)| label ^ u32::from(row < rows)).collect::<Vec<_>>()
        };
        let mut contest = Contest::new(&Task::from_matrix(&Matrix::zeros(100, 1), &truth), 3);
        contest.truths.push(truth.clone());
        contest.predictions = vec![vec![wrong_on(0)], vec![wrong_on(4)], vec![wrong_on(10)]];
        contest.drop_losers(&[Measure::Accuracy], Bar { margin: 0.003, errors: |_| 2.0 });
        assert_eq!(contest.active, [0, 1]);
        contest.truths.push(truth.clone());
        contest.predictions[0].push(wrong_on(20));
        contest.predictions[1].push(wrong_on(24));
        let estimates = contest.estimates(Measure::Accuracy);
        assert!(
            estimates.iter().zip([0.9, 0.86, 0.8]).all(|(found, due)| (found - due).abs() < 1e-12),
            "{estimates:?}"
        );
    }

    #[test]
    fn one_learner_that_fails_on_a_fold_does_not_make_the_fold_hard() {
        let (right, wrong) = (vec![0, 1], vec![1, 0]);
        let mut contest = Contest::new(&Task::from_matrix(&Matrix::zeros(2, 1), &right), 4);
        contest.truths = vec![right.clone(); 2];
        contest.predictions =
            vec![vec![right.clone(), wrong], vec![right.clone(); 2], vec![right; 2], vec![vec![0, 0]]];
        contest.active = vec![0, 1, 2];
        assert_eq!(contest.estimates(Measure::Accuracy), [0.5, 1.0, 1.0, 0.5]);
    }
}
