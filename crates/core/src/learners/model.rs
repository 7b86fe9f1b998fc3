//! A fitted learner, in terms of its task: all its classes, or the units of its target.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::transform::{Curve, Transform};
use super::{Failure, Fitted, Learner, Predictor, Training, most_probable};
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;

/// A fitted learner.
pub struct Model {
    /// `None` if the training rows had one class, or no column.
    predictor: Option<Box<dyn Predictor>>,
    seen_classes: Vec<usize>,
    priors: Vec<f64>,
    n_classes: usize,
    /// That of a regression, whose predictor has one output, and which counts as having one class.
    transform: Option<Transform>,
}

/// A model as a file holds it.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredModel {
    seen_classes: Vec<usize>,
    priors: Vec<f64>,
    transform: Option<Transform>,
    /// Encoded on its own, since the learner decides its type.
    predictor: Option<ByteBuf>,
}

impl Model {
    pub(crate) fn fit(training: &Training, fit: impl FnOnce() -> Fitted) -> Result<Self, Failure> {
        Ok(Self {
            predictor: if training.is_learnable() { Some(fit()?) } else { None },
            ..Self::of_priors(training)
        })
    }

    /// The same for any task. For a regression, `fit` learns on this curve of the target.
    pub(super) fn fit_on(
        curve: Curve,
        training: &Training,
        fit: impl FnOnce() -> Fitted,
    ) -> Result<Self, Failure> {
        let model = Self::fit(training, fit)?;
        if !training.is_regression() {
            return Ok(model);
        }
        Ok(Self {
            seen_classes: vec![0],
            priors: vec![1.0],
            n_classes: 1,
            transform: Some(Transform::fit(training, curve)),
            ..model
        })
    }

    /// The model that gives every row the classes' shares.
    pub(crate) fn of_priors(training: &Training) -> Self {
        Self {
            predictor: None,
            seen_classes: training.seen_classes.clone(),
            priors: training.priors(),
            n_classes: training.n_task_classes,
            transform: None,
        }
    }

    /// For each row, the probability of each class. A class without training rows has none. A regression
    /// gives its one prediction in their place.
    pub fn probabilities(&self, x: &Matrix) -> Matrix {
        self.in_terms_of_the_task(x, self.predictor.as_ref().map(|predictor| predictor.outputs(x)))
    }

    /// The same as a finished model and its export give them.
    pub(crate) fn portable_probabilities(&self, x: &Matrix) -> Matrix {
        self.in_terms_of_the_task(x, self.predictor.as_ref().map(|predictor| predictor.portable_outputs(x)))
    }

    /// Those, in a graph.
    pub(crate) fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let shares = self.predictor.as_ref().map(|predictor| predictor.export(x));
        if let Some(transform) = self.transform {
            return transform.export(shares.unwrap_or_else(|| x.repeat(&[0.0])));
        }
        let priors = x.repeat(&self.priors);
        let shares = shares.map_or(priors, |shares| {
            shares.reduce("ReduceSum").with("Greater", f64::MIN_POSITIVE).choose(shares, priors)
        });
        let with_zero = x.graph.join(&[shares / shares.reduce("ReduceSum"), x.repeat(&[0.0])]);
        let place = |class| self.seen_classes.binary_search(&class).unwrap_or(self.seen_classes.len());
        with_zero.columns((0..self.n_classes).map(place))
    }

    fn in_terms_of_the_task(&self, x: &Matrix, shares: Option<Matrix>) -> Matrix {
        if let Some(transform) = self.transform {
            let output = |row: usize| shares.as_ref().map_or(0.0, |outputs| outputs.row(row)[0]);
            return Matrix::from_fn(x.n_rows(), 1, |row, _| transform.invert(output(row)));
        }
        let mut probabilities = Matrix::zeros(x.n_rows(), self.n_classes);
        for row in 0..x.n_rows() {
            let usable = |shares: &&[f64]| shares.iter().sum::<f64>().is_normal();
            let shares = shares.as_ref().map(|shares| shares.row(row)).filter(usable).unwrap_or(&self.priors);
            let total: f64 = shares.iter().sum();
            for (share, &class) in shares.iter().zip(&self.seen_classes) {
                probabilities.row_mut(row)[class] = share / total;
            }
        }
        probabilities
    }

    pub(crate) fn store(&self) -> StoredModel {
        StoredModel {
            seen_classes: self.seen_classes.clone(),
            priors: self.priors.clone(),
            transform: self.transform,
            predictor: self.predictor.as_ref().map(|predictor| predictor.save().into()),
        }
    }

    /// The stored model of this learner, if it can predict rows of this width among this many classes, of
    /// which a regression has one.
    pub(crate) fn restore(
        stored: StoredModel,
        learner: &Learner,
        width: usize,
        n_classes: usize,
    ) -> Option<Self> {
        let StoredModel { seen_classes, priors, transform, predictor } = stored;
        let is_sound = seen_classes.is_sorted_by(|a, b| a < b)
            && seen_classes.last().is_some_and(|&last| last < n_classes)
            && priors.len() == seen_classes.len()
            && priors.iter().all(|prior| (f64::MIN_POSITIVE..=1.0).contains(prior));
        let load = match (transform, n_classes) {
            (Some(transform), 1) if transform.is_sound() => learner.regression?.load,
            (None, 2..) => learner.load,
            _ => return None,
        };
        let can_predict = width > 0 && (seen_classes.len() > 1 || transform.is_some());
        let predictor = match predictor {
            Some(bytes) => Some(
                load(&bytes, learner.settings)
                    .filter(|loaded| can_predict && loaded.is_sound(width, seen_classes.len()))?,
            ),
            None => None,
        };
        is_sound.then_some(Self { predictor, seen_classes, priors, n_classes, transform })
    }

    /// The number of its leaves, stored rows or parameters, whichever it is made of.
    pub fn size(&self) -> usize {
        self.predictor.as_ref().map_or(0, |predictor| predictor.size())
    }

    /// For each row, the most probable class; the first on a tie.
    pub fn predict(&self, x: &Matrix) -> Vec<u32> {
        match self.predictor.as_ref().and_then(|predictor| predictor.choices(x)) {
            Some(choices) => choices.into_iter().map(|class| self.seen_classes[class] as u32).collect(),
            None => most_probable(&self.probabilities(x)),
        }
    }
}
