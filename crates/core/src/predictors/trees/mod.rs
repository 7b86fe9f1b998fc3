//! Ensembles of trees. Those of the booster compare bins, and all others numbers.

pub(crate) mod binned;
mod descent;
mod paths;
mod stumps;
mod sums;
mod voting;

pub(crate) use descent::{Node, descend};
use descent::{export_tree, is_tree};
pub(crate) use stumps::{Stump, Stumps};
pub(crate) use sums::{MeanTrees, PerClassTrees};
pub(crate) use voting::{Leaf, Tree, VotingTrees};
