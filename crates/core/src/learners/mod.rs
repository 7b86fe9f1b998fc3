//! Learners: classifiers and regressors with their settings.
//!
//! A [`Learner`] is an algorithm with its settings and its encoding. It fits a [`Training`] set and returns a
//! [`Model`]. Every learner keeps one contract, which the tests check for each: class probabilities or a number for any
//! row, the same model for the same seed, and no trouble from constant columns, duplicate rows or a one-row class.

mod adaboost;
mod booster;
pub(crate) mod boosting;
mod centres;
mod discretised_bayes;
mod effort;
pub(crate) mod forest;
mod gaussian_bayes;
mod held_rows;
mod id;
mod kernel_ridge;
mod lbfgs;
mod lesson;
pub(crate) mod linear;
pub(crate) mod mlp;
mod model;
pub(crate) mod neighbours;
mod portfolio;
mod ranked;
mod real_mlp;
mod ridge;
mod settings;
mod splines;
mod svm;
mod training;
mod transform;
pub(crate) mod tree;

pub(crate) use effort::{Effort, Shape};
pub(crate) use lesson::{Lesson, Watched};
pub use model::Model;
pub(crate) use model::StoredModel;
pub use portfolio::Portfolio;
pub(crate) use ranked::RankedColumn;
pub use training::Training;

use lesson::InStep;
use serde::Serialize;
use serde::de::DeserializeOwned;
use settings::{ENCODING, Settings};
use transform::{Curve, TARGET};

use crate::base::{Error, stored};
use crate::data::{Encoding, TaskKind};
use crate::numeric::Matrix;
use crate::numeric::graph::Tensor;
use crate::numeric::statistics::{argmax, softmax};

/// Why a learner could not be fitted.
pub type Failure = String;

/// What a learner has learned, in terms of the classes that it saw. A regression counts as one class.
pub(crate) trait Predictor: Save + Send + Sync {
    /// Whether every index and size in it suits rows of this width and this many classes, so that it can predict.
    fn is_sound(&self, width: usize, n_classes: usize) -> bool;

    /// For each row, a share for each class. Shares are finite and not negative; the caller scales them to sum to 1.
    /// A regression gives its standardised target.
    fn outputs(&self, x: &Matrix) -> Matrix;

    /// The same in a finished model, where rounding must decide no tie, so that any runtime gives the same.
    fn portable_outputs(&self, x: &Matrix) -> Matrix {
        self.outputs(x)
    }

    /// Those outputs, in a graph.
    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g>;

    /// For each row, the class of the greatest share, if that can be found without the shares.
    fn choices(&self, _x: &Matrix) -> Option<Vec<usize>> {
        None
    }

    /// Its leaves, stored rows or parameters.
    fn size(&self) -> usize;
}

/// A predictor's fields, by their names, are its part of the model file. A new one needs `#[serde(default)]`.
pub(crate) trait Save {
    fn save(&self) -> Vec<u8>;
}

impl<T: Serialize> Save for T {
    fn save(&self) -> Vec<u8> {
        stored::encode(self)
    }
}

/// The predictor that these bytes hold, if they hold one and nothing else. It may not be sound.
fn load<T: Predictor + DeserializeOwned + 'static>(bytes: &[u8], _: Settings) -> Loaded {
    stored::decode::<T>(bytes).map(|predictor| Box::new(predictor) as _)
}

type Loaded = Option<Box<dyn Predictor>>;

pub(crate) type Fitted = Result<Box<dyn Predictor>, Failure>;

/// How an algorithm fits a regression, and reads such a fit.
#[derive(Debug, Clone, Copy)]
struct Regression {
    fit: fn(&Training, Settings, u64) -> Fitted,
    load: fn(&[u8], Settings) -> Loaded,
}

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
    settings: Settings,
    fit: fn(&Training, Settings, u64) -> Fitted,
    /// Whether `fit` and `load` serve, which are those of classes.
    classifies: bool,
    regression: Option<Regression>,
    /// If it gains from fitting all folds in step: how it does that.
    in_step: Option<InStep>,
    load: fn(&[u8], Settings) -> Loaded,
    cost: fn(Shape, Settings, Effort) -> f64,
    pub(crate) cut_down: CutDown,
    /// Python for the nearest estimator of another library, where `scikit_learn` does not say it all.
    nearest: Option<fn(Settings, Shape) -> String>,
    /// Whether a model keeps its fits on the folds, whose mean is steadier than one fit on all rows.
    is_bagged: bool,
}

/// What most definitions share. Each names its own id, boundary, `fit`, `load` and `cost`.
const PLAIN: Learner = Learner {
    id: "",
    revision: 1,
    scikit_learn: None,
    quirks: &[],
    encoding: Encoding::STANDARD,
    boundary: Boundary::Linear,
    settings: Settings::of(&[ENCODING]),
    fit: |_, _, _| Err("it predicts numbers, and no classes".to_owned()),
    classifies: true,
    regression: None,
    in_step: None,
    load: |_, _| None,
    cost: |_, _, _| f64::INFINITY,
    cut_down: CutDown::Never,
    nearest: None,
    is_bagged: false,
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
    Shortened(fn(&Training, Effort, f64, u64) -> Fitted),
    /// Below some effort it is grown once on all rows, and judged out of bag in place of cross-validation.
    OutOfBag(forest::Forest),
}

