//! Names the columns, and decides which is the target and which take no part.

use std::collections::HashSet;

use metakin_core::data::Preparation;
use metakin_core::data::table::find_column;

use super::labels::Writing;
use crate::cells::Spelling;
use crate::error::{Cause, Result};
use crate::{Cells, Declared, Options, Sheet, Target};

/// What the user and the format say of one column.
#[derive(Clone, Default)]
pub(super) struct Role {
    /// Whether it is the target and its cells may be labels. A target of dates or measurements is read as a feature is.
    pub is_target: bool,
    /// Numeric or nominal, if the user says so.
    pub told: Option<Declared>,
    pub dropped: Option<&'static str>,
    /// Whether the user wants it used, whatever it looks like.
    pub is_kept: bool,
    /// Whether it gives the groups, the order, the weights, the exposure or the folds, and so must be read even if it is dropped.
    pub is_needed: bool,
    /// Whether it is the target, whatever its cells are.
    pub is_predicted: bool,
    /// For a target: whether the features tell apart labels that are one letter in two cases.
    pub letters_differ: bool,
}

impl Role {
    /// Whether it can be nothing but a feature.
    pub(super) fn is_feature(&self) -> bool {
        !self.is_predicted && !self.is_needed
    }
}

pub(super) struct Roles {
    pub columns: Vec<Role>,
    pub target: Option<usize>,
    /// The preparation, with its columns under their exact names.
    pub preparation: Preparation,
}

impl Roles {
    pub(super) fn assign(sheet: &mut Sheet, options: &Options) -> Result<Self> {
        if !options.no_trim {
            set_aside_side_notes(&mut sheet.columns);
        }
        name_columns(sheet);
        let cells = &sheet.columns;
        let mut columns: Vec<Role> =
            cells.iter().map(|cells| Role { dropped: cells.set_aside, ..Role::default() }).collect();
        let [rising, falling] = [&options.preparation.increasing, &options.preparation.decreasing]
            .map(|names| positions(cells, names));
        let (rising, falling, mut kept) = (rising?, falling?, positions(cells, &options.preparation.keep)?);
        kept.extend(rising.iter().chain(&falling));
        for (names, declared) in
            [(&options.categorical, Declared::Nominal), (&options.numeric, Declared::Numeric)]
        {
            for position in positions(cells, names)? {
                if columns[position].told.replace(declared).is_some_and(|told| told != declared) {
                    return Err(conflict(&cells[position], "--categorical and --numeric"));
                }
                kept.push(position);
            }
        }
        let texts = positions(cells, &options.preparation.text)?;
        for &position in &texts {
            if columns[position].told.replace(Declared::Nominal).is_some() {
                return Err(conflict(&cells[position], "--text and another kind"));
            }
        }
        kept.iter()
            .chain(&texts)
            .filter(|&&position| cells[position].len() > 0)
            .for_each(|&position| columns[position].dropped = None);
        kept.iter().for_each(|&position| columns[position].is_kept = true);
        let ignored = positions(cells, &options.ignore)?;
        ignored.iter().for_each(|&position| columns[position].dropped = Some("ignored"));

        let mut preparation = options.preparation.clone();
        preparation.keep = kept.iter().map(|&position| cells[position].name.clone()).collect();
        preparation.text = texts.iter().map(|&position| cells[position].name.clone()).collect();
        [preparation.increasing, preparation.decreasing] =
            [&rising, &falling].map(|all| all.iter().map(|&position| cells[position].name.clone()).collect());
        let is_target = |own: usize| matches!(&options.target, Target::Named(name) if position(cells, name).ok() == Some(own));
        let is_free = |own: &usize| !kept.contains(own) && !ignored.contains(own) && !is_target(*own);
        if let Some(weight) = sheet.weight.filter(|own| preparation.weight_by.is_none() && is_free(own)) {
            let name = preparation.weight_by.insert(cells[weight].name.clone());
            sheet.notes.push(format!("the file weights its rows by '{name}'; --ignore leaves that out, and --keep makes it a feature"));
        }
        let mut flagged = Vec::new();
        for (flag, name) in [
            ("--group-by", &mut preparation.group_by),
            ("--order-by", &mut preparation.order_by),
            ("--weight-by", &mut preparation.weight_by),
            ("--exposure", &mut preparation.exposure),
            ("--fold-by", &mut preparation.fold_by),
        ] {
            let is_beside =
                |name: &String| options.preparation.beside.iter().any(|column| column.name == *name);
            let Some(name) = name.as_mut().filter(|name| !is_beside(name)) else { continue };
            let position = position(cells, name)?;
            if cells[position].len() == 0 {
                let problem =
                    format!("it cannot serve {flag} ({})", cells[position].set_aside.unwrap_or("empty"));
                return Err(Cause::Column { column: cells[position].name.clone(), problem });
            }
            name.clone_from(&cells[position].name);
            columns[position].is_needed = true;
            // A model reads its exposure in new rows.
            if flag == "--exposure" {
                columns[position].dropped = None;
            }
            flagged.push((position, flag));
        }
        // Groups are names, so that `12a` among numbers is one too.
        if let [(position, "--group-by"), others @ ..] = &flagged[..]
            && others.iter().all(|(other, _)| other != position)
        {
            columns[*position].told = Some(Declared::Nominal);
        }

        let target = match &options.target {
            Target::Absent => None,
            Target::Named(name) => Some(position(cells, name)?),
            Target::Default => Some(
                (sheet
                    .target
                    .or_else(|| columns.iter().rposition(|role| role.dropped.is_none() && !role.is_needed)))
                .ok_or_else(|| Cause::NoTable("no column is left to be the target".to_owned()))?,
            ),
        };
        if let Some(target) = target {
            if ignored.contains(&target) {
                return Err(conflict(&cells[target], "the target and --ignore"));
            }
            if texts.contains(&target) {
                return Err(conflict(&cells[target], "the target and --text"));
            }
            if let Some((_, flag)) = flagged.iter().find(|(position, _)| *position == target) {
                return Err(conflict(&cells[target], &format!("the target and {flag}")));
            }
            if cells[target].len() == 0 {
                let problem =
                    format!("it cannot be the target ({})", cells[target].set_aside.unwrap_or("empty"));
                return Err(Cause::Column { column: cells[target].name.clone(), problem });
            }
            let (cells, role) = (&cells[target], &mut columns[target]);
            let is_nominal = role.told.unwrap_or(cells.declared) == Declared::Nominal;
            let writing = if is_nominal { Writing::Labels } else { Writing::of(cells, options) };
            (role.is_target, role.dropped) = (matches!(writing, Writing::Labels | Writing::Codes), None);
            role.is_predicted = true;
            if preparation.task.is_none() {
                preparation.task = writing.task();
                sheet.notes.extend(writing.note(&cells.name));
            }
        }
        Ok(Self { columns, target, preparation })
    }
}

