//! Decision trees on flat arrays.
//!
//! One [`Grower`] serves every tree. A [`Splitter`] chooses each node's split: by Gini impurity, at random
//! thresholds, or by gain ratio.

mod descent;
mod gain_ratio;
mod gini;
mod presorted;
mod random_cuts;
mod sweep;
mod variance;

pub(crate) use descent::{Node, descend, export_tree, is_tree};
pub(crate) use gain_ratio::GainRatio;
pub(crate) use gini::Gini;
pub(crate) use random_cuts::RandomCutter;
pub(crate) use variance::{BestCutter, Cutter, MeanTrees};

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    Boundary, Fitted, Learner, PLAIN, Predictor, Quirk, RankedColumn, Settings, Shape, Training, load,
};
use crate::data::{Encoding, Scaling};
use crate::numeric::Matrix;
use crate::numeric::graph::{Tensor, Trees};
use crate::numeric::statistics::counts;
use presorted::Presorted;
use sweep::{Sample, Sweeper};

pub(super) const DECISION_TREE: Learner = Learner {
    id: "decision_tree",
    revision: 1,
    scikit_learn: Some(("tree", "DecisionTreeClassifier()")),
    quirks: &[Quirk::Narrows],
    boundary: Boundary::Trees,
    fit: |training, _, seed| fit_gini(training, seed),
    load: load::<Tree>,
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

pub(super) const GAIN_RATIO_TREE: Learner = Learner {
    id: "gain_ratio_tree",
    revision: 1,
    encoding: Encoding::Plain(Scaling::MinMax),
    settings: Settings::of(&[]),
    boundary: Boundary::Trees,
    fit: |training, _, _| training.resampled(fit_gain_ratio),
    load: load::<Tree>,
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

/// Each of about log₂(rows) levels sweeps every cell.
fn cost(Shape { rows, width, numeric, .. }: Shape) -> f64 {
    const SWEEPING_A_CELL: f64 = 2.5;
    const ORDERING_A_NUMBER: f64 = 4.0;
    rows * rows.log2() * (SWEEPING_A_CELL * width + ORDERING_A_NUMBER * numeric)
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "[u32; 3]", into = "[u32; 3]")]
pub(crate) struct Leaf {
    /// A range of [`Tree::shares`].
    classes: Range<u32>,
    pub rows: u32,
}

impl From<[u32; 3]> for Leaf {
    fn from([start, end, rows]: [u32; 3]) -> Self {
        Self { classes: start..end, rows }
    }
}

impl From<Leaf> for [u32; 3] {
    fn from(Leaf { classes, rows }: Leaf) -> Self {
        [classes.start, classes.end, rows]
    }
}

/// A fitted tree.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tree {
    pub nodes: Vec<Node<Leaf>>,
    /// The leaves' `(class, share)` pairs.
    shares: Vec<(u32, f32)>,
    /// For each column, the sum of its splits' merits.
    #[serde(skip)]
    pub merits: Vec<f64>,
    n_classes: usize,
}

impl Tree {
    /// A leaf's `(class, share)` pairs.
    #[inline]
    pub(crate) fn classes(&self, leaf: &Leaf) -> &[(u32, f32)] {
        &self.shares[leaf.classes.start as usize..leaf.classes.end as usize]
    }

    /// The sum of these trees' votes, in a graph.
    pub(crate) fn export_votes<'g>(all: &[Self], x: Tensor<'g>, n_classes: usize) -> Tensor<'g> {
        let mut trees = Trees::default();
        for tree in all {
            export_tree(&tree.nodes, &mut trees, |leaf| {
                tree.classes(leaf).iter().map(|&(class, share)| (class as usize, share))
            });
        }
        trees.sums(x, n_classes)
    }

    /// Adds the leaf of each of these rows to its votes.
    pub(crate) fn vote(&self, x: &Matrix, rows: impl Iterator<Item = usize>, votes: &mut Matrix) {
        descend(&self.nodes, x, rows, |row, leaf| {
            let votes = votes.row_mut(row);
            self.classes(leaf).iter().for_each(|&(class, share)| votes[class as usize] += f64::from(share));
        });
    }
}

impl Predictor for Tree {
    fn is_sound(&self, width: usize, n_classes: usize) -> bool {
        let leaf_fits =
            |leaf: &Leaf| self.shares.get(leaf.classes.start as usize..leaf.classes.end as usize).is_some();
        self.n_classes == n_classes
            && is_tree(&self.nodes, width, leaf_fits)
            && self
                .shares
                .iter()
                .all(|(class, share)| (*class as usize) < n_classes && (0.0..=1.0).contains(share))
    }

