//! Grows the splits of one tree: level by level, or best leaf first.

use rayon::prelude::*;

use super::block::Block;
use super::layout::{Histogram, Shelves};
use super::splits::{Node, Offer, SplitFinder};
use crate::numeric::simd::gains::merge;
use crate::predictors::trees::binned::Split;

/// The blocks have started a tree.
pub(super) struct Grower<'a> {
    pub blocks: &'a mut [Block],
    pub shelves: &'a Shelves,
    pub search: SplitFinder<'a>,
    pub n_planes: usize,
    /// For each column of the layout, what its splits have gained, in the units of this tree's histograms.
    pub gains: &'a mut [f32],
}

impl<'a> Grower<'a> {
    /// The splits of a tree on this many drawn rows, and the number of its leaves. The blocks' rows end in those.
    pub(super) fn grow(&mut self, n_rows: usize) -> (Vec<Split>, usize) {
        let root = Node { histogram: self.histograms(0, 1).remove(0), n_rows };
        if self.search.plan.is_symmetric { self.by_levels(root) } else { self.by_leaves(root) }
    }

    fn by_levels(&mut self, root: Node<'a>) -> (Vec<Split>, usize) {
        let (mut nodes, mut splits) = (vec![root], Vec::new());
        while let Some(Offer { split, gain }) = self.search.best(&nodes) {
            self.gains[split.column as usize] += gain.max(0.0);
            let counts = self.take(split, nodes.len());
            splits.push(split);
            if 4 * nodes.len() > self.search.plan.leaves {
                break;
            }
            let moved = self.divide(&mut nodes, counts);
            nodes.extend(moved);
        }
        let n_leaves = 1 << splits.len();
        (splits, n_leaves)
    }

    fn by_leaves(&mut self, root: Node<'a>) -> (Vec<Split>, usize) {
        // For each leaf that can be split: how, and its node.
        let (mut leaves, mut splits) = (vec![self.offered(root)], Vec::new());
        loop {
            let gains = leaves
                .iter()
                .enumerate()
                .filter_map(|(leaf, offered)| Some((leaf, offered.as_ref()?.0.gain)));
            let best = gains
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .and_then(|(leaf, _)| Some((leaf, leaves[leaf].take()?)));
            let Some((leaf, (offer, mut node))) = best else { break };
            let split = Split { leaf: Some(leaf as u8), ..offer.split };
            self.gains[split.column as usize] += offer.gain;
            let counts = self.take(split, leaves.len());
            splits.push(split);
            if leaves.len() + 1 == self.search.plan.leaves {
                break;
            }
            let moved = self.divide(std::slice::from_mut(&mut node), counts).remove(0);
            leaves[leaf] = self.offered(node);
            leaves.push(self.offered(moved));
        }
        let n_leaves = splits.len() + 1;
        (splits, n_leaves)
    }

    fn offered(&mut self, node: Node<'a>) -> Option<(Offer, Node<'a>)> {
        Some((self.search.best(std::slice::from_ref(&node))?, node))
    }

    /// Moves the rows. Returns how many drawn ones stayed, and how many moved.
    fn take(&mut self, split: Split, n_leaves: usize) -> [usize; 2] {
        let (route, column) =
            (split.route(n_leaves), &self.search.layout.columns[split.column as usize].1.strips);
        let part = self.part();
        let add = |a: [usize; 2], b: [usize; 2]| [a[0] + b[0], a[1] + b[1]];
        let of_part = |blocks: &mut [Block]| {
            blocks.iter_mut().map(|block| block.split(route, column)).fold([0; 2], add)
        };
        match self.blocks.len() {
            1 => of_part(self.blocks),
            _ => self.blocks.par_chunks_mut(part).map(of_part).reduce(|| [0; 2], add),
        }
    }

    /// Leaves in each node that was split the rows that stayed, and returns nodes of those that moved. Only the side
    /// with fewer rows is summed; the other is what remains.
    fn divide(&mut self, nodes: &mut [Node<'a>], [n_stayed, n_moved]: [usize; 2]) -> Vec<Node<'a>> {
        let summed = self.histograms(usize::from(n_moved < n_stayed), nodes.len());
        let moved = |(node, mut histogram): (&mut Node<'a>, Histogram<'a>)| {
            merge(&mut node.histogram.cells, &histogram.cells, true);
            if n_moved >= n_stayed {
                std::mem::swap(&mut node.histogram, &mut histogram);
            }
            node.n_rows = n_stayed;
            Node { histogram, n_rows: n_moved }
        };
        nodes.iter_mut().zip(summed).map(moved).collect()
    }

    /// The blocks of one thread. Sums are exact, so how they are shared changes nothing.
    fn part(&self) -> usize {
        self.blocks.len().div_ceil(rayon::current_num_threads())
    }

    /// The histograms of one side of the last split, for each of the so many nodes that it split.
    fn histograms(&mut self, side: usize, n_nodes: usize) -> Vec<Histogram<'a>> {
        let (layout, shelves, part) = (self.search.layout, self.shelves, self.part());
        let length = self.n_planes * layout.n_bins;
        let of_part = |blocks: &mut [Block]| {
            let mut histograms = Vec::from_iter((0..n_nodes).map(|_| shelves.zeros(length)));
            blocks.iter_mut().for_each(|block| block.add_side(side, layout, &mut histograms));
            histograms
        };
        let add = |mut all: Vec<Histogram<'a>>, parts: Vec<Histogram<'a>>| {
            all.iter_mut().zip(parts).for_each(|(whole, part)| merge(&mut whole.cells, &part.cells, false));
            all
        };
        match self.blocks.len() {
            1 => of_part(self.blocks),
            _ => self.blocks.par_chunks_mut(part).map(of_part).reduce_with(add).expect("there is a block"),
        }
    }
}
