//! Decides which rows below the header are data.

use super::part::{self, Part};
use super::{Body, Record, Style, layout};
use crate::error::{Result, excerpt};
use crate::{BadRows, Options, Sheet};

/// More lines of prose than this are no footnotes.
const MAX_FOOTNOTES: usize = 20;

pub(super) enum Held {
    Prose(Record),
    /// A row of empty cells, on this line.
    Empty(u32),
}

pub(super) struct Filler<'a> {
    pub sheet: Sheet,
    /// The rows that are not yet in the sheet.
    pub parts: Vec<Part>,
    body: &'a Body,
    options: &'a Options,
    n_rows: usize,
    /// What is no part of the table if no data follows, and how many lines of prose are among that.
    pub held: Vec<Held>,
    n_prose: usize,
    /// How many new rows of empty cells there were, and the line of the first.
    empty_rows: Option<(usize, u32)>,
    n_repeated_headers: usize,
    /// How many rows of another length were skipped, and the line of the first.
    bad_rows: Option<(usize, u32)>,
}

impl<'a> Filler<'a> {
    pub(super) fn new(sheet: Sheet, body: &'a Body, options: &'a Options) -> Self {
        let (parts, held, bad_rows) = Default::default();
        Self {
            sheet,
            parts,
            body,
            options,
            n_rows: 0,
            held,
            n_prose: 0,
            empty_rows: None,
            n_repeated_headers: 0,
            bad_rows,
        }
    }

    pub(super) fn add(&mut self, record: &mut Record) -> Result<()> {
        if self.body.is_comment(record) {
            return Ok(());
        }
        if self.body.is_empty_row(record) {
            self.held.push(Held::Empty(record.line));
            return Ok(());
        }
        if self.body.may_be_footnote(record, !self.held.is_empty()) && self.n_prose < MAX_FOOTNOTES {
            self.held.push(Held::Prose(record.clone()));
            self.n_prose += 1;
            return Ok(());
        }
        self.n_prose = 0;
        for held in std::mem::take(&mut self.held) {
            let mut record = match held {
                Held::Prose(record) => record,
                Held::Empty(line) => {
                    self.empty_rows.get_or_insert((0, line)).0 += 1;
                    let mut record = Record::default();
                    record.line = line;
                    (0..self.body.width()).for_each(|_| record.push("", Style::Bare));
                    record
                }
            };
            self.push(&mut record)?;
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
        if let Some((count, line)) = self.empty_rows {
            self.sheet.notes.push(format!(
                "{count} row(s) have only empty cells, the first on line {line}; all their values count as missing"
            ));
        }
        if let Some(Held::Prose(first)) = self.held.iter().find(|held| matches!(held, Held::Prose(_))) {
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
