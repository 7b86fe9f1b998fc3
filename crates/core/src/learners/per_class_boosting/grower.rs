//! Grows one regression tree, best leaf first, from histograms of gradients.

use std::ops::Range;

use super::bins::Bins;
use crate::learners::tree::partition;
use crate::numeric::simd::{SideLimits, Sums, accumulate, best_split, subtract};
use crate::predictors::trees::Node;

pub(super) const MAX_LEAVES: usize = 31;
const MIN_HESSIAN: f32 = 1e-3;

/// A Newton step where the loss is flat can be of any size. This keeps sums of them finite.
const MAX_STEP: f64 = 1e25;

/// Each leaf holds what it adds to the score.
pub(super) type RegressionTree = Vec<Node<f32>>;

struct Leaf {
    node: usize,
    rows: Range<usize>,
    gradient: f64,
    hessian: f64,
    /// The best split, if any gains.
    offer: Option<Offer>,
}

struct Offer {
    gain: f32,
    /// A position in [`Bins::columns`].
    column: usize,
    last_left: usize,
    histogram: Vec<Sums>,
}

pub(super) struct Grower<'a> {
    bins: &'a Bins,
    rate: f64,
    limits: SideLimits,
    all_rows: Vec<u32>,
    /// The rows, leaf by leaf.
    rows: Vec<u32>,
    spill: Vec<u32>,
    sums: Vec<Sums>,
    spare_histograms: Vec<Vec<Sums>>,
}

impl<'a> Grower<'a> {
    pub(super) fn new(bins: &'a Bins, rows: &[usize], rate: f64, leaf_rows: usize) -> Self {
        let rows: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        Self {
            bins,
            rate,
            limits: SideLimits { rows: leaf_rows as f32, hessian: MIN_HESSIAN },
            all_rows: rows.clone(),
            spill: rows.clone(),
            rows,
            sums: Vec::new(),
            spare_histograms: Vec::new(),
        }
    }

    /// Fits a tree to the weighted residuals, and adds its values to the scores of the grower's rows.
    pub(super) fn grow(
        &mut self,
        residuals: &[f32],
        weights: Option<&[f32]>,
        scores: &mut [f32],
    ) -> RegressionTree {
        self.rows.copy_from_slice(&self.all_rows);
        self.sums.clear();
        let sums = |residual: f32, weight: f32| {
            [residual, residual.abs() * (1.0 - residual.abs() / weight).max(0.0), 1.0, 0.0]
        };
        match weights {
            Some(weights) => {
                self.sums.extend(residuals.iter().zip(weights).map(|(&r, &weight)| sums(r, weight)))
            }
            None => self.sums.extend(residuals.iter().map(|&residual| sums(residual, 1.0))),
        }
        let (mut nodes, mut root) = (vec![Node::Leaf(0.0)], self.leaf(0, 0..self.rows.len()));
        if root.can_split(self.limits) {
            let histogram = self.histogram(&root);
            self.search(&mut root, histogram);
        }
        let mut leaves = vec![root];
        while leaves.len() < MAX_LEAVES {
            let offers = leaves
                .iter()
                .enumerate()
                .filter_map(|(index, leaf)| Some((index, leaf.offer.as_ref()?.gain)));
            let Some((index, _)) = offers.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let is_last = leaves.len() + 1 == MAX_LEAVES;
            let children = self.split(leaves.swap_remove(index), &mut nodes, is_last);
            leaves.extend(children);
        }
        for leaf in leaves {
            // A tree that found no split adds nothing.
            let step = if nodes.len() == 1 { 0.0 } else { -leaf.gradient / (leaf.hessian.max(0.0) + 1e-15) };
            let value = (self.rate * step).clamp(-MAX_STEP, MAX_STEP) as f32;
            nodes[leaf.node] = Node::Leaf(value);
            self.rows[leaf.rows].iter().for_each(|&row| scores[row as usize] += value);
            self.spare_histograms.extend(leaf.offer.map(|offer| offer.histogram));
        }
        nodes
    }

    fn leaf(&self, node: usize, rows: Range<usize>) -> Leaf {
        let add = |(gradient, hessian): (f64, f64), &row: &u32| {
            let sums = self.sums[row as usize];
            (gradient + f64::from(sums[0]), hessian + f64::from(sums[1]))
        };
        let (gradient, hessian) = self.rows[rows.clone()].iter().fold((0.0, 0.0), add);
        Leaf { node, rows, gradient, hessian, offer: None }
    }

    fn split(&mut self, parent: Leaf, nodes: &mut RegressionTree, is_last: bool) -> [Leaf; 2] {
        let Offer { column, last_left, mut histogram, .. } =
            parent.offer.expect("only a leaf with an offer is split");
        let (column, rows, left) = (&self.bins.columns[column], parent.rows, nodes.len());
        let middle = rows.start
            + partition(&mut self.rows[rows.clone()], &mut self.spill, &column.bins, last_left as u8);
        nodes[parent.node] = Node::Split {
            column: column.column as u32,
            left: left as u32,
            threshold: column.thresholds[last_left],
        };
        nodes.extend([Node::Leaf(0.0); 2]);

        // Only the smaller child is summed. The larger is what remains of the parent.
        let mut children = [(left, rows.start..middle), (left + 1, middle..rows.end)];
        children.sort_by_key(|(_, rows)| rows.len());
        let [(node, rows), (large_node, large_rows)] = children;
        let mut small = self.leaf(node, rows);
        let (gradient, hessian) = (parent.gradient - small.gradient, parent.hessian - small.hessian);
        let mut large = Leaf { node: large_node, rows: large_rows, gradient, hessian, offer: None };
        if is_last || !(small.can_split(self.limits) || large.can_split(self.limits)) {
            self.spare_histograms.push(histogram);
        } else {
            let small_histogram = self.histogram(&small);
            subtract(&mut histogram, &small_histogram);
            self.search(&mut small, small_histogram);
            self.search(&mut large, histogram);
        }
        [small, large]
    }

    fn histogram(&mut self, leaf: &Leaf) -> Vec<Sums> {
        let mut histogram = self.spare_histograms.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(self.bins.n_cells(), [0.0; 4]);
        accumulate(
            &mut histogram,
            &self.rows[leaf.rows.clone()],
            &self.sums,
            &self.bins.starts,
            &self.bins.cells,
        );
        histogram
    }

    fn search(&mut self, leaf: &mut Leaf, histogram: Vec<Sums>) {
        let total = [leaf.gradient as f32, leaf.hessian as f32, leaf.rows.len() as f32, 0.0];
        // As in scikit-learn, the root is measured against no step at all, since it takes none.
        let unsplit = if leaf.node == 0 { 0.0 } else { total[0] * total[0] / total[1] };
        // A gain within rounding of nothing would split rows that all have the same step.
        let (mut to_beat, mut best) = (unsplit * (1.0 + 1e-6), None);
        for (index, cells) in self.bins.groups.iter().enumerate().filter(|_| leaf.can_split(self.limits)) {
            let (improvement, column, last_left) = best_split(&histogram[cells.clone()], total, self.limits);
            if improvement > to_beat {
                (to_beat, best) = (improvement, Some((index * self.bins.group_columns + column, last_left)));
            }
        }
        match best {
            Some((column, last_left)) => {
                leaf.offer = Some(Offer { gain: to_beat - unsplit, column, last_left, histogram })
            }
            None => self.spare_histograms.push(histogram),
        }
    }
}

impl Leaf {
    fn can_split(&self, limits: SideLimits) -> bool {
        self.rows.len() as f32 >= 2.0 * limits.rows && self.hessian as f32 >= 2.0 * limits.hessian
    }
}
