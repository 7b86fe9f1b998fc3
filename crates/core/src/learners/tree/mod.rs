//! Decision trees on flat arrays.
//!
//! One [`Grower`] serves every tree. A [`Splitter`] chooses each node's split: by Gini impurity, at random
//! thresholds, or by gain ratio.

mod gain_ratio;
mod gini;
mod presorted;
mod random_cuts;
mod sweep;
mod variance;

pub(crate) use gain_ratio::GainRatio;
pub(crate) use gini::Gini;
pub(crate) use random_cuts::RandomCutter;
pub(crate) use variance::{BestCutter, Cutter};

use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, Quirk, RankedColumn, TableSize, Training};
use crate::data::{Encoding, Scaling, Targets};
use crate::numeric::statistics::counts;
use crate::predictors::trees::{Leaf, Node, Tree, VotingTrees};
use presorted::Presorted;
use sweep::{Sample, Sweeper};

pub(super) const DECISION_TREE: Learner = Learner {
    id: "decision_tree",
    revision: 1,
    scikit_learn: Some(("tree", "DecisionTreeClassifier()")),
    quirks: &[Quirk::Narrows],
    boundary: Boundary::Trees,
    classify: Some(|training, _, seed| fit_gini(training, seed)),
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

pub(super) const GAIN_RATIO_TREE: Learner = Learner {
    id: "gain_ratio_tree",
    revision: 1,
    encoding: Encoding::Plain(Scaling::MinMax),
    settings: Hyperparameters::of(&[]),
    boundary: Boundary::Trees,
    classify: Some(|training, _, _| training.resampled(fit_gain_ratio)),
    cost: |shape, _, _| cost(shape),
    ..PLAIN
};

/// Each of about log₂(rows) levels sweeps every cell.
fn cost(TableSize { rows, width, numeric, .. }: TableSize) -> f64 {
    const SWEEPING_A_CELL: f64 = 2.5;
    const ORDERING_A_NUMBER: f64 = 4.0;
    rows * rows.log2() * (SWEEPING_A_CELL * width + ORDERING_A_NUMBER * numeric)
}

/// An unpruned Gini tree, as scikit-learn's `DecisionTreeClassifier`.
fn fit_gini(training: &Training, seed: u64) -> Fitted {
    Ok(VotingTrees { trees: vec![Grower::new(training).grow_gini(seed)], n_classes: training.n_classes() }
        .into())
}

/// An unpruned tree in the manner of C4.5.
fn fit_gain_ratio(training: &Training) -> Fitted {
    let trees = vec![Grower::new(training).grow(&mut GainRatio::new(training.n_rows()))];
    Ok(VotingTrees { trees, n_classes: training.n_classes() }.into())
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
    improvement: f64,
}

/// The rows that have reached a node.
pub(crate) struct Reached<'a> {
    /// How many rows the nodes to its left have.
    start: usize,
    /// In order of class, and each one's class and weight.
    rows: &'a [u32],
    own: &'a [Sample],
    /// The class and weight of every row of the training set.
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
        let mut grower = match &training.targets {
            Targets::Labels(labels) => Self::on_columns(training.ranked(), labels, training.n_classes()),
            Targets::Numbers(numbers) => Self::on_columns(training.ranked(), &vec![0; numbers.len()], 1),
        };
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
        let gains = vec![0.0; self.columns.len()];
        let mut tree = Tree { nodes: vec![unvisited.clone()], shares: Vec::new(), gains };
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
                if let Some(choice @ Choice { column, threshold, improvement, .. }) = choice.flatten() {
                    let middle = range.start + splitter.partition(choice, self.columns, rows, &mut spill);
                    let left = tree.nodes.len();
                    tree.nodes.extend([unvisited.clone(), unvisited.clone()]);
                    tree.gains[column] += improvement;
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

/// Moves the rows that pass a test to the front, in order. Returns their number.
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
