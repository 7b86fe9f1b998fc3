//! The short paths by which programs name this crate's items. Code inside the crate names the layer instead.

pub use crate::answers::{benchmark, hardness, recommendation};
pub use crate::base::{Error, Result, Runtime};
pub use crate::data::{Imputation, Preparation, Prepared, Scale, Table, Task, TaskKind, table};
pub use crate::experience::{Experience, Settings};
pub use crate::features::beta;
pub use crate::features::dissimilarity::Matching;
pub use crate::learners::Portfolio;
pub use crate::measures::Measure;
pub use crate::numeric::Matrix;
pub use crate::selectors::{Selector, evaluation};
pub use crate::validation::TTest;

/// The dissimilarity of Raynaut et al., and the answers that rest on it.
pub mod dissimilarity {
    pub use crate::answers::compare::{Comparison, Pair, compare};
    pub use crate::answers::similar::{Neighbour, Search, Similar};
    pub use crate::features::dissimilarity::{DESCRIPTORS, Descriptors, describe_columns};
    pub use crate::selectors::goodness::{
        Bound, Distance, DistanceGoodness, Goodness, LearnerGoodness, goodness,
    };
}
