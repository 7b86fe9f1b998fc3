//! `evaluate --portfolio tuned`: how good each way of choosing the learners is.

use serde::Serialize;

pub use metakin_core::meta::policy::{Comparison, ForecastCheck, OrderResult};

use crate::tabular::{Rows, Tabular, to_rows};

/// Each order's results on held-out families.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The results.
    #[serde(flatten)]
    pub comparison: Comparison,
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.comparison.orders)
    }
}
