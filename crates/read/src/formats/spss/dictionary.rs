//! The records that describe an SPSS file's variables.

use std::collections::HashMap;

use encoding_rs::Encoding;

use super::bytes::Bytes;
use crate::Limits;
use crate::error::{Cause, Result};

/// A string beyond 255 bytes is stored as several variables, one for each this many bytes or part of that.
const SEGMENT: usize = 252;

#[derive(Default)]
pub(super) struct Variable<'a> {
    pub name: &'a [u8],
    /// For a string, the bytes that each of its segments has; none for a number.
    pub segments: Vec<usize>,
    /// The type of its print format.
    pub format: u8,
    /// The values that are declared missing, and the ends of a range of such.
    pub missing: Vec<&'a [u8]>,
    pub missing_range: Option<(f64, f64)>,
    /// The position of its value labels among the dictionary's.
    pub labels: Option<usize>,
    is_weight: bool,
}

#[derive(Default)]
pub(super) struct Dictionary<'a> {
    pub variables: Vec<Variable<'a>>,
    /// Sets of values with their labels.
    pub labels: Vec<Vec<(&'a [u8], &'a [u8])>>,
    pub encoding: Option<&'static Encoding>,
    /// The encoding as models of format 1 took it, which knew only the code pages that are named `windows-` and a number.
    pub encoding_of_format_1: Option<&'static Encoding>,
    /// The position of the variable that weights the cases.
    pub weight: Option<usize>,
}

impl<'a> Dictionary<'a> {
    /// Reads up to the data. `weight` is the unit of a row that weights it, from 1.
    pub(super) fn read(bytes: &mut Bytes<'a>, weight: i32, limits: Limits) -> Result<Self> {
        // Value labels name variables by their first unit of eight bytes in a row, from 1.
        let (mut all, mut at_unit, mut n_units, mut extensions) =
            (Self::default(), HashMap::new(), 0, HashMap::new());
        loop {
            match bytes.integer()? {
                2 => {
                    n_units += 1;
                    if let Some(variable) = variable(bytes)? {
                        at_unit.insert(n_units, all.variables.len());
                        all.variables
                            .push(Variable { is_weight: usize::try_from(weight) == Ok(n_units), ..variable });
                        limits.check(1, all.variables.len())?;
                    }
                }
                3 => {
                    let labels = (0..bytes.count()?).map(|_| {
                        let (value, length) = (bytes.take(8)?, usize::from(bytes.take(1)?[0]));
                        Ok((value, &bytes.take((length + 1).next_multiple_of(8) - 1)?[..length]))
                    });
                    all.labels.push(labels.collect::<Result<_>>()?);
                }
                4 => {
                    for _ in 0..bytes.count()? {
                        if let Some(&variable) = at_unit.get(&bytes.count()?) {
                            all.variables[variable].labels = all.labels.len().checked_sub(1);
                        }
                    }
                }
                6 => drop(bytes.count().and_then(|lines| bytes.take(80 * lines))?),
                7 => {
                    let (kind, size, count) = (bytes.integer()?, bytes.count()?, bytes.count()?);
                    extensions.insert(kind, bytes.take(size * count)?);
                }
                999 => break,
                other => {
                    return Err(Cause::damaged(format!(
                        "the SPSS file has a record of the unknown type {other}"
                    )));
                }
            }
        }
        bytes.integer()?;
        all.extend(|kind| bytes.of(extensions.get(&kind).copied().unwrap_or_default()))?;
        all.weight = all.variables.iter().position(|own| own.is_weight && own.segments.is_empty());
        Ok(all)
    }

