//! Histogram gradient boosting: the twin of scikit-learn's `HistGradientBoostingClassifier`.
//!
//! Each round fits one tree for each class (one for two classes) to the Newton step of the cross-entropy.

mod bins;
mod grower;

use bins::Bins;
use grower::{Grower, RegressionTree};

use super::{Classifier, Fitted, Training, n_outputs, probabilities_of};
use crate::Matrix;
use crate::resampling::{Split, stratified_folds};
use crate::simd::cross_entropy;

/// Above this many rows, a tenth is held out, and boosting stops once its loss has not fallen for `PATIENCE` rounds.
const EARLY_STOPPING_ROWS: usize = 10_000;
const PATIENCE: usize = 10;
const TOLERANCE: f64 = 1e-7;

#[derive(Clone, Copy)]
pub(crate) struct Boosting {
    pub rounds: usize,
    pub rate: f64,
    pub max_bins: usize,
}

struct Ensemble {
    baselines: Vec<f64>,
    /// Round by round, one for each output.
    trees: Vec<RegressionTree>,
}

impl Boosting {
    pub(crate) const DEFAULT: Self = Self { rounds: 100, rate: 0.1, max_bins: 255 };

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
        let mut grower = Grower::new(&bins, &train, self.rate);
        let mut scores: Vec<f32> =
            baselines.iter().flat_map(|&baseline| vec![baseline as f32; n_rows]).collect();
        let (mut residuals, mut trees, mut losses) = (scores.clone(), Vec::new(), Vec::new());
        for _ in 0..self.rounds {
            if !held_out.is_empty() {
                losses.push(mean_loss(&scores, &training.labels, &held_out));
                if let Some([reference, recent @ ..]) = losses.last_chunk::<{ PATIENCE + 1 }>()
                    && recent.iter().all(|loss| *loss >= reference - TOLERANCE)
                {
                    break;
                }
            }
            residuals.copy_from_slice(&scores);
            cross_entropy(&mut residuals, &training.labels);
            for (scores, residuals) in scores.chunks_mut(n_rows).zip(residuals.chunks(n_rows)) {
                crate::runtime::checkpoint();
                let tree = grower.grow(residuals, scores);
                held_out.iter().for_each(|&row| scores[row] += tree.value(training.x.row(row)));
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
        self.trees.iter().map(RegressionTree::n_leaves).sum()
    }

    fn shares(&self, x: &Matrix) -> Matrix {
        let n_outputs = self.baselines.len();
        let mut scores = Matrix::from_fn(n_outputs, x.n_rows(), |output, _| self.baselines[output]);
        for (index, tree) in self.trees.iter().enumerate() {
            crate::runtime::checkpoint();
            scores
                .row_mut(index % n_outputs)
                .iter_mut()
                .zip(x.rows())
                .for_each(|(score, row)| *score += f64::from(tree.value(row)));
        }
        probabilities_of(x.n_rows(), n_outputs, |row, output| scores.row(output)[row])
    }
}
