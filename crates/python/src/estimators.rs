//! Python's estimators as candidates of a benchmark or a race.

use metakin_api::{Estimates, Estimator, Estimators, FoldRows, Matrix};
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::keywords::Keywords;
use crate::tables::to_array;

/// A `metakin._estimators.Own`, which is called with the parts of a fold.
pub(crate) struct Own {
    name: String,
    function: Py<PyAny>,
}

impl Own {
    pub(crate) fn of(own: Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self { name: own.getattr("name")?.extract()?, function: own.unbind() })
    }

    fn call(&self, py: Python<'_>, rows: FoldRows<'_>) -> PyResult<Estimates> {
        let FoldRows { train, labels, numbers, weights, test, wants_probabilities, .. } = rows;
        let weights = weights.map(|weights| PyArray1::from_slice(py, weights));
        let mut estimates = Estimates::default();
        if let Some(numbers) = numbers {
            let arguments =
                (to_array(py, train)?, PyArray1::from_slice(py, numbers), weights, to_array(py, test)?);
            (estimates.numbers, estimates.fit_seconds) =
                self.function.bind(py).call_method1("regress", arguments)?.extract()?;
            return Ok(estimates);
        }
        let labels = PyArray1::from_slice(py, labels);
        let given = self.function.bind(py).call1((
            to_array(py, train)?,
            labels,
            weights,
            to_array(py, test)?,
            wants_probabilities,
        ))?;
        let (labels, probabilities, seconds): (_, Option<PyReadonlyArray2<'_, f64>>, _) = given.extract()?;
        (estimates.labels, estimates.fit_seconds) = (labels, seconds);
        estimates.probabilities = probabilities.map(|array| {
            let array = array.as_array();
            Matrix::from_fn(array.nrows(), array.ncols(), |row, class| array[[row, class]])
        });
        Ok(estimates)
    }
}

impl Estimator for Own {
    fn name(&self) -> &str {
        &self.name
    }

    fn fit_and_predict(&self, rows: FoldRows<'_>) -> Result<Estimates, String> {
        const MAX_LETTERS: usize = 240;
        let first_line = |error: PyErr| {
            String::from_iter(
                error.to_string().chars().take_while(|&letter| letter != '\n').take(MAX_LETTERS),
            )
        };
        // After Ctrl-C the interpreter may be ending while this thread still runs.
        let outcome = Python::try_attach(|py| {
            self.call(py, rows).map_err(|error| format!("raised {}", first_line(error)))
        });
        outcome.unwrap_or_else(|| Err("Python has ended".to_owned()))
    }
}

/// The keyword `estimators`, which the Python side has made a list of `Own`.
pub(crate) fn take(keywords: &mut Keywords<'_>) -> PyResult<Estimators> {
    let mut estimators = Estimators::default();
    for own in keywords.items("estimators")? {
        estimators.push(Own::of(own)?);
    }
    Ok(estimators)
}
