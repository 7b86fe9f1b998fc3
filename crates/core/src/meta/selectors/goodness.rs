//! The (ε, γ)-goodness of Wang et al. (2009): how well a distance tells where a learner is appropriate.

use rayon::prelude::*;
use serde::Serialize;

use crate::base::Result;
use crate::base::runtime::Progress;
use crate::measures::Measure;
use crate::meta::dissimilarity;
use crate::meta::dissimilarity::Matching;
use crate::meta::experience::{
    Case, DISSIMILARITY_PARTS, Dissimilarity, Experience, Part, SELECTOR_PAIRS, family_weights,
};
use crate::meta::selectors::Space;
use crate::named;
use crate::numeric::Matrix;
use crate::numeric::statistics::{mean, weighted_mean, weighted_quantile};
use crate::validation::TTest;

/// The share of tasks that may fall short of the margin.
const EPSILON: f64 = 0.05;

/// The numbers of examples of the paper's Table 1.
const EXAMPLES: [u32; 4] = [1000, 5000, 10_000, 50_000];

named! {
    /// A distance between tables.
    pub enum Distance as "distance" {
        /// The one that pairs columns.
        Dissimilarity = "dissimilarity",
        /// Euclidean, on the general meta-features and each descriptor's mean over the columns.
        Euclidean = "euclidean",
        /// Manhattan, on the same.
        Manhattan = "manhattan",
    }
}

impl Distance {
    /// The distance between each two of these cases, which have the [`DISSIMILARITY_PARTS`].
    pub fn matrix(self, cases: &[&Case<'_>], matching: Matching) -> Matrix {
        let n_cases = cases.len();
        if self != Self::Dissimilarity {
            let space = Space::scaled(&cases.iter().map(|case| aggregated(case)).collect::<Vec<_>>());
            let from = |case: &&Case<'_>| match self {
                Self::Euclidean => space.euclidean(&aggregated(case)),
                _ => space.manhattan(&aggregated(case)),
            };
            return Matrix::new(n_cases, n_cases, cases.iter().flat_map(from).collect());
        }
        let (fitted, progress) =
            (Dissimilarity::fit(cases, matching), Progress::start("comparing", n_cases as u64));
        let to_earlier = |(index, table)| {
            progress.advance(1);
            fitted.known()[..index]
                .iter()
                .map(|earlier| fitted.between(table, earlier, SELECTOR_PAIRS))
                .collect()
        };
        let lower: Vec<Vec<f64>> =
            fitted.known().par_iter().enumerate().with_max_len(1).map(to_earlier).collect();
        Matrix::from_fn(n_cases, n_cases, |a, b| lower[a.max(b)].get(a.min(b)).copied().unwrap_or(0.0))
    }
}

/// The general meta-features, then each descriptor's mean over the features that have it.
fn aggregated(case: &Case<'_>) -> Vec<f64> {
    let columns: Vec<&[f64]> = dissimilarity::expand(case.part(Part::Columns)).skip(1).collect();
    let average = |index: usize| {
        mean(&columns.iter().map(|column| column[index]).filter(|value| !value.is_nan()).collect::<Vec<_>>())
    };
    let general = case
        .part(Part::General)
        .iter()
        .enumerate()
        .map(|(index, &value)| dissimilarity::general_value(index, value));
    general.chain((0..dissimilarity::DESCRIPTORS.len()).map(average)).collect()
}

/// What a margin guarantees of a simple classifier that draws this many pairs of examples.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Bound {
    /// The pairs of examples.
    pub examples: u32,
    /// The chance that the guarantee fails, from examples = (4 / γ²) ln(1 / δ).
    pub delta: f64,
    /// The error that it does not exceed otherwise: ε + δ.
    pub error_bound: f64,
}

impl Bound {
    /// The bounds of the paper's Table 1. A margin that is not positive guarantees nothing, and gives none.
    pub fn table(gamma: f64) -> Vec<Self> {
        let bound = |examples: u32| {
            let delta = (-f64::from(examples) * gamma * gamma / 4.0).exp();
            Self { examples, delta, error_bound: EPSILON + delta }
        };
        if gamma > 0.0 { EXAMPLES.map(bound).to_vec() } else { Vec::new() }
    }
}

