//! The columns that give a task its groups, order, weights, exposure and folds, and its class of interest.

use super::Task;
use crate::base::{Error, Result};
use crate::data::dependence::{n_sets, ranks};
use crate::data::given_folds::GivenFolds;
use crate::data::table::{Column, Dropped, MISSING, Values, find_column};

/// A column names at most so many folds.
const MAX_NAMED_FOLDS: usize = 100;

/// The columns of groups, order, weights, exposure and folds, with all the table's rows.
pub(super) struct Roles {
    groups: Option<Column>,
    order: Option<Column>,
    weights: Option<Column>,
    exposure: Option<Column>,
    folds: Option<Column>,
}

impl Roles {
    /// Takes the columns that are no features. That of the order stays. The names may also be those of `spare` columns.
    pub(super) fn take(
        names: [&Option<String>; 5],
        columns: &mut Vec<Column>,
        spare: [&[Column]; 2],
        dropped: &mut Vec<Dropped>,
    ) -> Result<Self> {
        let find = |name: &Option<String>| {
            let all = || columns.iter().chain(spare.into_iter().flatten());
            let position = name.as_ref().map(|name| find_column(all().map(|column| &*column.name), name));
            Ok::<_, Error>(position.transpose()?.and_then(|position| all().nth(position)).cloned())
        };
        let [groups, order, weights, exposure, folds] = names.map(find);
        let roles =
            Self { groups: groups?, order: order?, weights: weights?, exposure: exposure?, folds: folds? };
        for (role, what) in [
            (&roles.groups, "groups"),
            (&roles.weights, "weights"),
            (&roles.exposure, "exposure"),
            (&roles.folds, "folds"),
        ] {
            let is_it = |column: &mut Column| role.as_ref().is_some_and(|role| role.name == column.name);
            let taken = columns.extract_if(.., is_it);
            dropped.extend(
                taken.map(|column| Dropped { name: column.name, reason: format!("gives the {what}") }),
            );
        }
        Ok(roles)
    }

    /// Leaves out the rows whose weight or exposure is 0, and refuses a negative one, and any missing cell but a group.
    /// `place` says where a row stands, in words.
    pub(super) fn check(&self, rows: &mut Vec<usize>, place: impl Fn(usize) -> String) -> Result<()> {
        let refuse = |column: &Column, flag: &str, problem: String| {
            Err(Error::Column { column: column.name.clone(), problem: format!("{flag} needs {problem}") })
        };
        for (column, flag, needed) in [
            (&self.weights, "--weight-by", "a number of 0 or more"),
            (&self.exposure, "--exposure", "a number of 0 or more"),
            (&self.order, "--order-by", "a number or a date"),
        ] {
            let Some(column) = column else { continue };
            let Values::Numeric(values) = &column.values else {
                let first = rows.iter().find_map(|&row| column.text(row)).unwrap_or_default();
                return refuse(
                    column,
                    flag,
                    format!("{needed} in each row, and it has categories, such as '{first}'"),
                );
            };
            let is_weight = flag != "--order-by";
            if let Some(&row) =
                rows.iter().find(|&&row| values[row].is_nan() || (is_weight && values[row] < 0.0))
            {
                let cell = column.text(row).unwrap_or_else(|| "none".to_owned());
                return refuse(column, flag, format!("{needed} in each row, and {} has {cell}", place(row)));
            }
            if is_weight {
                rows.retain(|&row| values[row] > 0.0);
                if rows.is_empty() {
                    return refuse(
                        column,
                        flag,
                        format!(
                            "{} above 0, and all are 0",
                            if flag == "--exposure" { "an exposure" } else { "a weight" }
                        ),
                    );
                }
            }
        }
        if let Some(column) = &self.folds
            && let Some(&row) = rows.iter().find(|&&row| column.is_missing(row))
        {
            return refuse(column, "--fold-by", format!("a value in each row, and {} has none", place(row)));
        }
        Ok(())
    }

