//! The nodes of every kind of tree, and how rows find their leaves.

use serde::{Deserialize, Serialize};

use crate::numeric::Matrix;
use crate::numeric::graph::{Branch, Trees};

/// A node. The root comes first, and the children of a split stand side by side, after it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(from = "StoredNode<L>", into = "StoredNode<L>", bound(serialize = "L: Clone + Serialize"))]
pub(crate) enum Node<L> {
    /// Rows whose value does not exceed the threshold go left.
    Split {
        column: u32,
        left: u32,
        threshold: f64,
    },
    Leaf(L),
}

/// A node as a model file holds it. A forest has so many that names for their fields would triple its size.
#[derive(Serialize, Deserialize)]
enum StoredNode<L> {
    #[serde(rename = "s")]
    Split(u32, u32, f64),
    #[serde(rename = "l")]
    Leaf(L),
}

impl<L> From<StoredNode<L>> for Node<L> {
    fn from(stored: StoredNode<L>) -> Self {
        match stored {
            StoredNode::Split(column, left, threshold) => Self::Split { column, left, threshold },
            StoredNode::Leaf(leaf) => Self::Leaf(leaf),
        }
    }
}

impl<L> From<Node<L>> for StoredNode<L> {
    fn from(node: Node<L>) -> Self {
        match node {
            Node::Split { column, left, threshold } => Self::Split(column, left, threshold),
            Node::Leaf(leaf) => Self::Leaf(leaf),
        }
    }
}

/// Whether every row of this width reaches a leaf, and every leaf fits.
pub(crate) fn is_tree<L>(nodes: &[Node<L>], width: usize, leaf_fits: impl Fn(&L) -> bool) -> bool {
    let fits = |(index, node): (usize, &Node<L>)| match node {
        &Node::Split { column, left, .. } => {
            (column as usize) < width && (index + 1..nodes.len() - 1).contains(&(left as usize))
        }
        Node::Leaf(leaf) => leaf_fits(leaf),
    };
    !nodes.is_empty() && nodes.iter().enumerate().all(fits)
}

/// Adds a tree to those of a graph. `values` gives a leaf's `(output, value)` pairs.
pub(crate) fn export_tree<L, V: IntoIterator<Item = (usize, f32)>>(
    nodes: &[Node<L>],
    trees: &mut Trees,
    values: impl Fn(&L) -> V,
) {
    for node in nodes {
        match node {
            &Node::Split { column, left, threshold } => trees.branch(Branch {
                column: column as usize,
                threshold,
                children: [left as usize, left as usize + 1],
                missing_goes_first: true,
            }),
            Node::Leaf(leaf) => trees.leaf(values(leaf)),
        }
    }
    trees.end_tree();
}

/// Calls `visit(row, leaf)` for each of these rows, in order.
///
/// One row's steps wait for each other and end at a branch that no predictor can learn, so a block of rows descends
/// together, a level at a time.
#[inline]
pub(crate) fn descend<'a, L>(
    nodes: &'a [Node<L>],
    x: &Matrix,
    mut rows: impl Iterator<Item = usize>,
    mut visit: impl FnMut(usize, &'a L),
) {
    const BLOCK: usize = 64;
    let (values, width) = (x.values(), x.n_columns());
    let mut block = [0; BLOCK];
    loop {
        let n_rows = block.iter_mut().zip(&mut rows).map(|(slot, row)| *slot = row).count();
        // A bit for each row that has not reached a leaf. In a list, each row's place would wait for the last one's step.
        let (mut reached, mut moving) = ([0u32; BLOCK], ((1u128 << n_rows) - 1) as u64);
        while moving != 0 {
            let mut waiting = std::mem::take(&mut moving);
            while waiting != 0 {
                let slot = waiting.trailing_zeros() as usize;
                waiting &= waiting - 1;
                let Node::Split { column, left, threshold } = nodes[reached[slot] as usize] else { continue };
                reached[slot] = left + u32::from(values[block[slot] * width + column as usize] > threshold);
                moving |= u64::from(matches!(nodes[reached[slot] as usize], Node::Split { .. })) << slot;
            }
        }
        for (&row, &node) in block[..n_rows].iter().zip(&reached) {
            let Node::Leaf(leaf) = &nodes[node as usize] else { unreachable!("only leaves stop a row") };
            visit(row, leaf);
        }
        if n_rows < BLOCK {
            return;
        }
    }
}
