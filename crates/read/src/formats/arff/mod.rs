//! ARFF as Weka reads it, dense or sparse, and KEEL's dialect of it.

mod header;
mod tokens;

use header::{Header, Kind};
use metakin_core::data::table::find_column;
use tokens::{Separators, Token, Tokens};

use super::sparse::{SparseColumn, fill_in};
use crate::batches::Batches;
use crate::cells::Spelling;
use crate::error::{Cause, Result, excerpt};
use crate::lines::{LineSource, Lines};
use crate::meaning::is_missing_mark;
use crate::{Cells, Declared, Options, Sheet, Target};

/// The name of the column that instance weights get.
const WEIGHTS: &str = "(instance weight)";

/// Whether the first line that is no comment is a declaration.
pub(crate) fn recognises(sample: &[String]) -> bool {
    let first = sample.iter().map(|line| line.trim_start()).find(|line| !line.starts_with('%'));
    let keyword = first.and_then(|line| line.split_whitespace().next()).unwrap_or_default();
    ["@relation", "@attribute"].iter().any(|known| known.eq_ignore_ascii_case(keyword))
}

pub(crate) fn read(
    lines: &mut Lines<'_>,
    options: &Options,
    mut batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let Header { columns, kinds, target, is_keel, has_spaced_levels } = Header::read(lines, options.limits)?;
    let separators = if has_spaced_levels { Separators::Commas } else { Separators::Any };
    let mut rows = Rows { kinds, columns, written: None, n_rows: 0, options };
    let (mut line, mut numbers, mut weights) = (String::new(), Vec::new(), Vec::new());
    // New rows have the column of weights whenever it is asked for, and training rows if the file's weights count.
    let is_asked_for =
        batches.as_ref().is_some_and(|own| own.schema.features.iter().any(|feature| feature.name == WEIGHTS));
    let are_wanted = is_asked_for || (batches.is_none() && options.preparation.weight_by.is_none());
    while let Some(number) = lines.next_line(&mut line)? {
        let mut tokens = Tokens::new(&line, number);
        match tokens.next()? {
            None => continue,
            Some(Token::Open) => rows.add_sparse(&mut tokens, separators)?,
            Some(_) => {
                tokens = Tokens { separators, ..Tokens::new(&line, number) };
                rows.add_dense(&mut tokens)?;
            }
        }
        if let Some(weight) = read_weight(&mut tokens, rows.kinds.len())?.filter(|_| are_wanted) {
            weights.resize(rows.n_rows, 1.0);
            weights.push(weight);
        }
        rows.n_rows += 1;
        numbers.try_reserve(1)?;
        numbers.push(number);
        if let Some(batches) = batches.as_mut().filter(|_| Batches::is_due(rows.n_rows, rows.columns.len())) {
            let mut sheet =
                Sheet { lines: std::mem::take(&mut numbers), ..Sheet::new(rows.take(target, true)?) };
            if is_asked_for {
                add_weights(&mut sheet, std::mem::take(&mut weights));
            }
            batches.send(sheet)?;
        }
    }
    let mut sheet = Sheet { target, lines: numbers, ..Sheet::new(rows.take(target, batches.is_some())?) };
    sheet.guess("format", if is_keel { "KEEL" } else { "ARFF" }, "");
    if is_asked_for || weights.iter().any(|&weight| weight != 1.0) {
        add_weights(&mut sheet, weights);
    }
    Ok(sheet)
}

/// Adds the column of these weights of the first rows. Any further rows weigh 1.
fn add_weights(sheet: &mut Sheet, mut weights: Vec<f64>) {
    let width = sheet.columns.len();
    weights.resize(sheet.n_rows(), 1.0);
    (sheet.target, sheet.weight) = (sheet.target.or(width.checked_sub(1)), Some(width));
    sheet.columns.push(Cells::from_numbers(WEIGHTS, Declared::Numeric, weights));
}

/// Reads what follows a row's values, which may be its weight.
fn read_weight(tokens: &mut Tokens<'_>, width: usize) -> Result<Option<f64>> {
    match [tokens.next()?, tokens.next()?, tokens.next()?, tokens.next()?] {
        [None, ..] => Ok(None),
        [Some(Token::Open), Some(Token::Bare(weight)), Some(Token::Close), None]
            if let Ok(weight) = weight.parse() =>
        {
            Ok(Some(weight))
        }
        _ => Err(Cause::at(tokens.line, format!("this row has more values than the {width} attributes"))),
    }
}

struct Rows<'a> {
    kinds: Vec<Kind>,
    columns: Vec<Cells>,
    /// Once a sparse row has been seen: for each column, the rows of its cells.
    written: Option<Vec<Vec<u32>>>,
    n_rows: usize,
    options: &'a Options,
}

