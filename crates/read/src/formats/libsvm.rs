//! LibSVM and SVMlight: a label, then `index:value` pairs.
//!
//! Only the indices that occur become columns, named `f` and the index, so either index base works.

use std::collections::BTreeMap;

use super::sparse::{SparseColumn, fill_in};
use crate::batches::Batches;
use crate::error::{Cause, Result, excerpt};
use crate::lines::{LineSource, Lines};
use crate::{Cells, Declared, Options, Sheet};

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').next().unwrap_or_default().split_ascii_whitespace()
}

/// Whether it is the line of rows, columns and perhaps classes that some writers put first.
fn is_counts(line: &str) -> bool {
    (2..=3).contains(&tokens(line).count()) && tokens(line).all(|token| token.parse::<u64>().is_ok())
}

/// Whether most lines, or with a fitting name any, are a label and pairs.
pub(crate) fn recognises(sample: &[String], named_so: bool) -> bool {
    let is_pair = |token: &str| {
        token.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || index.bytes().all(|byte| byte.is_ascii_digit()))
                && value.parse::<f64>().is_ok()
        })
    };
    let mut with_pairs = sample.iter().filter(|line| tokens(line).nth(1).is_some()).peekable();
    with_pairs.next_if(|line| is_counts(line));
    let fits = |line: &String| {
        tokens(line).skip(1).take(4).all(is_pair) && !tokens(line).any(|own| own.contains([';', '|']))
    };
    let starts_well =
        sample.iter().find_map(|line| tokens(line).next()).is_some_and(|label| !label.contains(','));
    let n_fitting = with_pairs.clone().filter(|line| fits(line)).count();
    (named_so && n_fitting > 0)
        || (starts_well && 2 * n_fitting > with_pairs.clone().count() && with_pairs.next().is_some_and(fits))
}

pub(crate) fn read(
    lines: &mut Lines<'_>,
    options: &Options,
    mut batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let (mut columns, mut labels) = (
        BTreeMap::<usize, SparseColumn>::new(),
        Cells::new("class", Declared::Nothing).remembering_spellings(),
    );
    let (mut line, mut numbers) = (String::new(), Vec::new());
    let mut is_first = true;
    while let Some(number) = lines.next_line(&mut line)? {
        let mut tokens = tokens(&line);
        let Some(label) = tokens.next() else { continue };
        if std::mem::take(&mut is_first) && is_counts(&line) {
            continue;
        }
        if label.contains([':', ',']) {
            return Err(Cause::at(
                number,
                format!("a row starts with its one label, not with '{}'", excerpt(label)),
            ));
        }
        let row = numbers.len();
        for token in tokens.filter(|token| !token.starts_with("qid:")) {
            let (index, value) = pair(token).ok_or_else(|| {
                Cause::at(number, format!("expected index:value, found '{}'", excerpt(token)))
            })?;
            options.limits.check(1, index)?;
            let column = columns.entry(index).or_default();
            if column.rows.last() == Some(&(row as u32)) {
                return Err(Cause::at(number, format!("index {index} occurs twice")));
            }
            column.cells.push_number(value);
            SparseColumn::place(&mut column.cells, &mut column.rows, row);
        }
        Cells::reserve_row(std::slice::from_mut(&mut labels))?;
        labels.push_text(label, false);
        numbers.try_reserve(1)?;
        numbers.push(number);
        if let Some(batches) = &mut batches
            && Batches::is_due(numbers.len(), columns.len().max(batches.schema.features.len()))
        {
            batches.send(sheet(
                std::mem::take(&mut columns),
                labels.take(0),
                std::mem::take(&mut numbers),
                options,
                true,
            )?)?;
        }
    }
    sheet(columns, labels, numbers, options, batches.is_some())
}

/// With `all`, a column that has only zeros is filled in too.
fn sheet(
    columns: BTreeMap<usize, SparseColumn>,
    labels: Cells,
    lines: Vec<u32>,
    options: &Options,
    all: bool,
) -> Result<Sheet> {
    let named = columns.into_iter().map(|(index, mut column)| {
        (column.cells.name, column.cells.declared) = (format!("f{index}"), Declared::Numeric);
        column
    });
    let mut sheet = Sheet::new(fill_in(named.collect(), lines.len(), options.limits, |_| all)?);
    sheet.push_target(labels);
    (sheet.lines, sheet.omits_zeros) = (lines, true);
    sheet.guess("format", "LibSVM", "");
    Ok(sheet)
}

/// An index too large to hold is the largest, which no limit allows.
fn pair(token: &str) -> Option<(usize, f64)> {
    let (index, value) = token.split_once(':')?;
    let digits = !index.is_empty() && index.bytes().all(|byte| byte.is_ascii_digit());
    let value = if value == "?" { f64::NAN } else { fast_float2::parse(value).ok()? };
    digits.then(|| (index.parse().unwrap_or(usize::MAX), value))
}
