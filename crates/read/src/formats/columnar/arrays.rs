//! Arrow's arrays as cells.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt64Type,
};
use arrow_array::{Array, ArrowPrimitiveType};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;

use crate::date_as_text;
use crate::text::decode;
use crate::{Cells, Declared};

/// `None` for a type that can be no feature.
pub(super) fn declared(data_type: &DataType) -> Option<Declared> {
    match data_type {
        DataType::Boolean | DataType::Dictionary(..) => Some(Declared::Nominal),
        DataType::Null | DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Some(Declared::Nothing),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => Some(Declared::Nothing),
        DataType::Interval(_) => None,
        DataType::Duration(_) => Some(Declared::Duration),
        _ if holds_tags(data_type) => Some(Declared::Nothing),
        _ if data_type.is_numeric() => Some(Declared::Numeric),
        _ => data_type.is_temporal().then_some(Declared::Date),
    }
}

/// Whether each cell is a list of strings.
fn holds_tags(data_type: &DataType) -> bool {
    matches!(data_type, DataType::List(item) | DataType::LargeList(item) if item.data_type().is_string())
}

/// Adds moments in the zone of this name or offset.
fn push_moments(cells: &mut Cells, all: impl Iterator<Item = f64>, name: &str) -> Result<(), ArrowError> {
    let zone = DateTimeParser::new().parse_time_zone(if name == "Z" { "UTC" } else { name });
    let zone = zone.map_err(|_| ArrowError::ParseError(format!("its time zone '{name}' is unknown")))?;
    for days in all {
        let moment = Timestamp::from_second((days * 86_400.0).round() as i64);
        cells.push_moment(
            days,
            moment.map_or(0.0, |moment| f64::from(zone.to_offset(moment).seconds()) / 86_400.0),
        );
    }
    Ok(())
}

pub(super) fn append(cells: &mut Cells, array: &dyn Array) -> std::result::Result<(), ArrowError> {
    match (cells.declared, array.data_type()) {
        // The common types are read directly, since Arrow's casts and formatters are built without optimisation.
        (Declared::Numeric, DataType::Float32) => push_numbers::<Float32Type>(cells, array, f64::from),
        (Declared::Numeric, DataType::Int8) => push_numbers::<Int8Type>(cells, array, f64::from),
        (Declared::Numeric, DataType::Int16) => push_numbers::<Int16Type>(cells, array, f64::from),
        (Declared::Numeric, DataType::Int32) => push_numbers::<Int32Type>(cells, array, f64::from),
        (Declared::Numeric, DataType::Int64) => push_integers::<Int64Type>(cells, array),
        (Declared::Numeric, DataType::UInt64) => push_integers::<UInt64Type>(cells, array),
        (Declared::Numeric, DataType::UInt8) => push_numbers::<UInt8Type>(cells, array, f64::from),
        (Declared::Numeric, _) => {
            push_numbers::<Float64Type>(cells, &cast(array, &DataType::Float64)?, |value| value);
        }
        (_, DataType::Utf8) => push_strings(cells, array.as_string::<i32>()),
        (_, DataType::LargeUtf8) => push_strings(cells, array.as_string::<i64>()),
        (_, DataType::Utf8View) => push_strings(cells, array.as_string_view()),
        (_, DataType::Boolean) => {
            let word = |truth| if truth { "true" } else { "false" };
            push_strings(cells, array.as_boolean().iter().map(|truth| truth.map(word)));
        }
        (_, DataType::Dictionary(..)) if !array.as_any_dictionary().values().is_empty() => {
            let (dictionary, nulls) = (array.as_any_dictionary(), array.nulls());
            let mut levels = Cells::new("", Declared::Nominal);
            append(&mut levels, dictionary.values())?;
            let level = |(row, key): (usize, usize)| {
                let present = nulls.is_none_or(|nulls| nulls.is_valid(row)) && !levels.values[key].is_nan();
                present.then(|| &*levels.words[levels.values[key] as usize])
            };
            push_strings(cells, dictionary.normalized_keys().into_iter().enumerate().map(level));
        }
        (_, DataType::Null) => (0..array.len()).for_each(|_| cells.push_missing()),
        // Arrow's formatter needs a database of time zones for these.
        (Declared::Nominal, DataType::Timestamp(_, Some(_))) => {
            let mut days = Cells::new("", Declared::Date);
            append(&mut days, array)?;
            let text = |days: f64| date_as_text(days).filter(|_| !days.is_nan());
            days.values.into_iter().for_each(|days| cells.push_string(&text(days).unwrap_or_default()));
        }
        (Declared::Date | Declared::Duration, data_type) => {
            let narrow = matches!(data_type, DataType::Date32 | DataType::Time32(_));
            let ticks = cast(
                &cast(array, if narrow { &DataType::Int32 } else { &DataType::Int64 })?,
                &DataType::Int64,
            )?;
            let days = ticks
                .as_primitive::<Int64Type>()
                .iter()
                .map(|ticks| ticks.map_or(f64::NAN, |ticks| ticks as f64 / ticks_a_day(data_type)));
            match data_type {
                DataType::Timestamp(_, Some(zone)) => push_moments(cells, days, zone)?,
                _ => days.for_each(|days| cells.push_number(days)),
            }
        }
        // Older writers store strings as bytes.
        (_, DataType::Binary | DataType::LargeBinary | DataType::BinaryView) => {
            for bytes in cast(array, &DataType::LargeBinary)?.as_binary::<i64>() {
                cells.push_string(&decode(bytes.unwrap_or_default().to_vec()).0);
            }
        }
        (_, data_type) if holds_tags(data_type) => {
            let lists = cast(array, &DataType::new_large_list(DataType::LargeUtf8, true))?;
            for tags in lists.as_list::<i64>().iter() {
                cells.push_tags(tags.iter().flat_map(|tags| tags.as_string::<i64>()).flatten());
            }
        }
        _ => {
            let (nulls, style) = (array.logical_nulls(), FormatOptions::default());
            let (formatter, mut text) = (ArrayFormatter::try_new(array, &style)?, String::new());
            for row in 0..array.len() {
                text.clear();
                if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) {
                    formatter.value(row).write(&mut text)?;
                }
                cells.push_string(&text);
            }
        }
    }
    Ok(())
}

fn push_numbers<T: ArrowPrimitiveType>(
    cells: &mut Cells,
    array: &dyn Array,
    widen: impl Fn(T::Native) -> f64,
) {
    array.as_primitive::<T>().iter().for_each(|value| cells.push_number(value.map_or(f64::NAN, &widen)));
}

fn push_integers<T: ArrowPrimitiveType<Native: Into<i128>>>(cells: &mut Cells, array: &dyn Array) {
    for value in array.as_primitive::<T>() {
        match value {
            Some(value) => cells.push_integer(value.into()),
            None => cells.push_missing(),
        }
    }
}

fn push_strings<'a>(cells: &mut Cells, strings: impl IntoIterator<Item = Option<&'a str>>) {
    strings.into_iter().for_each(|text| cells.push_string(text.unwrap_or_default()));
}

fn ticks_a_day(data_type: &DataType) -> f64 {
    let unit = match data_type {
        DataType::Timestamp(unit, _)
        | DataType::Time32(unit)
        | DataType::Time64(unit)
        | DataType::Duration(unit) => unit,
        DataType::Date64 => &TimeUnit::Millisecond,
        _ => return 1.0,
    };
    86_400.0
        * match unit {
            TimeUnit::Second => 1.0,
            TimeUnit::Millisecond => 1e3,
            TimeUnit::Microsecond => 1e6,
            TimeUnit::Nanosecond => 1e9,
        }
}
