//! Measures, which score predictions.
//!
//! Each is defined as in scikit-learn, with row weights. Besides its score, each gives every row's *influence*: the
//! derivative of the score by the logarithm of the row's weight. The squared influences of independent rows sum to the
//! score's variance, and their differences to that of a difference between learners.

mod confusion;
mod ranking;
#[cfg(test)]
mod tests;

pub(crate) use confusion::Confusion;

use crate::data::Task;
use crate::named;
use crate::numeric::Matrix;
use crate::numeric::statistics::{argmax, counts};

named! {
    /// How predictions are scored. Higher is better, except for log loss.
    ///
    /// ROC AUC, average precision and F1 are those of the class of interest against all others. Without such a class,
    /// each class takes that part in turn, and the scores are averaged.
    #[derive(Default)]
    pub enum Measure as "measure" {
        /// The share of rows predicted right.
        #[default]
        Accuracy = "accuracy",
        /// The mean recall of the classes that have test rows.
        BalancedAccuracy = "balanced-accuracy",
        /// The chance that a row of the class gets a higher probability of it than another row does.
        RocAuc = "roc-auc",
        /// The mean, over the rows of the class, of the precision at their probability.
        AveragePrecision = "average-precision",
        /// The mean of minus the logarithm of the true class's probability.
        LogLoss = "log-loss",
        /// The harmonic mean of precision and recall.
        F1 = "f1",
        /// Matthews' correlation between true and predicted classes, from −1 to 1.
        Mcc = "mcc",
    }
}

/// What predictions are judged against.
#[derive(Debug, Clone)]
pub(crate) struct Truth {
    pub labels: Vec<u32>,
    pub weights: Vec<f64>,
    pub n_classes: usize,
    pub positive: Option<u32>,
}

impl Truth {
    pub(crate) fn of(task: &Task, rows: impl Iterator<Item = usize>) -> Self {
        let (labels, weights) = rows.map(|row| (task.labels()[row], task.weight(row))).unzip();
        Self { labels, weights, n_classes: task.n_classes(), positive: task.positive() }
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (u32, f64)> + Clone {
        self.labels.iter().copied().zip(self.weights.iter().copied())
    }

    /// The weight of each class.
    pub(crate) fn class_weights(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.n_classes];
        self.rows().for_each(|(label, weight)| sums[label as usize] += weight);
        sums
    }

    /// The classes whose scores are averaged, of those that pass `is_present`.
    fn scored_classes(&self, is_present: impl Fn(usize) -> bool) -> Vec<usize> {
        let every = || (0..self.n_classes).filter(|&class| is_present(class)).collect();
        self.positive.map_or_else(every, |positive| vec![positive as usize])
    }
}

/// A score, which is NaN if it is undefined, and each row's influence on it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scored {
    pub score: f64,
    pub influences: Vec<f64>,
}

/// What a measure looks at.
#[derive(Clone, Copy)]
enum Basis {
    /// The most probable class.
    Labels(fn(&Confusion, &Truth) -> confusion::Sloped),
    /// The class that is decided on, by a threshold that suits the measure.
    Decisions(fn(&Confusion, &Truth) -> confusion::Sloped),
    Probabilities(fn(&Truth, &Matrix) -> Scored),
}

impl Measure {
    fn basis(self) -> Basis {
        match self {
            Self::Accuracy => Basis::Labels(confusion::accuracy),
            Self::BalancedAccuracy => Basis::Decisions(confusion::mean_recall),
            Self::RocAuc => Basis::Probabilities(ranking::roc_auc),
            Self::AveragePrecision => Basis::Probabilities(ranking::average_precision),
            Self::LogLoss => Basis::Probabilities(ranking::log_loss),
            Self::F1 => Basis::Decisions(confusion::f1),
            Self::Mcc => Basis::Decisions(confusion::correlation),
        }
    }

    /// Its name as that of a column or a variable, such as `roc_auc`.
    #[doc(hidden)]
    pub fn identifier(self) -> String {
        self.name().replace('-', "_")
    }

    /// Whether a higher score is better.
    pub fn is_maximised(self) -> bool {
        self != Self::LogLoss
    }

    /// Whether it depends on which class is of interest.
    pub fn has_positive(self) -> bool {
        matches!(self, Self::RocAuc | Self::AveragePrecision | Self::F1)
    }

    /// Whether a model that aims at it gets a tuned decision threshold.
    pub fn has_threshold(self) -> bool {
        matches!(self.basis(), Basis::Decisions(_))
    }

    /// Whether a learner's most probable classes are not enough to give it its due score.
    pub(crate) fn needs_probabilities(self) -> bool {
        !matches!(self.basis(), Basis::Labels(_))
    }

    /// The score of `predicted` against `truth`; NaN for no rows. Of two classes, the rarer is of interest.
    pub fn score(self, truth: &[u32], predicted: &[u32]) -> f64 {
        let classes = truth.iter().chain(predicted).filter(|&&class| class != u32::MAX);
        let n_classes = classes.max().map_or(0, |&top| top as usize + 1);
        let sizes = counts(truth.iter().copied(), n_classes);
        let positive = (n_classes == 2).then(|| u32::from(sizes[1] <= sizes[0]));
        let truth = Truth { labels: truth.to_vec(), weights: vec![1.0; truth.len()], n_classes, positive };
        self.judge(&truth, predicted, None).score
    }

