//! The booster's trees as those of a graph, which compare values and not bins.

use indexmap::IndexSet;

use super::{BinnedTrees, Split};
use crate::numeric::graph::{Branch, Tensor, Trees};

/// A split that parts a run of bins from those on both sides, such as one level of a category: its column, and the
/// bits of the two cuts. A graph's trees cannot do that, so each gets a column that says whether a value is inside.
type Interval = (usize, [u64; 2]);

enum Node {
    Branch(Branch),
    /// Its number among the tree's leaves.
    Leaf(usize),
}

impl BinnedTrees {
    pub(super) fn exported_scores<'g>(&self, x: Tensor<'g>) -> Tensor<'g> {
        let (n_outputs, mut trees, mut intervals) = (self.baselines.len(), Trees::default(), IndexSet::new());
        for tree in &self.trees {
            let (mut nodes, mut node_of_leaf) = (vec![Node::Leaf(0)], vec![0]);
            for &split in &tree.splits {
                let branch = self.branch(split, &mut intervals);
                for leaf in
                    split.leaf.map_or(0..node_of_leaf.len(), |leaf| leaf.into()..usize::from(leaf) + 1)
                {
                    let children = branch.children.map(|moves| nodes.len() + moves);
                    nodes[node_of_leaf[leaf]] = Node::Branch(Branch { children, ..branch });
                    node_of_leaf[leaf] = nodes.len();
                    nodes.extend([Node::Leaf(leaf), Node::Leaf(node_of_leaf.len())]);
                    node_of_leaf.push(nodes.len() - 1);
                }
            }
            for node in nodes {
                match node {
                    Node::Branch(branch) => trees.branch(branch),
                    Node::Leaf(leaf) => {
                        trees.leaf(
                            tree.values[leaf..].iter().step_by(node_of_leaf.len()).copied().enumerate(),
                        );
                    }
                }
            }
            trees.end_tree();
        }
        let graph = x.graph;
        let mut inputs = vec![x.columns(self.columns.iter().map(|&(column, _)| column))];
        if !intervals.is_empty() {
            let values = inputs[0].columns(intervals.iter().map(|&(column, _)| column));
            let cuts = |end: usize| graph.vector(intervals.iter().map(|(_, cuts)| f64::from_bits(cuts[end])));
            let is_inside = values.with("Greater", cuts(0)).with("And", values.with("LessOrEqual", cuts(1)));
            inputs.push(values.map("IsNaN").choose(values, is_inside.doubles()));
        }
        let x = if self.columns.is_empty() { x } else { graph.join(&inputs) };
        trees.sums(x, n_outputs) + graph.vector(self.baselines.iter().map(|&baseline| baseline.into()))
    }

    /// A split as a branch, whose children are 0 for the rows that stay and 1 for those that move.
    fn branch(&self, split: Split, intervals: &mut IndexSet<Interval>) -> Branch {
        let column = split.column as usize;
        let (cuts, moves) = (&self.columns[column].1, |bin: u8| split.moves(bin));
        let mut changes =
            cuts.uppers().iter().zip(1..=u8::MAX).filter(|&(_, bin)| moves(bin) != moves(bin + 1));
        let (column, threshold) = match (changes.next(), changes.next()) {
            (Some((low, _)), Some((high, _))) => {
                (self.columns.len() + intervals.insert_full((column, [low.to_bits(), high.to_bits()])).0, 0.5)
            }
            (change, _) => (column, change.map_or(f64::MAX, |(&upper, _)| upper)),
        };
        let first = usize::from(moves(1));
        Branch {
            column,
            threshold,
            children: [first, 1 - first],
            missing_goes_first: moves(cuts.of_missing()) == moves(1),
        }
    }
}
