//! The network of scikit-learn's `MLPClassifier`.

use serde::{Deserialize, Serialize};

use super::{Batch, Inputs};
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::linalg::affine;
use crate::numeric::simd::{Units, dots};
use crate::predictors::follow::{Follow, by_products};
use crate::predictors::{Predict, n_logits};

/// The hidden units. The one after them is always 1, and carries the outputs' intercepts.
pub(crate) const HIDDEN: usize = 100;

/// One hidden layer of rectified units, in `f32`.
#[derive(Serialize, Deserialize)]
pub(crate) struct ReluNetwork {
    /// The weights from each column, then the hidden intercepts, then the weights to each output.
    #[serde(with = "stored")]
    pub weights: Vec<Units>,
    /// The columns, and one for the intercepts.
    pub width: usize,
}

impl ReluNetwork {
    /// For the hidden layer and then the outputs: a row of weights for each unit, and the intercepts.
    fn layers(&self) -> [(Matrix, Vec<f64>); 2] {
        let ((incoming, outgoing), n_columns) = (self.weights.split_at(self.width), self.width - 1);
        [
            (
                Matrix::from_fn(HIDDEN, n_columns, |unit, column| incoming[column].0[unit].into()),
                incoming[n_columns].0[..HIDDEN].iter().map(|&intercept| f64::from(intercept)).collect(),
            ),
            (
                Matrix::from_fn(outgoing.len(), HIDDEN, |output, unit| outgoing[output].0[unit].into()),
                outgoing.iter().map(|units| f64::from(units.0[HIDDEN])).collect(),
            ),
        ]
    }

    /// Fills in each row's hidden units, and a run of scores for each output.
    pub(crate) fn forward(&self, batch: &Batch<'_>, hidden: &mut [Units], scores: &mut [f32]) {
        let (incoming, outgoing) = self.weights.split_at(self.width);
        batch.activate(hidden, incoming);
        hidden.iter_mut().for_each(|units| units.0[HIDDEN] = 1.0);
        dots(scores, outgoing, hidden);
    }
}

impl Predict for ReluNetwork {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.width == width + 1 && self.weights.len() == self.width + n_logits(n_classes)
    }

    fn n_logits(&self) -> Option<usize> {
        Some(self.weights.len() - self.width)
    }

    fn size(&self) -> usize {
        HIDDEN * self.weights.len() + self.weights.len() - self.width
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let (n_rows, n_outputs) = (x.n_rows(), self.weights.len() - self.width);
        let mut scores = vec![0.0; n_outputs * n_rows];
        if n_rows > 0 {
            self.forward(
                &Inputs::of(x).batch(&Vec::from_iter(0..n_rows)),
                &mut vec![Units::ZERO; n_rows],
                &mut scores,
            );
        }
        Matrix::from_fn(n_rows, n_outputs, |row, output| scores[output * n_rows + row].into())
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        let [(weights, intercepts), last] = self.layers();
        by_products(x, &weights, intercepts, move |mut hidden| {
            hidden.values_mut().iter_mut().for_each(|own| *own = own.max(0.0));
            affine(&hidden, &last.0, &last.1)
        })
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let [hidden, last] = self.layers();
        x.linear(&hidden.0, &hidden.1).with("Max", 0.0).linear(&last.0, &last.1)
    }
}

/// Weights are stored without the padding that the kernels need.
mod stored {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use super::{HIDDEN, Units};

    pub(super) fn serialize<S: Serializer>(weights: &[Units], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(weights.iter().map(|units| &units.0[..=HIDDEN]))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Units>, D::Error> {
        let padded = |row: Vec<f32>| {
            (row.len() == HIDDEN + 1)
                .then(|| Units(std::array::from_fn(|unit| row.get(unit).copied().unwrap_or(0.0))))
        };
        let rows = Vec::<Vec<f32>>::deserialize(deserializer)?.into_iter().map(padded);
        rows.collect::<Option<_>>().ok_or_else(|| de::Error::custom("a row of weights has the wrong length"))
    }
}
