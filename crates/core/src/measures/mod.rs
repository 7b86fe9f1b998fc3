//! Measures, which score predictions.
//!
//! Each is defined as in scikit-learn, with row weights. Besides its score, each gives every row's *influence*: the
//! derivative of the score by the logarithm of the row's weight. The squared influences of independent rows sum to the
//! score's variance, and their differences to that of a difference between learners.

mod confusion;
mod errors;
mod loss;
mod predictions;
mod ranking;
#[cfg(test)]
mod tests;
mod truth;

pub(crate) use crate::data::Loss;
pub(crate) use confusion::Confusion;
pub(crate) use loss::{baseline_loss, results};
pub use predictions::Predictions;
pub(crate) use predictions::most_probable;
pub(crate) use truth::{TrueClasses, TrueNumbers, Truth};

use crate::base::digits::significant;
use crate::base::{Error, Result};
use crate::data::{Task, TaskKind};
use crate::named;
use crate::numeric::Matrix;
use crate::numeric::statistics::{argmax, counts};

named! {
    /// How predictions are scored. Higher is better, except for log loss and the errors of a regression. For a
    /// regression, the default stands for RMSE. Learners train on each of the measures after R².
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
        /// The root of the mean squared error, in the target's units.
        Rmse = "rmse",
        /// The mean absolute error, in the target's units.
        Mae = "mae",
        /// The share of the target's variance that is explained.
        R2 = "r2",
        /// The mean Poisson deviance, for counts.
        Poisson = "poisson",
        /// The mean gamma deviance, for amounts above 0.
        Gamma = "gamma",
        /// The mean Tweedie deviance of power 1.5, for amounts that are often 0.
        Tweedie = "tweedie",
        /// The mean pinball loss of a quantile, which is the median unless another is named.
        Pinball = "pinball",
        /// The root of the mean squared error of the logarithm of 1 plus the number.
        Rmsle = "rmsle",
        /// The mean absolute error as a share of the true number.
        Mape = "mape",
    }
}

