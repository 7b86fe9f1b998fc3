//! Python's estimators as candidates of a benchmark or a race.

use metakin_api::{Estimator, Estimators, Matrix};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::keywords::Keywords;
use crate::tables::to_array;

/// A `metakin._estimators.Own`, which is called with training rows, their labels and test rows.
struct Own {
    name: String,
    function: Py<PyAny>,
}

impl Estimator for Own {
    fn name(&self) -> &str {
        &self.name
    }

    fn fit_and_predict(
        &self,
        train: &Matrix,
        labels: &[u32],
        test: &Matrix,
    ) -> Result<(Vec<u32>, f64), String> {
        // After Ctrl-C the interpreter may be ending while this thread still runs.
        let outcome = Python::try_attach(|py| {
            let arguments = || {
                Ok::<_, PyErr>((to_array(py, train)?, PyArray1::from_slice(py, labels), to_array(py, test)?))
            };
            let predicted = arguments().and_then(|arguments| self.function.call1(py, arguments)?.extract(py));
            predicted
                .map_err(|error| format!("raised {}", error.to_string().lines().next().unwrap_or_default()))
        });
        outcome.unwrap_or_else(|| Err("Python has ended".to_owned()))
    }
}

/// The keyword `estimators`, which the Python side has made a list of `Own`.
pub(crate) fn take(keywords: &mut Keywords<'_>) -> PyResult<Estimators> {
    let mut estimators = Estimators::default();
    for own in keywords.items("estimators")? {
        estimators.push(Own { name: own.getattr("name")?.extract()?, function: own.unbind() });
    }
    Ok(estimators)
}
