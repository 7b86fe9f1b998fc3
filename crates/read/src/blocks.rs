//! A stream of text in blocks of whole lines.

use std::collections::VecDeque;
use std::io::Read;

use crate::error::{Cause, Result};
use crate::text::{Stream, decode};

/// A block of about this many bytes stays in a second-level cache, with its parsed cells. A fuzzer's inputs are short.
pub(crate) const BLOCK: usize = if cfg!(fuzzing) { 64 } else { 1 << 17 };

pub(crate) struct Block {
    pub text: String,
    /// The place of its first byte that was no UTF-8.
    pub legacy: Option<usize>,
}

pub(crate) struct Blocks<'a> {
    stream: Stream<'a>,
    /// The bytes after the last block's last line.
    rest: Vec<u8>,
    max_line_bytes: usize,
    is_over: bool,
    /// The blocks that were read ahead. An error waits its turn, since an earlier line may have one too.
    pub ahead: VecDeque<Result<Block>>,
}

impl<'a> Blocks<'a> {
    pub(crate) fn new(stream: Stream<'a>, max_line_bytes: usize) -> Self {
        Self { stream, rest: Vec::new(), max_line_bytes, is_over: false, ahead: VecDeque::new() }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Block>> {
        self.read_ahead(1);
        self.ahead.pop_front().transpose()
    }

    /// Reads until this many blocks wait, or the bytes of twice as many.
    pub(crate) fn read_ahead(&mut self, n_blocks: usize) {
        let mut bytes: usize = self.ahead.iter().flatten().map(|block| block.text.len()).sum();
        while !self.is_over && self.ahead.len() < n_blocks && bytes < 2 * n_blocks * BLOCK {
            let block = self.read().map(decode).map(|(text, legacy)| Block { text, legacy });
            self.is_over |= block.is_err();
            bytes += block.as_ref().map_or(0, |block| block.text.len());
            self.ahead.push_back(block);
        }
    }

    fn read(&mut self) -> Result<Vec<u8>> {
        metakin_core::base::runtime::checkpoint();
        let mut bytes = std::mem::take(&mut self.rest);
        let end = loop {
            let start = bytes.len().saturating_sub(1);
            bytes.try_reserve(BLOCK)?;
            let n_read =
                self.stream.by_ref().take(BLOCK as u64).read_to_end(&mut bytes).map_err(Cause::damaged)?;
            // A carriage return at the very end may be followed by its line feed.
            let settled = bytes[start..].strip_suffix(b"\r").unwrap_or(&bytes[start..]);
            match memchr::memrchr2(b'\n', b'\r', settled) {
                Some(last) if n_read == BLOCK => break outside_quotes(&bytes[..=start + last]),
                None if n_read == BLOCK && bytes.len() <= self.max_line_bytes.saturating_add(2 * BLOCK) => {}
                // The stream ends, or has a line that is sure to be refused.
                _ => {
                    self.is_over = true;
                    break bytes.len();
                }
            }
        };
        self.rest = bytes.split_off(end);
        Ok(bytes)
    }
}

/// The length of these lines, less the last few if that makes the number of quotes even. A row with line breaks in
/// its quoted cells then lies in one block, so that blocks can be split apart from each other.
fn outside_quotes(lines: &[u8]) -> usize {
    let is_odd = |bytes: &[u8]| memchr::memchr_iter(b'"', bytes).count() % 2 == 1;
    let (mut is_open, mut end, earliest) =
        (is_odd(lines), lines.len(), lines.len().saturating_sub(BLOCK / 2));
    let mut starts = memchr::memrchr_iter(b'\n', &lines[earliest..]).map(|feed| earliest + feed + 1);
    while is_open && let Some(start) = starts.next() {
        (is_open, end) = (!is_odd(&lines[start..end]), start);
    }
    if is_open { lines.len() } else { end }
}
