//! The answers to users' questions.

pub mod benchmark;
pub mod compare;
pub mod hardness;
pub mod recommendation;
pub mod similar;
