//! The list of shapes.

use serde::{Deserialize, Serialize};

use super::{Predict, bayes, centres, kernel, linear, neighbours, network, trees};

macro_rules! shapes {
    ($($name:ident($type:ty),)+) => {
        /// What fitting ends in. A model file names the variant and its fields, so a new field needs `#[serde(default)]`.
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Shape {
            $($name($type),)+
        }

        $(impl From<$type> for Shape {
            fn from(shape: $type) -> Self {
                Self::$name(shape)
            }
        })+

        impl std::ops::Deref for Shape {
            type Target = dyn Predict;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$name(shape) => shape,)+
                }
            }
        }
    };
}

shapes! {
    BinnedTrees(trees::binned::BinnedTrees),
    PerClassTrees(trees::PerClassTrees),
    VotingTrees(trees::VotingTrees),
    MeanTrees(trees::MeanTrees),
    Stumps(trees::Stumps),
    Linear(linear::Linear),
    Splines(linear::Splines),
    GaussianBayes(bayes::GaussianBayes),
    DiscretisedBayes(bayes::DiscretisedBayes),
    ReluNetwork(network::ReluNetwork),
    SeluNetwork(network::SeluNetwork),
    PeriodicNetwork(network::periodic::PeriodicNetwork),
    SupportVectors(kernel::SupportVectors),
    MaternSum(kernel::MaternSum),
    NearestVotes(neighbours::NearestVotes),
    NearestMeans(neighbours::NearestMeans),
    WeightedVotes(neighbours::WeightedVotes),
    NearCentres(centres::NearCentres),
}
