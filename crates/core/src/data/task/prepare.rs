//! From a table to a task: which rows and columns take part.

use std::collections::HashSet;

use rayon::prelude::*;

use super::roles::{self, Roles};
use super::target::{Asked, Target};
use super::{Task, TaskKind, copies, screen, warnings};
use crate::base::{Error, Result};
use crate::data::Imputation;
use crate::data::dependence::Dependence;
use crate::data::table::{Column, Dropped, Table, find_column};

/// The fewest rows of which anything can be said.
const MIN_ROWS: usize = 3;

/// The choices that turn a table into a task.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Preparation {
    /// Columns that stay although they are constant, or look like identifiers or free text.
    pub keep: Vec<String>,
    /// The policy for missing values.
    pub imputation: Imputation,
    /// The most classes that a target may have.
    pub max_classes: usize,
    /// The column whose values name groups, which no split divides. It is no feature.
    pub group_by: Option<String>,
    /// The column of numbers or dates that orders the rows. Models are then scored only on later rows.
    pub order_by: Option<String>,
    /// The column of row weights, for fitting and scoring. It is no feature.
    pub weight_by: Option<String>,
    /// Whether new rows are like these rows, so that no groups and no time are sought.
    pub independent_rows: bool,
    /// The class of interest; the rarer of two if `None`.
    pub positive: Option<String>,
    /// Columns that are not in the table, for `group_by`, `order_by` and `weight_by` to name.
    pub beside: Vec<Column>,
    /// Columns of free text, whatever their cells look like.
    pub text: Vec<String>,
    /// Whether a table needs no feature if it has text. Only some learners can use such a task.
    #[doc(hidden)]
    pub accepts_text_alone: bool,
    /// Whether the target holds classes or numbers. If `None`, its values and the features decide.
    pub task: Option<TaskKind>,
    /// Whether a measure of classification was named, so that numbers are classes unless they are mostly distinct.
    #[doc(hidden)]
    pub needs_classes: bool,
    /// Whether to fill [`Prepared::uninformative`].
    #[doc(hidden)]
    pub hands_back_uninformative: bool,
}

/// What is known beyond the table: what may show that rows are grouped or ordered, and how they are to be treated.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Hints {
    /// Columns that were read, but are no features.
    pub spare: Vec<Column>,
    /// The names of the columns that hold dates.
    pub dates: Vec<String>,
    /// Whether the user says that the rows are independent.
    pub are_independent: bool,
    /// Whether a model is to hold no level, and no pair of levels, that one row alone has.
    pub pools_lone_levels: bool,
}

impl Hints {
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        Self {
            spare: self.spare.iter().map(|column| column.select(rows)).collect(),
            dates: self.dates.clone(),
            ..*self
        }
    }
}

impl Default for Preparation {
    fn default() -> Self {
        let (group_by, order_by, weight_by, positive) = Default::default();
        let (keep, imputation, beside, text, accepts_text_alone) = Default::default();
        Self {
            keep,
            imputation,
            max_classes: 1000,
            group_by,
            order_by,
            weight_by,
            independent_rows: false,
            positive,
            beside,
            text,
            accepts_text_alone,
            task: None,
            needs_classes: false,
            hands_back_uninformative: false,
        }
    }
}

/// A task, and what became of the table on the way.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Prepared {
    /// The task.
    pub task: Task,
    /// The columns that are no features.
    pub dropped: Vec<Dropped>,
    /// Those of them that are constant or empty, if they were asked for.
    #[doc(hidden)]
    pub uninformative: Vec<Column>,
    /// The number of rows left out for want of a label.
    pub unlabelled_rows: usize,
    /// For each row of the table, the line on which it starts. Empty if the source has no lines.
    pub lines: Vec<u32>,
    /// What the user should know, the reader's notes first.
    pub notes: Vec<String>,
}

impl Preparation {
    /// Drops unlabelled rows and useless columns, and checks that the rest is a task.
    pub fn apply(&self, table: Table) -> Result<Prepared> {
        self.apply_with(table, Hints::default())
    }

