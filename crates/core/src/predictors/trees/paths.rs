//! Follows rows through trees. When a column changes, a row descends again only those trees that test it on the row's
//! path.

use super::{Node, descend};
use crate::numeric::Matrix;
use crate::predictors::follow::{Afterwards, Change, Follow};

struct Paths<'a, L, A> {
    trees: Vec<&'a [Node<L>]>,
    add: A,
    sums: Matrix,
    /// The leaf of each *descent*: of every row in the first tree, then in the second, and so on.
    leaves: Vec<&'a L>,
    /// For each column, the descents that test it, and perhaps some that once did.
    testing: Vec<Vec<u32>>,
}

/// Follows `x` by scores that begin at `start`. `add(scores, tree, leaf, sign)` adds a leaf's values, or with a sign of
/// −1 takes them away.
pub(super) fn by_paths<'a, L>(
    x: &Matrix,
    trees: Vec<&'a [Node<L>]>,
    start: &[f64],
    add: impl Fn(&mut [f64], usize, &L, f64) + 'a,
) -> Option<Box<dyn Follow + 'a>> {
    let n_descents = u32::try_from(trees.len() * x.n_rows()).ok()?;
    let mut sums = Matrix::from_fn(x.n_rows(), start.len(), |_, score| start[score]);
    let mut testing = vec![Vec::new(); x.n_columns()];
    let first_leaf = |descent: u32| {
        let (tree, row) = (descent as usize / x.n_rows(), descent as usize % x.n_rows());
        let leaf = leaf_of(trees[tree], x.row(row), |column| note(&mut testing[column], descent));
        add(sums.row_mut(row), tree, leaf, 1.0);
        leaf
    };
    let leaves = (0..n_descents).map(first_leaf).collect();
    Some(Box::new(Paths { trees, add, sums, leaves, testing }))
}

/// The column of each split.
pub(super) fn split_columns<'a, L: 'a>(nodes: impl IntoIterator<Item = &'a Node<L>>) -> Vec<usize> {
    let column =
        |node: &Node<L>| if let Node::Split { column, .. } = node { Some(*column as usize) } else { None };
    nodes.into_iter().filter_map(column).collect()
}

/// The leaf that a row reaches. `tested` hears each column on the way.
fn leaf_of<'a, L>(nodes: &'a [Node<L>], row: &[f64], mut tested: impl FnMut(usize)) -> &'a L {
    let mut place = 0;
    loop {
        match &nodes[place] {
            Node::Leaf(leaf) => return leaf,
            &Node::Split { column, left, threshold } => {
                tested(column as usize);
                place = left as usize + usize::from(row[column as usize] > threshold);
            }
        }
    }
}

fn note(descents: &mut Vec<u32>, descent: u32) {
    if descents.last() != Some(&descent) {
        descents.push(descent);
    }
}

impl<L, A: Fn(&mut [f64], usize, &L, f64)> Follow for Paths<'_, L, A> {
    fn scores(&mut self, x: &Matrix, changes: &[Change], afterwards: Afterwards) -> Option<Matrix> {
        let (n_rows, mut sums, mut descents) = (x.n_rows(), self.sums.clone(), Vec::new());
        for Change { column, before } in changes {
            let differs = Vec::from_iter(x.column(*column).zip(before).map(|(cell, before)| cell != *before));
            descents
                .extend(self.testing[*column].iter().filter(|&&own| differs[(own % n_rows as u32) as usize]));
        }
        descents.sort();
        descents.dedup();
        let mut rest: &[u32] = &descents;
        while let Some(&first) = rest.first() {
            let tree = first as usize / n_rows;
            let (own, later) =
                rest.split_at(rest.partition_point(|&own| (own as usize) < (tree + 1) * n_rows));
            let nodes = self.trees[tree];
            rest = later;
            descend(nodes, x, own.iter().map(|&own| own as usize - tree * n_rows), |row, after| {
                let descent = tree * n_rows + row;
                if std::ptr::eq(self.leaves[descent], after) {
                    return;
                }
                (self.add)(sums.row_mut(row), tree, self.leaves[descent], -1.0);
                (self.add)(sums.row_mut(row), tree, after, 1.0);
                if afterwards == Afterwards::Keep {
                    self.leaves[descent] =
                        leaf_of(nodes, x.row(row), |column| note(&mut self.testing[column], descent as u32));
                }
            });
        }
        if afterwards == Afterwards::Keep {
            self.sums = sums.clone();
        }
        Some(sums)
    }
}
