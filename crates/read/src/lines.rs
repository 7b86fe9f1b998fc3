//! Lines of text, whatever ends them, within the limit on their length.

use std::collections::VecDeque;
use std::io::Read;

use encoding_rs::UTF_8;

use crate::Options;
use crate::error::{Cause, Result};
use crate::text::{Text, decode};

/// Formats and dialects are recognised from this many lines, or this many bytes if that is less.
const SAMPLE_LINES: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

/// Text is decoded in blocks of whole lines, of about this many bytes.
const BLOCK: usize = 1 << 19;

/// Lines without a letter or a digit may be this part of the cell limit, or twice the rows of a spreadsheet.
const BLANK_PART: usize = 50;
const BLANK_LINES: usize = 1 << 21;

/// A source of lines.
pub(crate) trait LineSource {
    /// Replaces `line` with the next line, without its end, and returns its number from 1.
    fn next_line(&mut self, line: &mut String) -> Result<Option<u32>>;
}

/// The lines of a text, but for those that the user has skipped.
pub(crate) struct Lines<'a> {
    text: Text<'a>,
    options: &'a Options,
    block: String,
    /// Where the next line starts in the block.
    at: usize,
    /// The bytes after the block's last line.
    rest: Vec<u8>,
    n_read: u32,
    n_blank: usize,
    sampled: VecDeque<(u32, String)>,
    first_legacy_line: Option<u32>,
}

/// The first line of a text, and the length with its end.
#[inline]
pub(crate) fn first_line(text: &str) -> (&str, usize) {
    let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
    let ending = if text[end..].starts_with("\r\n") { 2 } else { usize::from(end < text.len()) };
    // Files that were joined carry byte-order marks within, and DOS ends a file with Ctrl-Z.
    let line = text[..end].strip_prefix('\u{feff}').unwrap_or(&text[..end]);
    (line.strip_suffix('\x1a').unwrap_or(line), end + ending)
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: Text<'a>, options: &'a Options) -> Self {
        let (block, rest, sampled) = Default::default();
        Self { text, options, block, at: 0, rest, n_read: 0, n_blank: 0, sampled, first_legacy_line: None }
    }

    /// The first lines that are not blank. They are still to be read.
    pub(crate) fn sample(&mut self) -> Result<Vec<String>> {
        let (mut sample, mut bytes, mut line) = (Vec::new(), 0, String::new());
        // Very long lines still need a few of their kind to be compared with.
        while self.sampled.len() < SAMPLE_LINES
            && (bytes < SAMPLE_BYTES || (sample.len() < 8 && bytes < 32 * SAMPLE_BYTES))
        {
            let Some(number) = self.read_line(&mut line)? else { break };
            bytes += line.len();
            if !line.trim().is_empty() {
                sample.push(line.clone());
            }
            if !sample.is_empty() {
                self.sampled.push_back((number, line.clone()));
            }
        }
        Ok(sample)
    }

    pub(crate) fn first_legacy_line(&self) -> Option<u32> {
        self.first_legacy_line
    }

    fn read_line(&mut self, line: &mut String) -> Result<Option<u32>> {
        let limits = self.options.limits;
        while self.at < self.block.len() || self.read_block()? {
            let ((text, length), number) =
                (first_line(&self.block[self.at..]), self.n_read.saturating_add(1));
            (self.at, self.n_read) = (self.at + length, number);
            limits.check(number as usize / 2, 1)?;
            limits.check_length(text.len(), || format!("line {number}"))?;
            self.n_blank +=
                usize::from(text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()));
            let limit = (limits.max_cells / BLANK_PART).max(BLANK_LINES);
            if self.n_blank > limit {
                let found = format!("up to line {number}, {} lines are blank", self.n_blank);
                return Err(Cause::Limit { found, limit, flag: "--max-cells" });
            }
            if !self.options.skips(number) {
                text.clone_into(line);
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// Decodes the next lines; false at the end of the stream.
    fn read_block(&mut self) -> Result<bool> {
        metakin_core::base::runtime::checkpoint();
        let mut bytes = std::mem::take(&mut self.block).into_bytes();
        bytes.clear();
        bytes.append(&mut self.rest);
        let end = loop {
            let start = bytes.len().saturating_sub(1);
            bytes.try_reserve(BLOCK)?;
            if self.text.stream.by_ref().take(BLOCK as u64).read_to_end(&mut bytes).map_err(Cause::damaged)?
                < BLOCK
            {
                break bytes.len();
            }
            // A carriage return at the very end may be followed by its line feed.
            let settled = bytes[start..].strip_suffix(b"\r").unwrap_or(&bytes[start..]);
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', settled) {
                break start + last + 1;
            }
            self.options
                .limits
                .check_length(bytes.len() - 1, || format!("line {}", self.n_read.saturating_add(1)))?;
        };
        self.rest.extend(bytes.drain(end..));
        let (block, legacy) = decode(bytes);
        let line_at = |place: usize| {
            let before = block[..place].replace("\r\n", "\n").matches(['\n', '\r']).count();
            self.n_read.saturating_add(before as u32 + 1)
        };
        if let Some(zero) = memchr::memchr(0, block.as_bytes()) {
            let problem = "it has a zero byte, so this is no text table; if it is UTF-16, pass --encoding";
            return Err(Cause::at(line_at(zero), problem));
        }
        self.first_legacy_line = self.first_legacy_line.or_else(|| legacy.map(line_at));
        let is_told_utf8 = self.options.encoding.is_some() && self.text.encoding == Some(UTF_8);
        if let Some(line) = self.first_legacy_line.filter(|_| is_told_utf8) {
            return Err(Cause::at(line, "it is not valid UTF-8; name the encoding with --encoding"));
        }
        (self.block, self.at) = (block, 0);
        Ok(!self.block.is_empty())
    }
}

impl LineSource for Lines<'_> {
    fn next_line(&mut self, line: &mut String) -> Result<Option<u32>> {
        let Some((number, sampled)) = self.sampled.pop_front() else { return self.read_line(line) };
        *line = sampled;
        Ok(Some(number))
    }
}

/// A sample of lines, read again.
impl LineSource for std::slice::Iter<'_, String> {
    fn next_line(&mut self, line: &mut String) -> Result<Option<u32>> {
        Ok(self.next().map(|next| line.clone_from(next)).map(|()| 0))
    }
}
