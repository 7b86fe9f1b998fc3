//! Delimited text.
//!
//! Fields are split here and not by the `csv` crate, which does not tell whether a field was quoted: that is
//! what separates the region `"NA"` from a missing value.

mod dialect;
mod fields;

use fields::Splitter;

use crate::batches::Batches;
use crate::error::{Cause, Result};
use crate::lines::{LineSource, Lines};
use crate::{DecimalMark, Options, Sheet, Target, grid};

/// ASCII's unit separator, which no table has in a cell.
const NO_DELIMITER: u8 = 0x1f;

pub(crate) fn read(
    lines: &mut Lines<'_>,
    mut sample: &[String],
    options: &Options,
    batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let mut delimiter = options.delimiter;
    // Excel's own way to name the delimiter.
    if let Some(line) = sample.first()
        && let Some((key, value)) = line.trim_matches('"').split_once('=')
        && key.eq_ignore_ascii_case("sep")
        && let [named, rest @ ..] = value.as_bytes()
        && named.is_ascii()
        && rest.iter().all(|byte| byte == named || *byte == b' ')
    {
        delimiter = delimiter.or(Some(*named));
        sample = &sample[1..];
        lines.next_line(&mut String::new())?;
    }
    if delimiter.is_some_and(|byte| !byte.is_ascii() || matches!(byte, b'"' | b'\n' | b'\r')) {
        return Err(Cause::NoTable(
            "the delimiter must be an ASCII character other than a quote or a line end".to_owned(),
        ));
    }
    // A header that is one whole name heads one column, whatever commas and spaces stand below it.
    if let Some((batches, header)) = batches.as_ref().zip(sample.first())
        && batches.schema.find(&[header.trim().trim_matches('"')]).iter().any(Option::is_some)
    {
        delimiter = delimiter.or(Some(NO_DELIMITER));
    }
    let dialect = dialect::guess(sample, delimiter, options.limits);
    let mut splitter = Splitter::new(dialect, options.limits);
    let mut sheet = grid::read(|record| splitter.next(lines, record), options, batches)?;
    if sheet.columns.len() == 1 && options.target != Target::Absent {
        let problem = "it has only one column, and needs a feature beside the target; if there are more, \
         pass --delimiter";
        return Err(Cause::NoTable(problem.to_owned()));
    }
    sheet.likely_decimal = match dialect.delimiter {
        b';' => Some(DecimalMark::Comma),
        b',' => Some(DecimalMark::Point),
        _ => None,
    };
    sheet.guess("format", "delimited text", "");
    sheet.guess("delimiter", dialect.delimiter_name(), "--delimiter");
    Ok(sheet)
}
