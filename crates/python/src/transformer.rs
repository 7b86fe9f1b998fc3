//! The reading and encoding behind `metakin.sklearn.Preparer`.

use metakin_api::Error;
use metakin_api::transformer::{self, NAME, TransformerSettings};
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::call::with_notes;
use crate::errors::raise;
use crate::tables::{select, to_array};

#[pyclass(frozen, module = "metakin._native")]
pub(crate) struct Transformer(transformer::Transformer);

#[pymethods]
impl Transformer {
    /// The transformer of this [`state`](Self::state). It is how one is unpickled.
    #[new]
    fn new(state: &Bound<'_, PyAny>) -> PyResult<Self> {
        transformer::Transformer::restore(pythonize::depythonize(state)?).map(Self).map_err(raise)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>,)> {
        Ok((self.state(py)?,))
    }

    /// Its schema and its encoder, as dictionaries.
    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &self.0.state())?)
    }

    #[staticmethod]
    fn fit(settings: &Bound<'_, PyAny>, frame: &Bound<'_, PyAny>) -> PyResult<Self> {
        let settings: TransformerSettings = pythonize::depythonize(settings)
            .map_err(|error| raise(Error::Usage(format!("invalid settings of the Preparer: {error}"))))?;
        let sheet = select(frame, &settings.schema(), NAME, false)?;
        frame.py().detach(|| settings.fit(sheet)).map(Self).map_err(raise)
    }

    /// The rows as numbers, and the notes.
    fn transform<'py>(
        &self,
        frame: &Bound<'py, PyAny>,
    ) -> PyResult<(Bound<'py, PyArray2<f64>>, Vec<String>)> {
        let (py, sheet) = (frame.py(), select(frame, self.0.schema(), NAME, true)?);
        let (rows, notes) =
            py.detach(|| with_notes(|listener| self.0.transform(sheet, listener))).map_err(raise)?;
        Ok((to_array(py, &rows)?, notes))
    }

    fn names(&self) -> Vec<String> {
        self.0.names()
    }
}
