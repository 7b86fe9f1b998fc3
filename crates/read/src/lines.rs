//! Lines of text, whatever ends them, within the limit on their length.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use crate::Limits;
use crate::error::{Cause, Result};

/// Formats and dialects are recognised from this many lines, or this many bytes if that is less.
const SAMPLE_LINES: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

/// A source of lines.
pub(crate) trait LineSource {
    /// Replaces `line` with the next line, without its end, and returns its number from 1.
    fn next_line(&mut self, line: &mut String) -> Result<Option<u32>>;
}

/// The lines of a stream of UTF-8, in which a line that is not valid is taken as Windows-1252.
pub(crate) struct Lines<'a> {
    stream: BufReader<Box<dyn Read + 'a>>,
    limits: Limits,
    allow_legacy: bool,
    bytes: Vec<u8>,
    n_read: u32,
    /// Whether the last line ended with a carriage return, to which a line feed that follows belongs.
    after_return: bool,
    sampled: VecDeque<(u32, String)>,
    first_legacy_line: Option<u32>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(stream: Box<dyn Read + 'a>, limits: Limits, allow_legacy: bool) -> Self {
        Self {
            stream: BufReader::with_capacity(1 << 16, stream),
            limits,
            allow_legacy,
            bytes: Vec::new(),
            n_read: 0,
            after_return: false,
            sampled: VecDeque::new(),
            first_legacy_line: None,
        }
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
        let number = self.n_read.saturating_add(1);
        if !self.read_bytes(number)? {
            return Ok(None);
        }
        self.n_read = number;
        self.limits.check(number as usize / 2, 1)?;
        if number.is_multiple_of(1024) || self.bytes.len() > 4096 {
            metakin_core::base::runtime::checkpoint();
        }
        // Files that were joined carry byte-order marks within, and DOS ends a file with Ctrl-Z.
        let bytes = self.bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.bytes);
        let bytes = bytes.strip_suffix(b"\x1a").unwrap_or(bytes);
        if memchr::memchr(0, bytes).is_some() {
            return Err(Cause::at(
                number,
                "it has a zero byte, so this is no text table; if it is UTF-16, pass --encoding",
            ));
        }
        line.clear();
        match std::str::from_utf8(bytes) {
            Ok(text) => line.push_str(text),
            Err(_) if self.allow_legacy => {
                self.first_legacy_line.get_or_insert(number);
                line.push_str(&encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0);
            }
            Err(_) => {
                return Err(Cause::at(number, "it is not valid UTF-8; name the encoding with --encoding"));
            }
        }
        Ok(Some(number))
    }

    /// Fills `self.bytes` with the next line; false at the end of the stream.
    fn read_bytes(&mut self, number: u32) -> Result<bool> {
        self.bytes.clear();
        loop {
            let buffer = self.stream.fill_buf().map_err(Cause::damaged)?;
            if buffer.is_empty() {
                return Ok(!self.bytes.is_empty());
            }
            if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.stream.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..length]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.stream.consume(length + usize::from(end.is_some()));
            self.limits.check_length(self.bytes.len(), || format!("line {number}"))?;
            if end.is_some() {
                return Ok(true);
            }
        }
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
