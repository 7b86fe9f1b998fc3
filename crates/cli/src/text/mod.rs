//! Answers as the text that a person reads.

mod benchmark;
pub(crate) mod demands;
mod describe;
mod evaluate;
pub(crate) mod explain;
mod export;
mod fit;
pub(crate) mod hardness;
pub(crate) mod inspect;
mod knowledge;
pub(crate) mod listed;
mod model;
pub(crate) mod pieces;
pub(crate) mod recommend;
mod rendering;
mod report;
mod similarity;
pub(crate) mod terms;

pub use recommend::verdict;
pub use rendering::{Text, render};
pub use report::Written;
