//! Python's keywords as typed values.
//!
//! `None`, `False` and an empty list leave a keyword unset. A value counts by its text, so a number may be a string
//! or a NumPy integer. A list may be any iterable, or a single value.

use std::path::PathBuf;

use metakin_api::describe::Summary;
use metakin_api::evaluate::goodness::Distance;
use metakin_api::fit::Effort;
use metakin_api::{
    BadRows, DateOrder, DecimalMark, Error, Imputation, Matching, Measure, Portfolio, Scale, Selector, TTest,
    TaskKind,
};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::errors::raise;

/// A value that a keyword can have.
pub(crate) trait FromText: Sized {
    /// The error says what is allowed.
    fn from_text(text: &str) -> Result<Self, String>;
}

impl FromText for String {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }
}

impl FromText for u64 {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| format!("give a whole number from 0 to {}", Self::MAX))
    }
}

impl FromText for usize {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "give a whole number that is not negative".to_owned())
    }
}

impl FromText for f64 {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "give a number".to_owned())
    }
}

/// Choices by name. An underscore may stand for a hyphen, as in scikit-learn's `balanced_accuracy`.
macro_rules! choices {
    ($($type:ty),+) => {$(
        impl FromText for $type {
            fn from_text(text: &str) -> Result<Self, String> {
                text.replace('_', "-").parse().map_err(|_| format!("choose from {}", Self::NAMES.join(", ")))
            }
        }
    )+};
}

choices!(
    BadRows,
    DateOrder,
    Effort,
    DecimalMark,
    Distance,
    Imputation,
    Matching,
    Measure,
    Portfolio,
    Scale,
    Selector,
    Summary,
    TTest,
    TaskKind
);

/// The keywords of one call. Each is taken once, and [`Keywords::finish`] refuses those that are left.
pub(crate) struct Keywords<'py> {
    left: Bound<'py, PyDict>,
    known: Vec<&'static str>,
}

impl<'py> Keywords<'py> {
    pub(crate) fn new(given: &Bound<'py, PyDict>) -> PyResult<Self> {
        Ok(Self { left: given.copy()?, known: Vec::new() })
    }

    /// Refuses a keyword that was not taken, unless it is unset.
    pub(crate) fn finish(self) -> PyResult<()> {
        match self.left.iter().find(|(_, value)| !value.is_none() && as_bool(value) != Some(false)) {
            Some((name, _)) => Err(raise(Error::unexpected(&name.to_string(), &self.known))),
            None => Ok(()),
        }
    }

    /// `True` or `False`, if it is either.
    pub(crate) fn optional_switch(&mut self, name: &'static str) -> PyResult<Option<bool>> {
        let Some(value) = self.take(name)? else { return Ok(None) };
        value.extract().map(Some).map_err(|_| raise(Error::invalid(name, value, "give True or False")))
    }

    pub(crate) fn switch(&mut self, name: &'static str) -> PyResult<bool> {
        Ok(self.optional_switch(name)?.unwrap_or(false))
    }

    pub(crate) fn optional<T: FromText>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        self.item(name)?.map(|item| parse(name, &text(&item)?)).transpose()
    }

    /// A value for which `True` stands for `usual`.
    pub(crate) fn optional_or_true<T: FromText>(
        &mut self,
        name: &'static str,
        usual: T,
    ) -> PyResult<Option<T>> {
        if self.left.get_item(name)?.is_some_and(|value| as_bool(&value) == Some(true)) {
            return self.take(name).map(|_| Some(usual));
        }
        self.optional(name)
    }

    /// Replaces a default, if the keyword is set.
    pub(crate) fn set<T: FromText>(&mut self, name: &'static str, setting: &mut T) -> PyResult<()> {
        if let Some(value) = self.optional(name)? {
            *setting = value;
        }
        Ok(())
    }

    /// Names, of which one string may hold several, separated by commas.
    pub(crate) fn list<T: FromText>(&mut self, name: &'static str) -> PyResult<Vec<T>> {
        self.texts(name)?.iter().flat_map(|text| text.split(',')).map(|text| parse(name, text)).collect()
    }

    /// Each item's text, whole.
    pub(crate) fn texts(&mut self, name: &'static str) -> PyResult<Vec<String>> {
        self.items(name)?.iter().map(text).collect()
    }

    pub(crate) fn path(&mut self, name: &'static str) -> PyResult<Option<PathBuf>> {
        let path = |item: Bound<'py, PyAny>| {
            let path = item.extract::<PathBuf>().ok().filter(|path| !path.as_os_str().is_empty());
            path.ok_or_else(|| raise(Error::invalid(name, item, "give a path")))
        };
        self.item(name)?.map(path).transpose()
    }

    /// The one item of a keyword that takes no list.
    pub(crate) fn item(&mut self, name: &'static str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let mut items = self.items(name)?;
        if items.len() > 1 {
            let all = items.iter().map(text).collect::<PyResult<Vec<_>>>()?.join(", ");
            return Err(raise(Error::invalid(name, all, "give one value")));
        }
        Ok(items.pop())
    }

    pub(crate) fn items(&mut self, name: &'static str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let Some(value) = self.take(name)? else { return Ok(Vec::new()) };
        match as_bool(&value) {
            Some(true) => Err(raise(Error::invalid(name, value, "give a value, or None"))),
            Some(false) => Ok(Vec::new()),
            None if value.is_instance_of::<PyString>() || value.hasattr("__fspath__")? => Ok(vec![value]),
            None => value.try_iter().map_or_else(|_| Ok(vec![value.clone()]), Iterator::collect),
        }
    }

    /// The value as it is, unless it is `None`.
    pub(crate) fn take(&mut self, name: &'static str) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.known.push(name);
        let Some(value) = self.left.get_item(name)? else { return Ok(None) };
        self.left.del_item(name)?;
        Ok((!value.is_none()).then_some(value))
    }
}

/// Refuses two keywords that exclude each other, if both are set.
pub(crate) fn exclusive(
    (first, first_set): (&str, bool),
    (second, second_set): (&str, bool),
) -> PyResult<()> {
    if first_set && second_set { Err(raise(Error::conflict(first, second))) } else { Ok(()) }
}

/// A value as an f-string writes it.
pub(crate) fn text(item: &Bound<'_, PyAny>) -> PyResult<String> {
    let formatted = item.py().import("builtins")?.call_method1("format", (item,))?;
    Ok(formatted.cast::<PyString>()?.to_string_lossy().into_owned())
}

fn parse<T: FromText>(name: &str, text: &str) -> PyResult<T> {
    T::from_text(text).map_err(|advice| raise(Error::invalid(name, text, advice)))
}

fn as_bool(value: &Bound<'_, PyAny>) -> Option<bool> {
    value.cast::<PyBool>().ok().map(PyBoolMethods::is_true)
}