    fn size(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    fn outputs(&self, x: &Matrix) -> Matrix {
        let mut shares = Matrix::zeros(x.n_rows(), self.n_classes);
        self.vote(x, 0..x.n_rows(), &mut shares);
        shares
    }

    fn export<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        Self::export_votes(std::slice::from_ref(self), x, self.n_classes)
    }
}

/// An unpruned Gini tree, as scikit-learn's `DecisionTreeClassifier`.
fn fit_gini(training: &Training, seed: u64) -> Fitted {
    Ok(Box::new(Grower::new(training).grow_gini(seed)))
}

/// An unpruned tree in the manner of C4.5.
fn fit_gain_ratio(training: &Training) -> Fitted {
    Ok(Box::new(Grower::new(training).grow(&mut GainRatio::new(training.n_rows()))))
}

/// Chooses the split of a node that has several classes.
pub(crate) trait Splitter {
    /// `None` makes the node a leaf. Columns found constant on the way are added to `constants`.
    fn choose(
        &mut self,
        columns: &[RankedColumn],
        node: &Reached<'_>,
        constants: &mut Constants,
        sweeper: &mut Sweeper,
    ) -> Option<Choice>;

    /// Moves the rows that go left to the front, in order, and returns their number.
    fn partition(
        &mut self,
        choice: Choice,
        columns: &[RankedColumn],
        rows: &mut [u32],
        spill: &mut [u32],
    ) -> usize {
        partition(rows, spill, &columns[choice.column].ranks, choice.last_left)
    }
}

/// A chosen split: rows up to the rank `last_left` go left.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    column: usize,
    last_left: u32,
    threshold: f64,
    merit: f64,
}

/// The rows that have reached a node.
pub(crate) struct Reached<'a> {
    /// How many rows the nodes to its left have.
    start: usize,
    /// In order of class, and each one's class and weight.
    rows: &'a [u32],
    own: &'a [Sample],
    /// The same for every row of the training set.
    samples: &'a [Sample],
    /// The weight of each class, and of all.
    counts: &'a [u32],
    total: u32,
}

/// The columns known to be constant in the node at hand, and so in all below it.
pub(crate) struct Constants {
    flags: Vec<bool>,
    found: Vec<usize>,
}

impl Constants {
    fn contains(&self, column: usize) -> bool {
        self.flags[column]
    }

    fn insert(&mut self, column: usize) {
        self.flags[column] = true;
        self.found.push(column);
    }

    fn keep_first(&mut self, count: usize) {
        self.found.drain(count..).for_each(|column| self.flags[column] = false);
    }
}

/// Grows trees on one training set, using its memory again for each.
pub(crate) struct Grower<'a> {
    columns: &'a [RankedColumn],
    /// Each row's class and weight. A row of weight zero takes no part.
    pub samples: Vec<Sample>,
    pub max_depth: usize,
    n_classes: usize,
    sweeper: Sweeper,
}

impl<'a> Grower<'a> {
    pub(crate) fn new(training: &'a Training) -> Self {
        let mut grower = Self::on_columns(training.ranked(), &training.labels, training.n_classes());
        // Weights become whole numbers, in steps as fine as a `u32` can sum.
        let unit = ((1 << 30) / training.n_rows()).clamp(1, 1 << 12) as f32;
        for (sample, weight) in grower.samples.iter_mut().zip(training.weights.iter().flatten()) {
            sample.weight = ((weight * unit).round() as u32).max(1);
        }
        grower
    }

    pub(crate) fn on_columns(columns: &'a [RankedColumn], labels: &[u32], n_classes: usize) -> Self {
        Self {
            columns,
            samples: labels.iter().map(|&class| Sample { class, weight: 1 }).collect(),
            max_depth: usize::MAX,
            n_classes,
            sweeper: Sweeper::new(labels.len(), n_classes),
        }
    }

    /// The rows whose weight passes a test, found without a branch.
    pub(crate) fn rows_where(&self, test: impl Fn(u32) -> bool) -> Vec<u32> {
        let (mut rows, mut n_found) = (vec![0; self.samples.len()], 0);
        for (row, sample) in (0..).zip(&self.samples) {
            rows[n_found] = row;
            n_found += usize::from(test(sample.weight));
        }
        rows.truncate(n_found);
        rows
    }

    fn no_constants(&self) -> Constants {
        Constants { flags: vec![false; self.columns.len()], found: Vec::new() }
    }

