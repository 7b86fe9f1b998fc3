//! Learners: classifiers and regressors with their settings.
//!
//! A [`Learner`] is an algorithm with its settings and its encoding. It fits a [`Training`] set and returns a
//! [`Predictor`]. Every learner keeps one contract, which the tests check for each: class probabilities or a number for any
//! row, the same model for the same seed, and no trouble from constant columns, duplicate rows or a one-row class.

mod adaboost;
mod additive;
mod centres;
mod cost;

mod discretised_bayes;
mod encoded;
pub(crate) mod forest;
mod gaussian_bayes;
mod generated;
mod glm;
mod held_rows;
mod id;
mod job;
mod joint_boosting;
mod kernel_ridge;
mod kinds;
mod lbfgs;
pub(crate) mod linear;
pub(crate) mod mlp;
mod near_centres;
pub(crate) mod neighbours;
mod objective;
pub(crate) mod per_class_boosting;
mod periodic_mlp;
mod portfolio;
mod ranked;
mod real_mlp;
mod ridge;
mod settings;
mod splines;
mod stopping;
mod svm;
mod training;
mod transform;
pub(crate) mod tree;
mod tuned;

pub(crate) use cost::{TableSize, TrialLevel, text_work};

pub(crate) use job::{TrainingJob, ValidationRows};
pub use portfolio::Portfolio;
pub(crate) use portfolio::drawn_learners;
pub(crate) use ranked::RankedColumn;
pub use training::Training;

use job::FitTogether;
use settings::{ENCODING, Hyperparameters};
use transform::TARGET;

use crate::base::Error;
use crate::data::{Encoding, Task, TaskKind};
use crate::measures::Measure;
use crate::predictors::{Curve, Predictor, Shape, Transform};

/// Why a learner could not be fitted.
pub type Failure = String;

pub(crate) type Fitted = Result<Shape, Failure>;

/// Fits a training set with these settings and this seed.
type FitFn = fn(&Training, Hyperparameters, u64) -> Fitted;

/// An algorithm with its settings.
#[derive(Debug, Clone, Copy)]
pub struct Learner {
    /// The name in flags, output and knowledge bases.
    pub id: &'static str,
    /// Raised whenever a change alters its scores, which outdates the stored ones.
    pub revision: u32,
    /// The scikit-learn estimator that it scores the same as: its module, and the call that makes it.
    pub scikit_learn: Option<(&'static str, &'static str)>,
    pub(crate) quirks: &'static [Quirk],
    pub(crate) encoding: Encoding,
    pub(crate) boundary: Boundary,
    settings: Hyperparameters,
    /// How it fits classes, and how a regression, if it can.
    classify: Option<FitFn>,
    regress: Option<FitFn>,
    /// If it gains from fitting all folds together: how it does that.
    together: Option<FitTogether>,
    cost: fn(TableSize, Hyperparameters, TrialLevel) -> f64,
    pub(crate) cut_down: CutDown,
    /// Python for the nearest estimator of another library, where `scikit_learn` does not say it all.
    nearest: Option<fn(Hyperparameters, TableSize) -> String>,
    /// Whether a model keeps its fits on the folds, whose mean is steadier than one fit on all rows.
    is_bagged: bool,
    /// Whether it trains on a deviance or a quantile when it is asked to.
    takes_any_loss: bool,
    can_be_monotone: bool,
}

/// What most definitions share. Each names its own id, boundary and `cost`, and `classify` or `regress`.
const PLAIN: Learner = Learner {
    id: "",
    revision: 1,
    scikit_learn: None,
    quirks: &[],
    encoding: Encoding::STANDARD,
    boundary: Boundary::Linear,
    settings: Hyperparameters::of(&[ENCODING]),
    classify: None,
    regress: None,
    together: None,
    cost: |_, _, _| f64::INFINITY,
    cut_down: CutDown::Never,
    nearest: None,
    is_bagged: false,
    takes_any_loss: false,
    can_be_monotone: false,
};

