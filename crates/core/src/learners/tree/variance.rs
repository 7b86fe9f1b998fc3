//! Regression trees, whose splits leave the least squared error.

use super::{Gini, Grower, RankedColumn, Sample, Sweeper, partition_by};

use crate::learners::Training;
use crate::predictors::trees::Node;

/// The weight of some rows, and the weighted sum of their targets.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sums {
    pub weight: f64,
    pub sum: f64,
}

impl Sums {
    fn add(&mut self, other: Self) {
        (self.weight, self.sum) = (self.weight + other.weight, self.sum + other.sum);
    }
}

/// A node's rows.
pub(crate) struct Reached<'a> {
    pub rows: &'a [u32],
    pub of_rows: &'a [Sums],
    pub all: Sums,
    min_weight: f64,
}

/// Chooses the splits of a regression tree.
pub(crate) trait Cutter {
    /// What tells which of the training rows go left.
    type Cut: Copy;

    /// The column and its threshold, among those that `drawing` picks; `None` makes the node a leaf.
    fn choose(&mut self, node: &Reached<'_>, drawing: &mut Gini) -> Option<(usize, f64, Self::Cut)>;

    fn goes_left(&self, column: usize, cut: Self::Cut, row: u32) -> bool;
}

/// It tries every threshold of a column.
pub(crate) struct BestCutter<'a> {
    columns: &'a [RankedColumn],
    sweeper: Sweeper,
    by_rank: Vec<Sums>,
}

impl<'a> BestCutter<'a> {
    pub(crate) fn new(training: &'a Training) -> Self {
        Self { columns: training.ranked(), sweeper: Sweeper::new(training.n_rows(), 0), by_rank: Vec::new() }
    }
}

impl Cutter for BestCutter<'_> {
    /// Rows up to this rank go left.
    type Cut = u32;

    fn choose(&mut self, node: &Reached<'_>, drawing: &mut Gini) -> Option<(usize, f64, u32)> {
        let mut best: Option<(usize, (f64, u32, u32))> = None;
        // Every cut of two rows is as good as any other.
        drawing.draw_each(node.rows.len() == 2, |column, _| {
            let cut = node.best_cut(&self.columns[column], &mut self.sweeper, &mut self.by_rank);
            best =
                cut.filter(|cut| best.is_none_or(|best| cut.0 > best.1.0)).map(|cut| (column, cut)).or(best);
            cut.is_some()
        });
        best.map(|(column, (_, below, above))| (column, self.columns[column].midpoint(below, above), below))
    }

    fn goes_left(&self, column: usize, last_left: u32, row: u32) -> bool {
        self.columns[column].ranks[row as usize] <= last_left
    }
}

impl Reached<'_> {
    /// How much the squared error falls if these rows go left; −∞ if a side is too light.
    pub(super) fn gain(&self, left: Sums) -> f64 {
        let (right, excess) =
            (self.all.weight - left.weight, left.sum * self.all.weight - self.all.sum * left.weight);
        if left.weight.min(right) < self.min_weight {
            f64::NEG_INFINITY
        } else {
            excess * excess / (left.weight * right)
        }
    }

    /// The gain of the best cut, and the ranks on either side of it; `None` if the column is constant, or every cut
    /// leaves a side too light.
    fn best_cut(
        &self,
        column: &RankedColumn,
        sweeper: &mut Sweeper,
        by_rank: &mut Vec<Sums>,
    ) -> Option<(f64, u32, u32)> {
        let first = column.ranks[self.rows[0] as usize];
        self.rows.iter().find(|&&row| column.ranks[row as usize] != first)?;
        let (mut left, mut previous, mut best) = (Sums::default(), 0, (f64::NEG_INFINITY, 0, 0));
        let mut pass = |rank: u32, own: Sums| {
            let gain = self.gain(left);
            if (rank != previous) & (gain > best.0) {
                best = (gain, previous, rank);
            }
            left.add(own);
            previous = rank;
        };
        if column.levels.len() <= self.rows.len() {
            by_rank.clear();
            by_rank.resize(column.levels.len(), Sums::default());
            self.rows.iter().for_each(|&row| {
                by_rank[column.ranks[row as usize] as usize].add(self.of_rows[row as usize])
            });
            (0..).zip(&*by_rank).filter(|(_, own)| own.weight > 0.0).for_each(|(rank, &own)| pass(rank, own));
        } else {
            for &position in sweeper.sort(column, self.rows) {
                let (row, rank) = column.sorted[position as usize];
                pass(rank, self.of_rows[row as usize]);
            }
        }
        best.0.is_finite().then_some(best)
    }
}

impl Grower<'_> {
    /// Splits until each leaf has one target, or is too light. `drawing` picks the columns that a node tries.
    pub(crate) fn grow_means(
        &self,
        targets: &[f64],
        drawing: &mut Gini,
        cutter: &mut impl Cutter,
    ) -> Vec<Node<f32>> {
        let of_row = |(Sample { weight, .. }, target): (&Sample, &f64)| Sums {
            weight: f64::from(*weight),
            sum: f64::from(*weight) * target,
        };
        let of_rows = Vec::from_iter(self.samples.iter().zip(targets).map(of_row));
        let (mut nodes, mut rows) = (vec![Node::Leaf(0.0)], self.rows_where(|weight| weight > 0));
        let (mut spill, mut pending) = (vec![0; rows.len()], vec![(0, 0..rows.len())]);
        while let Some((node, range)) = pending.pop() {
            let (rows, mut all) = (&mut rows[range.clone()], Sums::default());
            rows.iter().for_each(|&row| all.add(of_rows[row as usize]));
            let reached = Reached { rows, of_rows: &of_rows, all, min_weight: drawing.min_weight.into() };
            let is_open = all.weight >= 2.0 * reached.min_weight
                && rows.iter().any(|&row| targets[row as usize] != targets[rows[0] as usize]);
            nodes[node] = match is_open.then(|| cutter.choose(&reached, drawing)).flatten() {
                Some((column, threshold, cut)) => {
                    let middle = range.start
                        + partition_by(rows, &mut spill, |row| cutter.goes_left(column, cut, row));
                    let left = nodes.len();
                    nodes.extend([Node::Leaf(0.0); 2]);
                    pending.extend([(left + 1, middle..range.end), (left, range.start..middle)]);
                    Node::Split { column: column as u32, left: left as u32, threshold }
                }
                None => Node::Leaf((all.sum / all.weight) as f32),
            };
        }
        nodes
    }
}