    /// The tree that tries every column at every node.
    pub(crate) fn grow_gini(&mut self, seed: u64) -> Tree {
        let random = crate::base::random::stream(seed, "tree", 0);
        let mut gini = Gini::new(self.columns.len(), self.columns.len(), random);
        match self.max_depth {
            1 => self.grow(&mut gini),
            _ => self.grow(&mut Presorted::new(gini, self.columns, &self.samples)),
        }
    }

    /// Splits until each leaf has one class, is as deep as allowed, or offers the splitter nothing.
    pub(crate) fn grow(&mut self, splitter: &mut impl Splitter) -> Tree {
        let unvisited = Node::Leaf(Leaf::default());
        let merits = vec![0.0; self.columns.len()];
        let mut tree =
            Tree { nodes: vec![unvisited.clone()], shares: Vec::new(), merits, n_classes: self.n_classes };
        let mut rows = self.rows_where(|weight| weight > 0);
        let mut spill = rows.clone();
        let mut next = counts(rows.iter().map(|&row| self.samples[row as usize].class), self.n_classes);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &row in &spill {
            let next = &mut next[self.samples[row as usize].class as usize];
            (rows[*next], *next) = (row, *next + 1);
        }
        let mut own = Vec::with_capacity(rows.len());
        let mut counts = vec![0; self.n_classes];
        let mut constants = self.no_constants();
        let mut pending = vec![(0, 0..rows.len(), 0, 0)];
        while let Some((node, range, depth, n_constants)) = pending.pop() {
            if range.len() >= 512 {
                crate::base::runtime::checkpoint();
            }
            let rows = &mut rows[range.clone()];
            own.clear();
            own.extend(rows.iter().map(|&row| self.samples[row as usize]));
            let total = class_weights(own.iter().copied(), &mut counts);
            constants.keep_first(n_constants);
            let reached = Reached {
                start: range.start,
                rows,
                own: &own,
                samples: &self.samples,
                counts: &counts,
                total,
            };
            let mixed = depth < self.max_depth && own[0].class != own[own.len() - 1].class;
            let choice =
                mixed.then(|| splitter.choose(self.columns, &reached, &mut constants, &mut self.sweeper));
            tree.nodes[node] =
                if let Some(choice @ Choice { column, threshold, merit, .. }) = choice.flatten() {
                    let middle = range.start + splitter.partition(choice, self.columns, rows, &mut spill);
                    let left = tree.nodes.len();
                    tree.nodes.extend([unvisited.clone(), unvisited.clone()]);
                    tree.merits[column] += merit;
                    pending.push((left + 1, middle..range.end, depth + 1, constants.found.len()));
                    pending.push((left, range.start..middle, depth + 1, constants.found.len()));
                    Node::Split { column: column as u32, left: left as u32, threshold }
                } else {
                    let first = tree.shares.len() as u32;
                    let present = (0..).zip(&counts).filter(|(_, count)| **count > 0);
                    tree.shares.extend(present.map(|(class, &count)| (class, count as f32 / total as f32)));
                    Node::Leaf(Leaf { classes: first..tree.shares.len() as u32, rows: total })
                };
        }
        tree
    }
}

/// Fills in the weight of each class among samples that are in order of class, and returns that of all.
///
/// It stores a running sum, since adding to a class's would have each sample wait for the one before.
#[inline]
fn class_weights(samples: impl Iterator<Item = Sample>, weights: &mut [u32]) -> u32 {
    weights.fill(0);
    let total = samples.fold(0, |sum, Sample { class, weight }| {
        weights[class as usize] = sum + weight;
        sum + weight
    });
    weights.iter_mut().fold(0, |before, weight| {
        let sum = before.max(*weight);
        *weight = sum - before;
        sum
    });
    total
}

/// Moves the rows of rank up to `last_left` to the front, in order and without a branch. Returns their number.
pub(super) fn partition<T: PartialOrd>(
    rows: &mut [u32],
    spill: &mut [u32],
    ranks: &[T],
    last_left: T,
) -> usize {
    partition_by(rows, spill, |row| ranks[row as usize] <= last_left)
}

/// The same for the rows that pass a test.
#[inline]
fn partition_by<R: Copy>(rows: &mut [R], spill: &mut [R], goes_left: impl Fn(R) -> bool) -> usize {
    let mut n_left = 0;
    for index in 0..rows.len() {
        let row = rows[index];
        (rows[n_left], spill[index - n_left]) = (row, row);
        n_left += usize::from(goes_left(row));
    }
    let n_right = rows.len() - n_left;
    rows[n_left..].copy_from_slice(&spill[..n_right]);
    n_left
}
