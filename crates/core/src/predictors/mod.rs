//! What fitting ends in, apart from the learners that fit it.
//!
//! A [`Predictor`] is a shape with the way from its scores to the task's classes or units. The shapes are trees, linear
//! models, naive Bayes, networks, kernel machines and neighbours. Each predicts, checks itself and exports to ONNX, once,
//! so a learner that ends in one of them needs no code for any of that.

pub(crate) mod bayes;
pub(crate) mod centres;
pub(crate) mod follow;
pub(crate) mod kernel;
pub(crate) mod linear;
pub(crate) mod neighbours;
pub(crate) mod network;
mod predict;
mod shape;
mod transform;
pub(crate) mod trees;

pub(crate) use predict::{Predict, n_logits};
pub(crate) use shape::Shape;
pub(crate) use transform::{Curve, Transform};

use serde::{Deserialize, Serialize};

use crate::data::TaskKind;
use crate::measures::{Predictions, most_probable};
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::statistics::softmax;
use follow::{Anew, Follow, NARROW};

/// A fitted learner: from encoded rows to the probabilities of its task's classes, or to a number in the target's units.
#[derive(Serialize, Deserialize)]
pub struct Predictor {
    /// `None` if the training rows had no column, or only one class or number.
    pub(crate) shape: Option<Shape>,
    pub(crate) output: Output,
}

/// How a shape's scores become predictions.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Output {
    Probabilities(Classes),
    Number(Transform),
}

/// The classes that a learner saw, among those of its task.
#[derive(Serialize, Deserialize)]
pub(crate) struct Classes {
    /// In rising order.
    pub seen: Vec<usize>,
    /// Each seen class's share of the training rows. A row without usable scores gets these.
    pub priors: Vec<f64>,
    pub n_in_task: usize,
}

impl Predictor {
    /// For each row: the probability of each class, of which one without training rows has none; or a regression's
    /// prediction, as the one column.
    pub fn outputs(&self, x: &Matrix) -> Matrix {
        self.finish(x.n_rows(), self.shape.as_ref().map(|shape| shape.scores(x)))
    }

    /// The predictions for these rows. Classes come with their probabilities only if those are wanted.
    pub(crate) fn predictions(&self, x: &Matrix, wants_probabilities: bool) -> Predictions {
        match self.output {
            Output::Number(_) => Predictions::of(TaskKind::Regression, self.outputs(x)),
            _ if wants_probabilities => Predictions::of(TaskKind::Classification, self.outputs(x)),
            _ => Predictions::of_labels(self.predict(x)),
        }
    }

    /// The outputs as a finished model and its export give them.
    pub(crate) fn portable_outputs(&self, x: &Matrix) -> Matrix {
        self.finish(x.n_rows(), self.shape.as_ref().map(|shape| shape.portable_scores(x)))
    }

