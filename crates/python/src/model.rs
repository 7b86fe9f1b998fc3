//! `fit`, and the model behind `metakin.Model`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::cluster::Cluster;
use crate::records;
use metakin_api as api;
use metakin_api::predict::Predictions;
use metakin_api::{Destination, Error, Input, Matrix, Runtime, Sheet};
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::call::{Call, Reply, with_notes};

use crate::errors::raise;
use crate::keywords::text;
use crate::reading::{OF_FIT, Reading};
use crate::scorer::OwnMeasure;
use crate::tables::{Table, select, to_array};

/// What messages call rows in memory.
const NAME: &str = "<data>";

/// Up to this many rows are predicted on one thread, without watching for signals: they take less time than that.
const FEW_ROWS: usize = 64;

/// The reply, the model, for each class the first row that has it, and any out-of-fold predictions with their rows.
type Fitted<'py> = (Bound<'py, PyAny>, Model, Vec<usize>, Option<(Vec<usize>, Predicted<'py>)>);

#[pyfunction]
pub(crate) fn fit<'py>(table: Table<'py>, mut call: Call<'py>) -> PyResult<Fitted<'py>> {
    let (input, measure) = call.validated_input_with(table, OF_FIT)?;
    let (mut request, keywords) = (api::fit::Request::new(input), &mut call.keywords);
    (request.learner, request.seed) = (keywords.optional("learner")?, call.seed);
    (request.effort, request.time_limit) = (keywords.optional("effort")?, keywords.optional("time_limit")?);
    (request.measure, request.exportable) = (measure, keywords.switch("exportable")?);
    request.keep_rows = keywords.switch("keep_rows")?;
    (request.threshold, request.miss_cost) =
        (keywords.optional("threshold")?, keywords.optional("miss_cost")?);
    (request.recall, request.precision) = (keywords.optional("recall")?, keywords.optional("precision")?);
    (request.quantile, request.predictions) = (keywords.optional("quantile")?, keywords.path("predictions")?);
    request.keep_predictions = keywords.switch("keep_predictions")?;
    request.scorer = keywords.take("scorer")?.map(OwnMeasure::of).transpose()?.map(|own| Arc::new(own) as _);
    (request.max_rows, request.max_size) = (keywords.optional("max_rows")?, keywords.optional("max_size")?);
    request.max_predict_time = keywords.optional("max_predict_time")?;
    request.executor = keywords.take("executor")?.map(Cluster::of).transpose()?.map(|own| own as _);
    request.partitions = keywords.take("partitions")?.map(Cluster::of).transpose()?.map(|own| own as _);
    (request.knowledge, request.portfolio) = (keywords.path("knowledge")?, keywords.optional("portfolio")?);
    if let Some(output) = keywords.path("output")? {
        // Python writes the file once the labels have their types. A path that would fail is refused now.
        let inputs = Vec::from_iter(request.input.path().into_iter().chain(request.knowledge.as_deref()));
        Destination::new(&output, &inputs).and_then(Destination::check).map_err(raise)?;
    }
    let (reply, (model, first_rows, held_out)) = call.reply_beside(|listener| {
        let answer = request.run(listener)?;
        Ok((Reply::of(&answer), (answer.model, answer.first_rows, answer.predictions)))
    })?;
    let with_rows = |own: Predictions| {
        let rows = (0..own.probabilities.n_rows()).map(|row| own.row_number(row)).collect();
        Ok::<_, PyErr>((rows, Predicted::of(reply.py(), &own, Vec::new())?))
    };
    let held_out = held_out.map(with_rows).transpose()?;
    Ok((reply, Model(model), first_rows, held_out))
}

/// A `metakin._model._Predicted`.
#[derive(IntoPyObject)]
pub(crate) struct Predicted<'py>(
    /// The probabilities; or each row's prediction, low and high, with dates as seconds since 1970.
    Bound<'py, PyArray2<f64>>,
    /// The position of each row's class.
    Bound<'py, PyArray1<usize>>,
    /// The notes.
    Vec<String>,
    /// For each row, the names of the columns that moved it most, with their effects.
    Vec<Vec<(String, f64)>>,
    /// The names of the base and the contributions, with their values.
    Option<(Vec<String>, Bound<'py, PyArray2<f64>>)>,
);

impl<'py> Predicted<'py> {
    fn of(py: Python<'py>, predictions: &Predictions, notes: Vec<String>) -> PyResult<Self> {
        let numbers = predictions.numbers.iter().enumerate().flat_map(|(row, own)| {
            predictions
                .moments(row)
                .map_or([own.prediction, own.low, own.high], |all| all.map(|own| own as f64))
        });
        let numbers = predictions
            .classes
            .is_empty()
            .then(|| Matrix::new(predictions.numbers.len(), 3, numbers.collect()));
        let reasons = |row: usize| {
            predictions.reasons_of(row).map(|(column, effect)| (column.to_owned(), effect)).collect()
        };
        let contributions = predictions.contributions.as_ref().map(|all| to_array(py, all)).transpose()?;
        Ok(Self(
            to_array(py, numbers.as_ref().unwrap_or(&predictions.probabilities))?,
            PyArray1::from_iter(py, predictions.choices()),
            notes,
            (0..predictions.reasons.len()).map(reasons).collect(),
            contributions.map(|all| (predictions.contribution_names().collect(), all)),
        ))
    }
}

#[pyclass(frozen, module = "metakin._native")]
pub(crate) struct Model(api::Model);

#[pymethods]
impl Model {
    /// The model that these bytes hold. It is how a model is unpickled.
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        let model = py.detach(|| api::Model::from_bytes(bytes));
        model.map(Self).map_err(|problem| raise(Error::Model { path: "<pickle>".into(), problem }))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &py.detach(|| self.0.to_bytes())),)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| api::Model::load(&path)).map(Self).map_err(raise)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(&path)).map_err(raise)
    }

    /// The reply of `inspect`.
    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, &Reply::of(&self.0.describe()))?)
    }

    fn with_labels(&self, labels: Vec<String>, of_type: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.0.with_labels(&labels, pythonize::depythonize(of_type)?).map(Self).map_err(raise)
    }

    /// The prediction of a dict of plain values under the columns' exact names; `None` for any other dict.
    fn predict_record<'py>(&self, record: &Bound<'py, PyDict>) -> PyResult<Option<Predicted<'py>>> {
        let (py, schema) = (record.py(), self.0.schema());
        let Some(values) = records::values(record, schema) else { return Ok(None) };
        let Some(cells) = values.iter().map(records::cell).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let named = schema.features.iter().map(|feature| &*feature.name).zip(cells);
        let work = || with_notes(|listener| self.0.predict_record(named, listener));
        // Threads of rayon's global pool would outlive the call, and a process that forks afterwards would hang.
        let found = py.detach(|| if self.0.may_use_threads() { Runtime::new(1).run(work)? } else { work() });
        let (predictions, notes) = found.map_err(raise)?;
        Predicted::of(py, &predictions, notes).map(Some)
    }

    /// The predictions of a file's or a frame's rows.
    fn predict<'py>(&self, table: Table<'py>, mut call: Call<'py>) -> PyResult<Predicted<'py>> {
        let (py, options) = (call.py(), Reading::of_cells(&mut call.keywords)?);
        let (input, is_few) = match table {
            Table::File(path) => (Input::file(path), false),
            Table::Memory(frame, _) => {
                let sheet: Sheet = select(&frame, self.0.schema(), NAME, true)?;
                let is_few = sheet.n_rows() <= FEW_ROWS;
                (Input::sheet(NAME, sheet), is_few)
            }
        };
        let mut request = api::predict::Request::new(self.0.clone(), input.with_options(options));
        (request.level, request.reasons) =
            (call.keywords.optional("level")?, call.keywords.optional("reasons")?);
        (request.threshold, request.contributions) =
            (call.keywords.optional("threshold")?, call.keywords.switch("contributions")?);
        request.positive = call.keywords.take("positive")?.as_ref().map(text).transpose()?;
        let work = || with_notes(|listener| request.run(listener));
        let (predictions, notes) = if is_few {
            call.keywords.finish()?;
            py.detach(|| Runtime::new(1).run(work)).map_err(raise)?.map_err(raise)?
        } else {
            call.run(work)?
        };
        Predicted::of(py, &predictions, notes)
    }

    /// The reply of `explain`, and its page.
    fn explain<'py>(&self, table: Table<'py>, mut call: Call<'py>) -> PyResult<(Bound<'py, PyAny>, String)> {
        let (mut settings, keywords) = (api::explain::Settings::default(), &mut call.keywords);
        (settings.target, settings.weight_by) =
            (keywords.optional("target")?, keywords.optional("weight_by")?);
        settings.positive = keywords.take("positive")?.as_ref().map(text).transpose()?;
        (settings.measure, settings.repeats) = (keywords.optional("measure")?, keywords.optional("repeats")?);
        (settings.max_rows, settings.seed) = (keywords.optional("max_rows")?, call.seed);
        (settings.miss_cost, settings.by) = (keywords.optional("miss_cost")?, keywords.optional("by")?);
        let (output, options) = (keywords.path("output")?, Reading::of_cells(keywords)?);
        if let (Table::Memory(frame, _), Some(name), None) =
            (&table, self.0.weight_column(), &settings.weight_by)
        {
            let labels: Vec<String> = frame.getattr("labels")?.extract()?;
            settings.weight_by = labels.into_iter().find(|label| label == name);
        }
        let mut schema = settings.schema(&self.0);
        if let Some(name) =
            settings.by.as_ref().filter(|&name| schema.features.iter().all(|own| own.name != *name))
        {
            schema = schema.with_numbers(name);
        }
        let input = match table {
            Table::File(path) => Input::file(path),
            Table::Memory(frame, None) => Input::sheet(NAME, select(&frame, &schema, NAME, true)?),
            Table::Memory(frame, Some(labels)) => {
                let target = schema.features.remove(self.0.schema().features.len());
                schema.columns.clone_from(&self.0.schema().columns);
                schema.target_position = self.0.schema().target_position;
                let mut sheet = select(&frame, &schema, NAME, true)?;
                sheet.push_target(labels.named(&target.name).into_cells(!target.levels.is_empty()));
                Input::sheet(NAME, sheet)
            }
        };
        let destination = output.map(|path| Destination::new(&path, input.path().as_slice())?.check());
        let destination = destination.transpose().map_err(raise)?;
        let mut request = api::explain::Request::new(self.0.clone(), input.with_options(options));
        request.settings = settings;
        call.reply_beside(move |listener| {
            let answer = request.run(listener)?;
            let page = metakin_cli::page::render_model(&answer);
            destination.map_or(Ok(()), |destination| destination.write(page.as_bytes()))?;
            Ok((Reply::of(&answer), page))
        })
    }

    /// The reply of `export`, and the content of the file.
    fn export<'py>(&self, mut call: Call<'py>) -> PyResult<(Bound<'py, PyAny>, Vec<u8>)> {
        let mut request = api::export::Request::new(self.0.clone());
        (request.output, request.level) = (call.keywords.path("output")?, call.keywords.optional("level")?);
        request.threshold = call.keywords.optional("threshold")?;
        request.positive = call.keywords.take("positive")?.as_ref().map(text).transpose()?;
        call.reply_beside(|_| request.run().map(|answer| (Reply::of(&answer), answer.onnx)))
    }
}
