//! Learning across processes: the caller plans and stores, and any process computes.
//!
//! A task, an *order* for one of its results, and the *record* that comes back are all sent as bytes.

use std::path::PathBuf;

use metakin_api::learn::plan::{self, CrossValidation, Learning, OwnPortfolio, Record, Task, Work};
use metakin_api::learn::{self, DEFAULT_AUGMENT, Request};
use metakin_api::{Error, ErrorKind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::call::Call;
use crate::errors::raise;
use crate::estimators::Own;
use crate::reading::Reading;
use crate::supervise::supervised;
use crate::tables::Table;

fn pack(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), value)).expect("these types all serialise")
}

fn unpack<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    match postcard::from_bytes::<(&str, T)>(bytes) {
        Ok((env!("CARGO_PKG_VERSION"), value)) => Ok(value),
        _ => Err(PyValueError::new_err("the caller and its workers must run the same version of metakin")),
    }
}

/// What a knowledge base lacks, the costliest tables first.
#[pyclass(frozen, module = "metakin._native")]
pub(crate) struct Plan {
    plan: plan::Plan,
    /// The threads that were asked for; 0 if none were.
    #[pyo3(get)]
    threads: usize,
}

/// The request of `metakin.learn`, as yet without its tables.
fn request(call: &mut Call<'_>, reading: &Reading) -> PyResult<Request> {
    let keywords = &mut call.keywords;
    let knowledge = keywords.path("knowledge")?.ok_or_else(|| raise(Error::required("knowledge")))?;
    let (mut request, portfolios) = (Request::new(Vec::new(), knowledge), keywords.list("portfolio")?);
    if !portfolios.is_empty() {
        request.portfolios = portfolios;
    }
    (request.folds, request.repeats) = (keywords.optional("folds")?, keywords.optional("repeats")?);
    keywords.set("max_rows", &mut request.max_rows)?;
    keywords.set("scale", &mut request.scale)?;
    request.augment = keywords.optional_or_true("augment", DEFAULT_AUGMENT)?;
    request.derive = keywords.optional("derive")?;
    (request.imputation, request.seed) = (reading.options.preparation.imputation, call.seed);
    Ok(request)
}

#[pymethods]
impl Plan {
    /// Plans learning from a folder or manifest, and from `tables`, each with its name and family.
    ///
    /// `own` replaces the built-in portfolios: a name, and each estimator's name and description.
    #[new]
    fn new<'py>(
        folder: Option<PathBuf>,
        tables: Vec<(String, String, Table<'py>)>,
        own: Option<(String, Vec<(String, String)>)>,
        mut call: Call<'py>,
    ) -> PyResult<Self> {
        let reading = Reading::take(&mut call.keywords)?;
        let (mut request, threads) = (request(&mut call, &reading)?, call.threads);
        let named = |(name, family, table): (String, String, Table<'py>)| {
            let (input, header) = table.into_input(&name, &reading)?;
            let mut table = learn::Table::new(input);
            (table.name, table.family) = (name, family);
            Ok((table, header))
        };
        let mut tables = tables.into_iter().map(named).collect::<PyResult<Vec<_>>>()?;
        call.run(move || {
            if let Some(folder) = folder {
                tables.extend(
                    learn::tables_in(&folder, &reading.options)?.into_iter().map(|table| (table, None)),
                );
            }
            let mut skipped = Vec::new();
            for (mut table, header) in tables {
                match reading.resolve(&mut table.input, header) {
                    Ok(()) => request.tables.push(table),
                    Err(error) if error.kind() == ErrorKind::Usage => return Err(error),
                    Err(error) => skipped.push(error.to_string()),
                }
            }
            let mut plan = request.plan(own.map(|(name, estimators)| OwnPortfolio::new(name, estimators)))?;
            plan.summary.skipped.extend(skipped);
            Ok(Self { plan, threads })
        })
    }

    /// The tables that could be read, the results that were there already, and why tables were skipped.
    fn summary(&self) -> (usize, usize, Vec<String>) {
        (self.plan.summary.datasets, self.plan.summary.up_to_date, self.plan.summary.skipped.clone())
    }

    /// For each job: its dataset, the cost of one result, and for each result its estimator if it is the caller's own.
    fn jobs(&self) -> Vec<(String, u64, Vec<Option<String>>)> {
        let estimator = |work: &Work| work.estimator().map(str::to_owned);
        self.plan
            .jobs
            .iter()
            .map(|job| (job.dataset.name.clone(), job.cost, job.work.iter().map(estimator).collect()))
            .collect()
    }

    /// A job's task, which each of its orders needs.
    fn task(&self, py: Python<'_>, job: usize) -> PyResult<Vec<u8>> {
        let job = self.plan.jobs[job].clone();
        supervised(py, self.threads, None, move || Ok(pack(&job.load()?)))
    }

    fn order(&self, job: usize, work: usize) -> Vec<u8> {
        pack(&(&self.plan.learning, &self.plan.jobs[job].work[work]))
    }

    /// Commits a record. Returns its failure, if it is one.
    fn store(&self, py: Python<'_>, job: usize, record: &[u8]) -> PyResult<Option<String>> {
        let record: Record = unpack(record)?;
        let stored = py.detach(|| self.plan.store(&self.plan.jobs[job], &record));
        stored.map(|()| record.failure).map_err(raise)
    }

    fn compact(&self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| self.plan.compact()).map_err(raise)
    }
}

/// The record of an order that is built in.
#[pyfunction]
pub(crate) fn compute(py: Python<'_>, task: &[u8], order: &[u8], threads: usize) -> PyResult<Vec<u8>> {
    let (task, (learning, work)): (Task, (Learning, Work)) = (unpack(task)?, unpack(order)?);
    supervised(py, threads, None, move || Ok(pack(&learning.compute(&task, &work)?)))
}

/// The record of an order for the caller's own estimator, which is a `metakin._estimators.Own`.
#[pyfunction]
pub(crate) fn compute_own(task: &[u8], order: &[u8], own: Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    let (task, (learning, work)): (Task, (Learning, Work)) = (unpack(task)?, unpack(order)?);
    let resampling = work.resampling().ok_or_else(|| PyValueError::new_err("this order is for no scores"))?;
    let task = learning.scored_rows(&task);
    let outcome = CrossValidation::new(&task, resampling).map_err(raise)?.scores_of(&Own::of(own)?);
    Ok(pack(&Record::of_outcome(learning.recipe(&work), outcome)))
}

/// The record of such an order that has failed.
#[pyfunction]
pub(crate) fn failure(order: &[u8], reason: String) -> PyResult<Vec<u8>> {
    let (learning, work): (Learning, Work) = unpack(order)?;
    Ok(pack(&Record::of_outcome(learning.recipe(&work), Err(reason))))
}