    /// Gives them to the task, whose rows have passed [`check`](Self::check). Returns the notes for the user.
    pub(super) fn assign(self, task: &mut Task) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        let [groups, order, weights, exposure, folds] =
            [self.groups, self.order, self.weights, self.exposure, self.folds]
                .map(|role| role.map(|column| column.select(&task.source_rows)));
        let at_least_two = |column: &Column, flag: &str, ids: Vec<u32>| match n_sets(&ids) {
            1 => Err(Error::Column {
                column: column.name.clone(),
                problem: format!("{flag} needs two different values or more, and all rows have the same"),
            }),
            _ => Ok(ids),
        };
        if let Some(column) = groups {
            notes.extend((column.n_missing() > 0).then(|| {
                format!(
                    "{} rows have no '{}', so each is a group of its own",
                    column.n_missing(),
                    column.name
                )
            }));
            task.dependence.groups = Some(at_least_two(&column, "--group-by", groups_of(&column))?);
        }
        if let Some(column @ Column { values: Values::Numeric(values), .. }) = &order {
            task.dependence.times = Some(at_least_two(column, "--order-by", ranks(values.iter().copied()))?);
        }
        if let Some(column) = folds {
            let numbers = if column.is_numeric() { ranks(column.cells()) } else { groups_of(&column) };
            let numbers = at_least_two(&column, "--fold-by", numbers)?;
            let n_folds = n_sets(&numbers);
            if n_folds > MAX_NAMED_FOLDS {
                let problem = format!(
                    "--fold-by makes a fold of each value, and it has {n_folds}, above the limit of {MAX_NAMED_FOLDS}; --group-by keeps each value's rows in one fold"
                );
                return Err(Error::Column { column: column.name, problem });
            }
            task.dependence.folds = Some(GivenFolds::of_numbers(&numbers, n_folds));
        }
        task.aim.exposures = exposure.map(|column| column.cells().collect());
        if let Some(Column { name, values: Values::Numeric(values), .. }) = weights {
            task.total_count = values.iter().all(|value| value.fract() == 0.0).then(|| values.iter().sum());
            (task.weights, task.weight_column) = (Some(values), Some(name));
            task.normalise_weights();
        }
        Ok(notes)
    }
}

/// A number for each distinct value, by first appearance, and one for each row that has none.
pub(crate) fn groups_of(column: &Column) -> Vec<u32> {
    let codes = match &column.values {
        Values::Categorical { codes, .. } => codes.clone(),
        Values::Numeric(values) => {
            let ranks = ranks(values.iter().map(|value| value.min(f64::INFINITY)));
            ranks
                .into_iter()
                .zip(values)
                .map(|(rank, value)| if value.is_nan() { MISSING } else { rank })
                .collect()
        }
    };
    let n_codes = codes.iter().filter(|&&code| code != MISSING).max().map_or(0, |&top| top + 1);
    let own = codes.iter().zip(n_codes..).map(|(&code, own)| if code == MISSING { own } else { code });
    crate::data::table::renumber(own, n_codes as usize + codes.len()).0
}

/// The rarer of two classes, or on a tie the one whose name sorts last.
pub(super) fn default_positive(task: &Task) -> Option<u32> {
    let (classes, counts) = (task.classes(), task.class_counts());
    (classes.len() == 2).then(|| u32::from((counts[1], &classes[0]) < (counts[0], &classes[1])))
}

/// The class of this name: exactly, but for letter case and padding, or as the same number.
pub(super) fn find_class(classes: &[String], name: &str) -> Result<u32> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let same_number =
        || classes.iter().position(|class| number(name).is_some() && number(class) == number(name));
    let found = find_column(classes.iter().map(String::as_str), name).ok().or_else(same_number);
    let unknown = || Error::unknown("class", name, classes.iter().map(String::as_str));
    Ok(found.ok_or_else(unknown)? as u32)
}
