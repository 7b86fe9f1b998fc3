//! A network of any depth, with SELU between its layers.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::linalg::affine;
use crate::numeric::simd::deep::{FLOOR, SLOPE, activate_wide};
use crate::predictors::follow::{Follow, by_products};
use crate::predictors::{Predict, n_logits};

/// For each layer, a row of weights and an intercept for each of its units.
#[derive(Serialize, Deserialize)]
pub(crate) struct SeluNetwork {
    pub layers: Vec<(Matrix, Vec<f64>)>,
}

impl Predict for SeluNetwork {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        let outputs = self.layers.iter().try_fold(width, |n_inputs, (weights, intercepts)| {
            (!intercepts.is_empty() && weights.shape() == (intercepts.len(), n_inputs))
                .then_some(intercepts.len())
        });
        !self.layers.is_empty() && outputs == Some(n_logits(n_classes))
    }

    fn n_logits(&self) -> Option<usize> {
        Some(self.layers.last()?.1.len())
    }

    fn size(&self) -> usize {
        self.layers.iter().map(|(weights, intercepts)| weights.values().len() + intercepts.len()).sum()
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let selu = |values: Tensor<'g>| {
            values.with("Max", 0.0) * f64::from(SLOPE)
                + (values.with("Min", 0.0).map("Exp") - 1.0) * f64::from(FLOOR)
        };
        self.layers.iter().enumerate().fold(x, |values, (index, (weights, intercepts))| {
            if index > 0 { selu(values) } else { values }.linear(weights, intercepts)
        })
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let (weights, intercepts) = &self.layers[0];
        self.after_first_layer(affine(x, weights, intercepts))
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let (weights, intercepts) = &self.layers[0];
        by_products(x, weights, intercepts.clone(), |sums| self.after_first_layer(sums))
    }
}

impl SeluNetwork {
    fn after_first_layer(&self, first: Matrix) -> Matrix {
        self.layers[1..].iter().fold(first, |mut values, (weights, intercepts)| {
            activate_wide(values.values_mut());
            affine(&values, weights, intercepts)
        })
    }
}
