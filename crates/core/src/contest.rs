//! Learners that are compared fold by fold, and drop out once the evidence is against them.

use crate::statistics::{argmax, mean};
use crate::{Measure, Task};

/// A learner drops out when it trails the leader by this much, plus this many standard errors.
const MARGIN: f64 = 0.003;
const ERRORS: f64 = 2.0;

/// The predictions so far. A learner has them for the first so many folds.
pub(crate) struct Contest {
    /// For each class, what one of its rows counts for in balanced accuracy, relative to plain accuracy.
    class_weights: Vec<f64>,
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
            truths: Vec::new(),
            predictions: vec![Vec::new(); n_learners],
            active: (0..n_learners).collect(),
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
        // Those still in tell how easy each fold is.
        let ease = |fold: usize| {
            mean(&self.active.iter().map(|&learner| by_fold[learner][fold]).collect::<Vec<_>>())
        };
        let ease: Vec<f64> = (0..self.truths.len()).map(ease).collect();
        by_fold.iter().map(|own| mean(own) + (mean(&ease) - mean(&ease[..own.len()]))).collect()
    }

    /// Drops the learners that are out of the running under each of these measures.
    pub(crate) fn drop_losers(&mut self, measures: &[Measure]) {
        let leader = |&measure: &Measure| {
            let means: Vec<f64> =
                self.active.iter().map(|&learner| mean(&self.scores(learner, measure))).collect();
            Some((measure, *self.active.get(argmax(&means))?))
        };
        let leaders: Vec<(Measure, usize)> = measures.iter().filter_map(leader).collect();
        let has_hope = |learner: &usize| {
            leaders.iter().any(|&(measure, leader)| !self.trails(*learner, leader, measure))
        };
        self.active = self.active.iter().copied().filter(has_hope).collect();
    }

    /// A paired test on single rows: only those that one of the two gets right tell anything.
    fn trails(&self, learner: usize, leader: usize, measure: Measure) -> bool {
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
        sum > MARGIN * n_rows + ERRORS * squares.sqrt()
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
        contest.drop_losers(&[Measure::Accuracy]);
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
}
