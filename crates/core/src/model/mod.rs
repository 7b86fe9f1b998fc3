//! The fitted model: how it is chosen, what it computes, and what it rests on.

pub mod blend;
mod contributions;
pub mod explanation;
mod extrapolation;
pub mod fit;
pub mod intervals;
pub mod naming;
mod pipeline;
pub mod terms;
pub mod training_summary;
mod variation;
