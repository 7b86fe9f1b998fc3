//! A fit on a cluster: the calls into the Python objects that run its jobs, and the jobs themselves.

use std::sync::Arc;

use metakin_api::fit::{self, Executor, Partitions};

use numpy::PyReadonlyArray1;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::errors::raise;
use crate::reading::Reading;
use crate::supervise::supervised;
use crate::tables::Table;

type Results = Result<Option<Vec<Vec<u8>>>, String>;

/// A `metakin._workers.Workers` or a `metakin._partitions.Partitions`. Each keeps the exception that ends a fit.
#[derive(Debug)]
pub(crate) struct Cluster {
    object: Py<PyAny>,
    /// The rows of a table in partitions, and of a share.
    size: (usize, usize),
}

impl Cluster {
    pub(crate) fn of(object: Bound<'_, PyAny>) -> PyResult<Arc<Self>> {
        let size = object.getattr_opt("size")?.map(|own| own.extract()).transpose()?.unwrap_or_default();
        Ok(Arc::new(Self { object: object.unbind(), size }))
    }

    fn call(&self, method: &str, arguments: impl for<'py> PyCallArgs<'py>) -> Results {
        let call = |py: Python<'_>| {
            let object = self.object.bind(py);
            let found = object
                .call_method1(method, arguments)
                .and_then(|own| own.extract::<Option<Vec<Bound<'_, PyBytes>>>>());
            found.map(|all| all.map(|all| all.iter().map(|own| own.as_bytes().to_vec()).collect())).map_err(
                |error| {
                    let message = error.to_string();
                    object.setattr("error", error).map_or_else(|own| own.to_string(), |()| message)
                },
            )
        };
        // After Ctrl-C the interpreter may be ending while this thread still runs.
        Python::try_attach(call).unwrap_or_else(|| Err("Python has ended".to_owned()))
    }
}

impl Executor for Cluster {
    fn share(&self, folds: Vec<u8>) -> Result<(), String> {
        self.call("share", (folds,)).map(drop)
    }

    fn poll(&self, jobs: &[Vec<u8>], n_wanted: usize, seconds: Option<f64>) -> Results {
        self.call("poll", (jobs.to_vec(), n_wanted, seconds))
    }
}

impl Partitions for Cluster {
    fn size(&self) -> (usize, usize) {
        self.size
    }

    fn start(&self, lesson: Vec<u8>, held_out: &[usize], alike: &[Vec<usize>]) -> Result<(), String> {
        self.call("start", (lesson, held_out.to_vec(), alike.to_vec())).map(drop)
    }

    fn poll(&self) -> Results {
        self.call("poll", ())
    }
}

/// A table with its folds, as a worker holds it. It pickles.
#[pyclass(frozen, module = "metakin._native")]
pub(crate) struct Folds(Arc<fit::Folds>);

#[pymethods]
impl Folds {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| fit::Folds::from_bytes(bytes)).map(|own| Self(Arc::new(own))).map_err(raise)
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Vec<u8>,) {
        (py.detach(|| self.0.to_bytes()),)
    }

    fn fit(&self, py: Python<'_>, job: Vec<u8>, seconds: Option<f64>, threads: usize) -> PyResult<Vec<u8>> {
        let folds = self.0.clone();
        supervised(py, threads, None, move || folds.fit(&job, seconds))
    }
}

/// The result of a lesson on the share of this number.
#[pyfunction]
pub(crate) fn learn_share(
    py: Python<'_>,
    lesson: Vec<u8>,
    rows: Table<'_>,
    positions: PyReadonlyArray1<'_, usize>,
    number: usize,
    threads: usize,
) -> PyResult<Vec<u8>> {
    let ((rows, _), positions) =
        (rows.into_input("<data>", &Reading::default())?, positions.as_array().to_vec());
    supervised(py, threads, None, move || fit::learn_share(&lesson, rows, positions, number))
}
