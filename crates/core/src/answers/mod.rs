//! The answers to users' questions.

mod alarms;
pub mod benchmark;
pub mod compare;
pub mod fit;
pub mod hardness;
pub mod pipeline;
pub mod ranges;
pub mod recommendation;
mod searching;
pub mod similar;
mod tuned;
