//! The keywords on how to read a table: those of `metakin.ReadingOptions`, with `target` and `ignore`.

use metakin_api::reading::{cells, delimiter};
use metakin_api::{Cause, Error, Input, Options, Target};
use pyo3::prelude::*;
use pyo3::types::PyBool;

use crate::columns::Header;
use crate::errors::raise;
use crate::keywords::{Keywords, exclusive, text};

/// The list of columns in the options that a keyword fills.
type ColumnList = fn(&mut Options) -> &mut Vec<String>;

const COLUMN_LISTS: [(&str, ColumnList); 4] = [
    ("ignore", |options| &mut options.ignore),
    ("keep", |options| &mut options.preparation.keep),
    ("categorical", |options| &mut options.categorical),
    ("numeric", |options| &mut options.numeric),
];

/// Reading options, and the columns among them that are integers and so need the table's header.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    pub options: Options,
    numbered_target: Option<(&'static str, i64)>,
    numbered: Vec<(&'static str, ColumnList, i64)>,
}

impl Reading {
    /// The options on a file's layout and its cells, which hold for new rows too.
    pub(crate) fn of_cells(keywords: &mut Keywords<'_>) -> PyResult<Options> {
        let mut options = Options::default();
        options.missing = cells(&keywords.texts("missing")?);
        options.not_missing = cells(&keywords.texts("not_missing")?);
        if let Some(name) = keywords.optional::<String>("delimiter")? {
            let byte =
                delimiter(&name).map_err(|advice| raise(Error::invalid("delimiter", &name, advice)))?;
            options.delimiter = Some(byte);
        }
        let (header, no_header) = (keywords.optional_switch("header")?, keywords.switch("no_header")?);
        exclusive(("header", header == Some(true)), ("no_header", no_header))?;
        options.header = if no_header { Some(false) } else { header };
        (options.encoding, options.sheet) = (keywords.optional("encoding")?, keywords.optional("sheet")?);
        (options.decimal, options.dates) = (keywords.optional("decimal")?, keywords.optional("dates")?);
        keywords.set("max_cells", &mut options.limits.max_cells)?;
        keywords.set("max_columns", &mut options.limits.max_columns)?;
        keywords.set("max_line_bytes", &mut options.limits.max_line_bytes)?;
        Ok(options)
    }

    pub(crate) fn take(keywords: &mut Keywords<'_>) -> PyResult<Self> {
        let mut reading = Self { options: Self::of_cells(keywords)?, ..Self::default() };
        reading.take_target("target", keywords)?;
        let options = &mut reading.options;
        for (keyword, list) in COLUMN_LISTS {
            for column in keywords.items(keyword)? {
                match integer(&column) {
                    Some(number) => reading.numbered.push((keyword, list, number)),
                    None => list(options).push(text(&column)?),
                }
            }
        }
        keywords.set("impute", &mut options.preparation.imputation)?;
        options.case_sensitive = keywords.switch("case_sensitive")?;
        keywords.set("max_classes", &mut options.preparation.max_classes)?;
        Ok(reading)
    }

    /// Replaces the target, if this keyword is set.
    pub(crate) fn take_target(&mut self, keyword: &'static str, keywords: &mut Keywords<'_>) -> PyResult<()> {
        if let Some(column) = keywords.item(keyword)? {
            (self.options.target, self.numbered_target) = match integer(&column) {
                Some(number) => (Target::Default, Some((keyword, number))),
                None => (Target::Named(text(&column)?), None),
            };
        }
        Ok(())
    }

    pub(crate) fn names_target(&self) -> bool {
        self.numbered_target.is_some() || self.options.target != Target::Default
    }

    pub(crate) fn needs_header(&self) -> bool {
        self.numbered_target.is_some() || !self.numbered.is_empty()
    }

    /// Adds the numbered columns to an input's options. A file has no `header`, and its columns are numbered as for
    /// the command.
    pub(crate) fn resolve(&self, input: &mut Input, header: Option<Header>) -> metakin_api::Result<()> {
        if !self.needs_header() {
            return Ok(());
        }
        Ok(self
            .add_numbered(&mut input.options, header.as_ref())
            .map_err(|cause| cause.of(&input.location()))?)
    }

    fn add_numbered(&self, options: &mut Options, header: Option<&Header>) -> Result<(), Cause> {
        let resolve = |keyword, number: i64| {
            header.map_or(Ok(Some(number.to_string())), |header| header.resolve(keyword, number))
        };
        for &(keyword, list, number) in &self.numbered {
            list(options).extend(resolve(keyword, number)?);
        }
        // A manifest's target takes precedence.
        if let Some((keyword, number)) = self.numbered_target.filter(|_| options.target == Target::Default) {
            let all_zero = || Cause::NoTable(format!("{keyword}={number}: this column holds only zeros"));
            options.target = Target::Named(resolve(keyword, number)?.ok_or_else(all_zero)?);
        }
        Ok(())
    }
}

fn integer(column: &Bound<'_, PyAny>) -> Option<i64> {
    if column.is_instance_of::<PyBool>() { None } else { column.extract().ok() }
}
