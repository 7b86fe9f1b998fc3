//! SAS's transport files (`.xpt`) of versions 5 and 8: records of 80 bytes, and IBM's hexadecimal floats.

use std::ops::Range;

use memchr::memmem::find;

use super::dates;
use crate::batches::{Batches, is_for_format_1};
use crate::error::{Cause, Result};
use crate::formats::labels;
use crate::text::{decode_field, told_encoding};
use crate::{Cells, Declared, Options, Sheet};

const RECORD: usize = 80;
const HEADER: &str = "HEADER RECORD*******";

pub(super) fn recognises(head: &[u8]) -> bool {
    head.strip_prefix(HEADER.as_bytes()).is_some_and(|rest| rest.starts_with(b"LIB"))
}

/// The bytes after the next header record of one of these kinds, and that record.
fn after<'a>(bytes: &'a [u8], kind: &str) -> Option<(&'a [u8], &'a [u8])> {
    let (record, rest) =
        bytes[find(bytes, format!("{HEADER}{kind}").as_bytes())?..].split_at_checked(RECORD)?;
    Some((rest, record))
}

struct Variable {
    /// Its bytes in a row.
    place: Range<usize>,
    is_text: bool,
    /// For dates and times: how many of its units make a day, and the day of its zero.
    days: Option<(f64, f64)>,
}

pub(super) fn read(bytes: &[u8], options: &Options, batches: Option<&Batches<'_>>) -> Result<Sheet> {
    let damaged = || Cause::damaged("a header of the SAS transport file is missing or wrong");
    let told = told_encoding(options)?;
    let text = |bytes: &[u8]| decode_field(bytes, told);
    let count =
        |record: &[u8], place: Range<usize>| text(&record[place]).parse::<usize>().map_err(|_| damaged());
    let ((rest, member), is_long) =
        (after(bytes, "MEMB").ok_or_else(damaged)?, bytes[HEADER.len()..].starts_with(b"LIBV8"));
    let (descriptions, names) = after(rest, "NAM").ok_or_else(damaged)?;
    let (length, n_variables) = (count(member, 74..78)?, count(names, 48..58)?);
    options.limits.check(1, n_variables)?;
    let descriptions = descriptions
        .get(..length * n_variables)
        .filter(|_| length >= 136 && n_variables > 0)
        .ok_or_else(damaged)?;
    let (mut variables, mut columns, mut width) = (Vec::new(), Vec::new(), 0);
    for own in descriptions.chunks(length) {
        let (size, is_text) = (usize::from(u16::from_be_bytes([own[4], own[5]])), own[1] == 2);
        if size == 0 || (!is_text && size > 8) {
            return Err(damaged());
        }
        let days = dates::scale(&text(&own[56..64]), is_for_format_1(batches)).filter(|_| !is_text);
        let declared =
            if is_text { Declared::Nothing } else { days.map_or(Declared::Numeric, |_| Declared::Date) };
        let name = Some(text(&own[88..120]))
            .filter(|name| is_long && !name.is_empty())
            .unwrap_or_else(|| text(&own[8..16]));
        columns.push(labels::column(&name, declared, batches));
        variables.push(Variable { place: width..width + size, is_text, days });
        width += size;
    }
    let (data, _) = after(rest, "OBS").ok_or_else(damaged)?;
    if after(data, "MEMB").is_some() {
        return Err(Cause::NoTable(
            "it is a SAS transport file of several data sets; save one by itself".to_owned(),
        ));
    }
    // Blanks fill the last record, and may look like short rows.
    let is_padding =
        |start: usize| data.len() - start < RECORD && data[start..].iter().all(|&byte| byte == b' ');
    let n_rows = (0..=data.len() / width)
        .find(|row| is_padding(row * width))
        .filter(|_| data.len().is_multiple_of(RECORD));
    let n_rows = n_rows.ok_or_else(|| Cause::damaged("its last row is incomplete"))?;
    options.limits.check(n_rows, n_variables)?;
    for row in data.chunks(width).take(n_rows) {
        metakin_core::base::runtime::checkpoint();
        Cells::reserve_row(&mut columns)?;
        for (cells, Variable { place, is_text, days }) in columns.iter_mut().zip(&variables) {
            match (is_text, &row[place.clone()]) {
                (true, cell) => cells.push_string(&text(cell)),
                (_, cell) => {
                    cells.push_number(days.map_or(number(cell), |(units, zero)| number(cell) / units + zero))
                }
            }
        }
    }
    let columns = columns.into_iter().map(|cells| (cells, Default::default()));
    Ok(labels::sheet("SAS transport", columns.collect(), options, batches))
}

/// A sign, a power of 16 in excess of 64, and a fraction. A letter or a dot before zeros is a missing value.
fn number(cell: &[u8]) -> f64 {
    let mut bytes = [0; 8];
    bytes[..cell.len()].copy_from_slice(cell);
    let (first, fraction) = (bytes[0], u64::from_be_bytes(bytes) & (u64::MAX >> 8));
    if fraction == 0 && matches!(first, b'.' | b'_' | b'A'..=b'Z') {
        return f64::NAN;
    }
    let size = fraction as f64 * 2f64.powi(4 * (i32::from(first & 0x7f) - 64) - 56);
    if first >= 0x80 { -size } else { size }
}