impl Rows<'_> {
    fn add_dense(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        let width = self.columns.len();
        self.options.limits.check(self.n_rows + 1, width)?;
        if self.written.is_none() {
            Cells::reserve_row(&mut self.columns)?;
        }
        for index in 0..width {
            let token = tokens.next()?.filter(|token| token.text().is_some()).ok_or_else(|| {
                Cause::at(
                    tokens.line,
                    format!("this row has {index} of {width} values; a missing one is written ?"),
                )
            })?;
            self.push(index, &token, tokens.line)?;
        }
        Ok(())
    }

    fn add_sparse(&mut self, tokens: &mut Tokens<'_>, separators: Separators) -> Result<()> {
        let (width, line, row) = (self.columns.len(), tokens.line, self.n_rows as u32);
        self.written.get_or_insert_with(|| vec![(0..row).collect(); width]);
        loop {
            tokens.separators = Separators::Any;
            let index = match tokens.next()? {
                Some(Token::Close) => return Ok(()),
                None => return Err(Cause::at(line, "this sparse row has no closing brace")),
                Some(token) => token.text().unwrap_or("{").to_owned(),
            };
            let Some(index) = index.parse::<usize>().ok().filter(|&index| index < width) else {
                return Err(Cause::at(
                    line,
                    format!("'{}' is no index of the {width} attributes (columns)", excerpt(&index)),
                ));
            };
            if self.written.as_ref().is_some_and(|written| written[index].last() == Some(&row)) {
                return Err(Cause::at(line, format!("index {index} occurs twice")));
            }
            tokens.separators = separators;
            let value = tokens.next()?.filter(|token| token.text().is_some());
            self.push(
                index,
                &value.ok_or_else(|| Cause::at(line, format!("index {index} has no value")))?,
                line,
            )?;
        }
    }

    #[inline]
    fn push(&mut self, index: usize, token: &Token<'_>, line: u32) -> Result<()> {
        let (cells, text) = (&mut self.columns[index], token.text().unwrap_or_default());
        let read = match &self.kinds[index] {
            _ if matches!(token, Token::Bare("?" | "<null>")) => Some((f64::NAN, Spelling::Missing)),
            Kind::Numeric => fast_float2::parse(text.trim()).ok().map(|value| (value, Spelling::Plain)),
            Kind::Date(pattern) => pattern.read(text).map(|(days, offset)| {
                cells.offsets.resize(cells.len(), 0.0);
                cells.offsets.push(offset);
                (days, Spelling::Plain)
            }),
            Kind::Text => Some((cells.intern(text) as f64, Spelling::Literal)),
            Kind::Nominal => level(cells, text).map(|level| (level as f64, Spelling::Literal)),
        };
        match read {
            Some((value, spelling)) if !value.is_nan() => cells.push(value, spelling),
            Some(_) => cells.push_missing(),
            None if is_missing_mark(text) || self.options.missing.iter().any(|mark| mark == text) => {
                cells.push_missing()
            }
            None => {
                let due = match self.kinds[index] {
                    Kind::Numeric => "a number",
                    Kind::Date(_) => "a date in the declared form",
                    _ => "a declared level",
                };
                let (text, name) = (excerpt(text), &cells.name);
                return Err(Cause::at(
                    line,
                    format!("'{text}' is not {due} of '{name}'; if it means missing, pass --missing"),
                ));
            }
        }
        if let Some(written) = &mut self.written {
            SparseColumn::place(cells, &mut written[index], self.n_rows);
        }
        Ok(())
    }

    /// Takes the rows so far. With `all`, a sparse column without a written cell is filled in too.
    fn take(&mut self, declared_target: Option<usize>, all: bool) -> Result<Vec<Cells>> {
        let declared_words = |kind: &Kind| match kind {
            Kind::Nominal => usize::MAX,
            Kind::Text => 1,
            _ => 0,
        };
        let columns: Vec<Cells> = self
            .columns
            .iter_mut()
            .zip(&self.kinds)
            .map(|(cells, kind)| cells.take(declared_words(kind)))
            .collect();
        let n_rows = std::mem::take(&mut self.n_rows);
        let Some(written) = self.written.take() else { return Ok(columns) };
        // A target with nothing but its first level must be refused as that, and not passed over.
        let target = match &self.options.target {
            Target::Named(name) => find_column(columns.iter().map(|column| &*column.name), name).ok(),
            _ => declared_target.or(columns.len().checked_sub(1)),
        };
        let columns = columns.into_iter().zip(written).map(|(cells, rows)| SparseColumn { cells, rows });
        fill_in(columns.collect(), n_rows, self.options.limits, |index| all || target == Some(index))
    }
}

/// The position of a declared level. One that is a number may be written otherwise, as `1` for `1.0`.
fn level(cells: &Cells, text: &str) -> Option<usize> {
    cells.words.get_index_of(text).or_else(|| {
        let number = text.trim().parse::<f64>().ok()?;
        let mut equal = cells.words.iter().enumerate().filter(|(_, level)| level.parse() == Ok(number));
        cells
            .words
            .get_index_of(&*number.to_string())
            .or_else(|| Some(equal.next().filter(|_| equal.next().is_none())?.0))
    })
}
