//! The predictors of format 1, and which of them each algorithm stored.

use std::ops::Range;

use metakin_core::base::stored::encode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::read_whole;

/// A learner's predictor in format 2, if these bytes hold it in format 1.
pub(super) fn convert(learner: &str, is_regression: bool, bytes: &[u8]) -> Option<Vec<u8>> {
    fn recode<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<Vec<u8>> {
        read_whole::<T>(bytes).as_ref().map(encode)
    }
    let recode = match (learner.split(':').next()?, is_regression) {
        ("adaboost", false) => recode::<Stumps>,
        ("boosting", _) => recode::<Booster>,
        ("decision_tree" | "gain_ratio_tree", false) => recode::<Tree>,
        ("discretised_bayes", false) => recode::<DiscretisedBayes>,
        ("extra_trees" | "random_forest", false) => recode::<Forest>,
        ("extra_trees" | "random_forest", true) => recode::<Vec<RegressionTree>>,
        ("gradient_boosting", false) => recode::<GradientBoosting>,
        ("kernel_ridge", true) => recode::<KernelRidge>,
        ("knn", false) => recode::<Voting>,
        ("knn", true) => recode::<Averaging>,
        ("lda" | "logistic_regression", false) => recode::<Linear>,
        ("mlp", false) => recode::<Mlp>,
        ("naive_bayes", false) => recode::<GaussianBayes>,
        ("rbf_svm", false) => recode::<Svm>,
        ("real_mlp", _) => recode::<RealMlp>,
        ("ridge", true) => recode::<Ridge>,
        ("splines", false) => recode::<Splines<Linear>>,
        ("splines", true) => recode::<Splines<Ridge>>,
        ("weighted_knn", false) => recode::<WeightedVoting>,
        _ => return None,
    };
    recode(bytes)
}

/// The numbers of rows and of columns, and the values row after row.
type Matrix = (usize, usize, Vec<f64>);

/// From a regressor's output to the units of the target.
#[derive(Serialize, Deserialize)]
pub(super) struct Transform {
    curve: Curve,
    origin: f64,
    centre: f64,
    scale: f64,
    span: (f64, f64),
}

#[derive(Serialize, Deserialize)]
enum Curve {
    Raw,
    Root,
    Log,
}

#[derive(Serialize, Deserialize)]
struct Stumps {
    stumps: Vec<Stump>,
    n_classes: usize,
}

#[derive(Serialize, Deserialize)]
struct Stump {
    column: usize,
    threshold: f64,
    classes: [usize; 2],
    weight: f64,
}

#[derive(Serialize, Deserialize)]
struct Booster {
    columns: Vec<(usize, Cuts)>,
    baselines: Vec<f32>,
    trees: Vec<BoosterTree>,
}

#[derive(Serialize, Deserialize)]
struct Cuts {
    uppers: Vec<f64>,
    of_gaps: u8,
}

#[derive(Serialize, Deserialize)]
struct BoosterTree {
    splits: Vec<BoosterSplit>,
    values: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct BoosterSplit {
    column: u32,
    low: u8,
    span: u8,
    leaf: Option<u8>,
}

#[derive(Serialize, Deserialize)]
enum Node<L> {
    /// The column, the left child and the threshold.
    #[serde(rename = "s")]
    Split(u32, u32, f64),
    #[serde(rename = "l")]
    Leaf(L),
}

type RegressionTree = Vec<Node<f32>>;

#[derive(Serialize, Deserialize)]
struct Tree {
    /// A leaf has the start and the end of its shares, and its number of rows.
    nodes: Vec<Node<(u32, u32, u32)>>,
    shares: Vec<(u32, f32)>,
    n_classes: usize,
}

#[derive(Serialize, Deserialize)]
struct Forest {
    trees: Vec<Tree>,
    n_classes: usize,
}

#[derive(Serialize, Deserialize)]
struct GradientBoosting {
    baselines: Vec<f64>,
    trees: Vec<RegressionTree>,
}

#[derive(Serialize, Deserialize)]
struct DiscretisedBayes {
    log_priors: Vec<f64>,
    columns: Vec<(Vec<f64>, Matrix)>,
}

#[derive(Serialize, Deserialize)]
struct GaussianBayes {
    means: Matrix,
    precisions: Matrix,
    intercepts: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Linear {
    weights: Matrix,
    intercepts: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Ridge {
    weights: Vec<f64>,
    intercept: f64,
}

#[derive(Serialize, Deserialize)]
struct Splines<L> {
    knots: Vec<Vec<f64>>,
    linear: L,
}

#[derive(Serialize, Deserialize)]
struct Mlp {
    weights: Vec<Vec<f32>>,
    width: usize,
}

#[derive(Serialize, Deserialize)]
struct RealMlp {
    layers: Vec<(Matrix, Vec<f64>)>,
}

#[derive(Serialize, Deserialize)]
struct KernelRidge {
    stretches: Vec<f64>,
    centres: Matrix,
    coefficients: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Svm {
    support: Matrix,
    gamma: f32,
    machines: Vec<SvmMachine>,
    n_classes: usize,
}

#[derive(Serialize, Deserialize)]
struct SvmMachine {
    classes: [usize; 2],
    terms: Vec<(u32, f32)>,
    intercept: f32,
}

#[derive(Serialize, Deserialize)]
enum References {
    Narrow(Matrix),
    Wide(Matrix),
}

#[derive(Serialize, Deserialize)]
struct Voting {
    references: References,
    labels: Vec<u32>,
    n_classes: usize,
    k: usize,
}

#[derive(Serialize, Deserialize)]
struct Averaging {
    references: References,
    targets: Vec<(f64, f64)>,
    k: usize,
    is_by_distance: bool,
}

#[derive(Serialize, Deserialize)]
struct WeightedVoting {
    references: Matrix,
    classes: Vec<Range<usize>>,
}
