//! Delimited text.
//!
//! Fields are split here and not by the `csv` crate, which does not tell whether a field was quoted: that is
//! what separates the region `"NA"` from a missing value.

mod dialect;
mod fields;

use std::io::{BufRead, BufReader, Read};

use fields::Splitter;

use crate::batches::Batches;
use crate::error::{Cause, Result};
use crate::lines::{LineSource, Lines};
use crate::text::Again;
use crate::{DecimalMark, Limits, Options, Sheet, Target, grid};

/// ASCII's unit separator, which no table has in a cell.
const NO_DELIMITER: u8 = 0x1f;

pub(crate) fn read(
    lines: &mut Lines<'_>,
    mut sample: &[String],
    options: &Options,
    again: Option<Again<'_>>,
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
    let sample = Vec::from_iter(sample.iter().filter(|line| !grid::is_rule(line)).cloned());
    let dialect = dialect::guess(&sample, delimiter, options.limits);
    let rows = Rows { lines, splitter: Splitter::new(dialect, options.limits), again };
    let mut sheet = grid::read(rows, options, batches)?;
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

struct Rows<'a, 'b> {
    lines: &'a mut Lines<'b>,
    splitter: Splitter,
    again: Option<Again<'a>>,
}

impl grid::Rows for Rows<'_, '_> {
    fn next(&mut self, record: &mut grid::Record) -> Result<bool> {
        self.splitter.next(self.lines, record)
    }

    fn parts(&mut self, body: &grid::Body) -> Result<Vec<grid::Part>> {
        let Splitter { dialect, limits, .. } = self.splitter;
        let taken = self.lines.take_blocks(|lines| {
            let mut splitter = Splitter::new(dialect, limits);
            body.plain_part(|record| splitter.next(lines, record))
        })?;
        let placed = |(before, mut part): (u32, grid::Part)| {
            part.lines.iter_mut().for_each(|line| *line = line.saturating_add(before));
            part
        };
        Ok(taken.into_iter().map(placed).collect())
    }

    fn count(&self, width: usize) -> usize {
        let Splitter { dialect, limits, .. } = self.splitter;
        self.again.map_or(0, |again| again(&|stream| count_rows(stream, dialect.delimiter, width, limits)))
    }
}

/// The lines that have the delimiters of a row of this width, counted until they pass the limit.
fn count_rows(stream: &mut dyn Read, delimiter: u8, width: usize, limits: Limits) -> usize {
    let (mut stream, mut n_rows, mut n_fields) = (BufReader::with_capacity(1 << 16, stream), 0, 1);
    while let Ok(bytes @ [_, ..]) = stream.fill_buf()
        && n_rows * width <= limits.most_cells().saturating_add(limits.most_cells() / 100)
    {
        metakin_core::base::runtime::checkpoint();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            n_fields += memchr::memchr_iter(delimiter, &bytes[start..end]).count();
            // A spreadsheet's empty row has its delimiters and nothing else.
            n_rows += usize::from(n_fields >= width && end - start >= width);
            (start, n_fields) = (end + 1, 1);
        }
        n_fields += memchr::memchr_iter(delimiter, &bytes[start..]).count();
        let length = bytes.len();
        stream.consume(length);
    }
    n_rows
}

/// Each row that is not blank, with its line. The first decides the dialect.
pub(crate) fn fields(lines: &mut Lines<'_>) -> Result<Vec<(u32, Vec<String>)>> {
    let (sample, limits) = (lines.sample()?, Limits::default());
    let mut splitter = Splitter::new(dialect::guess(&sample[..sample.len().min(1)], None, limits), limits);
    let (mut rows, mut record) = (Vec::new(), grid::Record::default());
    while splitter.next(lines, &mut record)? {
        rows.extend(
            (!record.is_blank()).then(|| (record.line, record.fields().map(str::to_owned).collect())),
        );
    }
    Ok(rows)
}
