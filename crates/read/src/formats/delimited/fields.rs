//! Splits lines into fields.

use crate::Limits;
use crate::error::{Cause, Result};
use crate::grid::{Record, Style};
use crate::lines::LineSource;

#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: u8,
    pub quote: u8,
    /// Whether `\"` stands for a quote, as R's `write.table` has it. A doubled quote always does.
    pub backslash_escapes: bool,
}

impl Dialect {
    pub(super) fn delimiter_name(self) -> String {
        match self.delimiter {
            b',' => "comma".to_owned(),
            b';' => "semicolon".to_owned(),
            b'\t' => "tab".to_owned(),
            b'|' => "pipe".to_owned(),
            b' ' => "spaces".to_owned(),
            other => char::from(other).to_string(),
        }
    }
}

/// A bit for each of up to 64 bytes that is this one. Fields are too short to repay a search for each.
#[inline]
fn places_of(wanted: u8, run: &[u8]) -> u64 {
    /// It moves the lowest bit of each byte of a word into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut is_wanted = [0; 64];
    is_wanted.iter_mut().zip(run).for_each(|(is, &byte)| *is = u8::from(byte == wanted));
    let words = is_wanted.as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word));
    words.rfold(0, |bits, word| bits << 8 | word.wrapping_mul(GATHER) >> 56)
}

pub(super) struct Splitter {
    pub dialect: Dialect,
    pub limits: Limits,
    line: String,
    /// How many fields had text after their closing quote.
    pub n_loose_quotes: usize,
}

impl Splitter {
    pub(super) fn new(dialect: Dialect, limits: Limits) -> Self {
        Self { dialect, limits, line: String::new(), n_loose_quotes: 0 }
    }

    /// Fills `record` with the next row; false at the end.
    pub(super) fn next(&mut self, lines: &mut impl LineSource, record: &mut Record) -> Result<bool> {
        record.clear();
        let Some(number) = lines.next_line(&mut self.line)? else { return Ok(false) };
        record.line = number;
        let Dialect { delimiter, quote, .. } = self.dialect;
        if delimiter == b' ' || memchr::memchr(quote, self.line.as_bytes()).is_some() {
            self.split_quoted(lines, record)?;
            return Ok(true);
        }
        record.text.push_str(&self.line);
        let mut start = 0;
        for (first, run) in (0..).step_by(64).zip(self.line.as_bytes().chunks(64)) {
            let mut found = places_of(delimiter, run);
            while found != 0 && record.len() < self.limits.max_columns {
                let end = first + found.trailing_zeros() as usize;
                record.mark(start, end, Style::Bare);
                (start, found) = (end + 1, found & (found - 1));
            }
        }
        record.mark(start, self.line.len(), Style::Bare);
        Ok(true)
    }

    fn ends_field(&self, byte: u8) -> bool {
        byte == self.dialect.delimiter || (self.dialect.delimiter == b' ' && byte == b'\t')
    }

    fn split_quoted(&mut self, lines: &mut impl LineSource, record: &mut Record) -> Result<()> {
        let (spaced, mut at) = (self.dialect.delimiter == b' ', 0);
        while record.len() <= self.limits.max_columns {
            let padding =
                |byte: &u8| matches!(byte, b' ' | b'\t') && (spaced || *byte != self.dialect.delimiter);
            let indent = self.line.as_bytes()[at..].iter().take_while(|byte| padding(byte)).count();
            record.is_padded |= indent > 0 && !spaced;
            at += indent;
            if spaced && at == self.line.len() {
                break;
            }
            let start = record.text.len();
            let quoted = self.line.as_bytes().get(at) == Some(&self.dialect.quote);
            let mut last_line = None;
            if quoted {
                (at, last_line) = self.unquote(at + 1, lines, record)?;
            }
            let end =
                at + self.line.as_bytes()[at..].iter().take_while(|&&byte| !self.ends_field(byte)).count();
            if quoted && !self.line[at..end].trim().is_empty() {
                self.n_loose_quotes += 1;
                // Two stray quotes would otherwise swallow every row between them.
                if let Some(last_line) = last_line {
                    return Err(Cause::at(
                        record.line,
                        format!("a quote opens here and runs into line {last_line}"),
                    ));
                }
            }
            record.text.push_str(&self.line[at..end]);
            record.mark(start, record.text.len(), if quoted { Style::Quoted } else { Style::Bare });
            if end == self.line.len() {
                break;
            }
            at = end + 1;
        }
        Ok(())
    }

    /// Copies a quoted field's content. Returns the place after its closing quote, and that quote's line if it
    /// is a later one.
    fn unquote(
        &mut self,
        mut at: usize,
        lines: &mut impl LineSource,
        record: &mut Record,
    ) -> Result<(usize, Option<u32>)> {
        let (quote, mut last_line) = (self.dialect.quote, None);
        let escape = if self.dialect.backslash_escapes { b'\\' } else { quote };
        loop {
            let Some(found) = memchr::memchr2(quote, escape, &self.line.as_bytes()[at..]) else {
                record.text.push_str(&self.line[at..]);
                record.text.push('\n');
                self.limits.check_length(record.text.len(), || {
                    format!("the quoted field from line {}", record.line)
                })?;
                last_line = lines.next_line(&mut self.line)?;
                if last_line.is_none() {
                    return Err(Cause::at(record.line, "a quote opens in this row and never closes"));
                }
                at = 0;
                continue;
            };
            record.text.push_str(&self.line[at..at + found]);
            at += found + 1;
            let (mark, next) = (self.line.as_bytes()[at - 1], self.line.as_bytes().get(at).copied());
            match next {
                Some(next) if next == quote || (mark != quote && next == mark) => {
                    record.text.push(next.into());
                    at += 1;
                }
                _ if mark == quote => return Ok((at, last_line)),
                _ => record.text.push(mark.into()),
            }
        }
    }
}
