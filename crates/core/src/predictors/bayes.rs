//! Naive Bayes: a sum of one term for each column, from a normal distribution or from a histogram.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::graph::{Element, Tensor};
use crate::numeric::linalg::{add_scaled, dot};
use crate::numeric::statistics::softmax;
use crate::predictors::Predict;
use crate::predictors::follow::{Follow, by_sums};

fn shares_of(mut scores: Matrix) -> Matrix {
    (0..scores.n_rows()).for_each(|row| _ = softmax(scores.row_mut(row)));
    scores
}

#[derive(Serialize, Deserialize)]
pub(crate) struct GaussianBayes {
    /// Each of these has a row for each class.
    pub means: Matrix,
    pub precisions: Matrix,
    pub intercepts: Vec<f64>,
}

impl Predict for GaussianBayes {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.intercepts.len() == n_classes
            && [&self.means, &self.precisions].iter().all(|matrix| matrix.shape() == (n_classes, width))
    }

    fn size(&self) -> usize {
        2 * self.means.values().len()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let (mut shares, mut squares) =
            (Matrix::zeros(x.n_rows(), self.intercepts.len()), vec![0.0; x.n_columns()]);
        for (index, row) in x.rows().enumerate() {
            for (class, score) in shares.row_mut(index).iter_mut().enumerate() {
                for ((square, value), mean) in squares.iter_mut().zip(row).zip(self.means.row(class)) {
                    *square = (value - mean).powi(2);
                }
                *score = self.intercepts[class] - 0.5 * dot(&squares, self.precisions.row(class));
            }
            softmax(shares.row_mut(index));
        }
        shares
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let add = |sums: &mut [f64], column: usize, cell: f64, sign: f64| {
            for (sum, (mean, precision)) in
                sums.iter_mut().zip(self.means.column(column).zip(self.precisions.column(column)))
            {
                *sum -= 0.5 * sign * precision * (cell - mean).powi(2);
            }
        };
        by_sums(x, self.intercepts.clone(), add, shares_of)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let sum_of_squares = |(means, precisions): (&[f64], &[f64])| {
            let offsets = x - x.graph.vector(means.iter().copied());
            (offsets * offsets).row_products(&Matrix::new(1, precisions.len(), precisions.to_vec()))
        };
        let squares =
            x.graph.join(&Vec::from_iter(self.means.rows().zip(self.precisions.rows()).map(sum_of_squares)));
        (x.graph.vector(self.intercepts.iter().copied()) - squares * 0.5).map("Softmax")
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DiscretisedBayes {
    pub log_priors: Vec<f64>,
    /// For each column: its cuts, and the logarithm of each interval's share (rows) in each class (columns).
    pub columns: Vec<(Vec<f64>, Matrix)>,
}

impl Predict for DiscretisedBayes {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.log_priors.len() == n_classes
            && self.columns.len() == width
            && self.columns.iter().all(|(cuts, shares)| shares.shape() == (cuts.len() + 1, n_classes))
    }

    fn size(&self) -> usize {
        self.columns.iter().map(|(_, shares)| shares.values().len()).sum()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let mut shares = Matrix::zeros(x.n_rows(), self.log_priors.len());
        for (row, values) in x.rows().enumerate() {
            let scores = shares.row_mut(row);
            scores.copy_from_slice(&self.log_priors);
            for ((cuts, log_shares), value) in self.columns.iter().zip(values) {
                let interval = cuts.partition_point(|cut| cut < value);
                scores.iter_mut().zip(log_shares.row(interval)).for_each(|(score, share)| *score += share);
            }
            softmax(scores);
        }
        shares
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let add = |sums: &mut [f64], column: usize, cell: f64, sign: f64| {
            let (cuts, log_shares) = &self.columns[column];
            add_scaled(sums, sign, log_shares.row(cuts.partition_point(|&cut| cut < cell)));
        };
        by_sums(x, self.log_priors.clone(), add, shares_of)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let add = |scores: Tensor<'g>, (column, (cuts, log_shares)): (usize, &(Vec<f64>, Matrix))| {
            let is_above = x
                .columns([column])
                .with("Greater", x.graph.vector(cuts.iter().copied().chain([f64::INFINITY])));
            scores + is_above.doubles().reduce("ReduceSum").cast(Element::Int64).rows_of(log_shares)
        };
        self.columns.iter().enumerate().fold(x.repeat(&self.log_priors), add).map("Softmax")
    }
}
