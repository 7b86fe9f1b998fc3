//! Trees of one split each, with weighted votes.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::graph::{Branch, Tensor, Trees};
use crate::numeric::statistics::softmax;
use crate::predictors::Predict;

#[derive(Serialize, Deserialize)]
pub(crate) struct Stump {
    pub column: usize,
    pub threshold: f64,
    /// The class up to the threshold, and above it.
    pub classes: [usize; 2],
    pub weight: f64,
}

impl Stump {
    pub(crate) fn class_of(&self, row: &[f64]) -> usize {
        self.classes[usize::from(row[self.column] > self.threshold)]
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Stumps {
    pub stumps: Vec<Stump>,
    pub n_classes: usize,
}

impl Stumps {
    /// What a stump's weight is multiplied by.
    fn unit(&self) -> f64 {
        let n_classes = self.n_classes as f64;
        n_classes / (n_classes - 1.0).powi(2) / self.stumps.iter().map(|stump| stump.weight).sum::<f64>()
    }
}

impl Predict for Stumps {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        let fits =
            |stump: &Stump| stump.column < width && stump.classes.iter().all(|&class| class < n_classes);
        self.n_classes == n_classes && self.stumps.iter().all(fits)
    }

    fn size(&self) -> usize {
        2 * self.stumps.len()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let (unit, mut shares) = (self.unit(), Matrix::zeros(x.n_rows(), self.n_classes));
        for (index, row) in x.rows().enumerate() {
            self.stumps
                .iter()
                .for_each(|stump| shares.row_mut(index)[stump.class_of(row)] += stump.weight * unit);
            softmax(shares.row_mut(index));
        }
        shares
    }

    fn split_columns(&self) -> Option<Vec<usize>> {
        Some(self.stumps.iter().map(|stump| stump.column).collect())
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let mut trees = Trees::default();
        for &Stump { column, threshold, classes, weight } in &self.stumps {
            trees.branch(Branch { column, threshold, children: [1, 2], missing_goes_first: true });
            classes.into_iter().for_each(|class| trees.leaf([(class, (weight * self.unit()) as f32)]));
            trees.end_tree();
        }
        trees.sums(x, self.n_classes).map("Softmax")
    }
}
