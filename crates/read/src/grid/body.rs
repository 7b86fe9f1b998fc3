//! What the rows below the header are, each taken alone.

use super::part::Part;
use super::{Record, Style};
use crate::error::Result;
use crate::meaning::is_totals_word;
use crate::{Cells, Declared};

/// The shape of a table's rows.
pub(crate) struct Body {
    header: Option<Record>,
    /// For each column, whether it must see how its numbers are written.
    needs_text: Vec<bool>,
    /// If they are new rows for a model: what it makes of the first column.
    first_column: Option<FirstColumn>,
}

/// What a model makes of the first column of new rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FirstColumn {
    Numbers,
    Text,
    /// Categories, or nothing.
    Other,
}

impl Body {
    pub(super) fn new(columns: &[Cells], header: Option<Record>, first_column: Option<FirstColumn>) -> Self {
        let needs_text =
            |cells: &Cells| cells.declared == Declared::Nominal || cells.written_numbers.is_some();
        Self { header, needs_text: columns.iter().map(needs_text).collect(), first_column }
    }

    pub(super) fn width(&self) -> usize {
        self.needs_text.len()
    }

    pub(super) fn is_comment(&self, record: &Record) -> bool {
        let first = record.get(0);
        // In a table of one column, `#N/A` and `#ff0000` are cells.
        match (record.len(), self.width()) {
            (1, 2..) => first.starts_with('#'),
            (1, _) if self.first_column == Some(FirstColumn::Text) => false,
            (length, width) => (length != width || length == 1) && first.starts_with("# "),
        }
    }

    /// Whether it is a lone line of prose, which is a footnote if no data follows.
    ///
    /// A new row that has all its fields is none if the model can read it, since every row gets a prediction. Only
    /// below an empty row must the model read free text there.
    pub(super) fn may_be_footnote(&self, record: &Record, follows_empty_row: bool) -> bool {
        let (is_short, first) = (record.len() < self.width(), record.get(0));
        let is_row = match self.first_column {
            Some(FirstColumn::Text) => true,
            Some(FirstColumn::Other) => !follows_empty_row,
            Some(FirstColumn::Numbers) | None => false,
        };
        ((is_short || (self.width() > 2 && !is_row)) && record.extent() == 1 && first.contains(' '))
            || (is_short && is_totals_word(first))
    }

    /// Whether it is a new row of empty cells, as a blank line is not.
    pub(super) fn is_empty_row(&self, record: &Record) -> bool {
        self.first_column.is_some() && self.width() > 1 && record.len() >= self.width() && record.is_blank()
    }

    pub(super) fn repeats_header(&self, record: &Record) -> bool {
        // A header of numbers could equal a row by chance.
        self.header.as_ref().is_some_and(|header| {
            header.fields().eq(record.fields()) && header.fields().all(|field| field.parse::<f64>().is_err())
        })
    }

    pub(super) fn fits(&self, record: &Record) -> bool {
        record.len() >= self.width() && record.extent() <= self.width()
    }

    /// Adds a row that fits.
    pub(super) fn add(&self, record: &mut Record, part: &mut Part) -> Result<()> {
        if self.header.is_none() {
            record.drop_closing_dot();
        }
        part.push(record, &self.needs_text)
    }

    /// All rows that `next` gives, or `None` if what one of them means depends on those around it.
    pub(crate) fn plain_part(&self, mut next: impl FnMut(&mut Record) -> Result<bool>) -> Option<Part> {
        let (mut record, mut part) = (Record::default(), Part::default());
        while next(&mut record).ok()? {
            if record.is_blank()
                && !record.is_rule()
                && !self.is_empty_row(&record)
                && record.styled().all(|(_, style)| style == Style::Bare)
            {
                continue;
            }
            let is_odd = record.is_blank()
                || record.is_rule()
                || !self.fits(&record)
                || self.is_comment(&record)
                || self.may_be_footnote(&record, false)
                || self.repeats_header(&record);
            (!is_odd).then(|| self.add(&mut record, &mut part).ok())??;
        }
        part.turn();
        Some(part)
    }
}
