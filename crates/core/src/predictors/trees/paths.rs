//! Follows rows through trees. When a column changes, a row descends again only those trees that test it on the row's path.

use super::Node;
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

/// Follows `x` by scores that begin at `start`. `add(scores, tree, leaf, sign)` adds a leaf's values, or with a sign of −1
/// takes them away.
pub(super) fn by_paths<'a, L>(
    x: &Matrix,
    trees: Vec<&'a [Node<L>]>,
    start: &[f64],
    add: impl Fn(&mut [f64], usize, &L, f64) + 'a,
) -> Option<Box<dyn Follow + 'a>> {
    let n_descents = u32::try_from(trees.len() * x.n_rows()).ok()?;
    let mut sums = Matrix::from_fn(x.n_rows(), start.len(), |_, score| start[score]);
    let mut testing = vec![Vec::new(); x.n_columns()];
    let descend = |descent: u32| {
        let (tree, row) = (descent as usize / x.n_rows(), descent as usize % x.n_rows());
        let leaf = leaf_of(trees[tree], x.row(row), |column| note(&mut testing[column], descent));
        add(sums.row_mut(row), tree, leaf, 1.0);
        leaf
    };
    let leaves = (0..n_descents).map(descend).collect();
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
        let mut descents = Vec::from_iter(changes.iter().flat_map(|own| &self.testing[own.column]).copied());
        descents.sort();
        descents.dedup();
        let mut sums = self.sums.clone();
        for descent in descents {
            let (tree, row) = (descent as usize / x.n_rows(), descent as usize % x.n_rows());
            let (before, after) =
                (self.leaves[descent as usize], leaf_of(self.trees[tree], x.row(row), |_| ()));
            if std::ptr::eq(before, after) {
                continue;
            }
            (self.add)(sums.row_mut(row), tree, before, -1.0);
            (self.add)(sums.row_mut(row), tree, after, 1.0);
            if afterwards == Afterwards::Keep {
                self.leaves[descent as usize] =
                    leaf_of(self.trees[tree], x.row(row), |column| note(&mut self.testing[column], descent));
            }
        }
        if afterwards == Afterwards::Keep {
            self.sums = sums.clone();
        }
        Some(sums)
    }
}
