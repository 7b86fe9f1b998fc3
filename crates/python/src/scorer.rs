//! A Python function or scorer as the measure by which members are chosen.

use metakin_api::fit::{ScoredRows, Scorer};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::tables::to_array;

/// A `metakin._scorer.OwnMeasure`.
pub(crate) struct OwnMeasure {
    name: String,
    function: Py<PyAny>,
}

impl OwnMeasure {
    pub(crate) fn of(own: Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self { name: own.getattr("name")?.extract()?, function: own.unbind() })
    }

    fn call(&self, py: Python<'_>, scored: ScoredRows<'_>) -> PyResult<f64> {
        let array = |values: &[f64]| PyArray1::from_slice(py, values);
        let probabilities = scored.probabilities.map(|own| to_array(py, own)).transpose()?;
        let about = (scored.target, scored.classes.to_vec(), PyArray1::from_slice(py, scored.rows));
        let arguments =
            (about, array(scored.truth), array(scored.predicted), probabilities, scored.weights.map(array));
        self.function.bind(py).call1(arguments)?.extract()
    }
}

impl Scorer for OwnMeasure {
    fn name(&self) -> &str {
        &self.name
    }

    fn score(&self, rows: ScoredRows<'_>) -> Result<f64, String> {
        // After Ctrl-C the interpreter may be ending while this thread still runs.
        let outcome = Python::try_attach(|py| self.call(py, rows).map_err(|error| error.to_string()));
        outcome.unwrap_or_else(|| Err("Python has ended".to_owned()))
    }
}