    /// Applies the extension records: encoding, very long strings, long names, and what long strings declare.
    fn extend(&mut self, extension: impl Fn(i32) -> Bytes<'a>) -> Result<()> {
        let code_page = extension(3).rest.get(28..).and_then(|rest| extension(3).of(rest).integer().ok());
        let of_code_page = || Encoding::for_label(format!("windows-{}", code_page?).as_bytes());
        self.encoding_of_format_1 = Encoding::for_label(extension(20).rest).or_else(of_code_page);
        // A name such as `CP932` or `windows-936` has its code page's number.
        let number = |name: &str| name.rsplit(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok();
        let pages = [
            str::from_utf8(extension(20).rest).ok().and_then(number),
            code_page.and_then(|page| page.try_into().ok()),
        ];
        self.encoding = Encoding::for_label(extension(20).rest)
            .or_else(|| pages.into_iter().flatten().find_map(codepage::to_encoding_no_replacement));

        let (widths, names) = (pairs(extension(14).rest), pairs(extension(13).rest));
        let mut stored = std::mem::take(&mut self.variables).into_iter();
        while let Some(mut variable) = stored.next() {
            let width =
                widths.get(variable.name).and_then(|width| str::from_utf8(width).ok()?.parse::<usize>().ok());
            let n_more = width
                .filter(|_| !variable.segments.is_empty())
                .map_or(0, |width| width.div_ceil(SEGMENT).saturating_sub(1));
            variable.segments.extend(stored.by_ref().take(n_more).flat_map(|segment| segment.segments));
            variable.name = names.get(variable.name).unwrap_or(&variable.name);
            self.variables.push(variable);
        }

        let positions: HashMap<&[u8], usize> = self.variables.iter().map(|own| own.name).zip(0..).collect();
        let (mut labels, mut missing) = (extension(21), extension(22));
        while !labels.rest.is_empty() {
            let (name, _width) = (labels.counted()?, labels.count()?);
            self.labels.push(
                (0..labels.count()?)
                    .map(|_| Ok((labels.counted()?, labels.counted()?)))
                    .collect::<Result<_>>()?,
            );
            positions.get(name).inspect(|&&own| self.variables[own].labels = Some(self.labels.len() - 1));
        }
        while !missing.rest.is_empty() {
            let (name, count, length) = (missing.counted()?, missing.take(1)?[0], missing.count()?);
            let values = (0..count).map(|_| missing.take(length)).collect::<Result<_>>()?;
            if let Some(&own) = positions.get(name) {
                self.variables[own].missing = values;
            }
        }
        Ok(())
    }
}

/// `None` for a record that only continues a string.
fn variable<'a>(bytes: &mut Bytes<'a>) -> Result<Option<Variable<'a>>> {
    let (width, has_label, n_missing, format, _) =
        (bytes.integer()?, bytes.integer()?, bytes.integer()?, bytes.integer()?, bytes.integer()?);
    if !(-1..=255).contains(&width) || !matches!(n_missing, -3 | -2 | 0..=3) {
        return Err(Cause::damaged("a variable of the SPSS file has an impossible width or missing values"));
    }
    let name = bytes.take(8)?.trim_ascii_end();
    if has_label != 0 {
        bytes.count().and_then(|length| bytes.take(length.next_multiple_of(4)))?;
    }
    let missing_range = if n_missing < 0 { Some((bytes.number()?, bytes.number()?)) } else { None };
    let missing = (0..if n_missing < 0 { -2 - n_missing } else { n_missing })
        .map(|_| bytes.take(8))
        .collect::<Result<_>>()?;
    let segments = Vec::from_iter((width > 0).then_some(width as usize));
    Ok((width >= 0).then_some(Variable {
        name,
        segments,
        format: (format >> 16) as u8,
        missing,
        missing_range,
        labels: None,
        is_weight: false,
    }))
}

/// The entries of `KEY=value`, between tabs.
fn pairs(bytes: &[u8]) -> HashMap<&[u8], &[u8]> {
    let entries = bytes.split(|&byte| byte == b'\t' || byte == 0);
    entries
        .filter_map(|entry| memchr::memchr(b'=', entry).map(|sign| (&entry[..sign], &entry[sign + 1..])))
        .collect()
}
