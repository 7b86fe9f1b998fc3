//! Parsers of flags' values.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use metakin_api::CoreError;
use metakin_api::ranges::Range;

/// Parses one of the names of an enumeration, and lists them in the help.
pub(crate) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = CoreError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

/// Parses a count within its range.
pub(crate) fn count(range: Range) -> impl TypedValueParser<Value = usize> {
    value_parser!(u64).range(range.least..=range.most).map(|count| count as usize)
}
