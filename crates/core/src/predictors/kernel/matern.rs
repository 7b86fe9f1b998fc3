//! A weighted sum of Matérn's kernel, (1 + r) exp(−r), about some centres.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::distance::{Pairs, Panel, WholeRow};
use crate::numeric::graph::Tensor;
use crate::numeric::linalg::{dot, row_products, scale_columns};
use crate::numeric::simd::{SquaredEuclidean, decay, wide_matern};
use crate::predictors::Predict;
use crate::predictors::follow::{Follow, by_distances};

#[derive(Serialize, Deserialize)]
pub(crate) struct MaternSum {
    /// Each column's factor, and the centres with those applied.
    pub stretches: Vec<f64>,
    pub centres: Panel<f32>,
    pub coefficients: Vec<f64>,
    /// Whether a finished model computes the kernel in `f64`, as its export does. One of format 1 does not.
    #[serde(default)]
    pub is_wide: bool,
}

/// For each row, what `take` makes of the distances r to the centres, and of exp(−r).
pub(crate) fn each_row<T: Send>(
    x: &Matrix,
    centres: &Panel<f32>,
    take: impl Fn(&[f32], &[f32]) -> T + Sync,
) -> Vec<T> {
    let of_row = WholeRow::new(centres.n_rows(), |_, distances: &mut [f32], decayed: &mut Vec<f32>| {
        distances.iter_mut().for_each(|distance| *distance = distance.min(1e30).sqrt());
        decayed.clear();
        decayed.extend_from_slice(distances);
        decay(decayed, 1.0);
        take(distances, decayed)
    });
    Pairs::between(&Panel::of(x), centres).reduce::<SquaredEuclidean, _>(&of_row)
}

pub(crate) fn kernel_row(distances: &[f32], decayed: &[f32]) -> Vec<f64> {
    distances.iter().zip(decayed).map(|(distance, decayed)| ((1.0 + distance) * decayed).into()).collect()
}

pub(crate) fn stretched(mut x: Matrix, stretches: &[f64]) -> Matrix {
    scale_columns(&mut x, stretches);
    x
}

impl Predict for MaternSum {
    fn is_sound(&self, width: usize, n_outputs: usize) -> bool {
        n_outputs == 1
            && self.stretches.len() == width
            && (self.centres.n_rows(), self.centres.n_columns()) == (self.coefficients.len(), width)
    }

    fn size(&self) -> usize {
        self.coefficients.len()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let predict =
            |distances: &[f32], decayed: &[f32]| dot(&kernel_row(distances, decayed), &self.coefficients);
        Matrix::new(x.n_rows(), 1, each_row(&stretched(x.clone(), &self.stretches), &self.centres, predict))
    }

    fn portable_scores(&self, x: &Matrix) -> Matrix {
        // So many rows' distances stay in cache.
        const BLOCK: usize = 64;
        if !self.is_wide {
            return self.scores(x);
        }
        let centres = self.centres.to_matrix();
        let (lengths, mut scores) = (Vec::from_iter(centres.rows().map(|own| dot(own, own))), Vec::new());
        for rows in Vec::from_iter(0..x.n_rows()).chunks(BLOCK) {
            let points = stretched(x.select_rows(rows), &self.stretches);
            let mut products = row_products(&points, &centres);
            for (place, point) in points.rows().enumerate() {
                wide_matern(products.row_mut(place), dot(point, point), &lengths);
                scores.push(dot(products.row(place), &self.coefficients));
            }
        }
        Matrix::new(x.n_rows(), 1, scores)
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let zeros = vec![0.0; self.coefficients.len()];
        let score = move |squares: &mut [f64]| {
            // Among points of no length, a product of −½ d² is a distance of d.
            squares.iter_mut().for_each(|own| *own *= -0.5);
            wide_matern(squares, 0.0, &zeros);
            vec![dot(squares, &self.coefficients)]
        };
        by_distances(x, &self.centres.to_matrix(), |column| self.stretches[column], score)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let stretched = x * x.graph.vector(self.stretches.iter().copied());
        let distances = stretched.squared_distances(&self.centres.to_matrix()).map("Sqrt");
        ((distances + 1.0) * (distances * -1.0).map("Exp")).row_products(&Matrix::new(
            1,
            self.coefficients.len(),
            self.coefficients.clone(),
        ))
    }
}
