//! Parquet files.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type};
use arrow_array::{Array, ArrowPrimitiveType, RecordBatchReader};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Field, Schema, TimeUnit};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::reader::ChunkReader;

use crate::batches::Batches;
use crate::error::{Cause, Result};
use crate::{Cells, Declared, Limits, Options, Sheet};

pub(crate) fn read_parquet(
    source: impl ChunkReader + 'static,
    options: &Options,
    sink: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let mut sheet = super::guarded(|| {
        let builder = ParquetRecordBatchReaderBuilder::try_new(source).map_err(Cause::damaged)?;
        let n_columns = builder.schema().fields().len();
        options.limits.check(builder.metadata().file_metadata().num_rows().max(0) as usize, n_columns)?;
        let indices = pandas_indices(builder.schema());
        let batches =
            builder.with_batch_size(16 + (1 << 19) / n_columns.max(16)).build().map_err(Cause::damaged)?;
        read_batches(batches, &indices, options.limits, sink)
    })?;
    sheet.guess("format", "Parquet", "");
    Ok(sheet)
}

/// Booleans and dictionaries are categories, dates and times are numbers, and nested columns are set aside.
fn read_batches(
    batches: impl RecordBatchReader,
    indices: &[String],
    limits: Limits,
    mut sink: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let column = |field: &Field| {
        let declared = declared(field.data_type());
        let set_aside = match declared {
            None => Some("holds lists, records or bytes"),
            Some(_) => indices.contains(field.name()).then_some("the data frame's index"),
        };
        let mut cells = Cells { set_aside, ..Cells::new(field.name(), declared.unwrap_or_default()) };
        cells.written_numbers = (declared == Some(Declared::Nothing)).then(Default::default);
        cells
    };
    let mut columns: Vec<Cells> = batches.schema().fields().iter().map(|field| column(field)).collect();
    if let Some(sink) = &sink {
        // A column that is carried through keeps its exact text: an identifier may have more digits than a float.
        let features = sink.schema.find(&Vec::from_iter(columns.iter().map(|cells| &*cells.name)));
        for (position, kept) in sink.kept(&columns).into_iter().enumerate() {
            if kept && columns[position].declared != Declared::Date && !features.contains(&Some(position)) {
                columns[position].declared = Declared::Nominal;
            }
        }
    }
    let mut n_rows = 0;
    for batch in batches {
        metakin_core::base::runtime::checkpoint();
        let batch = batch.map_err(Cause::damaged)?;
        n_rows += batch.num_rows();
        limits.check(n_rows, columns.len())?;
        for (cells, array) in
            columns.iter_mut().zip(batch.columns()).filter(|(_, array)| declared(array.data_type()).is_some())
        {
            if cells.values.capacity() < n_rows {
                cells.reserve(array.len() + n_rows / 4)?;
            }
            append(cells, array)
                .map_err(|error| Cause::Column { column: cells.name.clone(), problem: error.to_string() })?;
        }
        if let Some(sink) = sink.as_mut().filter(|_| Batches::is_due(n_rows, columns.len())) {
            sink.send(Sheet::new(columns.iter_mut().map(|cells| cells.take(0)).collect()))?;
            n_rows = 0;
        }
    }
    Ok(Sheet::new(columns))
}

/// The columns in which pandas has stored a frame's index.
fn pandas_indices(schema: &Schema) -> Vec<String> {
    let metadata =
        schema.metadata().get("pandas").and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    let listed = metadata.iter().filter_map(|metadata| metadata["index_columns"].as_array()).flatten();
    listed.filter_map(|name| name.as_str().map(str::to_owned)).collect()
}

/// `None` for a type that can be no feature.
fn declared(data_type: &DataType) -> Option<Declared> {
    match data_type {
        DataType::Boolean | DataType::Dictionary(..) => Some(Declared::Nominal),
        DataType::Null | DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Some(Declared::Nothing),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => Some(Declared::Nothing),
        DataType::Interval(_) => None,
        _ if data_type.is_numeric() => Some(Declared::Numeric),
        _ => data_type.is_temporal().then_some(Declared::Date),
    }
}

fn append(cells: &mut Cells, array: &dyn Array) -> std::result::Result<(), ArrowError> {
    match (cells.declared, array.data_type()) {
        // The common types are read directly, since Arrow's casts and formatters are built without optimisation.
        (Declared::Numeric, DataType::Float32) => push_numbers::<Float32Type>(cells, array, f64::from),
        (Declared::Numeric, DataType::Int8) => push_numbers::<Int8Type>(cells, array, f64::from),
        (Declared::Numeric, DataType::Int16) => push_numbers::<Int16Type>(cells, array, f64::from),
        (Declared::Numeric, DataType::Int32) => push_numbers::<Int32Type>(cells, array, f64::from),
        (Declared::Numeric, DataType::Int64) => push_numbers::<Int64Type>(cells, array, |value| value as f64),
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
        (Declared::Date, data_type) => {
            let narrow = matches!(data_type, DataType::Date32 | DataType::Time32(_));
            let ticks = cast(
                &cast(array, if narrow { &DataType::Int32 } else { &DataType::Int64 })?,
                &DataType::Int64,
            )?;
            for ticks in ticks.as_primitive::<Int64Type>() {
                cells.push_number(ticks.map_or(f64::NAN, |ticks| ticks as f64 / ticks_a_day(data_type)));
            }
        }
        (_, data_type) => {
            // Older writers store strings as bytes.
            let binary = matches!(data_type, DataType::Binary | DataType::LargeBinary | DataType::BinaryView);
            let decoded = binary.then(|| cast(array, &DataType::LargeUtf8)).transpose()?;
            let array = decoded.as_deref().unwrap_or(array);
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
