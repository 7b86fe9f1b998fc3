//! Decides which rows below the header are data.

use super::part::{self, Part};
use super::{Body, Record, layout};
use crate::error::{Result, excerpt};
use crate::{BadRows, Options, Sheet};

/// More lines of prose than this are no footnotes.
const MAX_FOOTNOTES: usize = 20;

pub(super) struct Filler<'a> {
    pub sheet: Sheet,
    /// The rows that are not yet in the sheet.
    pub parts: Vec<Part>,
    body: &'a Body,
    options: &'a Options,
    n_rows: usize,
    /// Lone lines of prose. They are footnotes if no data follows.
    pub held: Vec<Record>,
    n_repeated_headers: usize,
    /// How many rows of another length were skipped, and the line of the first.
    bad_rows: Option<(usize, u32)>,
}

impl<'a> Filler<'a> {
    pub(super) fn new(sheet: Sheet, body: &'a Body, options: &'a Options) -> Self {
        let (parts, held, bad_rows) = Default::default();
        Self { sheet, parts, body, options, n_rows: 0, held, n_repeated_headers: 0, bad_rows }
    }

    pub(super) fn add(&mut self, record: &mut Record) -> Result<()> {
        if self.body.is_comment(record) {
            return Ok(());
        }
        if self.body.may_be_footnote(record) && self.held.len() < MAX_FOOTNOTES {
            self.held.push(record.clone());
            return Ok(());
        }
        for mut held in std::mem::take(&mut self.held) {
            self.push(&mut held)?;
        }
        if self.body.repeats_header(record) {
            self.n_repeated_headers += 1;
            return Ok(());
        }
        self.push(record)
    }

    fn push(&mut self, record: &mut Record) -> Result<()> {
        if !self.body.fits(record) {
            if self.options.bad_rows == BadRows::Error {
                return Err(layout::ragged(record, self.body.width()));
            }
            self.bad_rows.get_or_insert((0, record.line)).0 += 1;
            return Ok(());
        }
        self.count(1)?;
        let mut part = self.parts.pop_if(|last| !last.is_full()).unwrap_or_default();
        self.body.add(record, &mut part)?;
        self.parts.push(part);
        Ok(())
    }

    pub(super) fn add_part(&mut self, part: Part) -> Result<()> {
        self.count(part.lines.len())?;
        self.parts.push(part);
        Ok(())
    }

    fn count(&mut self, n_rows: usize) -> Result<()> {
        self.n_rows += n_rows;
        self.options.limits.check(self.n_rows, self.body.width())
    }

    /// Moves these many of the waiting parts into the sheet.
    pub(super) fn pour(&mut self, n_parts: usize) -> Result<()> {
        part::pour(&mut self.parts[..n_parts], &mut self.sheet.columns)?;
        for part in self.parts.drain(..n_parts) {
            if part.is_padded {
                self.sheet.quirk.get_or_insert("its cells have spaces around them");
            }
            self.sheet.quotes_everything &= !part.has_bare_cells;
            self.sheet.lines.try_reserve(part.lines.len())?;
            self.sheet.lines.extend(part.lines);
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Sheet {
        if let Some(first) = self.held.first() {
            let (line, start) = (first.line, excerpt(first.get(0)));
            self.sheet.notes.push(format!("skipped the text below the table, from line {line} ('{start}')"));
        }
        if let Some((count, line)) = self.bad_rows {
            self.sheet.notes.push(format!(
                "skipped {count} row(s) with another number of fields, the first on line {line}"
            ));
        }
        if self.n_repeated_headers > 0 {
            self.sheet
                .notes
                .push(format!("skipped {} row(s) that repeat the header", self.n_repeated_headers));
        }
        self.sheet
    }
}
