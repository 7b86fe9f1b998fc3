//! One call from Python: its general keywords, its tables, and the reply.

use std::sync::{Mutex, PoisonError};

use metakin_api::scikit_learn::Recipe;
use metakin_api::{Error, Feature, Input, Listener, Measure, Tabular, ranges};
use metakin_cli::text::{Text, render};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use serde_json::Value;

use crate::errors::raise;
use crate::keywords::Keywords;
use crate::reading::{Further, OF_VALIDATION, Reading};
use crate::supervise::supervised;
use crate::tables::Table;

/// The command's formats. A result holds all three, so the keyword `format` is allowed and has no effect.
const FORMATS: [&str; 3] = ["text", "json", "csv"];

/// What a `metakin.results.Result` is made from.
#[derive(Default, Serialize)]
pub(crate) struct Reply {
    /// The answer goes through JSON's values, so that NaN becomes `None` and arrays become lists.
    pub json: Value,
    pub text: String,
    pub rows: Vec<Value>,
    pub notes: Vec<String>,
    /// The features from which a recommendation builds its estimator.
    pub columns: Vec<Feature>,
    pub recipe: Recipe,
}

impl Reply {
    pub(crate) fn of(answer: &(impl Serialize + Tabular + Text)) -> Self {
        Self {
            json: serde_json::to_value(answer).expect("answers have string keys only"),
            text: render(answer),
            rows: answer.rows().collect(),
            ..Self::default()
        }
    }
}

/// Python passes it as a pair: the keywords, and a function that shows progress.
pub(crate) struct Call<'py> {
    /// The keywords that are left for the command.
    pub keywords: Keywords<'py>,
    pub seed: u64,
    /// 0 means one for each core.
    pub threads: usize,
    progress: Bound<'py, PyAny>,
}

impl<'py> FromPyObject<'_, 'py> for Call<'py> {
    type Error = PyErr;

    fn extract(pair: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (keywords, progress): (Bound<'py, PyDict>, _) = pair.extract()?;
        Self::new(&keywords, progress)
    }
}

impl<'py> Call<'py> {
    /// Takes the keywords that every function has.
    pub(crate) fn new(keywords: &Bound<'py, PyDict>, progress: Bound<'py, PyAny>) -> PyResult<Self> {
        let mut keywords = Keywords::new(keywords)?;
        let (seed, threads) = (keywords.optional("seed")?, keywords.optional::<usize>("threads")?);
        ranges::THREADS.check(threads).map_err(raise)?;
        if let Some(format) =
            keywords.optional::<String>("format")?.filter(|format| !FORMATS.contains(&&**format))
        {
            return Err(raise(Error::invalid(
                "format",
                format,
                format_args!("choose from {}", FORMATS.join(", ")),
            )));
        }
        Ok(Self { keywords, seed: seed.unwrap_or(0), threads: threads.unwrap_or(0), progress })
    }

    pub(crate) fn py(&self) -> Python<'py> {
        self.progress.py()
    }

    /// The one table of a function, read as the keywords say.
    pub(crate) fn input(&mut self, table: Table<'py>) -> PyResult<Input> {
        let reading = Reading::take(&mut self.keywords)?;
        self.named_input("<data>", table, reading)
    }

    /// A function's one table, and its keyword `measure`, which says what kind of task it is.
    pub(crate) fn scored_input(&mut self, table: Table<'py>) -> PyResult<(Input, Measure)> {
        let (input, measure) = (self.input(table)?, self.keywords.optional("measure")?);
        Ok((input.scored_by(measure), measure.unwrap_or_default()))
    }

    /// The table and the measure of a command that scores learners on it, which also takes `independent_rows`.
    pub(crate) fn validated_input(&mut self, table: Table<'py>) -> PyResult<(Input, Measure)> {
        self.validated_input_with(table, OF_VALIDATION)
    }

    /// The same, for a function with these further keywords. The Python side has made `cv` a list of pairs of arrays.
    pub(crate) fn validated_input_with(
        &mut self,
        table: Table<'py>,
        further: Further,
    ) -> PyResult<(Input, Measure)> {
        let mut reading = Reading::take_with(&mut self.keywords, further)?;
        for pair in self.keywords.items("cv")? {
            let [train, test] =
                pair.extract::<[PyReadonlyArray1<'py, usize>; 2]>()?.map(|own| own.as_array().to_vec());
            reading.options.preparation.splits.push((train, test));
        }
        let (input, measure) =
            (self.named_input("<data>", table, reading)?, self.keywords.optional("measure")?);
        let input = input.scored_by(measure).with_independent_rows(self.keywords.switch("independent_rows")?);
        Ok((input, measure.unwrap_or_default()))
    }

    /// A table, which has this name if it is in memory.
    pub(crate) fn named_input(&self, name: &str, table: Table<'py>, reading: Reading) -> PyResult<Input> {
        let (mut input, header) = table.into_input(name, &reading)?;
        reading.resolve(&mut input, header).map_err(raise)?;
        Ok(input)
    }

    /// Refuses the keywords that are left, then does the work.
    pub(crate) fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> metakin_api::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.keywords.finish()?;
        supervised(self.progress.py(), self.threads, Some(&self.progress), work)
    }

    /// Runs work that gives a reply. Its notes are added to that.
    pub(crate) fn reply(
        self,
        work: impl FnOnce(Listener<'_>) -> metakin_api::Result<Reply> + Send + 'static,
    ) -> PyResult<Bound<'py, PyAny>> {
        Ok(self.reply_beside(|listener| Ok((work(listener)?, ())))?.0)
    }

    /// Runs work that gives something beside its reply.
    pub(crate) fn reply_beside<T: Send + 'static>(
        self,
        work: impl FnOnce(Listener<'_>) -> metakin_api::Result<(Reply, T)> + Send + 'static,
    ) -> PyResult<(Bound<'py, PyAny>, T)> {
        let py = self.progress.py();
        let ((reply, beside), notes) = self.run(move || with_notes(work))?;
        Ok((pythonize::pythonize(py, &Reply { notes, ..reply })?, beside))
    }
}

/// What the work gives, and the notes that it passed on.
pub(crate) fn with_notes<T>(
    work: impl FnOnce(Listener<'_>) -> metakin_api::Result<T>,
) -> metakin_api::Result<(T, Vec<String>)> {
    let notes = Mutex::new(Vec::new());
    let given = work(&|note| notes.lock().unwrap_or_else(PoisonError::into_inner).push(note.to_owned()))?;
    Ok((given, notes.into_inner().unwrap_or_else(PoisonError::into_inner)))
}
