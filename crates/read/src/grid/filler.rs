//! Decides which rows below the header are data.

use super::batch::Batch;
use super::{Record, Style, layout};
use crate::error::{Result, excerpt};
use crate::meaning::is_totals_word;
use crate::{BadRows, Options, Sheet};

pub(super) struct Filler<'a> {
    pub sheet: Sheet,
    pub batch: Batch,
    width: usize,
    options: &'a Options,
    header: Option<Record>,
    /// Lone lines of prose. They are footnotes if no data follows.
    held: Vec<Record>,
    n_repeated_headers: usize,
    /// How many rows of another length were skipped, and the line of the first.
    bad_rows: Option<(usize, u32)>,
}

impl<'a> Filler<'a> {
    pub(super) fn new(sheet: Sheet, header: Option<Record>, options: &'a Options) -> Self {
        let (width, (batch, held, bad_rows)) = (sheet.columns.len(), Default::default());
        Self { sheet, batch, width, options, header, held, n_repeated_headers: 0, bad_rows }
    }

    pub(super) fn add(&mut self, record: &mut Record) -> Result<()> {
        let (width, first) = (self.width, record.get(0));
        if record.len() != width && first.starts_with("# ") || (record.len() == 1 && first.starts_with('#')) {
            return Ok(());
        }
        let is_prose = (width > 2 || record.len() < width) && record.extent() == 1 && first.contains(' ');
        if (is_prose || (record.len() < width && is_totals_word(first))) && self.held.len() < 20 {
            self.held.push(record.clone());
            return Ok(());
        }
        for mut held in std::mem::take(&mut self.held) {
            self.push(&mut held)?;
        }
        match &self.header {
            Some(header)
                if header.get(0) == first && header.fields().eq(record.fields()) && is_all_words(header) =>
            {
                self.n_repeated_headers += 1;
                Ok(())
            }
            Some(_) => self.push(record),
            None => {
                record.drop_closing_dot();
                self.push(record)
            }
        }
    }

    fn push(&mut self, record: &mut Record) -> Result<()> {
        let (sheet, width) = (&mut self.sheet, self.width);
        if record.len() < width || record.extent() > width {
            if self.options.bad_rows == BadRows::Error {
                return Err(layout::ragged(record, width));
            }
            self.bad_rows.get_or_insert((0, record.line)).0 += 1;
            return Ok(());
        }
        self.options.limits.check(sheet.lines.len() + 1, width)?;

        if record.is_padded {
            sheet.quirk.get_or_insert("its cells have spaces around them");
        }
        sheet.lines.try_reserve(1)?;
        sheet.lines.push(record.line);
        sheet.quotes_everything = sheet.quotes_everything
            && record.styled().all(|(field, style)| style == Style::Quoted || field.is_empty());
        self.batch.take(record);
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

/// A header of numbers could equal a row by chance.
fn is_all_words(header: &Record) -> bool {
    header.fields().all(|field| field.parse::<f64>().is_err())
}
