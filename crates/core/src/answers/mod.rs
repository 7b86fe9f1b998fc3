//! The answers to users' questions.

mod alarms;
pub mod benchmark;
pub mod blend;
pub mod compare;
pub mod drift;
pub mod explanation;
pub mod fit;
pub mod hardness;
pub mod new_rows;
pub mod oddities;
mod pipeline;
mod probe;
pub mod ranges;
pub mod recommendation;
mod searching;
pub mod similar;
mod structure;
pub mod training_summary;
mod tuned;
