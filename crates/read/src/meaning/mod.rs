//! Decides what a sheet's cells mean: one place for every format.

mod apply;
mod categories;
mod column;
mod dates;
mod locate;
mod marks;
mod numbers;
mod roles;
mod rules;

pub use apply::{Applier, Rows, Unused};
pub(crate) use dates::DatePattern;
pub(crate) use locate::same_name;
pub(crate) use numbers::{is_missing_mark, looks_like_number};

use std::collections::HashMap;

use column::Interpreter;
use marks::Marks;
use metakin_core::table::{Dropped, Values};
use metakin_core::{Preparation, Table};
use rayon::prelude::*;
use roles::Roles;

use crate::error::{Cause, Result};
use crate::{Cells, Declared, Feature, Guess, Loaded, Options, Quirks, Schema, Sheet, Target};

/// What there is to say about a column.
#[derive(Default)]
struct Remarks {
    notes: Vec<String>,
    guesses: Vec<Guess>,
    /// Why pandas and scikit-learn would read it otherwise, if they would.
    quirk: Option<&'static str>,
    /// For a target: how its numbers were written, by the names that a task gives them.
    written_labels: HashMap<String, String>,
}

/// A table, and all that was decided on the way to it.
pub(crate) struct Interpreted {
    pub table: Table,
    /// The preparation, with its columns resolved.
    preparation: Preparation,
    /// It has a feature for each column of the table but the target, without levels.
    schema: Schema,
    /// For each of those, what [`Remarks::quirk`] says.
    quirks: Vec<Option<&'static str>>,
    written_labels: HashMap<String, String>,
    /// Whether the source says that its labels are text, though they may look like numbers.
    labels_are_text: bool,
}

/// A sheet may say this much about single columns; the rest is counted.
const MAX_COLUMN_NOTES: usize = 8;

impl Sheet {
    /// Decides what the cells mean, and prepares the task.
    pub fn interpret(mut self, options: &Options) -> Result<Loaded> {
        let Interpreted { table, preparation, mut schema, quirks, written_labels, labels_are_text } =
            interpret(&mut self, options)?;
        let prepared = preparation.apply(table)?;
        let mut used = prepared.task.features().iter().peekable();
        let (mut features, mut own_quirks) = (Vec::new(), Vec::new());
        for (mut feature, quirk) in std::mem::take(&mut schema.features).into_iter().zip(quirks) {
            let Some(column) = used.next_if(|column| column.name == feature.name) else { continue };
            if let Values::Categorical { levels, .. } = &column.values {
                feature.levels.clone_from(levels);
            }
            own_quirks.extend(quirk.map(|quirk| (feature.name.clone(), quirk)));
            features.push(feature);
        }
        (schema.features, schema.dropped) = (features, prepared.dropped.clone());
        let written = |class: &String| written_labels.get(class).unwrap_or(class).clone();
        let labels = prepared.task.classes().iter().map(written).collect();
        let quirks = Quirks { of_source: self.quirk, of_features: own_quirks };
        Ok(Loaded { prepared, guesses: self.guesses, schema, labels, labels_are_text, quirks })
    }
}

impl Cells {
    /// The cells as numbers or dates, with NaN for any that is none.
    pub fn into_numbers(self) -> Result<Vec<f64>> {
        let options = Options { target: Target::Absent, numeric: vec!["1".to_owned()], ..Options::default() };
        match interpret(&mut Sheet::new(vec![self]), &options)?.table.columns.remove(0).values {
            Values::Numeric(values) => Ok(values),
            Values::Categorical { .. } => unreachable!("the column was declared numeric"),
        }
    }
}

/// Takes the sheet's cells and adds to its guesses.
pub(crate) fn interpret(sheet: &mut Sheet, options: &Options) -> Result<Interpreted> {
    let n_rows = sheet.n_rows();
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
    let others = sheet.columns.iter().enumerate().filter(|(index, _)| roles.target != Some(*index));
    let mut schema = Schema {
        target: roles.target.map(|target| sheet.columns[target].name.clone()),
        columns: others.map(|(_, cells)| cells.name.clone()).collect(),
        target_position: roles.target,
        has_names: !sheet.is_unnamed,
        missing: options.missing.clone(),
        not_missing: options.not_missing.clone(),
        ..Schema::default()
    };
    if let Some(all) = sheet.all_columns.take() {
        schema.target_position = all.iter().position(|name| Some(name) == schema.target.as_ref());
        schema.columns = all.into_iter().filter(|name| Some(name) != schema.target.as_ref()).collect();
    }
    let labels_are_text = roles.target.is_some_and(|target| {
        let cells = &sheet.columns[target];
        // In text, a reader cannot tell; in a typed format, labels that were no numbers are strings.
        cells.declared == Declared::Nothing && table.lines.is_empty()
    });
    let (mut used, mut named) = (Vec::new(), Vec::new());
    let repeats = locate::repeats(&sheet.columns);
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
        let quirk = (repeats[index].is_some().then_some("has a repeated or an empty name"))
            .or(cells.is_padded.then_some("has spaces around its name or cells"));
        named.push((repeats[index].clone(), quirk));
        used.push((cells, role));
    }

    let marks: Vec<Marks> = used.par_iter().map(|(cells, _)| Marks::of(cells)).collect();
    let interpreter = Interpreter {
        options,
        lines: &table.lines,
        quotes_everything: sheet.quotes_everything,
        is_text: !table.lines.is_empty(),
        file_decimal: Marks::together(&marks).decided(),
        likely_decimal: sheet.likely_decimal,
    };
    let read =
        used.into_par_iter().zip(marks).map(|((cells, role), marks)| interpreter.read(cells, role, marks));
    let (mut columns, mut notes) = (Vec::new(), Vec::new());
    let (mut quirks, mut written_labels) = (Vec::new(), HashMap::new());
    for (outcome, (repeats, quirk)) in read.collect::<Vec<_>>().into_iter().zip(named) {
        let (column, rule, remarks) = outcome?;
        if table.target == Some(columns.len()) {
            written_labels = remarks.written_labels;
        } else {
            quirks.push(remarks.quirk.or(quirk));
            schema.features.push(Feature { repeats, ..Feature::new(&column.name, rule) });
        }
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
    Ok(Interpreted { table, preparation, schema, quirks, written_labels, labels_are_text })
}