/// How well a distance orders tasks.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Goodness {
    /// The share of tasks that may fall short.
    pub epsilon: f64,
    /// The greatest γ such that all other tasks have an ordering probability of at least (1 + γ) / 2.
    pub gamma: Option<f64>,
    /// The mean chance that a task lies nearer to one on which the learner fares alike than to one on which it
    /// does not.
    pub mean_probability: Option<f64>,
    /// Empty unless γ is positive.
    pub bounds: Vec<Bound>,
}

/// The goodness for one learner.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LearnerGoodness {
    /// The learner.
    pub learner: String,
    /// The share of tasks on which it is appropriate.
    pub appropriate_share: f64,
    /// Undefined if it is appropriate always or never.
    #[serde(flatten)]
    pub goodness: Goodness,
}

/// The goodness of one distance.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DistanceGoodness {
    /// The distance.
    pub distance: String,
    /// Over all learners and tasks together.
    #[serde(flatten)]
    pub overall: Goodness,
    /// For each learner.
    pub learners: Vec<LearnerGoodness>,
}

/// The goodness of each of these distances on the known tasks.
pub fn goodness(
    experience: &Experience,
    distances: &[Distance],
    measure: Measure,
    matching: Matching,
) -> Result<Vec<DistanceGoodness>> {
    let (cases, _) = experience.cases(DISSIMILARITY_PARTS, measure, TTest::default())?;
    let cases: Vec<&Case<'_>> = cases.iter().collect();
    let of = |distance: &Distance| {
        DistanceGoodness::of(
            distance.name(),
            &distance.matrix(&cases, matching),
            &cases,
            &experience.learners,
        )
    };
    Ok(distances.iter().map(of).collect())
}

impl DistanceGoodness {
    /// The goodness of these distances between the cases. A task is compared with other families only, and each
    /// family weighs the same.
    pub fn of(name: &str, distances: &Matrix, cases: &[&Case<'_>], learners: &[String]) -> Self {
        let (weights, appropriate) =
            (family_weights(cases), cases.iter().map(|case| case.appropriate()).collect::<Vec<_>>());
        let of_task = |task: usize| {
            let mut others: Vec<usize> = (0..cases.len())
                .filter(|&other| cases[other].known.family != cases[task].known.family)
                .collect();
            let distances = distances.row(task);
            others.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
            let probability = |learner: usize| {
                let (mut alike, mut unlike, mut ordered) = (0.0, 0.0, 0.0);
                for tied in others.chunk_by(|&a, &b| distances[a] == distances[b]) {
                    let weight = |same: bool| -> f64 {
                        tied.iter()
                            .filter(|&&other| {
                                (appropriate[other][learner] == appropriate[task][learner]) == same
                            })
                            .map(|&other| weights[other])
                            .sum()
                    };
                    ordered += weight(false) * (alike + weight(true) / 2.0);
                    (alike, unlike) = (alike + weight(true), unlike + weight(false));
                }
                ordered / (alike * unlike)
            };
            (0..learners.len()).map(probability).collect::<Vec<f64>>()
        };
        let probabilities: Vec<Vec<f64>> = (0..cases.len()).into_par_iter().map(of_task).collect();
        let of_learner = |learner: usize| {
            probabilities.iter().map(move |of_task| of_task[learner]).zip(weights.iter().copied())
        };
        let result = |(index, learner): (usize, &String)| LearnerGoodness {
            learner: learner.clone(),
            appropriate_share: weighted_mean(
                appropriate.iter().map(|of_task| f64::from(of_task[index])).zip(weights.iter().copied()),
            ),
            goodness: Goodness::of(of_learner(index)),
        };
        let overall = Goodness::of((0..learners.len()).flat_map(of_learner));
        Self {
            distance: name.to_owned(),
            overall,
            learners: learners.iter().enumerate().map(result).collect(),
        }
    }
}

impl Goodness {
    fn of(weighted_probabilities: impl Iterator<Item = (f64, f64)>) -> Self {
        let defined: Vec<(f64, f64)> =
            weighted_probabilities.filter(|(probability, _)| !probability.is_nan()).collect();
        let gamma = (!defined.is_empty()).then(|| 2.0 * weighted_quantile(defined.clone(), EPSILON) - 1.0);
        let mean_probability = gamma.map(|_| weighted_mean(defined));
        Self {
            epsilon: EPSILON,
            gamma,
            mean_probability,
            bounds: gamma.map(Bound::table).unwrap_or_default(),
        }
    }
}
