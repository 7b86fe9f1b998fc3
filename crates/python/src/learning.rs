//! Learning in pieces that can travel: the caller plans and stores, and any process computes.
//!
//! A task, an *order* for one of its results, and the *record* that comes back all travel as bytes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use metakin_core::Task;
use metakin_core::validation::{CrossValidation, Resampling, Scores};
use metakin_knowledge::{Job, Record, Work};
use metakin_knowledge::{KnowledgeBase, Learning, Summary};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::raise;
use crate::supervised;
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
    knowledge: Mutex<KnowledgeBase>,
    learning: Learning,
    jobs: Vec<Job>,
    summary: Summary,
    threads: usize,
}

impl Plan {
    fn knowledge(&self) -> MutexGuard<'_, KnowledgeBase> {
        self.knowledge.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Plan {
    /// Plans the `learn` command of these arguments.
    ///
    /// `tables`, if there are any, replace its folder: each is a name, a family, and a path or a table. `own`
    /// replaces its portfolios: a name, and each estimator's name and description.
    #[new]
    fn new(
        py: Python<'_>,
        arguments: Vec<std::ffi::OsString>,
        tables: Vec<(String, String, Given<'_>)>,
        own: Option<(String, Vec<(String, String)>)>,
        progress: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let call = metakin_cli::Call::parse(arguments).map_err(|error| raise(py, &error.into()))?;
        let given = |(name, family, given): (String, String, Given<'_>)| match given {
            Given::Path(path) => Ok((name, family, Ok(path))),
            Given::Table(table) => Ok((name, family, Err(table.into_sheet()?))),
        };
        let (tables, threads) =
            (tables.into_iter().map(given).collect::<PyResult<Vec<_>>>()?, call.threads());
        supervised(py, threads, Some(progress), move || {
            let lesson = call.lesson()?;
            let (mut learning, options) = (lesson.learning.clone(), &lesson.options);
            let mut sources = if tables.is_empty() {
                metakin_knowledge::sources(&lesson.tables, options)?
            } else {
                Vec::new()
            };
            let mut unread = Vec::new();
            for (name, family, given) in tables {
                let mut source = metakin_knowledge::Source::new(
                    given.as_ref().map_or(name.as_ref(), |path| path.as_path()).to_owned(),
                    options,
                );
                match given.err().map(|sheet| sheet.interpret(options)).transpose() {
                    Ok(loaded) => {
                        (source.name, source.family, source.task) =
                            (name, family, loaded.map(|loaded| Arc::new(loaded.prepared.task)));
                        sources.push(source);
                    }
                    Err(cause) => unread.push(cause.of(&name).to_string()),
                }
            }
            if let Some(own) = own {
                learning.replace_portfolios(own.0, own.1)?;
            }
            let (sources, mut knowledge) =
                (lesson.expand(sources), KnowledgeBase::open_or_create(&lesson.knowledge)?);
            let metakin_knowledge::Plan { jobs, mut summary, .. } =
                learning.plan(&mut knowledge, &sources)?;
            summary.skipped.extend(unread);
            Ok(Self { knowledge: Mutex::new(knowledge), learning, jobs, summary, threads })
        })
    }

    /// The tables that could be read, the results that were there already, and why tables were skipped.
    fn summary(&self) -> (usize, usize, Vec<String>) {
        (self.summary.datasets, self.summary.up_to_date, self.summary.skipped.clone())
    }

    /// For each job: its dataset, the cost of one result, and for each result its estimator if it is the caller's own.
    fn jobs(&self) -> Vec<(String, u64, Vec<Option<String>>)> {
        let estimator = |work: &Work| work.estimator().map(str::to_owned);
        self.jobs
            .iter()
            .map(|job| (job.dataset.name.clone(), job.cost, job.work.iter().map(estimator).collect()))
            .collect()
    }

    /// A job's task, which each of its orders needs.
    fn task(&self, py: Python<'_>, job: usize) -> PyResult<Vec<u8>> {
        let job = self.jobs[job].clone();
        supervised(py, self.threads, None, move || Ok(pack(&job.load()?)))
    }

    fn order(&self, job: usize, work: usize) -> Vec<u8> {
        pack(&(&self.learning, &self.jobs[job].work[work]))
    }

    /// Commits a record. Returns its failure, if it is one.
    fn store(&self, py: Python<'_>, job: usize, record: &[u8]) -> PyResult<Option<String>> {
        let record: Record = unpack(record)?;
        let stored =
            py.detach(|| self.knowledge().put(&self.jobs[job].dataset, std::slice::from_ref(&record)));
        stored.map(|()| record.failure).map_err(|error| raise(py, &error.into()))
    }

    fn compact(&self, py: Python<'_>) {
        py.detach(|| self.knowledge().compact().ok());
    }
}

#[derive(FromPyObject)]
enum Given<'py> {
    Path(std::path::PathBuf),
    Table(Table<'py>),
}

/// The record of an order that is built in.
#[pyfunction]
pub(crate) fn compute(py: Python<'_>, task: &[u8], order: &[u8], threads: usize) -> PyResult<Vec<u8>> {
    let (task, (learning, work)): (Task, (Learning, Work)) = (unpack(task)?, unpack(order)?);
    supervised(py, threads, None, move || Ok(pack(&learning.compute(&task, &work)?)))
}

/// The folds of an order for the caller's own estimator: those of the built-in learners, prepared alike.
#[pyclass(module = "metakin._native")]
pub(crate) struct Folds {
    learning: Learning,
    work: Work,
    task: Task,
    resampling: Resampling,
    scores: Scores,
}

type Rows<'py> = Bound<'py, PyArray2<f64>>;

impl Folds {
    fn validation(&self) -> CrossValidation<'_> {
        CrossValidation::new(&self.task, self.resampling).expect("the folds were checked when they were made")
    }
}

#[pymethods]
impl Folds {
    #[new]
    fn new(py: Python<'_>, task: &[u8], order: &[u8]) -> PyResult<Self> {
        let (task, (learning, work)): (Task, (Learning, Work)) = (unpack(task)?, unpack(order)?);
        let resampling =
            work.resampling().ok_or_else(|| PyValueError::new_err("this order is for no scores"))?;
        let task = learning.scored_rows(&task).into_owned();
        resampling.check(&task).map_err(|error| raise(py, &error.into()))?;
        Ok(Self { learning, work, task, resampling, scores: Scores::new(resampling.folds) })
    }

