//! The shape of an unpruned Gini tree. The root has depth 0.

use super::view::Intermediate;
use super::{
    Cost, FROM_ONE, Group, MetaFeature, NOT_NEGATIVE, RIVOLLI, Reason, Section, UNIT, View, count, many, one,
    some,
};
use crate::learners::RankedColumn;
use crate::learners::tree::Grower;
use crate::numeric::statistics::{argmax, counts};
use crate::predictors::trees::Node;

const NO_SPLIT: Reason = "the tree has no split";

pub(super) fn register(entries: &mut Vec<MetaFeature>) {
    let mut section = Section::new(entries, Group::ModelBased, RIVOLLI, Cost::Model);
    let splits = |view: &View<'_>| view.get::<Shape>().splits.len() as f64;
    section.add("leaves", FROM_ONE, "The number of leaves", |view| count(view.get::<Shape>().leaves.len()));
    section.add("nodes", NOT_NEGATIVE, "The number of splits", move |view| one(splits(view)));
    section.add("nodes_per_attr", NOT_NEGATIVE, "Splits per encoded column", move |view| {
        one(splits(view) / view.x().n_columns() as f64)
    });
    section.add("nodes_per_inst", UNIT, "Splits per row", move |view| one(splits(view) / view.n_rows()));
    section.add_many("nodes_per_level", FROM_ONE, "The splits at each depth", |view| {
        some(tally(view.get::<Shape>().splits.iter().map(|split| split.depth)), NO_SPLIT)
    });
    section.add_many("nodes_repeated", FROM_ONE, "The splits on each column that has any", |view| {
        some(tally(view.get::<Shape>().splits.iter().map(|split| split.column)), NO_SPLIT)
    });
    section.add_many("tree_depth", NOT_NEGATIVE, "The depth of each node", |view| {
        many(view.get::<Shape>().depths().map(f64::from))
    });
    let each_leaf =
        |view: &View<'_>, value: &dyn Fn(&Leaf) -> f64| many(view.get::<Shape>().leaves.iter().map(value));
    section.add_many("leaves_branch", NOT_NEGATIVE, "The depth d of each leaf", move |view| {
        each_leaf(view, &|leaf| leaf.depth.into())
    });
    section.add_many("leaves_corrob", UNIT, "Each leaf's share of the rows", move |view| {
        each_leaf(view, &|leaf| f64::from(leaf.rows) / view.n_rows())
    });
    section.add_many("tree_shape", (Some(0.0), Some(0.5)), "d / 2^d for each leaf", move |view| {
        each_leaf(view, &|leaf| halved(leaf.depth.into()))
    });
    section.add_many(
        "leaves_homo",
        NOT_NEGATIVE,
        "The number of leaves over each leaf's tree_shape",
        move |view| match splits(view) {
            0.0 => Err(NO_SPLIT),
            splits => each_leaf(view, &|leaf| (splits + 1.0) / halved(leaf.depth.into())),
        },
    );
    section.add_many(
        "tree_imbalance",
        UNIT,
        "z / 2^z for each depth that has leaves, where z is their number / 2^d",
        |view| {
            let leaves = &view.get::<Shape>().leaves;
            let by_depth = (0..).zip(counts(leaves.iter().map(|leaf| leaf.depth), leaves.len()));
            many(
                by_depth
                    .filter(|(_, leaves)| *leaves > 0)
                    .map(|(depth, leaves)| halved(leaves as f64 / 2f64.powi(depth))),
            )
        },
    );
    section.add_many(
        "leaves_per_class",
        UNIT,
        "The share of the leaves that each class has, if it has any",
        |view| {
            let leaves = &view.get::<Shape>().leaves;
            many(
                tally(leaves.iter().map(|leaf| leaf.class))
                    .into_iter()
                    .map(|count| count / leaves.len() as f64),
            )
        },
    );
    section.add_many("var_importance", UNIT, "Each encoded column's share of the fall in impurity", |view| {
        let improvements = &view.get::<Shape>().improvements;
        let total: f64 = improvements.iter().map(|improvement| improvement.max(0.0)).sum();
        some(
            improvements.iter().map(|improvement| improvement.max(0.0) / total),
            "no split lowers the impurity",
        )
    });
    section.source = "Chen et al. (2020), Table 3, which names it without a formula";
    section.add("tree_width", FROM_ONE, "The most nodes at one depth, leaves included", |view| {
        one(tally(view.get::<Shape>().depths()).into_iter().fold(0.0, f64::max))
    });
}

/// z / 2^z
fn halved(times: f64) -> f64 {
    times * (-times).exp2()
}

/// How often each code occurs, for those that do.
fn tally(codes: impl Iterator<Item = u32> + Clone) -> Vec<f64> {
    let n_codes = codes.clone().max().map_or(0, |top| top as usize + 1);
    counts(codes, n_codes).into_iter().filter(|&count| count > 0).map(|count| count as f64).collect()
}

/// The encoded columns, sorted for trees.
impl Intermediate for Vec<RankedColumn> {
    fn compute(view: &View<'_>) -> Self {
        RankedColumn::of_each(view.x())
    }
}

struct Leaf {
    depth: u32,
    rows: u32,
    class: u32,
}

struct Split {
    depth: u32,
    column: u32,
}

struct Shape {
    leaves: Vec<Leaf>,
    splits: Vec<Split>,
    improvements: Vec<f64>,
}

impl Shape {
    fn depths(&self) -> impl Iterator<Item = u32> + Clone {
        self.splits.iter().map(|split| split.depth).chain(self.leaves.iter().map(|leaf| leaf.depth))
    }
}

impl Intermediate for Shape {
    fn compute(view: &View<'_>) -> Self {
        let columns = view.get::<Vec<RankedColumn>>();
        let tree =
            Grower::on_columns(&columns, view.task.labels(), view.task.n_classes()).grow_gini(view.seed);
        let (mut depths, mut leaves, mut splits) = (vec![0; tree.nodes.len()], Vec::new(), Vec::new());
        for (index, node) in tree.nodes.iter().enumerate() {
            let depth = depths[index];
            match *node {
                Node::Split { column, left, .. } => {
                    depths[left as usize..][..2].fill(depth + 1);
                    splits.push(Split { depth, column });
                }
                Node::Leaf(ref leaf) => {
                    let (classes, shares): (Vec<u32>, Vec<f32>) = tree.classes(leaf).iter().copied().unzip();
                    leaves.push(Leaf { depth, rows: leaf.rows, class: classes[argmax(&shares)] });
                }
            }
        }
        Self { leaves, splits, improvements: tree.gains }
    }
}
