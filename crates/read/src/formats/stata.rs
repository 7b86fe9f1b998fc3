//! Stata's `.dta` files. Its 27 kinds of missing value are all missing.

use std::collections::HashMap;

use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::value::Value;
use dta::stata::dta::variable::Variable;
use dta::stata::dta::variable_type::VariableType;

use super::labels::{self, DAYS_FROM_1960, ValueLabels};
use crate::batches::Batches;
use crate::error::{Cause, Result};
use crate::text::told_encoding;
use crate::{Cells, Declared, Options, Sheet};

pub(crate) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"<stata_dta>") || matches!(head, [102..=115, 0..=2, 1, 0, ..])
}

/// For a variable of dates or times, how many of its units make a day.
fn units_a_day(variable: &Variable) -> Option<f64> {
    match variable.format().trim_start_matches(['%', '-']).as_bytes() {
        [b't', b'c' | b'C', ..] => Some(86_400_000.0),
        [b't', b'd', ..] | [b'd', ..] => Some(1.0),
        _ => None,
    }
}

pub(crate) fn read(bytes: &[u8], options: &Options, batches: Option<&Batches<'_>>) -> Result<Sheet> {
    let told = told_encoding(options)?;
    super::guarded(|| {
        let reader = told.into_iter().fold(DtaReader::new(), DtaReader::encoding).from_reader(bytes);
        let reader = reader.read_header().map_err(Cause::damaged)?;
        options
            .limits
            .check(reader.header().observation_count() as usize, reader.header().variable_count() as usize)?;
        let mut characteristics = reader.read_schema().map_err(Cause::damaged)?;
        characteristics.skip_to_end().map_err(Cause::damaged)?;
        let mut records = characteristics.into_record_reader().map_err(Cause::damaged)?;
        let variables = records.schema().variables().to_vec();
        let column = |variable: &Variable| {
            let declared = match variable.variable_type() {
                VariableType::FixedString(_) | VariableType::LongString => Declared::Nothing,
                _ => units_a_day(variable).map_or(Declared::Numeric, |_| Declared::Date),
            };
            labels::column(variable.name(), declared, batches)
        };
        let (mut columns, units) =
            (Vec::from_iter(variables.iter().map(column)), Vec::from_iter(variables.iter().map(units_a_day)));
        // Long strings follow the rows, which only point to them.
        let mut pointers = vec![Vec::new(); columns.len()];
        while let Some(record) =
            records.read_record().map_err(Cause::damaged)?.filter(|_| !columns.is_empty())
        {
            metakin_core::base::runtime::checkpoint();
            Cells::reserve_row(&mut columns)?;
            for (index, (cells, value)) in columns.iter_mut().zip(record.values()).enumerate() {
                let number = match value {
                    Value::Byte(own) => own.present().map(f64::from),
                    Value::Int(own) => own.present().map(f64::from),
                    Value::Long(own) => own.present().map(f64::from),
                    Value::Float(own) => own.present().map(f64::from),
                    Value::Double(own) => own.present(),
                    Value::String(text) => {
                        cells.push_string(text);
                        continue;
                    }
                    Value::LongStringRef(own) => {
                        pointers[index].push((own.variable(), own.observation()));
                        continue;
                    }
                };
                cells.push_number(
                    number.map_or(f64::NAN, |own| {
                        units[index].map_or(own, |units| own / units - DAYS_FROM_1960)
                    }),
                );
            }
        }
        let mut long_strings = records.into_long_string_reader().map_err(Cause::damaged)?;
        let (encoding, mut texts) = (long_strings.encoding(), HashMap::new());
        while let Some(own) = long_strings.read_long_string().map_err(Cause::damaged)? {
            texts.insert(
                (own.variable(), own.observation()),
                own.data_str(encoding).unwrap_or_default().into_owned(),
            );
        }
        for (cells, pointers) in columns.iter_mut().zip(pointers) {
            pointers
                .iter()
                .for_each(|pointer| cells.push_string(texts.get(pointer).map_or("", String::as_str)));
        }
        let (mut reader, mut sets) =
            (long_strings.into_value_label_reader().map_err(Cause::damaged)?, HashMap::new());
        while let Some(set) = reader.read_value_label_set().map_err(Cause::damaged)? {
            let labels =
                set.entries().iter().map(|entry| (entry.value().to_string(), entry.label().to_owned()));
            sets.insert(set.name().to_owned(), ValueLabels::from_iter(labels));
        }
        let labels = variables
            .iter()
            .map(|variable| sets.get(variable.value_label_name()).cloned().unwrap_or_default());
        Ok(labels::sheet("Stata", columns.into_iter().zip(labels).collect(), options, batches))
    })
}
