//! The blend that some learners would have made on a known task, and what any other would have added to it.
//!
//! Shares are chosen on the folds, and a blend is judged on the test rows.

use crate::learners::TableSize;
use crate::meta::experience::Trials;
use crate::numeric::linalg::dot;

/// Losses are compared by their ratio, after this is added. It keeps tasks that are all but solved from deciding.
const LOG_LOSS_OFFSET: f64 = 0.02;
const SQUARED_ERROR_OFFSET: f64 = 1e-3;

/// Shares move between two learners so many times, and once more for each learner.
const STEPS: usize = 4;

/// The scale on which losses are compared across tasks: the logarithm of the log loss, or of the RMSE.
pub(super) fn badness(shape: TableSize, loss: f64) -> f64 {
    logarithm(shape, offset(shape, loss))
}

fn offset(shape: TableSize, loss: f64) -> f64 {
    loss.max(0.0) + if shape.is_regression() { SQUARED_ERROR_OFFSET } else { LOG_LOSS_OFFSET }
}

fn logarithm(shape: TableSize, loss: f64) -> f64 {
    loss.ln() * if shape.is_regression() { 0.5 } else { 1.0 }
}

/// A blend on a known task. Learners are named by their places in its trials.
pub(super) struct Replay<'a> {
    trials: &'a Trials,
    shares: Vec<f64>,
    /// The product of the shares and the losses on the folds.
    pulls: Vec<f64>,
    /// The blend's loss on the folds, and on the test rows.
    pub on_folds: f64,
    on_test: f64,
}

impl<'a> Replay<'a> {
    /// The best blend of these learners, by pairwise Frank–Wolfe steps; `None` if there is none.
    pub(super) fn of(trials: &'a Trials, among: &[usize]) -> Option<Self> {
        let losses = &trials.on_folds;
        let first = *among.iter().min_by(|&&a, &&b| losses.row(a)[a].total_cmp(&losses.row(b)[b]))?;
        let (mut shares, mut pulls) = (vec![0.0; losses.n_rows()], losses.row(first).to_vec());
        shares[first] = 1.0;
        for _ in 0..STEPS + among.len() {
            let by_pull = |a: &usize, b: &usize| pulls[*a].total_cmp(&pulls[*b]);
            let to = among.iter().copied().min_by(by_pull)?;
            let from = among.iter().copied().filter(|&own| shares[own] > 0.0).max_by(by_pull)?;
            if from == to {
                break;
            }
            let curvature = losses.row(to)[to] + losses.row(from)[from] - 2.0 * losses.row(to)[from];
            let moved = ((pulls[from] - pulls[to]) / curvature.max(1e-12)).min(shares[from]);
            (shares[to], shares[from]) = (shares[to] + moved, shares[from] - moved);
            for (pull, (gained, lost)) in pulls.iter_mut().zip(losses.row(to).iter().zip(losses.row(from))) {
                *pull += moved * (gained - lost);
            }
        }
        let on_test = among.iter().map(|&own| shares[own] * dot(trials.on_test.row(own), &shares)).sum();
        Some(Self { trials, on_folds: dot(&pulls, &shares), on_test, shares, pulls })
    }

    /// Its badness on the test rows.
    pub(super) fn badness(&self) -> f64 {
        badness(self.trials.shape, self.on_test)
    }

    /// How much badness falls when a further learner gets the share that is best on the folds. It is the mean of the
    /// fall on the folds, which is optimistic, and of that on the test rows, which are few.
    pub(super) fn gain(&self, learner: usize) -> f64 {
        let (Trials { shape, on_folds, on_test, .. }, pull) = (self.trials, self.pulls[learner]);
        let curvature = self.on_folds - 2.0 * pull + on_folds.row(learner)[learner];
        let share = ((self.on_folds - pull) / curvature.max(1e-12)).clamp(0.0, 1.0);
        if share == 0.0 {
            return 0.0;
        }
        let ratio = |blend: f64, pull: f64, alone: f64| {
            let mixed = (1.0 - share) * ((1.0 - share) * blend + 2.0 * share * pull) + share * share * alone;
            offset(*shape, blend) / offset(*shape, mixed)
        };
        let of_test =
            ratio(self.on_test, dot(on_test.row(learner), &self.shares), on_test.row(learner)[learner]);
        logarithm(*shape, ratio(self.on_folds, pull, on_folds.row(learner)[learner]) * of_test) / 2.0
    }
}
