//! Votes or means of the reference rows that are near a row.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::distance::{Nearest, NearestRounded, Pairs, Panel, Reduction, WIDE, nearest_of_wide};
use crate::numeric::graph::{Element, Tensor};
use crate::numeric::simd::{SquaredEuclidean, sum_inverse_roots};
use crate::numeric::statistics::weighted_mean;
use crate::predictors::Predict;
use crate::predictors::follow::{Follow, by_distances};
use std::ops::Range;

/// This is added to a distance that is divided by.
const LEAST_DISTANCE: f64 = 1e-9;

#[derive(Serialize, Deserialize)]
pub(crate) enum References {
    Narrow(Panel<f64>),
    Wide(Matrix),
}

impl References {
    pub(crate) fn of(x: &Matrix) -> Self {
        if x.n_columns() < WIDE { Self::Narrow(Panel::of(x)) } else { Self::Wide(x.clone()) }
    }

    fn shape(&self) -> (usize, usize) {
        match self {
            Self::Narrow(panel) => (panel.n_rows(), panel.n_columns()),
            Self::Wide(rows) => rows.shape(),
        }
    }

    /// For each row, its `k` nearest with their squared distances.
    fn nearest(&self, x: &Matrix, k: usize, is_rounded: bool) -> Vec<Vec<(f64, usize)>> {
        match self {
            Self::Narrow(panel) if is_rounded => {
                Pairs::between(&Panel::of(x), panel).reduce::<SquaredEuclidean, _>(&NearestRounded { k })
            }
            Self::Narrow(panel) => {
                Pairs::between(&Panel::of(x), panel).reduce::<SquaredEuclidean, _>(&Nearest { k })
            }
            Self::Wide(rows) => nearest_of_wide(x, rows, k, is_rounded),
        }
    }

    /// Follows `x` by the `scores` that a row's `k` nearest give, with their squared distances.
    fn follow<'a>(
        &self,
        x: &Matrix,
        k: usize,
        scores: impl Fn(&[(f64, usize)]) -> Vec<f64> + 'a,
    ) -> Option<Box<dyn Follow + 'a>> {
        by_distances(
            x,
            &self.to_matrix(),
            |_| 1.0,
            move |squares| scores(&reduced(&NearestRounded { k }, squares)),
        )
    }

    fn to_matrix(&self) -> Matrix {
        match self {
            Self::Narrow(panel) => panel.to_matrix(),
            Self::Wide(rows) => rows.clone(),
        }
    }

    /// In a graph: the places of each row's `k` nearest, and their weights.
    fn export<'g>(&self, x: Tensor<'g>, k: usize, is_by_distance: bool) -> (Tensor<'g>, Tensor<'g>) {
        let squares = x.squared_distances(&self.to_matrix());
        let k = k.min(self.shape().0);
        let places = squares.cast(Element::Float).least(k);
        let weights = || x.graph.scalar(1.0) / (squares.take(places).map("Sqrt") + LEAST_DISTANCE);
        (places, if is_by_distance { weights() } else { x.repeat(&vec![1.0; k]) })
    }
}

/// What a reduction makes of one row's squared distances.
fn reduced<R: Reduction<f64, State: Default, Scratch = ()>>(reduction: &R, squares: &[f64]) -> R::Output {
    let mut state = R::State::default();
    reduction.begin(0, &mut state);
    reduction.absorb(&mut state, 0, squares);
    reduction.finish(0, &mut state, &mut ())
}

/// The weight of a neighbour at this squared distance.
fn closeness(squared: f64, is_by_distance: bool) -> f64 {
    if is_by_distance { 1.0 / (squared.sqrt() + LEAST_DISTANCE) } else { 1.0 }
}

/// The weighted mean of the nearest `k` training rows' targets.
#[derive(Serialize, Deserialize)]
pub(crate) struct NearestMeans {
    pub references: References,
    /// Each one's target and weight.
    pub targets: Vec<(f64, f64)>,
    pub k: usize,
    pub is_by_distance: bool,
}

impl NearestMeans {
    fn mean(&self, nearest: &[(f64, usize)]) -> f64 {
        let weighed = |&(squared, neighbour): &(f64, usize)| {
            let (target, weight) = self.targets[neighbour];
            (target, weight * closeness(squared, self.is_by_distance))
        };
        weighted_mean(nearest.iter().map(weighed))
    }

    fn means(&self, x: &Matrix, is_rounded: bool) -> Matrix {
        let nearest = self.references.nearest(x, self.k, is_rounded);
        Matrix::from_fn(x.n_rows(), 1, |row, _| self.mean(&nearest[row]))
    }
}

impl Predict for NearestMeans {
    fn is_sound(&self, width: usize, n_outputs: usize) -> bool {
        n_outputs == 1
            && self.k > 0
            && !self.targets.is_empty()
            && self.references.shape() == (self.targets.len(), width)
    }

    fn size(&self) -> usize {
        self.targets.len()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        self.means(x, false)
    }

