//! Nearest-neighbour learners, on the shared distance pass.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::centres::{self, BASIS, uses_means};
use super::settings::{Allowed, Draw, ENCODING, Setting};
use super::{
    Boundary, Fitted, Learner, PLAIN, Predictor, Quirk, Regression, Settings, Shape, TARGET, Training, load,
    suffix,
};
use crate::base::random::stream;
use crate::data::classes::ByClass;
use crate::data::{Encoding, Scaling};
use crate::numeric::Matrix;
use crate::numeric::distance::{Nearest, NearestRounded, Pairs, Panel, Reduction, WIDE, nearest_of_wide};
use crate::numeric::graph::{Element, Tensor};
use crate::numeric::simd::{SquaredEuclidean, sum_inverse_roots};
use crate::numeric::statistics::{argmax, weighted_mean};

/// This is added to a distance that is divided by.
const LEAST_DISTANCE: f64 = 1e-9;

const K: Setting = Setting {
    name: "k",
    allowed: Allowed::Whole(1.0, 1e3),
    default: Some(5.0),
    draw: Draw::Between(2.0, 60.0),
};
const VOTES: Setting = Setting {
    name: "votes",
    allowed: Allowed::Choice(&["equal", "distance"]),
    default: Some(0.0),
    draw: Draw::Among(&[0.0, 1.0, 1.0]),
};

