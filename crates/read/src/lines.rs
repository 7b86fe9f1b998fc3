//! Lines of text, whatever ends them, within the limit on their length.

use std::collections::VecDeque;

use encoding_rs::UTF_8;
use rayon::prelude::*;

use crate::blocks::{Block, Blocks};
use crate::error::{Cause, Result};
use crate::text::Text;
use crate::{Limits, Options};

/// Formats and dialects are recognised from this many lines, or this many bytes if that is less.
const SAMPLE_LINES: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

/// The most blocks that threads share at a time.
const WAVE: usize = 32;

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
    blocks: Blocks<'a>,
    options: &'a Options,
    is_told_utf8: bool,
    block: BlockLines<String>,
    sampled: VecDeque<(u32, String)>,
    first_legacy_line: Option<u32>,
    /// How many blocks to share out next. It shrinks where work on them is in vain.
    wave: usize,
}

/// The lines of one block.
pub(crate) struct BlockLines<T> {
    text: T,
    /// Where the next line starts.
    at: usize,
    n_read: u32,
    n_blank: usize,
    limits: Limits,
}

impl<T: AsRef<str>> BlockLines<T> {
    fn new(text: T, limits: Limits) -> Self {
        Self { text, at: 0, n_read: 0, n_blank: 0, limits }
    }

    fn is_over(&self) -> bool {
        self.at == self.text.as_ref().len()
    }

    fn check_counts(&self) -> Result<()> {
        self.limits.check(self.n_read as usize / 2, 1)?;
        let limit = (self.limits.max_cells / BLANK_PART).max(BLANK_LINES);
        if self.n_blank > limit {
            let found = format!("up to line {}, {} lines are blank", self.n_read, self.n_blank);
            return Err(Cause::Limit { found, limit, flag: "--max-cells" });
        }
        Ok(())
    }
}

impl<T: AsRef<str>> LineSource for BlockLines<T> {
    #[inline]
    fn next_line(&mut self, line: &mut String) -> Result<Option<u32>> {
        if self.is_over() {
            return Ok(None);
        }
        let ((text, length), number) =
            (first_line(&self.text.as_ref()[self.at..]), self.n_read.saturating_add(1));
        (self.at, self.n_read) = (self.at + length, number);
        self.limits.check_length(text.len(), || format!("line {number}"))?;
        self.n_blank +=
            usize::from(text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()));
        self.check_counts()?;
        text.clone_into(line);
        Ok(Some(number))
    }
}

/// The first line of a text, and the length with its end.
#[inline]
fn first_line(text: &str) -> (&str, usize) {
    let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
    let ending = if text[end..].starts_with("\r\n") { 2 } else { usize::from(end < text.len()) };
    // Files that were joined carry byte-order marks within, and DOS ends a file with Ctrl-Z.
    let line = text[..end].strip_prefix('\u{feff}').unwrap_or(&text[..end]);
    (line.strip_suffix('\x1a').unwrap_or(line), end + ending)
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: Text<'a>, options: &'a Options) -> Self {
        Self {
            is_told_utf8: options.encoding.is_some() && text.encoding == Some(UTF_8),
            blocks: Blocks::new(text.stream, options.limits.max_line_bytes),
            options,
            block: BlockLines::new(String::new(), options.limits),
            sampled: VecDeque::new(),
            first_legacy_line: None,
            wave: WAVE,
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

    /// Has threads `work` on the next blocks, if the next line starts one. It takes the blocks before the first that gives
    /// `None`, and gives for each the number of lines before it: `work` sees lines counted from 1.
    pub(crate) fn take_blocks<T: Send>(
        &mut self,
        work: impl Fn(&mut BlockLines<&str>) -> Option<T> + Sync,
    ) -> Result<Vec<(u32, T)>> {
        if !self.block.is_over() || !self.sampled.is_empty() || self.options.skips_after(self.block.n_read) {
            return Ok(Vec::new());
        }
        self.blocks.read_ahead(self.wave);
        let mut wave = Vec::from_iter(self.blocks.ahead.drain(..self.wave.min(self.blocks.ahead.len())));
        let (limits, has_legacy) = (self.options.limits, self.first_legacy_line.is_some());
        let work = |block: &Result<Block>| {
            let Block { text, legacy } = block.as_ref().ok()?;
            let mut lines = BlockLines::new(&**text, limits);
            let has_news = (legacy.is_some() && !has_legacy) || memchr::memchr(0, text.as_bytes()).is_some();
            (!has_news).then(|| work(&mut lines))?.map(|done| (done, lines.n_read, lines.n_blank))
        };
        let mut outcomes = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| outcomes = wave.par_iter().with_max_len(1).map(work).collect());
            self.blocks.read_ahead(self.wave);
        });
        let mut taken = Vec::new();
        for (done, n_read, n_blank) in outcomes.into_iter().map_while(|outcome| outcome) {
            taken.push((self.block.n_read, done));
            self.block.n_read = self.block.n_read.saturating_add(n_read);
            self.block.n_blank += n_blank;
            self.block.check_counts()?;
        }
        self.wave = if taken.len() == wave.len() { 2 * self.wave } else { taken.len() }.clamp(1, WAVE);
        wave.drain(taken.len()..).rev().for_each(|block| self.blocks.ahead.push_front(block));
        Ok(taken)
    }

    fn read_line(&mut self, line: &mut String) -> Result<Option<u32>> {
        while !self.block.is_over() || self.read_block()? {
            if let Some(number) = self.block.next_line(line)?.filter(|&number| !self.options.skips(number)) {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// Goes on to the next block; false at the end of the stream.
    fn read_block(&mut self) -> Result<bool> {
        let Some(Block { text, legacy }) = self.blocks.next()? else { return Ok(false) };
        let line_at = |place: usize| {
            let before = text[..place].replace("\r\n", "\n").matches(['\n', '\r']).count();
            self.block.n_read.saturating_add(before as u32 + 1)
        };
        if let Some(zero) = memchr::memchr(0, text.as_bytes()) {
            let problem = "it has a zero byte, so this is no text table; if it is UTF-16, pass --encoding";
            return Err(Cause::at(line_at(zero), problem));
        }
        self.first_legacy_line = self.first_legacy_line.or_else(|| legacy.map(line_at));
        if let Some(line) = self.first_legacy_line.filter(|_| self.is_told_utf8) {
            return Err(Cause::at(line, "it is not valid UTF-8; name the encoding with --encoding"));
        }
        (self.block.text, self.block.at) = (text, 0);
        Ok(true)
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
