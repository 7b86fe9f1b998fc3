//! Decides what a sheet's cells mean: one place for every format.

mod apply;
mod categories;
mod codes;
mod column;

mod labels;
mod locate;
mod marks;
mod misspellings;
mod numbers;
mod roles;
mod rules;
mod totals;

pub use apply::{Applier, Rows, Unused};

pub(crate) use locate::same_name;
pub(crate) use numbers::{is_missing_mark, is_placeholder, looks_like_number};
pub(crate) use roles::position;
pub(crate) use totals::{drop_totals, is_totals_word};

use std::collections::HashMap;

use column::Interpreter;
use marks::Marks;

use metakin_core::data::table::{Column, Dropped, Values};
use metakin_core::data::{Preparation, Table};
use rayon::prelude::*;
use roles::{Role, Roles};

use crate::error::{Cause, Result};
use crate::{Cells, Declared, Feature, Guess, Habits, Loaded, Options, Quirks, Rule, Schema, Sheet, Target};

/// What there is to say about a column.
#[derive(Default)]
struct Remarks {
    notes: Vec<String>,
    guesses: Vec<Guess>,
    /// Why pandas and scikit-learn would read it otherwise, if they would.
    quirk: Option<&'static str>,
    habits: Habits,
    /// For a target: how its numbers were written, by the names that a task gives them.
    written_labels: HashMap<String, String>,
}

impl Remarks {
    fn guess(&mut self, column: &str, value: &str, flag: &'static str) {
        self.guesses.push(Guess { subject: format!("column '{column}'"), value: value.to_owned(), flag });
    }

    fn of_dates(&mut self, column: &str, value: &str, flag: &'static str) {
        self.guess(column, value, flag);
        self.quirk = Some("holds dates");
    }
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
    /// The task of a sample of its rows, which keep their positions.
    fn interpret_sample(mut self, sample: crate::Sample, options: &Options) -> Result<Loaded> {
        self.thin(sample);
        let (positions, n_seen) = self.reservoir.drawn();
        let mut options = Options { sample: None, ..options.clone() };
        if positions.len() < n_seen {
            self.notes
                .push(format!("learned from a random sample of {} of the {n_seen} rows", positions.len()));
            let beside = options.preparation.beside.iter_mut().filter(|column| column.n_rows() == n_seen);
            beside.for_each(|column| *column = column.select(&positions));
        }
        let mut loaded = self.interpret(&options)?;
        loaded.prepared.task.relocate(&positions);
        Ok(loaded)
    }

    /// Decides what the cells mean, and prepares the task.
    pub fn interpret(mut self, options: &Options) -> Result<Loaded> {
        if let Some(sample) = options.sample {
            return self.interpret_sample(sample, options);
        }
        let Interpreted { table, preparation, mut schema, quirks, written_labels, labels_are_text } =
            interpret(&mut self, options)?;
        let prepared = preparation.apply(table)?;
        let mut used = prepared.task.features().iter().peekable();
        let (mut features, mut texts, mut own_quirks) = (Vec::new(), Vec::new(), Vec::new());
        let exposure =
            schema.features.iter().find(|own| Some(&own.name) == preparation.exposure.as_ref()).cloned();
        for (mut feature, quirk) in std::mem::take(&mut schema.features).into_iter().zip(quirks) {
            let Some(column) = used.next_if(|column| column.name == feature.name) else {
                let is_text = prepared.task.texts().iter().any(|column| column.name == feature.name);
                texts.extend(is_text.then_some(Feature {
                    rule: Rule::Text,
                    habits: Habits::default(),
                    ..feature
                }));
                continue;
            };
            if let Values::Categorical { levels, .. } = &column.values {
                feature.set_levels(levels.clone());
            }
            own_quirks.extend(quirk.map(|quirk| (feature.name.clone(), quirk)));
            features.push(feature);
        }
        (schema.features, schema.dropped) = (features, prepared.dropped.clone());
        schema.target_rule = schema.target_rule.filter(|_| prepared.task.numbers().is_some());
        schema.target_has_times = schema.predicts_dates()
            && prepared.task.numbers().is_some_and(|all| all.iter().any(|days| days.fract() != 0.0));
        let written = |class: &String| written_labels.get(class).unwrap_or(class).clone();
        let labels = prepared.task.classes().iter().map(written).collect();
        if prepared.task.target().is_some() {
            self.guess("task", prepared.task.kind().to_string(), "--task");
        }
        let quirks = Quirks { of_source: self.quirk, of_features: own_quirks };
        Ok(Loaded {
            prepared,
            guesses: self.guesses,
            schema,
            texts,
            exposure,
            labels,
            labels_are_text,
            quirks,
        })
    }
}

impl Cells {
    /// What the cells mean, by the rules for any feature.
    pub fn into_column(self) -> Result<Column> {
        let options = Options { target: Target::Absent, ..Options::default() };
        Ok(interpret(&mut Sheet::new(vec![self]), &options)?.table.columns.remove(0))
    }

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
    let (mut used, mut named, mut spare) = (Vec::new(), Vec::new(), Vec::new());
    let repeats = locate::repeats(&sheet.columns);
    for (index, (cells, role)) in
        std::mem::take(&mut sheet.columns).into_iter().zip(&roles.columns).enumerate()
    {
        if let Some(reason) = role.dropped {
            table.dropped.push(Dropped { name: cells.name.clone(), reason: reason.to_owned() });
            spare.extend((cells.len() == n_rows).then_some((cells, role)));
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
    let mut used = Vec::from_iter(used.into_iter().zip(marks));
    // The target is read last, since the features may tell whether two of its labels are one.
    let target = table.target.map(|position| (position, used.remove(position)));
    let mut read: Vec<_> =
        used.into_par_iter().map(|((cells, role), marks)| interpreter.read(cells, role, marks)).collect();
    if let Some((position, ((cells, role), marks))) = target {
        let features = Vec::from_iter(read.iter().flatten().map(|(column, ..)| column));
        let role = Role { letters_differ: labels::letters_differ(&cells, &features), ..role.clone() };
        read.insert(position, interpreter.read(cells, &role, marks));
    }
    let (mut columns, mut notes) = (Vec::new(), Vec::new());
    // A dropped column may still show groups or an order. If it cannot be read, that matters only if it is needed.
    for (cells, role) in spare {
        let marks = Marks::of(&cells);
        match interpreter.read(cells, role, marks) {
            Ok((column, ..)) => {
                let names_rows =
                    matches!(&column.values, Values::Categorical { levels, .. } if levels.len() == n_rows);
                table.spare.extend((role.is_needed || !names_rows).then_some(column));
            }
            Err(error) if role.is_needed => return Err(error),
            Err(_) => {}
        }
    }
    let (mut quirks, mut written_labels) = (Vec::new(), HashMap::new());
    for (outcome, (repeats, quirk)) in read.into_iter().zip(named) {
        let (column, rule, remarks) = outcome?;
        if table.target == Some(columns.len()) {
            written_labels = remarks.written_labels;
            schema.target_rule = Some(rule);
        } else {
            quirks.push(remarks.quirk.or(quirk));
            schema.features.push(Feature {
                repeats,
                habits: remarks.habits,
                ..Feature::new(&column.name, rule)
            });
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
    Ok(Interpreted { table, preparation: roles.preparation, schema, quirks, written_labels, labels_are_text })
}
