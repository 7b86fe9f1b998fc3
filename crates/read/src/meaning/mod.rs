//! Decides what a sheet's cells mean: one place for every format.

mod categories;
mod column;
mod dates;
mod marks;
mod numbers;
mod roles;

pub(crate) use dates::DatePattern;
pub(crate) use numbers::{is_missing_mark, looks_like_number};

use column::Interpreter;
use marks::Marks;
use metakin_core::table::{Dropped, Values};
use metakin_core::{Preparation, Table};
use rayon::prelude::*;
use roles::Roles;

use crate::error::{Cause, Result};
use crate::{Cells, Guess, Loaded, Options, Sheet, Target};

/// What there is to say about a column.
#[derive(Default)]
struct Remarks {
    notes: Vec<String>,
    guesses: Vec<Guess>,
}

/// A sheet may say this much about single columns; the rest is counted.
const MAX_COLUMN_NOTES: usize = 8;

impl Sheet {
    /// Decides what the cells mean, and prepares the task.
    pub fn interpret(mut self, options: &Options) -> Result<Loaded> {
        let (table, preparation) = interpret(&mut self, options)?;
        Ok(Loaded { prepared: preparation.apply(table)?, guesses: self.guesses })
    }
}

impl Cells {
    /// The cells as numbers or dates, with NaN for any that is none.
    pub fn into_numbers(self) -> Result<Vec<f64>> {
        let options = Options { target: Target::Absent, numeric: vec!["1".to_owned()], ..Options::default() };
        match interpret(&mut Sheet::new(vec![self]), &options)?.0.columns.remove(0).values {
            Values::Numeric(values) => Ok(values),
            Values::Categorical { .. } => unreachable!("the column was declared numeric"),
        }
    }
}

/// Takes the sheet's cells and adds to its guesses. Also returns the preparation, with its columns resolved.
pub(crate) fn interpret(sheet: &mut Sheet, options: &Options) -> Result<(Table, Preparation)> {
    let n_rows = sheet.columns.iter().map(|cells| cells.len()).max().unwrap_or(0);
    if n_rows == 0 {
        return Err(Cause::no_rows());
    }
    options.limits.check(1, sheet.columns.len())?;
    options.limits.check(n_rows, sheet.columns.iter().filter(|cells| cells.len() > 0).count())?;
    if let Some(odd) = sheet.columns.iter().find(|cells| cells.len() != n_rows && cells.set_aside.is_none()) {
        return Err(Cause::Column {
            column: odd.name.clone(),
            problem: format!("it has {} rows, and others have {n_rows}", odd.len()),
        });
    }
    let roles = Roles::assign(sheet, options)?;
    let mut table = Table { lines: std::mem::take(&mut sheet.lines), ..Table::default() };
    let mut used = Vec::new();
    for (index, (cells, role)) in
        std::mem::take(&mut sheet.columns).into_iter().zip(&roles.columns).enumerate()
    {
        if let Some(reason) = role.dropped {
            table.dropped.push(Dropped { name: cells.name, reason: reason.to_owned() });
            continue;
        }
        if roles.target == Some(index) {
            table.target = Some(used.len());
            let how = match (&options.target, sheet.target) {
                (Target::Named(_), _) => "as asked",
                (_, Some(_)) => "as declared",
                _ => "the last column",
            };
            sheet.guess("target", format!("{} ({how})", cells.name), "--target");
        }
        used.push((cells, role));
    }

    let marks: Vec<Marks> = used.par_iter().map(|(cells, _)| Marks::of(cells)).collect();
    let interpreter = Interpreter {
        options,
        lines: &table.lines,
        quotes_everything: sheet.quotes_everything,
        file_decimal: Marks::together(&marks).decided(),
        likely_decimal: sheet.likely_decimal,
    };
    let read =
        used.into_par_iter().zip(marks).map(|((cells, role), marks)| interpreter.read(cells, role, marks));
    let (mut columns, mut notes) = (Vec::new(), Vec::new());
    for outcome in read.collect::<Vec<_>>() {
        let (column, remarks) = outcome?;
        columns.push(column);
        notes.extend(remarks.notes);
        sheet.guesses.extend(remarks.guesses);
    }
    if notes.len() > MAX_COLUMN_NOTES {
        for note in notes.split_off(MAX_COLUMN_NOTES) {
            sheet.guess("note", note, "");
        }
        notes.push("there are more notes on columns; `inspect` shows them all".to_owned());
    }
    table.columns = columns;
    table.notes = std::mem::take(&mut sheet.notes).into_iter().chain(notes).collect();
    let mut preparation = options.preparation.clone();
    preparation.keep = roles.kept_names;
    Ok((table, preparation))
}
