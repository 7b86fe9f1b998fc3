//! From a table to a task: which rows and columns take part.

use std::collections::HashSet;

use rayon::prelude::*;

use super::roles::{self, Roles};
use super::target::{Asked, Understood};
use super::{Task, TaskKind, copies, screen, warnings};
use crate::base::{Error, Result};
use crate::data::Imputation;
use crate::data::dependence::Dependence;
use crate::data::given_folds::GivenFolds;
use crate::data::strata::Split;
use crate::data::table::{Column, ColumnKind, Dropped, Table, find_column};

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
    /// The column whose values name the folds. It is no feature.
    pub fold_by: Option<String>,
    /// Folds in place of those: for each, the positions of the table's rows to learn from, and of those to test. A row
    /// that several of them test is tested in the first alone.
    pub splits: Vec<(Vec<usize>, Vec<usize>)>,
    /// The column that a regression's target is proportional to, such as the years insured. It is no feature.
    pub exposure: Option<String>,
    /// The columns with which the prediction, or the probability of the class of interest, must never fall.
    pub increasing: Vec<String>,
    /// The columns with which it must never rise.
    pub decreasing: Vec<String>,
    /// Whether new rows are like these rows, so that no groups and no time are sought.
    pub independent_rows: bool,
    /// The class of interest; the rarer of two if `None`.
    pub positive: Option<String>,
    /// Columns that are not in the table, for `group_by`, `order_by`, `weight_by` and `fold_by` to name.
    pub beside: Vec<Column>,
    /// Columns of free text, whatever their cells look like.
    pub text: Vec<String>,
    /// Whether a table needs no feature if it has text. Only some learners can use such a task.
    pub accepts_text_alone: bool,
    /// Whether the target holds classes or numbers. If `None`, its values and the features decide.
    pub task: Option<TaskKind>,
    /// Whether a measure of classification was named, so that numbers are classes unless they are mostly distinct.
    pub needs_classes: bool,
    /// Whether to fill [`Prepared::uninformative`].
    pub hands_back_uninformative: bool,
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
            fold_by: None,
            splits: Vec::new(),
            exposure: None,
            increasing: Vec::new(),
            decreasing: Vec::new(),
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
    /// The unused columns that are constant or empty, if they were asked for.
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
        let Table { mut columns, target, lines, spare, mut dropped, mut notes } = table;
        let (kept, told_text) =
            (exact_names(&self.keep, &columns, &dropped)?, exact_names(&self.text, &columns, &dropped)?);
        let target = target.map(|position| columns.remove(position));
        let labelled = |row: &usize| target.as_ref().is_none_or(|target| !target.is_missing(*row));
        let mut rows: Vec<usize> = (0..n_rows).filter(labelled).collect();
        let unlabelled_rows = n_rows - rows.len();
        let names = [&self.group_by, &self.order_by, &self.weight_by, &self.exposure, &self.fold_by];
        let roles = Roles::take(names, &mut columns, [&spare, &self.beside], &mut dropped)?;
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
        let (mut features, mut texts, mut uninformative) = (Vec::new(), Vec::new(), Vec::new());
        let mut spare = Vec::from_iter(spare.iter().map(|column| column.select(&rows)));
        for outcome in screened {
            match outcome {
                Ok(feature) => features.push(feature),
                Err((column, reason)) => {
                    dropped.push(Dropped { name: column.name.clone(), reason: reason.to_owned() });
                    if reason == screen::FREE_TEXT {
                        texts.push(column.of_kind(ColumnKind::Text));
                    } else if column.is_numeric() && reason.starts_with("identifier") {
                        // A column that counts the rows may be a clock.
                        spare.push(column);
                    } else if self.hands_back_uninformative && !reason.starts_with("identifier") {
                        uninformative.push(column);
                    }
                }
            }
        }
        let asked = Asked {
            task: self.task.or(self.exposure.as_ref().map(|_| TaskKind::Regression)),
            needs_classes: self.needs_classes,
            names_class: self.positive.is_some(),
            max_classes: self.max_classes,
        };
        let target_name = target.as_ref().map(|target| target.name.clone());
        let Understood { target, strata, note } = match &target {
            Some(target) => Understood::of(&target.select(&rows), &features, asked)?,
            None => Understood::absent(rows.len()),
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
            let zero = if self.exposure.is_some() { "exposure or weight" } else { "weight" };
            notes.push(format!("left out {} rows, whose {zero} is 0", n_rows - unlabelled_rows - rows.len()));
        }
        notes.extend(unused.into_iter().chain(warnings::of_texts(&texts)));
        features.append(&mut texts);
        let repeats = copies::repeats(&features);
        let mut task = Task {
            spare,
            source_rows: rows,
            imputation: self.imputation,
            dependence: Dependence {
                copies: repeats.copies.filter(|_| !self.independent_rows && !self.has_folds()),
                ..Dependence::default()
            },
            has_independent_rows: self.independent_rows || self.has_folds(),
            ..Task::new(features, target_name, target, strata)
        };
        if let Some(name) = &self.positive {
            if task.kind() == TaskKind::Regression {
                return Err(Error::Setting("--positive names a class, and a regression has none".to_owned()));
            }
            task.set_positive(Some(roles::find_class(task.classes(), name)?));
        }
        notes.extend(roles.assign(&mut task)?);
        if !self.splits.is_empty() {
            let splits =
                Vec::from_iter(self.splits.iter().cloned().map(|(train, test)| Split { train, test }));
            let folds = GivenFolds::of_splits(&splits, n_rows)
                .map_err(|problem| Error::Setting(format!("the given folds cannot be used: {problem}")))?;
            task.dependence.folds = Some(folds.select(&task.source_rows));
        }
        task.constrain(&self.increasing, &self.decreasing)?;
        notes.extend(warnings::of(&task, repeats.count));
        Ok(Prepared { task, dropped, uninformative, unlabelled_rows, lines, notes })
    }

    /// Whether the user makes the folds.
    pub fn has_folds(&self) -> bool {
        self.fold_by.is_some() || !self.splits.is_empty()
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
