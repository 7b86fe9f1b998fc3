//! `metakin._native`: what the Python package needs from Rust.
//!
//! Each function of `commands`, `model` and `knowledge` turns keywords into a request of `metakin_api`, so Python
//! and the command give the same numbers and messages by one code path. Learning has an interface of its own, since
//! Python decides where its jobs run.

mod call;
mod cells;
mod cluster;
mod columns;
mod commands;
mod errors;
mod estimators;
mod keywords;
mod knowledge;
mod learning;
mod model;
mod reading;
mod records;
mod scorer;
mod supervise;
mod tables;
mod transformer;

use pyo3::prelude::*;

/// Runs the command, and returns its exit status.
#[pyfunction]
fn run(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| metakin_cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::cluster::{Folds, learn_share};
    #[pymodule_export]
    use super::commands::{
        benchmark, compare, describe, evaluate, hardness, inspect, recommend, report, similar,
    };
    #[pymodule_export]
    use super::knowledge::{export_results, import_results, list_knowledge, merge_knowledge, remove_tables};
    #[pymodule_export]
    use super::learning::{Plan, compute, compute_own, failure};
    #[pymodule_export]
    use super::model::{Model, fit};
    #[pymodule_export]
    use super::run;
    #[pymodule_export]
    use super::transformer::Transformer;

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python names it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