    fn portable_scores(&self, x: &Matrix) -> Matrix {
        self.means(x, true)
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        self.references.follow(x, self.k, |nearest| vec![self.mean(nearest)])
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (places, weights) = self.references.export(x, self.k, self.is_by_distance);
        let (targets, own_weights): (Vec<f64>, Vec<f64>) = self.targets.iter().copied().unzip();
        let weights = weights * x.graph.vector(own_weights).at(places);
        (weights * x.graph.vector(targets).at(places)).reduce("ReduceSum") / weights.reduce("ReduceSum")
    }
}

/// The nearest `k` training rows vote: with five, as in scikit-learn's `KNeighborsClassifier`.
#[derive(Serialize, Deserialize)]
pub(crate) struct NearestVotes {
    pub references: References,
    pub labels: Vec<u32>,
    pub n_classes: usize,
    pub k: usize,
    pub is_by_distance: bool,
}

impl NearestVotes {
    fn votes(&self, x: &Matrix, is_rounded: bool) -> Matrix {
        let nearest = self.references.nearest(x, self.k, is_rounded);
        Matrix::new(x.n_rows(), self.n_classes, nearest.iter().flat_map(|own| self.votes_of(own)).collect())
    }

    fn votes_of(&self, nearest: &[(f64, usize)]) -> Vec<f64> {
        let mut votes = vec![0.0; self.n_classes];
        for &(squared, neighbour) in nearest {
            votes[self.labels[neighbour] as usize] += closeness(squared, self.is_by_distance);
        }
        votes
    }
}

impl Predict for NearestVotes {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.k > 0
            && self.n_classes == n_classes
            && !self.labels.is_empty()
            && self.references.shape() == (self.labels.len(), width)
            && self.labels.iter().all(|&label| (label as usize) < n_classes)
    }

    fn size(&self) -> usize {
        self.labels.len()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        self.votes(x, false)
    }

    fn portable_scores(&self, x: &Matrix) -> Matrix {
        self.votes(x, true)
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        self.references.follow(x, self.k, |nearest| self.votes_of(nearest))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let ((places, weights), k) =
            (self.references.export(x, self.k, self.is_by_distance), self.k.min(self.labels.len()));
        let labels = x.graph.integers(self.labels.iter().map(|&label| label.into())).at(places);
        let is_of_class = labels.reshape(&[k, 1]).with("Equal", x.graph.integers(0..self.n_classes as i64));
        (is_of_class.doubles() * weights.reshape(&[k, 1])).collapse("ReduceSum", 1)
    }
}

/// Every training row votes with weight 1/d. Rows at distance zero, if there are any, decide alone.
#[derive(Serialize, Deserialize)]
pub(crate) struct WeightedVotes {
    /// In order of class.
    pub references: Panel<f64>,
    pub classes: Vec<Range<usize>>,
}

impl Predict for WeightedVotes {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.references.n_columns() == width
            && self.classes.len() == n_classes
            && self.classes.iter().all(|rows| rows.start < rows.end && rows.end <= self.references.n_rows())
    }

    fn size(&self) -> usize {
        self.references.n_rows()
    }

    fn scores(&self, x: &Matrix) -> Matrix {
        let votes = Pairs::between(&Panel::of(x), &self.references).reduce::<SquaredEuclidean, _>(self);
        Matrix::new(x.n_rows(), self.classes.len(), votes.concat())
    }

    fn follow(&self, x: &Matrix) -> Option<Box<dyn Follow + '_>> {
        by_distances(x, &self.references.to_matrix(), |_| 1.0, |squares| reduced(self, squares))
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let squares = x.squared_distances(&self.references.to_matrix());
        let is_identical = squares.with("LessOrEqual", 0.0).doubles();
        let weights = is_identical
            .reduce("ReduceMax")
            .with("Greater", 0.0)
            .choose(is_identical, x.graph.scalar(1.0) / squares.map("Sqrt"));
        x.graph.join(&Vec::from_iter(
            self.classes.iter().map(|rows| weights.columns(rows.clone()).reduce("ReduceSum")),
        ))
    }
}

impl Reduction<f64> for WeightedVotes {
    /// For each class: its weight, and its rows at distance zero.
    type State = Vec<(f64, usize)>;
    type Scratch = ();
    type Output = Vec<f64>;

    fn begin(&self, _: usize, votes: &mut Self::State) {
        votes.clear();
        votes.resize(self.classes.len(), (0.0, 0));
    }

    fn absorb(&self, votes: &mut Self::State, first: usize, distances: &[f64]) {
        let end = first + distances.len();
        let overlapping =
            self.classes.iter().zip(votes).filter(|(rows, _)| rows.start < end && rows.end > first);
        for (rows, (weight, identical)) in overlapping {
            let distances = &distances[rows.start.max(first) - first..rows.end.min(end) - first];
            let sum = sum_inverse_roots(distances);
            *weight += sum;
            if sum.is_infinite() {
                *identical += distances.iter().filter(|&&distance| distance == 0.0).count();
            }
        }
    }

    fn finish(&self, _: usize, votes: &mut Self::State, (): &mut ()) -> Vec<f64> {
        let any_identical = votes.iter().any(|vote| vote.1 > 0);
        votes
            .iter()
            .map(|&(weight, identical)| if any_identical { identical as f64 } else { weight })
            .collect()
    }
}
