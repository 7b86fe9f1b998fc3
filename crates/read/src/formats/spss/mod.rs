//! SPSS's system files, `.sav` and `.zsav`, as the developers' guide of GNU PSPP describes them.
//!
//! A row is a run of units of eight bytes: one for a number, and several for a string.

mod bytes;
mod dictionary;

use std::io::Read;

use self::bytes::Bytes;
use self::dictionary::{Dictionary, Variable};
use super::labels::{self, ValueLabels};
use crate::batches::{Batches, is_for_format_1};
use crate::error::{Cause, Result};
use crate::text::{decode_field, told_encoding};
use crate::{Cells, Declared, Limits, Options, Sheet};

/// The system's own missing value.
const MISSING: f64 = f64::MIN;

/// The days from the start of the Gregorian calendar, from which SPSS counts seconds, to 1970.
const DAYS_FROM_1582: f64 = 141_428.0;

/// The print format `DTIME`.
const DURATION: u8 = 25;

/// Whether it starts as a portable file does, which is text of another layout.
pub(crate) fn is_portable(head: &[u8]) -> bool {
    let plain = Vec::from_iter(head.iter().copied().filter(|byte| !matches!(byte, b'\r' | b'\n')));
    plain.get(456..464) == Some(b"SPSSPORT")
}

pub(crate) fn recognises(head: &[u8]) -> bool {
    matches!(head, [b'$', b'F', b'L', b'2' | b'3', ..]) && head.contains(&0)
}

/// For a variable of dates or times, the day of its zero.
fn zero(variable: &Variable<'_>) -> Option<f64> {
    match variable.format {
        _ if !variable.segments.is_empty() => None,
        20 | 22..=24 | 28..=30 | 38 | 39 | 41 => Some(-DAYS_FROM_1582),
        21 | 25 | 40 => Some(0.0),
        _ => None,
    }
}

pub(crate) fn read(file: &[u8], options: &Options, batches: Option<&Batches<'_>>) -> Result<Sheet> {
    let mut bytes = Bytes { rest: file, is_big_endian: file.get(64) == Some(&0) };
    bytes.take(72)?;
    let (compression, weight, n_rows, bias) =
        (bytes.integer()?, bytes.integer()?, bytes.integer()?, bytes.number()?);
    bytes.take(84)?;
    let Dictionary { variables, labels, encoding, encoding_of_format_1, weight } =
        Dictionary::read(&mut bytes, weight, options.limits)?;
    let encoding =
        told_encoding(options)?.or(if is_for_format_1(batches) { encoding_of_format_1 } else { encoding });
    let text = |bytes: &[u8]| decode_field(bytes, encoding);
    let number = |unit: &[u8]| bytes.of(unit).number().unwrap_or(MISSING);
    let column = |own: &Variable<'_>| {
        let of_numbers = match zero(own) {
            Some(_) if own.format == DURATION => Declared::Duration,
            Some(_) => Declared::Date,
            None => Declared::Numeric,
        };
        labels::column(
            &text(own.name),
            if own.segments.is_empty() { of_numbers } else { Declared::Nothing },
            batches,
        )
    };
    let (mut columns, mut n_declared) = (Vec::from_iter(variables.iter().map(column)), 0);
    let inflated = (compression == 2).then(|| inflate(file, bytes, options.limits)).transpose()?;
    let mut units = Units {
        bytes: bytes.of(inflated.as_deref().unwrap_or(bytes.rest)),
        bias: (compression > 0).then_some(bias),
        codes: &[],
    };
    let (n_rows, mut row, mut string) = (usize::try_from(n_rows).ok(), 0, Vec::new());
    while !variables.is_empty() && n_rows.map_or_else(|| !units.is_at_end(), |n_rows| row < n_rows) {
        metakin_core::base::runtime::checkpoint();
        row += 1;
        options.limits.check(row, columns.len())?;
        Cells::reserve_row(&mut columns)?;
        for (cells, variable) in columns.iter_mut().zip(&variables) {
            let is_declared = if variable.segments.is_empty() {
                let value =
                    Some(number(&units.next()?)).filter(|&value| value != MISSING).unwrap_or(f64::NAN);
                cells.push_number(zero(variable).map_or(value, |zero| value / 86_400.0 + zero));
                variable.missing.iter().any(|own| number(own) == value)
                    || variable.missing_range.is_some_and(|(low, high)| (low..=high).contains(&value))
            } else {
                string.clear();
                for &width in &variable.segments {
                    let end = string.len() + width;
                    (0..width.div_ceil(8)).try_for_each(|_| units.next().map(|unit| string.extend(unit)))?;
                    string.truncate(end);
                }
                let string = text(&string);
                cells.push_string(&string);
                variable.missing.iter().any(|own| text(own) == string)
            };
            if is_declared {
                cells.remove(row - 1);
                cells.push_missing();
                n_declared += 1;
            }
        }
    }
    // SPSS passes over a case whose weight is missing or negative.
    if let Some(cells) = weight.filter(|_| batches.is_none()).map(|weight| &mut columns[weight]) {
        *cells = Cells::from_numbers(
            &cells.name,
            Declared::Numeric,
            cells.values.iter().map(|own| own.max(0.0)).collect(),
        );
    }
    let labels_of = |variable: &Variable<'_>| {
        let code = |value: &[u8]| {
            if variable.segments.is_empty() { (number(value) + 0.0).to_string() } else { text(value) }
        };
        ValueLabels::from_iter(
            variable
                .labels
                .iter()
                .flat_map(|&set| &labels[set])
                .map(|(value, label)| (code(value), text(label))),
        )
    };
    let mut sheet = labels::sheet(
        "SPSS",
        columns.into_iter().zip(variables.iter().map(labels_of)).collect(),
        options,
        batches,
    );
    sheet.weight = weight;
    sheet.notes.extend(
        (n_declared > 0)
            .then(|| format!("{n_declared} cell(s) have codes that the file declares to be missing")),
    );
    Ok(sheet)
}

