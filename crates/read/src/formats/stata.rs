//! Stata's `.dta` files. Its 27 kinds of missing value are all missing.

use std::collections::HashMap;

use dta::stata::dta::dta_error::DtaError;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::value::Value;
use dta::stata::dta::variable::Variable;
use dta::stata::dta::variable_type::VariableType;
use jiff::civil::Date;

use super::labels::{self, DAYS_FROM_1960, ValueLabels};
use crate::batches::{Batches, is_for_format_1};
use crate::dates::days_since_1970;
use crate::error::{Cause, Result};
use crate::text::told_encoding;
use crate::{Cells, Declared, Options, Sheet};

pub(crate) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"<stata_dta>") || matches!(head, [102..=115, 0..=2, 1, 0, ..])
}

/// What the numbers of a variable of dates or times count, from the start of 1960.
#[derive(Clone, Copy)]
enum Unit {
    /// A unit of which a day has this many.
    OfDay(f64),
    /// Runs of this many months.
    Months(f64),
    /// Weeks, of which each year has 52.
    Weeks,
}

impl Unit {
    /// Models of format 1 took weeks and longer units as plain numbers.
    fn of(variable: &Variable, is_for_format_1: bool) -> Option<Self> {
        match variable.format().trim_start_matches(['%', '-']).as_bytes() {
            [b't', b'c' | b'C', ..] => Some(Self::OfDay(86_400_000.0)),
            [b't', b'd', ..] | [b'd', ..] => Some(Self::OfDay(1.0)),
            _ if is_for_format_1 => None,
            [b't', b'w', ..] => Some(Self::Weeks),
            [b't', b'm', ..] => Some(Self::Months(1.0)),
            [b't', b'q', ..] => Some(Self::Months(3.0)),
            [b't', b'h', ..] => Some(Self::Months(6.0)),
            _ => None,
        }
    }

    /// The days since 1970 of the start of this count's period; NaN if the calendar has none.
    fn days(self, count: f64) -> f64 {
        let start = |months: f64| {
            let date =
                Date::new((1960.0 + months.div_euclid(12.0)) as i16, months.rem_euclid(12.0) as i8 + 1, 1);
            date.map_or(f64::NAN, days_since_1970)
        };
        match self {
            Self::OfDay(units) => count / units - DAYS_FROM_1960,
            Self::Months(length) => start(count * length),
            Self::Weeks => start(12.0 * count.div_euclid(52.0)) + 7.0 * count.rem_euclid(52.0),
        }
    }
}

fn damaged(error: DtaError) -> Cause {
    // The reader tells this cause only in words.
    let problem = error.to_string();
    if !(problem.contains("invalid") && problem.contains("encoding")) {
        return Cause::Damaged(problem);
    }
    let cause = "some of its text is not in the encoding that its format states; convert that text with Stata's \
                 `unicode translate`, or if all of it is in one other encoding, name that, as in --encoding latin1";
    Cause::NoTable(cause.to_owned())
}

pub(crate) fn read(bytes: &[u8], options: &Options, batches: Option<&Batches<'_>>) -> Result<Sheet> {
    let told = told_encoding(options)?;
    let unit = |variable: &Variable| Unit::of(variable, is_for_format_1(batches));
    super::guarded(|| {
        let reader = told.into_iter().fold(DtaReader::new(), DtaReader::encoding).from_reader(bytes);
        let reader = reader.read_header().map_err(damaged)?;
        options
            .limits
            .check(reader.header().observation_count() as usize, reader.header().variable_count() as usize)?;
        let mut characteristics = reader.read_schema().map_err(damaged)?;
        characteristics.skip_to_end().map_err(damaged)?;
        let mut records = characteristics.into_record_reader().map_err(damaged)?;
        let variables = records.schema().variables().to_vec();
        let column = |variable: &Variable| {
            let declared = match variable.variable_type() {
                VariableType::FixedString(_) | VariableType::LongString => Declared::Nothing,
                _ => unit(variable).map_or(Declared::Numeric, |_| Declared::Date),
            };
            labels::column(variable.name(), declared, batches)
        };
        let (mut columns, units) =
            (Vec::from_iter(variables.iter().map(column)), Vec::from_iter(variables.iter().map(unit)));
        // Long strings follow the rows, which only point to them.
        let mut pointers = vec![Vec::new(); columns.len()];
        while let Some(record) = records.read_record().map_err(damaged)?.filter(|_| !columns.is_empty()) {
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
                    number.map_or(f64::NAN, |own| units[index].map_or(own, |unit| unit.days(own))),
                );
            }
        }
        let mut long_strings = records.into_long_string_reader().map_err(damaged)?;
        let (encoding, mut texts) = (long_strings.encoding(), HashMap::new());
        while let Some(own) = long_strings.read_long_string().map_err(damaged)? {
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
            (long_strings.into_value_label_reader().map_err(damaged)?, HashMap::new());
        while let Some(set) = reader.read_value_label_set().map_err(damaged)? {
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