/// An error below this counts as this, so that its logarithm is finite.
const LEAST_ERROR: f64 = 1e-150;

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
    Labels(fn(&Confusion, &TrueClasses) -> confusion::Sloped),
    /// The class that is decided on, by a threshold that suits the measure.
    Decisions(fn(&Confusion, &TrueClasses) -> confusion::Sloped),
    /// The probabilities.
    Probabilities(fn(&TrueClasses, &Matrix) -> Scored),
    /// The numbers of a regression.
    Numbers(fn(&TrueNumbers, &[f64]) -> Scored),
    /// The numbers of a regression, by a loss that learners train on.
    Loss,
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
            Self::Rmse => Basis::Numbers(errors::root_mean_square),
            Self::Mae => Basis::Numbers(errors::mean_absolute),
            Self::R2 => Basis::Numbers(errors::explained),
            Self::Poisson | Self::Gamma | Self::Tweedie | Self::Pinball | Self::Rmsle | Self::Mape => {
                Basis::Loss
            }
        }
    }

    /// The measures that suit every task of one kind, its default first. A knowledge base holds their scores.
    pub const fn of(kind: TaskKind) -> &'static [Self] {
        let (classification, regression) = Self::ALL.split_at(Self::Rmse as usize);
        match kind {
            TaskKind::Classification => classification,
            TaskKind::Regression => regression.split_at(Self::Poisson as usize - Self::Rmse as usize).0,
        }
    }

    /// Whether learners train on it, in place of their usual loss.
    pub fn is_trained_on(self) -> bool {
        matches!(self.basis(), Basis::Loss)
    }

    /// What it needs of a true number, in words, unless this one has that.
    pub fn objection(self, number: f64) -> Option<&'static str> {
        Loss::of(self).objection(number)
    }

    /// Whether it is a deviance, which can have an exposure.
    pub fn is_deviance(self) -> bool {
        matches!(Loss::of(self), Loss::Deviance(_))
    }

    /// The kind of task that it scores.
    pub fn kind(self) -> TaskKind {
        if self.is_regression() { TaskKind::Regression } else { TaskKind::Classification }
    }

    /// Whether it scores a regression.
    pub fn is_regression(self) -> bool {
        matches!(self.basis(), Basis::Numbers(_) | Basis::Loss)
    }

    /// The measure that it stands for in this kind of task: itself, or for the default that kind's own.
    pub fn for_kind(self, kind: TaskKind) -> Result<Self> {
        let suited = Self::ALL.iter().filter(|own| own.kind() == kind).map(|own| own.name());
        match self {
            _ if self == Self::default() => Ok(Self::of(kind)[0]),
            _ if self.kind() == kind => Ok(self),
            _ => Err(Error::Setting(format!(
                "{self} is a measure of {}, and the task is a {kind}; choose from {}, or change --task",
                self.kind(),
                Vec::from_iter(suited).join(", ")
            ))),
        }
    }

    /// Its name as that of a column or a variable, such as `roc_auc`.
    pub fn identifier(self) -> String {
        self.name().replace('-', "_")
    }

    /// Its name within a sentence.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::LogLoss => "log loss",
            Self::Rmse => "RMSE",
            Self::Mae => "MAE",
            Self::R2 => "R²",
            Self::Poisson => "Poisson deviance",
            Self::Gamma => "gamma deviance",
            Self::Tweedie => "Tweedie deviance",
            Self::Pinball => "pinball loss",
            Self::Rmsle => "RMSLE",
            Self::Mape => "MAPE",
            _ => self.name(),
        }
    }

    /// Whether a higher score is better.
    pub fn is_maximised(self) -> bool {
        !matches!(self, Self::LogLoss | Self::Rmse | Self::Mae) && !self.is_trained_on()
    }

    /// Whether it depends on which class is of interest.
    pub fn has_positive(self) -> bool {
        matches!(self, Self::RocAuc | Self::AveragePrecision | Self::F1)
    }

    /// The name of the task's class of interest, if that matters under this measure.
    pub(crate) fn positive_in(self, task: &Task) -> Option<String> {
        let matters = self.has_positive()
            || task.aim.cutoff.is_some()
            || !task.aim.directions.is_empty()
            || (self.has_threshold() && task.n_classes() == 2);
        task.positive().filter(|_| matters).map(|class| task.classes()[class as usize].clone())
    }

    /// Whether a model that aims at it gets a tuned decision threshold.
    pub fn has_threshold(self) -> bool {
        matches!(self.basis(), Basis::Decisions(_))
    }

    /// Whether a learner's most probable classes are not enough to give it its due score.
    pub(crate) fn needs_probabilities(self) -> bool {
        !matches!(self.basis(), Basis::Labels(_))
    }

    /// The score of `predicted` against `truth`; NaN for no rows, or for a measure of regression.
    /// Of two classes, the rarer is of interest.
    pub fn score(self, truth: &[u32], predicted: &[u32]) -> f64 {
        let classes = truth.iter().chain(predicted).filter(|&&class| class != u32::MAX);
        let n_classes = classes.max().map_or(0, |&top| top as usize + 1);
        let sizes = counts(truth.iter().copied(), n_classes);
        let positive = (n_classes == 2).then(|| u32::from(sizes[1] <= sizes[0]));
        if self.is_regression() {
            return f64::NAN;
        }
        let truth =
            TrueClasses { labels: truth.to_vec(), weights: vec![1.0; truth.len()], n_classes, positive };
        self.judge(&Truth::Classes(truth), &Predictions::of_labels(predicted.to_vec())).score
    }

    /// Scores predictions of the measure's kind. A class without probabilities is taken as certain.
    pub(crate) fn judge(self, truth: &Truth, predictions: &Predictions) -> Scored {
        match (self.basis(), truth, predictions) {
            (
                Basis::Labels(score) | Basis::Decisions(score),
                Truth::Classes(truth),
                Predictions::Classes { labels, .. },
            ) => score(&Confusion::of(truth, labels), truth).for_rows(truth, labels),
            (
                Basis::Probabilities(score),
                Truth::Classes(truth),
                Predictions::Classes { labels, probabilities },
            ) => match probabilities {
                Some(probabilities) => score(truth, probabilities),
                None => score(truth, &certain(labels, truth.n_classes)),
            },
            (Basis::Numbers(score), Truth::Numbers(truth), Predictions::Numbers(rates)) => {
                score(truth, &truth.totals(rates))
            }
            (Basis::Loss, Truth::Numbers(truth), Predictions::Numbers(rates)) => {
                errors::of_loss(self.loss_on(truth), truth, &truth.totals(rates))
            }
            _ => unreachable!("a task is scored by a measure of its kind"),
        }
    }

    /// The score of classes that are confused so; NaN if the measure looks at more than classes.
    pub(crate) fn of_confusion(self, confusion: &Confusion, truth: &TrueClasses) -> f64 {
        match self.basis() {
            Basis::Labels(score) | Basis::Decisions(score) => score(confusion, truth).score,
            _ => f64::NAN,
        }
    }

    /// The best score of an answer that is the same for every row.
    pub(crate) fn baseline(self, truth: &Truth) -> f64 {
        let truth = match truth {
            Truth::Numbers(truth) => return self.of_constant(truth).score,
            Truth::Classes(truth) => truth,
        };
        let (weights, n_classes) = (truth.class_weights(), truth.n_classes);
        let total: f64 = weights.iter().sum();
        let probabilities = Some(Matrix::from_fn(n_classes, n_classes, |_, class| weights[class] / total));
        let answer = truth.positive.filter(|_| self == Self::F1).unwrap_or(argmax(&weights) as u32);
        let classes = TrueClasses { labels: (0..n_classes as u32).collect(), weights, ..*truth };
        self.judge(
            &Truth::Classes(classes),
            &Predictions::Classes { labels: vec![answer; n_classes], probabilities },
        )
        .score
    }

    /// How the best constant fares in a regression.
    pub(crate) fn of_constant(self, truth: &TrueNumbers) -> Scored {
        let constant = truth.best_constant(self.loss_on(truth));
        self.judge(&Truth::Numbers(truth.clone()), &Predictions::Numbers(vec![constant; truth.values.len()]))
    }

    /// Its loss, with the quantile of these rows.
    fn loss_on(self, truth: &TrueNumbers) -> Loss {
        if self == Self::Pinball { Loss::Pinball(truth.quantile) } else { Loss::of(self) }
    }

    /// For an error of a regression: the power of it that grows as an error in the target's units does.
    fn root(self) -> f64 {
        if self.is_deviance() { 0.5 } else { 1.0 }
    }

    /// As many equal rows would say as much about a score. It is less where few rows carry much of it.
    pub(crate) fn effective_rows(self, truth: &Truth) -> f64 {
        let mut weights = truth.weights().to_vec();
        if let Truth::Classes(truth) = truth
            && !self.is_of_rows()
        {
            let sums = truth.class_weights();
            let part = |label: u32| match truth.positive.filter(|_| self.has_positive()) {
                Some(positive) if label != positive => {
                    1.0 / (sums.iter().sum::<f64>() - sums[positive as usize])
                }
                _ => 1.0 / sums[label as usize],
            };
            weights.iter_mut().zip(&truth.labels).for_each(|(weight, &label)| *weight *= part(label));
        }
        weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>()
    }

    /// Whether every row counts alike, whatever its class.
    pub(crate) fn is_of_rows(self) -> bool {
        matches!(self, Self::Accuracy | Self::LogLoss) || self.is_regression()
    }

    /// The score, negated if lower is better.
    pub(crate) fn upward(self, score: f64) -> f64 {
        if self.is_maximised() { score } else { -score }
    }

    /// How far the first score is ahead of the second: in the measure's units, or for a regression in
    /// [oriented scores](Self::oriented), which does not depend on the target's.
    pub(crate) fn lead(self, first: f64, second: f64) -> f64 {
        if self.is_regression() {
            self.oriented(first) - self.oriented(second)
        } else {
            self.upward(first - second)
        }
    }

    /// The regret of trailing by such a lead. For a regression, it is the share of the error that was avoidable.
    pub(crate) fn regret(self, lead: f64) -> f64 {
        if self.is_regression() { -(-lead).exp_m1() } else { lead }
    }

    /// The nearest oriented score that is possible.
    pub(crate) fn possible(self, oriented: f64) -> f64 {
        if self.is_regression() { oriented } else { oriented.clamp(0.0, 1.0) }
    }

    /// The *oriented score*: the score on a scale from 0 to 1 on which higher is better, and differences are like those of accuracy. For a
    /// regression it is minus the logarithm of the error, which has no bounds, so 0.01 is 1% of the error.
    pub(crate) fn oriented(self, score: f64) -> f64 {
        match self {
            Self::LogLoss => (-score).exp(),
            Self::Mcc => score.midpoint(1.0),
            Self::R2 => -(1.0 - score).max(f64::EPSILON).ln() / 2.0,
            _ if self.is_regression() => -self.root() * score.max(LEAST_ERROR).ln(),
            _ => score,
        }
    }

    /// The score of this oriented score, or of the nearest possible one.
    pub(crate) fn score_of(self, oriented: f64) -> f64 {
        match self {
            Self::LogLoss => 0.0 - oriented.clamp(f64::EPSILON, 1.0).ln(),
            Self::Mcc => 2.0 * oriented.clamp(0.0, 1.0) - 1.0,
            Self::R2 => -(-2.0 * oriented).exp_m1(),
            _ if self.is_regression() => (-oriented / self.root()).exp(),
            _ => oriented.clamp(0.0, 1.0),
        }
    }

    /// How much the oriented score changes with the score, whatever the sign.
    pub(crate) fn oriented_slope(self, score: f64) -> f64 {
        match self {
            Self::LogLoss => self.oriented(score),
            Self::Mcc => 0.5,
            Self::R2 => 0.5 / (1.0 - score).max(f64::EPSILON),
            _ if self.is_regression() => self.root() / score.max(LEAST_ERROR),
            _ => 1.0,
        }
    }

    /// Whether people write its scores as percentages, and their differences as points.
    pub fn is_percentage(self) -> bool {
        matches!(self, Self::Accuracy | Self::BalancedAccuracy)
    }

    /// A score or a difference as people write it, without its unit: `93.4` or `0.934`.
    pub fn digits(self, score: f64) -> String {
        match self {
            _ if self.is_regression() && self != Self::R2 => significant(score),
            _ if self.is_percentage() => format!("{:.1}", 100.0 * score),
            _ => format!("{score:.3}"),
        }
    }

    /// A score as people write it: `93.4%` or `0.934`.
    pub fn written(self, score: f64) -> String {
        self.digits(score) + if self.is_percentage() { "%" } else { "" }
    }

    /// The answer that gets the [`baseline`](Self::baseline), in words.
    pub fn baseline_answer(self) -> &'static str {
        match self {
            Self::Rmse | Self::R2 | Self::Gamma => "always answering the mean",
            Self::Poisson | Self::Tweedie => "the same rate for every row",
            Self::Mae => "always answering the median",
            _ if self.is_percentage() => "always answering the majority class",
            _ => "the same answer for every row",
        }
    }
}

/// The probabilities of one who is sure of these classes.
pub(crate) fn certain(predicted: &[u32], n_classes: usize) -> Matrix {
    Matrix::from_fn(predicted.len(), n_classes, |row, class| f64::from(predicted[row] as usize == class))
}