/// What code that makes a learner's scikit-learn original must allow for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quirk {
    /// It takes no `random_state`, or has no use for it.
    Unseeded,
    /// It takes no `sample_weight`.
    Unweighted,
    /// It narrows its input to `f32`, in which standardising beside one huge value makes the others equal.
    Narrows,
    /// On many rows it holds out a stratified tenth, and fails if a class has one row.
    StopsEarly,
    /// It gives no probabilities.
    ScoresOnly,
}

/// The kind of boundary that a learner draws between classes, by which a recommendation gives its reasons.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Boundary {
    Linear,
    /// Thresholds on single columns, one within another.
    Trees,
    /// Curved in all columns together.
    Smooth,
    /// A sum of one term for each column.
    Additive,
}

/// How a learner is made cheaper for a trial run.
#[derive(Debug, Clone, Copy)]
pub(crate) enum CutDown {
    /// It runs as it is.
    Never,
    /// It takes fewer steps. The number is the share of the table's rows that the trial run samples.
    Shortened(fn(&Training, TrialLevel, f64, u64) -> Fitted),
    /// Below some effort it is grown once on all rows, and judged out of bag in place of cross-validation.
    OutOfBag(forest::Forest),
}

impl Learner {
    /// Refuses a kind of task that it cannot learn.
    pub fn check(&self, kind: TaskKind) -> crate::base::Result<()> {
        let is_transformed = self.settings.whole(&TARGET) > 0;
        if self.serves(kind) && (kind == TaskKind::Regression || !is_transformed) {
            return Ok(());
        }
        let suited = Vec::from_iter(
            portfolio::algorithms()
                .filter(|other| other.id != self.id && other.serves(kind))
                .map(|other| other.id),
        );
        Err(Error::Setting(format!(
            "{} is no learner for {kind}; choose from {}, or change --task",
            self.id,
            suited.join(", ")
        )))
    }

    fn serves(&self, kind: TaskKind) -> bool {
        if kind == TaskKind::Regression { self.regress } else { self.classify }.is_some()
    }

    /// The work of one fit and of predicting its fold. See [`cost`](self::cost).
    pub(crate) fn cost(&self, shape: TableSize, effort: TrialLevel) -> f64 {
        (self.cost)(shape, self.settings, effort)
    }

    pub(crate) fn full_cost(&self, shape: TableSize) -> f64 {
        self.cost(shape, TrialLevel::FULL)
    }

    /// The work of one fit in a search. The formulas are made for trial runs, which are short, and the factors make up
    /// for what longer fits have been measured to take.
    pub(crate) fn search_cost(&self, shape: TableSize) -> f64 {
        let factor = match self.algorithm() {
            "boosting" => 1.8,
            "rbf_svm" | "kernel_ridge" => 1.3,
            _ => 1.0,
        };
        factor * self.full_cost(shape)
    }

    /// Python for the nearest estimator of scikit-learn, LightGBM or CatBoost, for a task of this shape.
    pub(crate) fn nearest(&self, shape: TableSize, task: &Task) -> Option<String> {
        let original = || {
            Self::named(self.algorithm())
                .ok()?
                .scikit_learn
                .map(|(module, call)| format!("sklearn.{module}.{call}"))
        };
        let call = self.nearest.map(|nearest| nearest(self.settings, shape)).or_else(original)?;
        let [forth, back] = match Curve::of(self.settings) {
            Curve::Raw => return Some(call),
            // Roots and logarithms have no value below zero.
            _ if task.numbers().is_some_and(|all| all.iter().any(|&number| number < 0.0)) => {
                ["arcsinh", "sinh"]
            }
            Curve::Root => ["sqrt", "square"],
            Curve::Log => ["log1p", "expm1"],
        };
        Some(format!(
            "sklearn.compose.TransformedTargetRegressor({call}, func=numpy.{forth}, inverse_func=numpy.{back})"
        ))
    }