pub(super) const KNN: Learner = Learner {
    id: "knn",
    revision: 1,
    scikit_learn: Some(("neighbors", "KNeighborsClassifier()")),
    quirks: &[Quirk::Unseeded, Quirk::Unweighted],
    boundary: Boundary::Smooth,
    fit: |training, settings, seed| {
        let voting = match uses_means(settings) {
            true => Voting::on_means(training, settings.whole(&K), seed),
            false => training.resampled(|rows| Voting::new(rows, settings.whole(&K))),
        };
        Ok(if settings.whole(&VOTES) == 0 { Box::new(voting) } else { Box::new(ByDistance(voting)) })
    },
    load: |bytes, settings| [load::<Voting>, load::<ByDistance>][settings.whole(&VOTES)](bytes, settings),
    settings: Settings::of(&[K, VOTES, ENCODING, TARGET, BASIS]),
    regression: Some(Regression {
        fit: |training, settings, seed| Ok(Box::new(Averaging::new(training, settings, seed))),
        load: load::<Averaging>,
    }),
    nearest: Some(|settings, shape| {
        let weights = ["uniform", "distance"][settings.whole(&VOTES)];
        format!(
            "sklearn.neighbors.KNeighbors{}({}, weights=\"{weights}\")",
            suffix(shape),
            settings.whole(&K)
        )
    }),
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

pub(super) const WEIGHTED_KNN: Learner = Learner {
    id: "weighted_knn",
    revision: 1,
    encoding: Encoding::Plain(Scaling::MinMax),
    settings: Settings::of(&[]),
    boundary: Boundary::Smooth,
    fit: |training, _, _| training.resampled(fit_weighted),
    load: load::<Weighted>,
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

fn cost(Shape { rows, width, .. }: Shape) -> f64 {
    const RANKING_A_PAIR: f64 = 0.2;
    const DISTANCE_IN_A_COLUMN: f64 = 0.02;
    rows * rows * (RANKING_A_PAIR + DISTANCE_IN_A_COLUMN * width)
}

/// The nearest `k` training rows vote: with five, as in scikit-learn's `KNeighborsClassifier`.
#[derive(Serialize, Deserialize)]
struct Voting {
    references: References,
    labels: Vec<u32>,
    n_classes: usize,
    k: usize,
}

#[derive(Serialize, Deserialize)]
enum References {
    Narrow(Panel<f64>),
    Wide(Matrix),
}

impl References {
    fn of(x: &Matrix) -> Self {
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

    /// In a graph: the places of each row's `k` nearest, and their weights.
    fn export<'g>(&self, x: Tensor<'g>, k: usize, is_by_distance: bool) -> (Tensor<'g>, Tensor<'g>) {
        let squares = match self {
            Self::Narrow(panel) => x.squared_distances(&panel.to_matrix()),
            Self::Wide(rows) => x.squared_distances(rows),
        };
        let k = k.min(self.shape().0);
        let places = squares.cast(Element::Float).least(k);
        let weights = || x.graph.scalar(1.0) / (squares.take(places).map("Sqrt") + LEAST_DISTANCE);
        (places, if is_by_distance { weights() } else { x.repeat(&vec![1.0; k]) })
    }
}

/// The number of near means that stand for `k` near rows.
fn k_of_means(k: usize) -> usize {
    1 + k.div_ceil(centres::MIN_ROWS)
}

fn by_distance(squared: f64) -> f64 {
    1.0 / (squared.sqrt() + LEAST_DISTANCE)
}

/// The weighted mean of the nearest `k` training rows' targets.
#[derive(Serialize, Deserialize)]
struct Averaging {
    references: References,
    /// Each one's target and weight.
    targets: Vec<(f64, f64)>,
    k: usize,
    is_by_distance: bool,
}

impl Averaging {
    fn new(training: &Training, settings: Settings, seed: u64) -> Self {
        let targets = training.targets(settings).into_iter().enumerate();
        let targets = Vec::from_iter(targets.map(|(row, target)| (target, training.weight(row))));
        let (x, k, is_by_distance) = (&training.x, settings.whole(&K), settings.whole(&VOTES) == 1);
        if !uses_means(settings) {
            return Self { references: References::of(x), targets, k, is_by_distance };
        }
        let cells = centres::cells(
            x,
            &Vec::from_iter(0..x.n_rows()),
            centres::MIN_ROWS,
            &mut stream(seed, "centres", 0),
        );
        let of_cell = |rows: &Vec<usize>| {
            let own = || rows.iter().map(|&row| targets[row]);
            (weighted_mean(own()), own().map(|(_, weight)| weight).sum())
        };
        let targets = if cells.is_empty() { vec![(0.0, 1.0)] } else { cells.iter().map(of_cell).collect() };
        Self {
            references: References::of(&centres::means(x, &cells)),
            targets,
            k: k_of_means(k),
            is_by_distance,
        }
    }

    fn means(&self, x: &Matrix, is_rounded: bool) -> Matrix {
        let weighed = |&(squared, neighbour): &(f64, usize)| {
            let (target, weight) = self.targets[neighbour];
            (target, weight * if self.is_by_distance { by_distance(squared) } else { 1.0 })
        };
        let nearest = self.references.nearest(x, self.k, is_rounded);
        Matrix::from_fn(x.n_rows(), 1, |row, _| weighted_mean(nearest[row].iter().map(weighed)))
    }
}

impl Predictor for Averaging {
    fn is_sound(&self, width: usize, _: usize) -> bool {
        self.k > 0 && !self.targets.is_empty() && self.references.shape() == (self.targets.len(), width)
    }

    fn size(&self) -> usize {
        self.targets.len()
    }

    fn outputs(&self, x: &Matrix) -> Matrix {
        self.means(x, false)
    }

    fn portable_outputs(&self, x: &Matrix) -> Matrix {
        self.means(x, true)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (places, weights) = self.references.export(x, self.k, self.is_by_distance);
        let (targets, own_weights): (Vec<f64>, Vec<f64>) = self.targets.iter().copied().unzip();
        let weights = weights * x.graph.vector(own_weights).at(places);
        (weights * x.graph.vector(targets).at(places)).reduce("ReduceSum") / weights.reduce("ReduceSum")
    }
}

pub(crate) fn fit_nearest(training: &Training, k: usize) -> Fitted {
    Ok(Box::new(Voting::new(training, k)))
}

/// The same rows vote, each with weight 1/d.
#[derive(Serialize, Deserialize)]
struct ByDistance(Voting);

impl Predictor for ByDistance {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.0.is_sound(width, n_classes)
    }

    fn size(&self) -> usize {
        self.0.size()
    }

    fn outputs(&self, x: &Matrix) -> Matrix {
        self.0.votes(x, by_distance, false)
    }

    fn portable_outputs(&self, x: &Matrix) -> Matrix {
        self.0.votes(x, by_distance, true)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        self.0.exported_votes(x, true)
    }
}

impl Predictor for Voting {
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

    fn outputs(&self, x: &Matrix) -> Matrix {
        self.votes(x, |_| 1.0, false)
    }

    fn portable_outputs(&self, x: &Matrix) -> Matrix {
        self.votes(x, |_| 1.0, true)
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        self.exported_votes(x, false)
    }
}

impl Voting {
    fn new(training: &Training, k: usize) -> Self {
        let (references, labels) = (References::of(&training.x), training.labels.clone());
        Self { references, labels, n_classes: training.n_classes(), k }
    }

    /// The means of each class's cells vote, each as often as its weight says. A class of under five rows has no vote.
    fn on_means(training: &Training, k: usize, seed: u64) -> Self {
        let (x, random, mut cells) = (&training.x, &mut stream(seed, "centres", 0), Vec::new());
        for rows in training.rows_by_class() {
            let mut owed = 0.5;
            for cell in centres::cells(x, &rows, centres::MIN_ROWS, random) {
                owed += cell.iter().map(|&row| training.weight(row)).sum::<f64>() / cell.len() as f64;
                cells.extend(std::iter::repeat_n(cell, owed as usize));
                owed = owed.fract();
            }
        }
        let mut labels = Vec::from_iter(cells.iter().map(|rows| training.labels[rows[0]]));
        labels.extend(cells.is_empty().then(|| argmax(&training.priors()) as u32));
        let references = References::of(&centres::means(x, &cells));
        Self { references, labels, n_classes: training.n_classes(), k: k_of_means(k) }
    }

    fn exported_votes<'g>(&self, x: Tensor<'g>, is_by_distance: bool) -> Tensor<'g> {
        let ((places, weights), k) =
            (self.references.export(x, self.k, is_by_distance), self.k.min(self.labels.len()));
        let labels = x.graph.integers(self.labels.iter().map(|&label| label.into())).at(places);
        let is_of_class = labels.reshape(&[k, 1]).with("Equal", x.graph.integers(0..self.n_classes as i64));
        (is_of_class.doubles() * weights.reshape(&[k, 1])).collapse("ReduceSum", 1)
    }

    /// `weight` takes a neighbour's squared distance.
    fn votes(&self, x: &Matrix, weight: fn(f64) -> f64, is_rounded: bool) -> Matrix {
        let nearest = self.references.nearest(x, self.k, is_rounded);
        let mut votes = Matrix::zeros(x.n_rows(), self.n_classes);
        for (row, neighbours) in nearest.iter().enumerate() {
            neighbours.iter().for_each(|&(squared, neighbour)| {
                votes.row_mut(row)[self.labels[neighbour] as usize] += weight(squared)
            });
        }
        votes
    }
}

/// Every training row votes with weight 1/d. Rows at distance zero, if there are any, decide alone.
#[derive(Serialize, Deserialize)]
struct Weighted {
    /// In order of class.
    references: Panel<f64>,
    classes: Vec<Range<usize>>,
}

fn fit_weighted(training: &Training) -> Fitted {
    let by_class = ByClass::new(&training.labels, training.n_classes());
    let references = Panel::of(&training.x.select_rows(&by_class.order));
    Ok(Box::new(Weighted { references, classes: by_class.ranges().collect() }))
}

impl Predictor for Weighted {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        self.references.n_columns() == width
            && self.classes.len() == n_classes
            && self.classes.iter().all(|rows| rows.start < rows.end && rows.end <= self.references.n_rows())
    }

    fn size(&self) -> usize {
        self.references.n_rows()
    }

    fn outputs(&self, x: &Matrix) -> Matrix {
        let votes = Pairs::between(&Panel::of(x), &self.references).reduce::<SquaredEuclidean, _>(self);
        Matrix::new(x.n_rows(), self.classes.len(), votes.concat())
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

impl Reduction<f64> for Weighted {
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