impl Learner {
    /// Refuses a kind of task that it cannot learn.
    pub fn check(&self, kind: TaskKind) -> crate::base::Result<()> {
        let is_transformed = self.settings.whole(&TARGET) > 0;
        if (kind == TaskKind::Regression && self.regression.is_some())
            || (kind == TaskKind::Classification && self.classifies && !is_transformed)
        {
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
        if kind == TaskKind::Regression { self.regression.is_some() } else { self.classifies }
    }

    /// The work of one fit and of predicting its fold. See [`effort`].
    pub(crate) fn cost(&self, shape: Shape, effort: Effort) -> f64 {
        (self.cost)(shape, self.settings, effort)
    }

    pub(crate) fn full_cost(&self, shape: Shape) -> f64 {
        self.cost(shape, Effort::FULL)
    }

    /// Python for the nearest estimator of scikit-learn, LightGBM or CatBoost, on a table of this shape.
    pub(crate) fn nearest(&self, shape: Shape) -> Option<String> {
        let original = || {
            Self::named(self.algorithm())
                .ok()?
                .scikit_learn
                .map(|(module, call)| format!("sklearn.{module}.{call}"))
        };
        let call = self.nearest.map(|nearest| nearest(self.settings, shape)).or_else(original)?;
        let [forth, back] = match Curve::of(self.settings) {
            Curve::Raw => return Some(call),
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
    #[doc(hidden)]
    pub fn is_rich(&self) -> bool {
        !matches!(self.encoding, Encoding::Plain(_))
    }

    /// The learner that stands for it in a regression's trial run.
    pub(crate) fn cut_down_for_numbers(&'static self, effort: Effort) -> &'static Self {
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
    pub(crate) fn out_of_bag(&self, effort: Effort) -> Option<forest::Forest> {
        if let CutDown::OutOfBag(forest) = self.cut_down { forest.for_out_of_bag(effort) } else { None }
    }

    /// Fits its cut-down form, on this share of the table's rows. A forest that would be judged out of bag gets fewer
    /// trees, so that all its folds together cost about as much.
    pub(crate) fn fit_cut_down(
        &self,
        training: &Training,
        effort: Effort,
        share: f64,
        seed: u64,
    ) -> Result<Model, Failure> {
        const FEWER_TREES: usize = 3;
        match (self.cut_down, self.out_of_bag(effort)) {
            (CutDown::Shortened(fit), _) => Model::fit(training, || fit(training, effort, share, seed)),
            (_, Some(forest)) => {
                let forest = forest::Forest { n_trees: forest.n_trees / FEWER_TREES, ..forest };
                Model::fit(training, || forest.fit(training, seed))
            }
            _ => self.fit(training, seed),
        }
    }

    /// Fits a model on one thread. The columns should be scaled as its portfolio says.
    pub fn fit(&self, training: &Training, seed: u64) -> Result<Model, Failure> {
        let fit = match self.regression {
            Some(regression) if training.is_regression() => regression.fit,
            _ if training.is_regression() => return Err("it predicts classes, and no numbers".to_owned()),
            _ => self.fit,
        };
        Model::fit_on(Curve::of(self.settings), training, || fit(training, self.settings, seed))
    }
}

pub(crate) fn most_probable(probabilities: &Matrix) -> Vec<u32> {
    probabilities.rows().map(|row| argmax(row) as u32).collect()
}

/// The scores that a model of this many classes needs. With two, the first class's is always zero.
fn n_outputs(n_classes: usize) -> usize {
    if n_classes == 2 { 1 } else { n_classes }
}

/// The softmax of `score(row, output)`.
fn probabilities_of(n_rows: usize, n_outputs: usize, score: impl Fn(usize, usize) -> f64) -> Matrix {
    let implied = usize::from(n_outputs == 1);
    let of_class = |row, class: usize| class.checked_sub(implied).map_or(0.0, |output| score(row, output));
    let mut shares = Matrix::from_fn(n_rows, implied + n_outputs, of_class);
    for row in 0..n_rows {
        softmax(shares.row_mut(row));
    }
    shares
}

/// The same, in a graph.
fn exported_probabilities(scores: Tensor<'_>, n_outputs: usize) -> Tensor<'_> {
    if n_outputs == 1 { scores.graph.join(&[scores.repeat(&[0.0]), scores]) } else { scores }.map("Softmax")
}

/// What the estimators of other libraries are called after their algorithm, on a table of this shape.
fn suffix(shape: Shape) -> &'static str {
    if shape.is_regression() { "Regressor" } else { "Classifier" }
}

#[cfg(test)]
mod tests;
