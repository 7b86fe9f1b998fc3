//! The keywords on how to read a table: those of `metakin.ReadingOptions`, with `target` and `ignore`.

use metakin_api::reading::{cells, delimiter, skipped_rows};
use metakin_api::{Cause, Error, Input, Options, Target};
use pyo3::prelude::*;
use pyo3::types::PyBool;

use crate::cells::Column;
use crate::columns::Header;
use crate::errors::raise;
use crate::keywords::{Keywords, exclusive, text};

/// Puts a column's name where a keyword says.
type Setter = fn(&mut Options, String);

const COLUMN_LISTS: [(&str, Setter); 5] = [
    ("ignore", |options, name| options.ignore.push(name)),
    ("keep", |options, name| options.preparation.keep.push(name)),
    ("categorical", |options, name| options.categorical.push(name)),
    ("numeric", |options, name| options.numeric.push(name)),
    ("text", |options, name| options.preparation.text.push(name)),
];

/// These take one column, or its cells in place of it.
const ROLES: [(&str, Setter); 3] = [
    ("group_by", |options, name| options.preparation.group_by = Some(name)),
    ("order_by", |options, name| options.preparation.order_by = Some(name)),
    ("weight_by", |options, name| options.preparation.weight_by = Some(name)),
];

/// The keywords that only some functions have: each takes one column or its cells, or else a list of columns.
pub(crate) type Further = (&'static [(&'static str, Setter)], &'static [(&'static str, Setter)]);

const FOLDS: (&str, Setter) = ("fold_by", |options, name| options.preparation.fold_by = Some(name));

pub(crate) const OF_VALIDATION: Further = (&[FOLDS], &[]);
pub(crate) const OF_FIT: Further = (
    &[FOLDS, ("exposure", |options, name| options.preparation.exposure = Some(name))],
    &[
        ("increasing", |options, name| options.preparation.increasing.push(name)),
        ("decreasing", |options, name| options.preparation.decreasing.push(name)),
    ],
);

/// Reading options, and the columns among them that are integers and so need the table's header.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    pub options: Options,
    numbered_target: Option<(&'static str, i64)>,
    numbered: Vec<(&'static str, Setter, i64)>,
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
        let skipped = keywords.texts("skip_rows")?.join(",");
        if !skipped.is_empty() {
            options.skip_rows = skipped_rows(&skipped)
                .map_err(|advice| raise(Error::invalid("skip_rows", &skipped, advice)))?;
        }
        (options.header_row, options.no_trim) =
            (keywords.optional("header_row")?, keywords.switch("no_trim")?);
        exclusive(
            ("header_row", options.header_row.is_some()),
            ("no_header", options.header == Some(false)),
        )?;
        keywords.set("bad_rows", &mut options.bad_rows)?;
        keywords.set("max_cells", &mut options.limits.max_cells)?;
        keywords.set("max_columns", &mut options.limits.max_columns)?;
        keywords.set("max_line_bytes", &mut options.limits.max_line_bytes)?;
        Ok(options)
    }

    pub(crate) fn take(keywords: &mut Keywords<'_>) -> PyResult<Self> {
        Self::take_with(keywords, (&[], &[]))
    }

    pub(crate) fn take_with(keywords: &mut Keywords<'_>, (roles, lists): Further) -> PyResult<Self> {
        let mut reading = Self { options: Self::of_cells(keywords)?, ..Self::default() };
        reading.take_target("target", keywords)?;
        let options = &mut reading.options;
        let mut named = Vec::new();
        for &(keyword, set) in COLUMN_LISTS.iter().chain(lists) {
            named.extend(keywords.items(keyword)?.into_iter().map(|column| (keyword, set, column)));
        }
        for &(keyword, set) in ROLES.iter().chain(roles) {
            let Some(given) = keywords.take(keyword)?.filter(|given| !given.is_instance_of::<PyBool>())
            else {
                continue;
            };
            match given.extract::<Column<'_>>() {
                Ok(cells) => {
                    let column = cells.into_cells(keyword == "group_by").into_column();
                    let column = column.map_err(|cause| raise(cause.of(keyword)))?;
                    set(options, column.name.clone());
                    options.preparation.beside.push(column);
                }
                Err(_) => named.push((keyword, set, given)),
            }
        }
        for (keyword, set, column) in named {
            match integer(&column) {
                Some(number) => reading.numbered.push((keyword, set, number)),
                None => set(options, text(&column)?),
            }
        }
        options.preparation.positive = keywords.take("positive")?.as_ref().map(text).transpose()?;
        options.preparation.task = keywords.optional("task")?;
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
        for &(keyword, set, number) in &self.numbered {
            resolve(keyword, number)?.into_iter().for_each(|name| set(options, name));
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
