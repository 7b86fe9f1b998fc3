//! Histogram gradient boosting: the twin of scikit-learn's `HistGradientBoostingClassifier`.
//!
//! Each round fits one tree for each class (one for two classes) to the Newton step of the cross-entropy.

mod bins;
mod grower;

use bins::Bins;
use grower::{Grower, RegressionTree};

use super::tree::descend;
use super::{Classifier, Fitted, Training, n_outputs, probabilities_of};
use crate::Matrix;
use crate::resampling::{Split, stratified_folds};
use crate::simd::cross_entropy;

/// Above this many rows, a tenth is held out, and boosting stops once its loss has not fallen for `PATIENCE` rounds.
const EARLY_STOPPING_ROWS: usize = 10_000;
const PATIENCE: usize = 10;
const TOLERANCE: f64 = 1e-7;

/// Boosting diverges if its training loss is this many times the least that it had reached.
const DIVERGED: f64 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Boosting {
    pub rounds: usize,
    /// If the training loss is rising by then, how boosting ends cannot be foreseen, and it goes on to this round.
    pub rounds_if_diverging: usize,
    pub rate: f64,
    pub max_bins: usize,
    /// The fewest rows of a leaf.
    pub leaf_rows: usize,
}

struct Ensemble {
    baselines: Vec<f64>,
    /// Round by round, one for each output.
    trees: Vec<RegressionTree>,
}

impl Boosting {
    pub(crate) const DEFAULT: Self =
        Self { rounds: 100, rounds_if_diverging: 100, rate: 0.1, max_bins: 255, leaf_rows: 20 };

    pub(crate) fn fit(self, training: &Training, seed: u64) -> Fitted {
        let (n_rows, priors) = (training.n_rows(), training.priors());
        let baselines: Vec<f64> = match n_outputs(priors.len()) {
            1 => vec![(priors[1] / priors[0]).ln()],
            _ => priors.iter().map(|prior| prior.ln()).collect(),
        };
        let Split { train, test: held_out } = match n_rows > EARLY_STOPPING_ROWS {
            true => Split::holding_out(0, &stratified_folds(&training.labels, priors.len(), 10, seed, 0)),
            false => Split { train: (0..n_rows).collect(), test: Vec::new() },
        };
        let bins = Bins::new(training.ranked(), self.max_bins);
        let mut grower = Grower::new(&bins, &train, self.rate, self.leaf_rows);
        let mut scores: Vec<f32> =
            baselines.iter().flat_map(|&baseline| vec![baseline as f32; n_rows]).collect();
        let (mut residuals, mut trees, mut losses) = (scores.clone(), Vec::new(), Vec::new());
        let mut least_loss = f64::INFINITY;
        for round in 0..self.rounds.max(self.rounds_if_diverging) {
            if !held_out.is_empty() {
                losses.push(mean_loss(&scores, &training.labels, &held_out));
                if let Some([reference, recent @ ..]) = losses.last_chunk::<{ PATIENCE + 1 }>()
                    && recent.iter().all(|loss| *loss >= reference - TOLERANCE)
                {
                    break;
                }
            }
            residuals.copy_from_slice(&scores);
            let loss = cross_entropy(&mut residuals, &training.labels);
            least_loss = least_loss.min(loss);
            if round == self.rounds && loss <= DIVERGED * least_loss {
                break;
            }
            for (scores, residuals) in scores.chunks_mut(n_rows).zip(residuals.chunks(n_rows)) {
                crate::runtime::checkpoint();
                let tree = grower.grow(residuals, scores);
                descend(&tree, &training.x, held_out.iter().copied(), |row, value| scores[row] += value);
                trees.push(tree);
            }
        }
        Ok(Box::new(Ensemble { baselines, trees }))
    }
}

fn mean_loss(scores: &[f32], labels: &[u32], rows: &[usize]) -> f64 {
    let mut chosen: Vec<f32> =
        scores.chunks(labels.len()).flat_map(|run| rows.iter().map(|&row| run[row])).collect();
    cross_entropy(&mut chosen, &rows.iter().map(|&row| labels[row]).collect::<Vec<_>>()) / rows.len() as f64
}

impl Classifier for Ensemble {
    fn size(&self) -> usize {
        self.trees.iter().map(|tree| tree.len().div_ceil(2)).sum()
    }

    fn shares(&self, x: &Matrix) -> Matrix {
        let n_outputs = self.baselines.len();
        let mut scores = Matrix::from_fn(n_outputs, x.n_rows(), |output, _| self.baselines[output]);
        for (index, tree) in self.trees.iter().enumerate() {
            crate::runtime::checkpoint();
            let scores = scores.row_mut(index % n_outputs);
            descend(tree, x, 0..x.n_rows(), |row, &value| scores[row] += f64::from(value));
        }
        probabilities_of(x.n_rows(), n_outputs, |row, output| scores.row(output)[row])
    }
}
