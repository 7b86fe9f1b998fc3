//! Trees whose leaves add to some outputs.

use super::proto::Attribute;
use super::{ML, Tensor, doubles};

/// A split. Nodes are named by their positions in their tree.
#[derive(Clone, Copy, Default)]
pub(crate) struct Branch {
    pub column: usize,
    pub threshold: f64,
    /// Where values up to the threshold go, and where greater ones go.
    pub children: [usize; 2],
    /// Whether NaN goes to the first of those.
    pub missing_goes_first: bool,
}

/// The attributes of a `TreeEnsembleRegressor`. Nodes are added tree by tree, in the order of their positions.
#[derive(Default)]
pub(crate) struct Trees {
    /// For each node: its tree and position, and its split unless it is a leaf.
    nodes: Vec<([usize; 2], Option<Branch>)>,
    /// For each value of a leaf: the leaf's tree and position, the output, and the value.
    values: Vec<([usize; 2], usize, f32)>,
    next: [usize; 2],
}

impl Trees {
    pub(crate) fn branch(&mut self, branch: Branch) {
        self.nodes.push((self.next, Some(branch)));
        self.next[1] += 1;
    }

    /// A leaf with these `(output, value)` pairs.
    pub(crate) fn leaf(&mut self, values: impl IntoIterator<Item = (usize, f32)>) {
        self.values.extend(values.into_iter().map(|(output, value)| (self.next, output, value)));
        self.nodes.push((self.next, None));
        self.next[1] += 1;
    }

    pub(crate) fn end_tree(&mut self) {
        self.next = [self.next[0] + 1, 0];
    }

    /// For each row, the sums of its leaves. They are compared and summed in doubles, and then rounded to `f32`.
    pub(crate) fn sums(self, x: Tensor<'_>, n_outputs: usize) -> Tensor<'_> {
        if self.values.is_empty() {
            return x.repeat(&vec![0.0; n_outputs]);
        }
        let ints = |name, values: &mut dyn Iterator<Item = usize>| {
            Attribute::ints(name, values.map(|value| value as i64).collect())
        };
        let branches = || self.nodes.iter().map(|(_, branch)| branch.unwrap_or_default());
        let modes = self.nodes.iter().map(|node| if node.1.is_some() { "BRANCH_LEQ" } else { "LEAF" });
        let thresholds = doubles(&[self.nodes.len()], branches().map(|branch| branch.threshold).collect());
        let attributes = vec![
            Attribute::int("n_targets", n_outputs as i64),
            ints("nodes_treeids", &mut self.nodes.iter().map(|(place, _)| place[0])),
            ints("nodes_nodeids", &mut self.nodes.iter().map(|(place, _)| place[1])),
            Attribute::strings("nodes_modes", modes.map(str::to_owned).collect()),
            ints("nodes_featureids", &mut branches().map(|branch| branch.column)),
            Attribute::tensor("nodes_values_as_tensor", thresholds),
            ints("nodes_truenodeids", &mut branches().map(|branch| branch.children[0])),
            ints("nodes_falsenodeids", &mut branches().map(|branch| branch.children[1])),
            ints(
                "nodes_missing_value_tracks_true",
                &mut branches().map(|branch| branch.missing_goes_first.into()),
            ),
            ints("target_treeids", &mut self.values.iter().map(|(place, ..)| place[0])),
            ints("target_nodeids", &mut self.values.iter().map(|(place, ..)| place[1])),
            ints("target_ids", &mut self.values.iter().map(|value| value.1)),
            Attribute::floats("target_weights", self.values.iter().map(|value| value.2).collect()),
        ];
        let [sums] = x.graph.node((ML, "TreeEnsembleRegressor"), &[x], attributes);
        sums.doubles()
    }
}