    fn __len__(&self) -> usize {
        self.resampling.count()
    }

    /// A fold's training rows, their labels and its test rows. The labels count from 0 without a gap.
    fn get<'py>(
        &self,
        py: Python<'py>,
        index: usize,
    ) -> PyResult<(Rows<'py>, Bound<'py, PyArray1<u32>>, Rows<'py>)> {
        let (train, labels, test) = self.validation().export(index);
        let rows = |matrix: metakin_core::Matrix| {
            PyArray1::from_slice(py, matrix.values()).reshape([matrix.n_rows(), matrix.n_columns()])
        };
        Ok((rows(train)?, PyArray1::from_vec(py, labels), rows(test)?))
    }

    /// Scores a fold's predictions.
    fn add(&mut self, index: usize, predicted: Vec<u32>, fit_seconds: f64) -> PyResult<()> {
        let (truth, predicted) = self
            .validation()
            .resolve(index, &predicted)
            .ok_or_else(|| PyValueError::new_err("it did not predict a known class for each row"))?;
        self.scores.record(&truth, &predicted, fit_seconds);
        Ok(())
    }

    /// The record of the scores so far, or of a failure.
    #[pyo3(signature = (failure=None))]
    fn record(&self, failure: Option<String>) -> Vec<u8> {
        pack(&Record::of_outcome(
            self.learning.recipe(&self.work),
            failure.map_or_else(|| Ok(self.scores.clone()), Err),
        ))
    }
}