fn conflict(cells: &Cells, both: &str) -> Cause {
    Cause::Column { column: cells.name.clone(), problem: format!("it is given to both {both}") }
}

/// Past a column with neither a name nor cells, a few remarks in a column without a name are not part of the table.
fn set_aside_side_notes(columns: &mut [Cells]) {
    let n_filled =
        |cells: &Cells| cells.spellings.iter().filter(|&&spelling| spelling != Spelling::Missing).count();
    let is_gap = |cells: &Cells| cells.name.is_empty() && n_filled(cells) == 0;
    let beyond =
        columns.iter_mut().skip_while(|cells| cells.name.is_empty()).skip_while(|cells| !is_gap(cells));
    for cells in beyond.filter(|cells| cells.name.is_empty() && 2 * n_filled(cells) < cells.len()) {
        cells.set_aside = Some("a side note");
    }
}

/// Gives every column a name of its own, and sets aside the unnamed ones that hold row names or nothing.
fn name_columns(sheet: &mut Sheet) {
    let written: HashSet<String> = sheet.columns.iter().map(|cells| cells.name.clone()).collect();
    let (mut taken, mut renamed) = (HashSet::new(), Vec::new());
    for (index, cells) in sheet.columns.iter_mut().enumerate() {
        if cells.name.is_empty() {
            let has = |wanted: &[Spelling]| cells.spellings.iter().any(|spelling| wanted.contains(spelling));
            let measured =
                has(&[Spelling::Point, Spelling::Comma, Spelling::PointOrGroup, Spelling::CommaOrGroup]);
            if cells.spellings.iter().all(|&spelling| spelling == Spelling::Missing) {
                cells.set_aside = Some("empty");
            } else if index == 0 && !measured {
                cells.set_aside = Some("identifier: row names or an index");
            }
            cells.written_name.get_or_insert_default();
            cells.name = format!("unnamed_{}", index + 1);
        }
        if taken.contains(&cells.name) {
            cells.written_name.get_or_insert_with(|| cells.name.clone());
            // The position makes a name that is nearly always free, however many columns share this one.
            cells.name = format!("{}_{}", cells.name, index + 1);
            while taken.contains(&cells.name) || written.contains(&cells.name) {
                cells.name.push('_');
            }
            renamed.push(index);
        }
        taken.insert(cells.name.clone());
    }
    if let Some(&first) = renamed.first() {
        let (count, name) = (renamed.len(), &sheet.columns[first].name);
        sheet
            .notes
            .push(format!("{count} repeated column name(s) got their position added, such as '{name}'"));
    }
}

/// The column of this name, or else at this position from 1.
pub(crate) fn position(columns: &[Cells], name: &str) -> Result<usize> {
    let by_number =
        || name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&position| position < columns.len());
    find_column(columns.iter().map(|cells| &*cells.name), name)
        .or_else(|error| by_number().ok_or(error.into()))
}

fn positions(columns: &[Cells], names: &[String]) -> Result<Vec<usize>> {
    let mut positions = Vec::new();
    for name in names {
        match position(columns, name) {
            Ok(position) => positions.push(position),
            Err(_) => name
                .split(',')
                .try_for_each(|name| position(columns, name).map(|position| positions.push(position)))?,
        }
    }
    Ok(positions)
}
