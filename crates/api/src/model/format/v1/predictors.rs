//! The predictors of format 1, and which of them each algorithm stored.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::read_whole;

/// A predictor under the name of its shape in format 2.
#[derive(Serialize)]
pub(super) struct Shape(Named);

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Named {
    BinnedTrees(Booster),
    PerClassTrees(GradientBoosting),
    VotingTrees(Forest),
    MeanTrees(Vec<RegressionTree>),
    Stumps(Stumps),
    Linear(Linear),
    Splines(Splines<Linear>),
    GaussianBayes(GaussianBayes),
    DiscretisedBayes(DiscretisedBayes),
    ReluNetwork(Mlp),
    SeluNetwork(RealMlp),
    SupportVectors(Svm),
    MaternSum(KernelRidge),
    NearestVotes(Voting),
    NearestMeans(Averaging),
    WeightedVotes(WeightedVoting),
}

impl Shape {
    /// The predictor of the learner with this id, if these bytes hold one.
    pub(super) fn read(learner: &str, is_regression: bool, bytes: &[u8]) -> Option<Self> {
        Some(Self(match (learner.split(':').next()?, is_regression) {
            ("adaboost", false) => Named::Stumps(read_whole(bytes)?),
            ("boosting", _) => Named::BinnedTrees(read_whole(bytes)?),
            ("decision_tree" | "gain_ratio_tree", false) => {
                let tree: Tree = read_whole(bytes)?;
                Named::VotingTrees(Forest { n_classes: tree.n_classes, trees: vec![tree] })
            }
            ("discretised_bayes", false) => Named::DiscretisedBayes(read_whole(bytes)?),
            ("extra_trees" | "random_forest", false) => Named::VotingTrees(read_whole(bytes)?),
            ("extra_trees" | "random_forest", true) => Named::MeanTrees(read_whole(bytes)?),
            ("gradient_boosting", false) => Named::PerClassTrees(read_whole(bytes)?),
            ("kernel_ridge", true) => Named::MaternSum(read_whole(bytes)?),
            ("knn", false) => {
                let is_by_distance = learner.split(':').any(|setting| setting == "votes=distance");
                Named::NearestVotes(Voting { is_by_distance, ..read_whole(bytes)? })
            }
            ("knn", true) => Named::NearestMeans(read_whole(bytes)?),
            ("lda" | "logistic_regression", false) => Named::Linear(read_whole(bytes)?),
            ("mlp", false) => Named::ReluNetwork(read_whole(bytes)?),
            ("naive_bayes", false) => Named::GaussianBayes(read_whole(bytes)?),
            ("rbf_svm", false) => Named::SupportVectors(read_whole(bytes)?),
            ("real_mlp", _) => Named::SeluNetwork(read_whole(bytes)?),
            ("ridge", true) => Named::Linear(read_whole::<Ridge>(bytes)?.into()),
            ("splines", false) => Named::Splines(read_whole(bytes)?),
            ("splines", true) => {
                let Splines::<Ridge> { knots, linear } = read_whole(bytes)?;
                Named::Splines(Splines { knots, linear: linear.into() })
            }
            ("weighted_knn", false) => Named::WeightedVotes(read_whole(bytes)?),
            _ => return None,
        }))
    }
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
    of_missing: u8,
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
    #[serde(skip_serializing)]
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

#[derive(Deserialize)]
struct Ridge {
    weights: Vec<f64>,
    intercept: f64,
}

impl From<Ridge> for Linear {
    fn from(Ridge { weights, intercept }: Ridge) -> Self {
        Self { weights: (1, weights.len(), weights), intercepts: vec![intercept] }
    }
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
    /// Format 1 has this in the learner's id.
    #[serde(skip_deserializing)]
    is_by_distance: bool,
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