    /// As [`apply`](Self::apply). A spare column may give the groups, the order or the weights.
    #[doc(hidden)]
    pub fn apply_with(&self, table: Table, hints: Hints) -> Result<Prepared> {
        let n_rows = table.n_rows();
        if let Some(odd) = table.columns.iter().chain(&self.beside).find(|column| column.n_rows() != n_rows) {
            let (name, length) = (&odd.name, odd.n_rows());
            return Err(Error::Setting(format!(
                "column '{name}' has {length} rows, and the first has {n_rows}"
            )));
        }
        if let Some(position) = table.target.filter(|&position| position >= table.columns.len()) {
            return Err(Error::Setting(format!(
                "the target is at position {position}, past the last column"
            )));
        }
        let Table { mut columns, target, lines, mut dropped, mut notes } = table;
        let (kept, told_text) =
            (exact_names(&self.keep, &columns, &dropped)?, exact_names(&self.text, &columns, &dropped)?);
        let target = target.map(|position| columns.remove(position));
        let labelled = |row: &usize| target.as_ref().is_none_or(|target| !target.is_missing(*row));
        let mut rows: Vec<usize> = (0..n_rows).filter(labelled).collect();
        let unlabelled_rows = n_rows - rows.len();
        let names = [&self.group_by, &self.order_by, &self.weight_by];
        let roles = Roles::take(names, &mut columns, [&hints.spare, &self.beside], &mut dropped)?;
        roles.check(&mut rows, |row| {
            lines.get(row).map_or(format!("row {}", row + 1), |line| format!("line {line}"))
        })?;
        if rows.len() < MIN_ROWS {
            return Err(Error::TooFewRows {
                rows: rows.len(),
                needed: MIN_ROWS,
                purpose: "a labelled table",
            });
        }

        let screened: Vec<_> = (columns.into_par_iter())
            .map(|column| match told_text.contains(&column.name) && !column.is_numeric() {
                true => Err((column.select(&rows), screen::FREE_TEXT)),
                false => self.screen(kept.contains(&column.name), column, &rows),
            })
            .collect();
        let (mut features, mut texts, mut hints) = (Vec::new(), Vec::new(), hints.select(&rows));
        let mut uninformative = Vec::new();
        hints.are_independent = self.independent_rows;
        for outcome in screened {
            match outcome {
                Ok(feature) => features.push(feature),
                Err((column, reason)) => {
                    dropped.push(Dropped { name: column.name.clone(), reason: reason.to_owned() });
                    if reason == screen::FREE_TEXT {
                        texts.push(column);
                    } else if column.is_numeric() && reason.starts_with("identifier") {
                        // A column that counts the rows may be a clock.
                        hints.spare.push(column);
                    } else if self.hands_back_uninformative && !reason.starts_with("identifier") {
                        uninformative.push(column);
                    }
                }
            }
        }
        let asked = Asked {
            task: self.task,
            needs_classes: self.needs_classes,
            names_class: self.positive.is_some(),
            max_classes: self.max_classes,
        };
        let Target { labels, classes, numbers, note } = match &target {
            Some(target) => Target::of(&target.select(&rows), &features, asked)?,
            None => Target::absent(rows.len()),
        };
        notes.extend(note);
        let unused = Vec::from_iter(dropped.iter().filter(|own| own.reason != screen::FREE_TEXT).cloned());
        let unused = (!unused.is_empty()).then(|| format!("dropped {}", warnings::list_dropped(&unused)));
        if features.is_empty() && (texts.is_empty() || !self.accepts_text_alone) {
            return Err(Error::NoFeatures { dropped: warnings::list_dropped(&dropped) });
        }

        if unlabelled_rows > 0 {
            notes.push(format!("left out {unlabelled_rows} of {n_rows} rows, which have no label"));
        }
        if unlabelled_rows + rows.len() < n_rows {
            notes.push(format!("left out {} rows, whose weight is 0", n_rows - unlabelled_rows - rows.len()));
        }
        notes.extend(unused.into_iter().chain(warnings::of_texts(&texts)));
        let n_features = features.len();
        features.append(&mut texts);
        let repeats = copies::repeats(&features);
        let mut task = Task {
            texts: features.split_off(n_features),
            features,
            labels,
            classes,
            numbers,
            target: target.map(|target| target.name),
            source_rows: rows,
            imputation: self.imputation,
            dependence: Dependence { copies: repeats.copies, ..Dependence::default() },
            weights: None,
            weight_column: None,
            total_count: None,
            positive: None,
            hints,
        };
        if task.numbers.is_some() && self.positive.is_some() {
            return Err(Error::Setting("--positive names a class, and a regression has none".to_owned()));
        }
        let named = self.positive.as_ref().map(|name| roles::find_class(&task.classes, name)).transpose()?;
        task.positive = named.or(roles::default_positive(&task));
        notes.extend(roles.assign(&mut task)?);
        notes.extend(warnings::of(&task, repeats.count));
        Ok(Prepared { task, dropped, uninformative, unlabelled_rows, lines, notes })
    }

    /// The labelled rows of a column; if it is no feature, with the reason.
    fn screen(
        &self,
        kept: bool,
        column: Column,
        rows: &[usize],
    ) -> std::result::Result<Column, (Column, &'static str)> {
        // Identifiers are judged on all rows: dropping the unlabelled ones leaves gaps in a counter.
        let identifier = if kept { None } else { screen::identifier(&column) };
        let whole = column.is_numeric() && rows.len() == column.n_rows();
        let column = if whole { column } else { column.select(rows) };
        match screen::uninformative(&column, self.imputation)
            .filter(|&reason| !kept || reason != screen::CONSTANT)
            .or(identifier)
        {
            Some(reason) => Err((column, reason)),
            None => Ok(column),
        }
    }
}

/// The names of the wanted columns as the table spells them.
fn exact_names(wanted: &[String], columns: &[Column], dropped: &[Dropped]) -> Result<HashSet<String>> {
    let names: Vec<&str> = columns
        .iter()
        .map(|column| &*column.name)
        .chain(dropped.iter().map(|column| &*column.name))
        .collect();
    wanted.iter().map(|name| Ok(names[find_column(names.iter().copied(), name)?].to_owned())).collect()
}