    /// Scores each row's class and probabilities. Without probabilities, that class is taken as certain.
    pub(crate) fn judge(self, truth: &Truth, predicted: &[u32], probabilities: Option<&Matrix>) -> Scored {
        match (self.basis(), probabilities) {
            (Basis::Labels(score) | Basis::Decisions(score), _) => {
                score(&Confusion::of(truth, predicted), truth).for_rows(truth, predicted)
            }
            (Basis::Probabilities(score), Some(probabilities)) => score(truth, probabilities),
            (Basis::Probabilities(score), None) => score(truth, &certain(predicted, truth.n_classes)),
        }
    }

    /// The score of classes that are confused so; NaN if the measure looks at probabilities.
    pub(crate) fn of_confusion(self, confusion: &Confusion, truth: &Truth) -> f64 {
        match self.basis() {
            Basis::Labels(score) | Basis::Decisions(score) => score(confusion, truth).score,
            Basis::Probabilities(_) => f64::NAN,
        }
    }

    /// The best score of an answer that is the same for every row.
    pub(crate) fn baseline(self, truth: &Truth) -> f64 {
        let (weights, n_classes) = (truth.class_weights(), truth.n_classes);
        let total: f64 = weights.iter().sum();
        let shares = Matrix::from_fn(n_classes, n_classes, |_, class| weights[class] / total);
        let answer = truth.positive.filter(|_| self == Self::F1).unwrap_or(argmax(&weights) as u32);
        let classes = Truth { labels: (0..n_classes as u32).collect(), weights, ..*truth };
        self.judge(&classes, &vec![answer; n_classes], Some(&shares)).score
    }

    /// As many equal rows would say as much about a score. It is less where few rows carry much of it.
    pub(crate) fn effective_rows(self, truth: &Truth) -> f64 {
        let sums = truth.class_weights();
        let part = |label: u32| match truth.positive.filter(|_| self.has_positive()) {
            _ if matches!(self, Self::Accuracy | Self::LogLoss) => 1.0,
            Some(positive) if label != positive => 1.0 / (sums.iter().sum::<f64>() - sums[positive as usize]),
            _ => 1.0 / sums[label as usize],
        };
        let weights = truth.rows().map(|(label, weight)| weight * part(label));
        weights.clone().sum::<f64>().powi(2) / weights.map(|weight| weight * weight).sum::<f64>()
    }

    /// The score, negated if lower is better.
    pub(crate) fn upward(self, score: f64) -> f64 {
        if self.is_maximised() { score } else { -score }
    }

    /// The score on a scale from 0 to 1 on which higher is better, and differences are like those of accuracy.
    pub(crate) fn merit(self, score: f64) -> f64 {
        match self {
            Self::LogLoss => (-score).exp(),
            Self::Mcc => score.midpoint(1.0),
            _ => score,
        }
    }

    /// The score of this merit, or of the nearest possible one.
    pub(crate) fn score_of(self, merit: f64) -> f64 {
        match self {
            Self::LogLoss => 0.0 - merit.clamp(f64::EPSILON, 1.0).ln(),
            Self::Mcc => 2.0 * merit.clamp(0.0, 1.0) - 1.0,
            _ => merit.clamp(0.0, 1.0),
        }
    }

    /// How much the merit changes with the score, whatever the sign.
    pub(crate) fn merit_slope(self, score: f64) -> f64 {
        match self {
            Self::LogLoss => self.merit(score),
            Self::Mcc => 0.5,
            _ => 1.0,
        }
    }

    /// Whether people write its scores as percentages, and their differences as points.
    #[doc(hidden)]
    pub fn is_percentage(self) -> bool {
        matches!(self, Self::Accuracy | Self::BalancedAccuracy)
    }

    /// A score or a difference as people write it, without its unit: `93.4` or `0.934`.
    #[doc(hidden)]
    pub fn digits(self, score: f64) -> String {
        if self.is_percentage() { format!("{:.1}", 100.0 * score) } else { format!("{score:.3}") }
    }

    /// A score as people write it: `93.4%` or `0.934`.
    #[doc(hidden)]
    pub fn written(self, score: f64) -> String {
        self.digits(score) + if self.is_percentage() { "%" } else { "" }
    }

    /// The answer that gets the [`baseline`](Self::baseline), in words.
    #[doc(hidden)]
    pub fn baseline_answer(self) -> &'static str {
        if self.is_percentage() {
            "always answering the majority class"
        } else {
            "the same answer for every row"
        }
    }
}

/// The probabilities of one who is sure of these classes.
pub(crate) fn certain(predicted: &[u32], n_classes: usize) -> Matrix {
    Matrix::from_fn(predicted.len(), n_classes, |row, class| f64::from(predicted[row] as usize == class))
}
