//! Weighted ridge regression on a few features.

use crate::numeric::Matrix;
use crate::numeric::linalg::{Cholesky, add_scaled, dot};

/// The penalties among which cross-validation chooses.
const PENALTIES: [f64; 7] = [1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001];

/// One observation.
pub(crate) struct Example {
    pub features: Vec<f64>,
    pub target: f64,
    pub weight: f64,
    /// Examples of one fold are held out together.
    pub fold: usize,
}

/// Coefficients, without an intercept.
pub(crate) struct Ridge(Vec<f64>);

/// The weighted sums of products of the features, each row with the target's added at its end.
struct Sums(Matrix);

impl Sums {
    fn of<'a>(examples: impl Iterator<Item = &'a Example>, width: usize) -> Self {
        let mut sums = Matrix::zeros(width, width + 1);
        for Example { features, target, weight, .. } in examples {
            for (index, feature) in features.iter().enumerate() {
                add_scaled(sums.row_mut(index), weight * feature, features);
                sums.row_mut(index)[width] += weight * feature * target;
            }
        }
        Self(sums)
    }

    fn solve(&self, penalty: f64) -> Ridge {
        let width = self.0.n_rows();
        let penalised =
            Matrix::from_fn(width, width, |a, b| self.0.row(a)[b] + if a == b { penalty } else { 0.0 });
        Ridge(
            Cholesky::of(&penalised)
                .map_or(vec![0.0; width], |factor| factor.solve(self.0.column(width).collect())),
        )
    }
}

impl Ridge {
    /// There is at least one example.
    pub(crate) fn fit(examples: &[Example], penalty: f64) -> Self {
        Sums::of(examples.iter(), examples[0].features.len()).solve(penalty)
    }

    /// Fits several problems under the one penalty that predicts their held-out folds best.
    pub(crate) fn fit_each_tuned(problems: &[Vec<Example>]) -> Vec<Self> {
        let mut scores = [0.0; PENALTIES.len()];
        for examples in problems {
            for fold in 0..=examples.iter().map(|example| example.fold).max().unwrap_or(0) {
                let sums = Sums::of(
                    examples.iter().filter(|example| example.fold != fold),
                    examples[0].features.len(),
                );
                for (score, ridge) in scores.iter_mut().zip(PENALTIES.map(|penalty| sums.solve(penalty))) {
                    let held_out = examples.iter().filter(|example| example.fold == fold);
                    *score -= held_out
                        .map(|example| {
                            example.weight * (ridge.predict(&example.features) - example.target).powi(2)
                        })
                        .sum::<f64>();
                }
            }
        }
        let penalty = PENALTIES[crate::numeric::statistics::argmax(&scores)];
        problems.iter().map(|examples| Self::fit(examples, penalty)).collect()
    }

    pub(crate) fn predict(&self, features: &[f64]) -> f64 {
        dot(&self.0, features)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_penalty_shrinks_as_the_formula_says() {
        let example = |x: f64, weight| Example { features: vec![x], target: 2.0 * x, weight, fold: 0 };
        // Σ w x y / (Σ w x² + λ) = 2 · 13 / (13 + 7).
        assert!(
            (Ridge::fit(&[example(1.0, 1.0), example(2.0, 3.0)], 7.0).predict(&[1.0]) - 1.3).abs() < 1e-12
        );
    }
}