/// The data of a `.zsav` file, which is one zlib stream after another up to a trailer.
fn inflate(file: &[u8], mut bytes: Bytes<'_>, limits: Limits) -> Result<Vec<u8>> {
    let (_, trailer, _) = (bytes.long()?, bytes.long()?, bytes.long()?);
    let length =
        usize::try_from(trailer).ok().and_then(|trailer| trailer.checked_sub(file.len() - bytes.rest.len()));
    let (mut blocks, mut data) = (bytes.take(length.unwrap_or(usize::MAX))?, Vec::new());
    while !blocks.is_empty() {
        let most = limits.max_cells.saturating_mul(9).saturating_add(limits.max_line_bytes);
        flate2::bufread::ZlibDecoder::new(&mut blocks)
            .take(most as u64)
            .read_to_end(&mut data)
            .map_err(Cause::damaged)?;
        limits.check(data.len().saturating_sub(limits.max_line_bytes).div_ceil(8), 1)?;
    }
    Ok(data)
}

/// The units of all rows. If they are compressed, eight codes say what the next eight are.
struct Units<'a> {
    bytes: Bytes<'a>,
    /// What a small whole number is raised by to make its code; `None` without compression.
    bias: Option<f64>,
    codes: &'a [u8],
}

impl Units<'_> {
    const PADDING: u8 = 0;
    const END: u8 = 252;
    /// The unit follows the codes, as it is.
    const STORED: u8 = 253;
    const SPACES: u8 = 254;
    const SYSTEM_MISSING: u8 = 255;

    /// The next code, which it leaves in place.
    fn code(&mut self) -> u8 {
        loop {
            match self.codes {
                [Self::PADDING, rest @ ..] => self.codes = rest,
                [code, ..] => return *code,
                [] => self.codes = self.bytes.take(8).unwrap_or(&[Self::END]),
            }
        }
    }

    fn is_at_end(&mut self) -> bool {
        if self.bias.is_some() { self.code() == Self::END } else { self.bytes.rest.is_empty() }
    }

    fn next(&mut self) -> Result<[u8; 8]> {
        let code = if self.bias.is_some() { self.code() } else { Self::STORED };
        self.codes = self.codes.get(1..).unwrap_or_default();
        let of_number =
            |value: f64| if self.bytes.is_big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
        match code {
            Self::END => Err(Cause::damaged("the SPSS file ends before its last row does")),
            Self::SPACES => Ok([b' '; 8]),
            Self::SYSTEM_MISSING => Ok(of_number(MISSING)),
            Self::STORED => Ok(self.bytes.take(8)?.try_into().expect("eight bytes were taken")),
            _ => Ok(of_number(f64::from(code) - self.bias.unwrap_or_default())),
        }
    }
}
