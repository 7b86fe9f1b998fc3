//! Rows whose numbers are parsed, on their way to the columns. Threads fill parts apart from each other, and then share the
//! columns among them.

use rayon::prelude::*;

use super::{Record, Style};
use crate::Cells;
use crate::blocks::BLOCK;
use crate::error::{Cause, Result};
use crate::number::{Spelling, read_number, read_short_decimal};

/// A thread takes about half its share of the columns at a time, within these limits.
const COLUMNS: (usize, usize) = (8, 32);

#[derive(Default)]
pub(crate) struct Part {
    /// For each row, its line.
    pub lines: Vec<u32>,
    pub(super) is_padded: bool,
    pub(super) has_bare_cells: bool,
    /// Whether the cells stand column by column, and no longer row by row.
    is_turned: bool,
    /// Each cell's number, or the position of its text in `spans`.
    values: Vec<f64>,
    spellings: Vec<Spelling>,
    text: String,
    spans: Vec<(usize, usize)>,
    /// For each column, whether any cell is in `spans`.
    has_text: Vec<bool>,
}

impl Part {
    pub(super) fn is_full(&self) -> bool {
        self.is_turned || self.values.len() * size_of::<f64>() + self.text.len() >= BLOCK
    }

    /// Adds a row. `needs_text` says for each column whether it must see how its numbers are written.
    pub(super) fn push(&mut self, record: &Record, needs_text: &[bool]) -> Result<()> {
        if self.lines.is_empty() {
            let n_cells = needs_text.len() * (1 + BLOCK / (record.text.len() + needs_text.len()));
            (self.values, self.spellings) = (Vec::with_capacity(n_cells), Vec::with_capacity(n_cells));
            self.has_text = vec![false; needs_text.len()];
        }
        self.lines.push(record.line);
        self.is_padded |= record.is_padded;
        self.has_bare_cells = self.has_bare_cells
            || record.styled().any(|(field, style)| style != Style::Quoted && !field.is_empty());
        let line = record.text.as_bytes();
        for (column, (&(start, end, style), &needs_text)) in record.spans().iter().zip(needs_text).enumerate()
        {
            let is_plain = style != Style::Number && !needs_text;
            let (value, spelling) =
                match if is_plain { read_short_decimal(line, start as usize, end as usize) } else { None } {
                    Some(number) => number,
                    None => self.read(record, column, style, needs_text)?,
                };
            self.values.push(value);
            self.spellings.push(spelling);
        }
        Ok(())
    }

    /// Any cell's number, or the position of its text.
    #[inline(never)]
    fn read(
        &mut self,
        record: &Record,
        column: usize,
        style: Style,
        needs_text: bool,
    ) -> Result<(f64, Spelling)> {
        let field = record.get(column);
        let number = match style {
            _ if field.is_empty() => Some((f64::NAN, Spelling::Missing)),
            Style::Number => {
                let value: f64 = field.parse().map_err(|_| Cause::at(record.line, "a number is damaged"))?;
                Some((value, if value.is_nan() { Spelling::Missing } else { Spelling::Plain }))
            }
            _ if needs_text => None,
            _ => read_number(field.as_bytes()),
        };
        Ok(number.unwrap_or_else(|| self.keep_text(column, field, style)))
    }

    fn keep_text(&mut self, column: usize, field: &str, style: Style) -> (f64, Spelling) {
        self.has_text[column] = true;
        self.spans.push((self.text.len(), self.text.len() + field.len()));
        self.text.push_str(field);
        (
            (self.spans.len() - 1) as f64,
            if style == Style::Quoted { Spelling::Literal } else { Spelling::Word },
        )
    }

    /// Sorts the cells by column. It is fastest on the thread that parsed them, whose cache still has them.
    pub(super) fn turn(&mut self) {
        fn turned<T: Copy>(cells: &[T], width: usize) -> Vec<T> {
            let mut by_column = Vec::with_capacity(cells.len());
            (0..width).for_each(|column| by_column.extend(cells.chunks_exact(width).map(|row| row[column])));
            by_column
        }
        let width = self.has_text.len();
        if !std::mem::replace(&mut self.is_turned, true) {
            (self.values, self.spellings) = (turned(&self.values, width), turned(&self.spellings, width));
        }
    }

    fn pour_column(&self, index: usize, column: &mut Cells) -> Result<()> {
        column.make_room(self.lines.len())?;
        let own = index * self.lines.len()..(index + 1) * self.lines.len();
        let (values, spellings) = (&self.values[own.clone()], &self.spellings[own]);
        if self.has_text[index] {
            for (&value, &spelling) in values.iter().zip(spellings) {
                if matches!(spelling, Spelling::Word | Spelling::Literal) {
                    let (start, end) = self.spans[value as usize];
                    column.push_text(&self.text[start..end], spelling == Spelling::Literal);
                } else {
                    column.push(value, spelling);
                }
            }
        } else {
            column.values.extend_from_slice(values);
            column.spellings.extend_from_slice(spellings);
        }
        Ok(())
    }
}

/// Adds the parts' cells to the columns.
pub(super) fn pour(parts: &mut [Part], columns: &mut [Cells]) -> Result<()> {
    parts.iter_mut().for_each(Part::turn);
    let width = columns.len().div_ceil(2 * rayon::current_num_threads()).clamp(COLUMNS.0, COLUMNS.1);
    columns.par_chunks_mut(width).enumerate().try_for_each(|(chunk, columns)| {
        parts.iter().filter(|part| !part.lines.is_empty()).try_for_each(|part| {
            (chunk * width..)
                .zip(&mut *columns)
                .try_for_each(|(index, column)| part.pour_column(index, column))
        })
    })
}
