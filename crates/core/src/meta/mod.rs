//! Algorithm selection: what describes a task, what is known of other tasks, and the advice that follows.
//!
//! A task is described by [`beta`], its [`features`] and the descriptors of its columns. Known tasks with the scores of
//! a [`benchmark`] are [`experience`], from which [`selectors`] make a [`recommendation`]. Their trials
//! teach the [`policy`] by which a model's learners are chosen.

pub mod benchmark;
pub mod beta;
pub mod compare;
pub mod dissimilarity;
pub mod experience;
pub mod features;
pub mod hardness;
mod landmarks;
pub mod policy;
pub mod recommendation;
pub mod selectors;
pub mod similar;