    /// Whether a model keeps its fits on the folds. One that stands for an original is fitted as that would be.
    pub(crate) fn is_bagged(&self) -> bool {
        self.is_bagged && self.scikit_learn.is_none()
    }

    /// Whether its encoding reads free text, calendar parts and rare levels.
    pub fn is_rich(&self) -> bool {
        !matches!(self.encoding, Encoding::Plain(_))
    }

    /// The learner that stands for it in a regression's trial run.
    pub(crate) fn cut_down_regressor(&'static self, effort: TrialLevel) -> &'static Self {
        let (setting, by_level) = match self.algorithm() {
            "boosting" => ("pace", [1.0, 1.5, 2.0, 3.0, 4.0]),
            "kernel_ridge" => ("centres", [400.0, 400.0, 300.0, 200.0, 120.0]),
            "real_mlp" => ("epochs", [20.0, 20.0, 16.0, 12.0, 8.0]),
            "extra_trees" | "random_forest" => ("trees", [100.0, 50.0, 30.0, 20.0, 12.0]),
            _ => return self,
        };
        Self::named(&format!("{}:{setting}={}", self.id, effort.pick(by_level)))
            .expect("each setting is allowed")
    }

    /// The forest that stands for it at this effort, if it is judged out of bag then.
    pub(crate) fn out_of_bag(&self, effort: TrialLevel) -> Option<forest::Forest> {
        if let CutDown::OutOfBag(forest) = self.cut_down { forest.for_out_of_bag(effort) } else { None }
    }

    /// Fits its cut-down form, on this share of the table's rows. A forest that would be judged out of bag gets fewer
    /// trees, so that all its folds together cost about as much.
    pub(crate) fn fit_cut_down(
        &self,
        training: &Training,
        effort: TrialLevel,
        share: f64,
        seed: u64,
    ) -> Result<Predictor, Failure> {
        const FEWER_TREES: usize = 3;
        match (self.cut_down, self.out_of_bag(effort)) {
            (CutDown::Shortened(fit), _) => training.predictor(|| fit(training, effort, share, seed)),
            (_, Some(forest)) => {
                let forest = forest::Forest { n_trees: forest.n_trees / FEWER_TREES, ..forest };
                training.predictor(|| forest.fit(training, seed))
            }
            _ => self.fit(training, seed),
        }
    }

    /// Fits a model on one thread. The columns should be scaled as its portfolio says.
    pub fn fit(&self, training: &Training, seed: u64) -> Result<Predictor, Failure> {
        let fit = match training.kind() {
            TaskKind::Regression => self.regress.ok_or("it predicts classes, and no numbers")?,
            TaskKind::Classification => self.classify.ok_or("it predicts numbers, and no classes")?,
        };
        training.predictor_on(|| self.scale(training), || fit(training, self.settings, seed))
    }

    /// The scale of its scores in a regression.
    fn scale(&self, training: &Training) -> Transform {
        let curve = Curve::of(self.settings);
        if self.takes_any_loss { training.link(curve) } else { training.transform(curve) }
    }

    /// Whether it trains on a measure that learners train on. The others train on squared error, and are then calibrated.
    pub fn trains_on(&self, measure: Measure) -> bool {
        self.takes_any_loss || measure == Measure::Rmsle
    }

    /// Whether it can be monotone in the columns in which the task's model must be.
    pub(crate) fn obeys(&self, task: &Task) -> bool {
        self.can_be_monotone || task.aim.directions.is_empty()
    }

    /// Whether its model is a sum of terms that a person can read, which no calibration may bend.
    pub fn is_readable(&self) -> bool {
        self.algorithm() == additive::ADDITIVE.id
    }

    /// The learner of such a model, at its defaults.
    pub(crate) fn readable() -> &'static Self {
        &additive::ADDITIVE
    }
}

/// What the estimators of other libraries are called after their algorithm, on a table of this shape.
fn suffix(shape: TableSize) -> &'static str {
    if shape.is_regression() { "Regressor" } else { "Classifier" }
}

#[cfg(test)]
mod tests;
