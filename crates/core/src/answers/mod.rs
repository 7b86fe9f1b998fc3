//! The answers to users' questions.

mod alarms;
pub mod benchmark;
pub mod compare;
pub mod drift;
pub mod explanation;
pub mod fit;
pub mod hardness;
pub mod oddities;
pub mod pipeline;
mod probe;
pub mod ranges;
pub mod recommendation;
mod searching;
pub mod similar;
pub mod training_summary;
mod tuned;