    /// What scores these rows quickly while their columns change, a few at a time. [`finish`](Self::finish) makes
    /// outputs of that.
    pub(crate) fn follow(&self, x: &Matrix) -> Box<dyn Follow + '_> {
        let shape = self.shape.as_ref();
        let own = shape.filter(|shape| x.n_columns() > NARROW || matches!(shape, Shape::BinnedTrees(_)));
        own.and_then(|shape| shape.follow(x))
            .unwrap_or_else(|| Box::new(Anew(move |x: &Matrix| Some(shape?.portable_scores(x)))))
    }

    /// For each of so many columns, whether the predictions may depend on it.
    pub(crate) fn reads(&self, width: usize) -> Vec<bool> {
        let Some(columns) = self.shape.as_ref().map_or(Some(Vec::new()), |shape| shape.split_columns())
        else {
            return vec![true; width];
        };
        let mut is_read = vec![false; width];
        columns.into_iter().for_each(|column| is_read[column] = true);
        is_read
    }

    /// Whether predicting may use other threads than the caller's, as distances do.
    pub(crate) fn may_use_threads(&self) -> bool {
        use Shape::{MaternSum, NearCentres, NearestMeans, NearestVotes, SupportVectors, WeightedVotes};
        matches!(
            self.shape,
            Some(
                SupportVectors(_)
                    | MaternSum(_)
                    | NearestVotes(_)
                    | NearestMeans(_)
                    | WeightedVotes(_)
                    | NearCentres(_)
            )
        )
    }

    /// Whether its output is its score, but for the units.
    pub(crate) fn is_its_score(&self) -> bool {
        matches!(&self.output, Output::Number(transform) if matches!(transform.parts().0, Curve::Raw))
    }

    fn n_logits(&self) -> Option<usize> {
        self.shape.as_ref()?.n_logits()
    }

    /// The outputs of so many rows that have these scores.
    pub(crate) fn finish(&self, n_rows: usize, scores: Option<Matrix>) -> Matrix {
        match &self.output {
            Output::Number(transform) => Matrix::from_fn(n_rows, 1, |row, _| {
                transform.invert(scores.as_ref().map_or(0.0, |scores| scores.row(row)[0]))
            }),
            Output::Probabilities(Classes { seen, priors, n_in_task }) => {
                let shares = if self.n_logits().is_some() { scores.map(shares_of_logits) } else { scores };
                let mut probabilities = Matrix::zeros(n_rows, *n_in_task);
                for row in 0..n_rows {
                    let is_usable = |shares: &&[f64]| shares.iter().sum::<f64>().is_normal();
                    let shares =
                        shares.as_ref().map(|shares| shares.row(row)).filter(is_usable).unwrap_or(priors);
                    let total: f64 = shares.iter().sum();
                    shares
                        .iter()
                        .zip(seen)
                        .for_each(|(share, &class)| probabilities.row_mut(row)[class] = share / total);
                }
                probabilities
            }
        }
    }

    /// The portable outputs, in an ONNX graph.
    pub(crate) fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (scores, zeros) = (self.shape.as_ref().map(|shape| shape.export(x)), || x.repeat(&[0.0]));
        let Classes { seen, priors, n_in_task } = match &self.output {
            Output::Number(transform) => return transform.export(scores.unwrap_or_else(zeros)),
            Output::Probabilities(classes) => classes,
        };
        let priors = x.repeat(priors);
        let shares = scores.map_or(priors, |scores| {
            let shares = match self.n_logits() {
                Some(1) => x.graph.join(&[zeros(), scores]).map("Softmax"),
                Some(_) => scores.map("Softmax"),
                None => scores,
            };
            shares.reduce("ReduceSum").with("Greater", f64::MIN_POSITIVE).choose(shares, priors)
        });
        let place = |class| seen.binary_search(&class).unwrap_or(seen.len());
        x.graph.join(&[shares / shares.reduce("ReduceSum"), zeros()]).columns((0..*n_in_task).map(place))
    }

    /// Whether it can predict rows of this width, and gives this many outputs.
    pub(crate) fn is_sound(&self, width: usize, n_outputs: usize) -> bool {
        let fits = |n_scores: usize| {
            self.shape.as_ref().is_none_or(|shape| width > 0 && shape.is_sound(width, n_scores))
        };
        match &self.output {
            Output::Number(transform) => n_outputs == 1 && transform.is_sound() && fits(1),
            Output::Probabilities(Classes { seen, priors, n_in_task }) => {
                (n_outputs > 1 && *n_in_task == n_outputs)
                    && seen.is_sorted_by(|a, b| a < b)
                    && seen.last().is_some_and(|&last| last < n_outputs)
                    && priors.len() == seen.len()
                    && priors.iter().all(|prior| (f64::MIN_POSITIVE..=1.0).contains(prior))
                    && (seen.len() > 1 || self.shape.is_none())
                    && fits(seen.len())
            }
        }
    }

    /// Whether its rows may have missing values, and numbers of any size.
    pub(crate) fn takes_missing_values(&self) -> bool {
        matches!(self.shape, None | Some(Shape::BinnedTrees(_)))
    }

    /// The number of its leaves, stored rows or parameters, whichever it is made of.
    pub fn size(&self) -> usize {
        self.shape.as_ref().map_or(0, |shape| shape.size())
    }

    /// For each row, the most probable class; the first on a tie.
    pub fn predict(&self, x: &Matrix) -> Vec<u32> {
        if let (Some(shape), Output::Probabilities(classes)) = (&self.shape, &self.output)
            && let Some(choices) = shape.choices(x)
        {
            return choices.into_iter().map(|class| classes.seen[class] as u32).collect();
        }
        most_probable(&self.outputs(x))
    }
}

fn shares_of_logits(logits: Matrix) -> Matrix {
    let mut shares = match logits.n_columns() {
        1 => Matrix::from_fn(
            logits.n_rows(),
            2,
            |row, class| if class == 0 { 0.0 } else { logits.row(row)[0] },
        ),
        _ => logits,
    };
    (0..shares.n_rows()).for_each(|row| _ = softmax(shares.row_mut(row)));
    shares
}
