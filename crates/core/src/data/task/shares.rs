//! Further rows of a task, which were read apart from it.

use std::collections::HashMap;

use super::roles::Roles;
use super::target::Target;
use super::{Task, copies, row_hashes};
use crate::base::{Error, Result};
use crate::data::dependence::{Dependence, Series, ranks};
use crate::data::groups_of;
use crate::data::strata::Strata;
use crate::data::table::{Column, ColumnKind, MISSING, OTHER_LEVEL, Values, find_column};

/// Some rows of a table that is too large for one process. Each column has levels of its own.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Share {
    /// The columns that the task reads, in any order, and any of its time, weights and exposure.
    pub columns: Vec<Column>,
    /// The numbers, or the classes under the task's codes.
    pub target: Column,
    /// Each row's position in the table.
    pub positions: Vec<usize>,
    /// The columns that tell the groups.
    pub groups: Vec<Column>,
    /// The name of the column of the order, if the rows have one.
    pub time: Option<String>,
    /// That of the exposure.
    pub exposure: Option<String>,
}

impl Share {
    /// Rows without groups, an order or an exposure.
    pub fn new(columns: Vec<Column>, target: Column, positions: Vec<usize>) -> Self {
        Self { columns, target, positions, groups: Vec::new(), time: None, exposure: None }
    }
}

impl Task {
    /// Says that its table was drawn from a larger one, in which the rows have these positions.
    pub fn relocate(&mut self, positions: &[usize]) {
        self.source_rows.iter_mut().for_each(|row| *row = positions[*row]);
    }

    /// The task of a share's rows in place of its own, with the same classes, levels and aim. `None` if no row counts.
    pub(crate) fn with_rows(
        &self,
        share: Share,
        loss_name: &str,
        finds_copies: bool,
    ) -> Result<Option<Self>> {
        let Share { mut columns, target, positions, groups, time, exposure } = share;
        let names = [&None, &time, &self.weight_column, &exposure, &None];
        let roles = Roles::take(names, &mut Vec::new(), [&columns, &[]], &mut Vec::new())?;
        let mut rows = Vec::from_iter((0..target.n_rows()).filter(|&row| !target.is_missing(row)));
        if rows.is_empty() {
            return Ok(None);
        }
        roles.check(&mut rows, |row| format!("row {}", positions[row] + 1))?;
        let mut inputs = Vec::new();
        for (index, known) in self.columns.iter().enumerate() {
            let position = find_column(columns.iter().map(|own| &*own.name), &known.name)?;
            inputs.push(coded_as(known, &columns[position].select(&rows)));
            if self.columns[index + 1..].iter().all(|later| later.name != known.name) {
                columns.swap_remove(position);
            }
        }
        let (target, strata) = self.target_of(&target, &rows)?;
        let ids = |columns: &[&Column]| match columns {
            [one] => groups_of(one),
            all => ranks(row_hashes(all).into_iter().map(|hash| (hash >> 11) as f64)),
        };
        let of_series = |Series { columns, .. }: &Series| {
            let named = inputs.iter().filter(|own| !own.is_text() && columns.contains(&own.name));
            Series { columns: columns.clone(), ids: ids(&Vec::from_iter(named)) }
        };
        let groups = Vec::from_iter(groups.iter().map(|column| column.select(&rows)));
        let dependence = Dependence {
            groups: (!groups.is_empty()).then(|| ids(&Vec::from_iter(&groups))),
            copies: finds_copies.then(|| copies::repeats(&inputs).copies).flatten(),
            series: self.dependence.series.as_ref().map(of_series),
            ..Dependence::default()
        };
        let mut task = Self {
            columns: inputs,
            target,
            strata,
            source_rows: rows,
            dependence,
            weights: None,
            ..self.select(&[0])
        };
        (task.spare, task.aim.emphasis) = (Vec::new(), None);
        roles.assign(&mut task)?;
        task.relocate(&positions);
        self.aim.loss.map_or(Ok(()), |loss| task.train_on(loss, loss_name))?;
        Ok(Some(task))
    }

    fn target_of(&self, column: &Column, rows: &[usize]) -> Result<(Target, Strata)> {
        if let Target::Numbers { inliers, .. } = self.target {
            let values = Vec::from_iter(rows.iter().map(|&row| column.cell(row)));
            let strata = Strata::by_quantiles(&values);
            return Ok((Target::Numbers { values, inliers }, strata));
        }
        let labels = Vec::from_iter(rows.iter().map(|&row| column.cell(row) as u32));
        if labels.iter().any(|&label| label as usize >= self.n_classes()) {
            let problem = "it has a class that the sample lacks; raise max_rows".to_owned();
            return Err(Error::Column { column: column.name.clone(), problem });
        }
        Ok((self.target.clone(), Strata::new(labels, self.classes().to_vec())))
    }
}

/// A column with the kind and the codes of a known one. A level that this lacks counts as a rare one, or else as missing.
fn coded_as(known: &Column, column: &Column) -> Column {
    match (&known.values, &column.values) {
        _ if known.is_text() => column.clone().of_kind(ColumnKind::Text),
        (Values::Categorical { levels: known_levels, .. }, Values::Categorical { codes, levels }) => {
            let code_of = HashMap::<&str, u32>::from_iter(known_levels.iter().map(String::as_str).zip(0..));
            let code = |level: &String| {
                code_of.get(&**level).or(code_of.get(OTHER_LEVEL)).map_or(MISSING, |&own| own)
            };
            let new = Vec::from_iter(levels.iter().map(code));
            let codes =
                codes.iter().map(|&code| new.get(code as usize).map_or(MISSING, |&own| own)).collect();
            known.with_values(Values::Categorical { codes, levels: known_levels.clone() })
        }
        _ => known.with_values(column.values.clone()),
    }
}
