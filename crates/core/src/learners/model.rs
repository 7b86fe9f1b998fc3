//! A fitted learner, in terms of all the classes of its task.

use serde::{Deserialize, Serialize};

use super::{Classifier, Failure, Fitted, Learner, Training, most_probable};
use crate::numeric::Matrix;

/// A fitted learner.
pub struct Model {
    /// `None` if the training rows had one class, or no column.
    classifier: Option<Box<dyn Classifier>>,
    seen_classes: Vec<usize>,
    priors: Vec<f64>,
    n_classes: usize,
}

/// A model as a file holds it.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredModel {
    seen_classes: Vec<usize>,
    priors: Vec<f64>,
    classifier: Option<Vec<u8>>,
}

impl Model {
    pub(crate) fn fit(training: &Training, fit: impl FnOnce() -> Fitted) -> Result<Self, Failure> {
        Ok(Self {
            classifier: if training.is_learnable() { Some(fit()?) } else { None },
            ..Self::of_priors(training)
        })
    }

    /// The model that gives every row the classes' shares.
    pub(crate) fn of_priors(training: &Training) -> Self {
        Self {
            classifier: None,
            seen_classes: training.seen_classes.clone(),
            priors: training.priors(),
            n_classes: training.n_task_classes,
        }
    }

    /// For each row, the probability of each class. A class without training rows has none.
    pub fn probabilities(&self, x: &Matrix) -> Matrix {
        let shares = self.classifier.as_ref().map(|classifier| classifier.shares(x));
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
        let classifier = self.classifier.as_ref().map(|classifier| classifier.save());
        StoredModel { seen_classes: self.seen_classes.clone(), priors: self.priors.clone(), classifier }
    }

    /// The stored model of this learner, if it can predict rows of this width among this many classes.
    pub(crate) fn restore(
        stored: StoredModel,
        learner: &Learner,
        width: usize,
        n_classes: usize,
    ) -> Option<Self> {
        let StoredModel { seen_classes, priors, classifier } = stored;
        let is_sound = seen_classes.is_sorted_by(|a, b| a < b)
            && seen_classes.last().is_some_and(|&last| last < n_classes)
            && priors.len() == seen_classes.len()
            && priors.iter().all(|prior| (f64::MIN_POSITIVE..=1.0).contains(prior));
        let can_predict = width > 0 && seen_classes.len() > 1;
        let classifier = match classifier {
            Some(bytes) => Some(
                (learner.load)(&bytes, learner.settings)
                    .filter(|loaded| can_predict && loaded.is_sound(width, seen_classes.len()))?,
            ),
            None => None,
        };
        is_sound.then_some(Self { classifier, seen_classes, priors, n_classes })
    }

    /// The number of its leaves, stored rows or parameters, whichever it is made of.
    pub fn size(&self) -> usize {
        self.classifier.as_ref().map_or(0, |classifier| classifier.size())
    }

    /// For each row, the most probable class; the first on a tie.
    pub fn predict(&self, x: &Matrix) -> Vec<u32> {
        match self.classifier.as_ref().and_then(|classifier| classifier.choices(x)) {
            Some(choices) => choices.into_iter().map(|class| self.seen_classes[class] as u32).collect(),
            None => most_probable(&self.probabilities(x)),
        }
    }
}
