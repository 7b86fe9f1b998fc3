//! What the target's cells are: classes, or numbers.

mod guess;
mod outliers;
mod witnesses;

use guess::{FEW_CLASSES, Tally};
use serde::{Deserialize, Serialize};

use crate::base::digits::significant;
use crate::base::shell::quoted;
use crate::base::{Error, Result};
use crate::data::table::{Column, Values, renumber};
use crate::named;
use crate::numeric::statistics::{extremes, mean_ranks};

named! {
    /// What is predicted.
    #[derive(Default)]
    pub enum TaskKind as "task" {
        /// A class.
        #[default]
        Classification = "classification",
        /// A number.
        Regression = "regression",
    }
}

/// The rows of a regression are put in this many strata by their target.
const STRATA: usize = 5;

/// Beyond these sizes, squared errors overflow or vanish.
const SAFE_SIZES: std::ops::Range<f64> = 1e-100..1e100;

/// The target of a regression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Numbers {
    pub values: Vec<f64>,
    /// The least and the greatest that are no outliers. Learners get the values clipped to these.
    pub tame: (f64, f64),
}

impl Numbers {
    /// Numbers whose outliers are told by the values alone.
    pub(super) fn new(values: Vec<f64>) -> Self {
        Self::beside(values, &[])
    }

    /// Numbers of which a far one is no outlier if these features explain it.
    pub(super) fn beside(values: Vec<f64>, features: &[Column]) -> Self {
        Self { tame: outliers::span_without_outliers(&values, features), values }
    }
}

/// What the user has said of the target.
#[derive(Clone, Copy)]
pub(super) struct Asked {
    pub task: Option<TaskKind>,
    pub needs_classes: bool,
    /// Whether a class of interest was named.
    pub names_class: bool,
    pub max_classes: usize,
}

/// A task's labels. Those of a regression are its strata.
pub(super) struct Target {
    pub labels: Vec<u32>,
    pub classes: Vec<String>,
    pub numbers: Option<Numbers>,
    pub note: Option<String>,
}

impl Target {
    /// That of a table without one.
    pub(super) fn absent(n_rows: usize) -> Self {
        Self { labels: vec![0; n_rows], classes: vec![String::new()], numbers: None, note: None }
    }

    /// The target that a column without missing values holds. The features have the same rows.
    pub(super) fn of(column: &Column, features: &[Column], asked: Asked) -> Result<Self> {
        let (target, rows) = (column.name.clone(), column.n_rows());
        if asked.task == Some(TaskKind::Regression) {
            if asked.needs_classes {
                let problem = "the measure is one of classification, and the task is a regression; choose from \
                               rmse, mae, r2, or change --task";
                return Err(Error::Setting(problem.to_owned()));
            }
            return Self::regression(column, features);
        }
        let Values::Numeric(values) = &column.values else { return Self::of_classes(column, asked) };
        let tally = Tally::of(values);
        let (rising, distinct) = (&tally.values, tally.values.len());
        let mut note = None;
        if asked.task.is_none() && (asked.needs_classes || asked.names_class) {
            if tally.is_continuous() {
                return Err(Error::ContinuousTarget { target, distinct, rows });
            }
        } else if asked.task.is_none() {
            match tally.guess(&target, features) {
                None => return Err(Error::AmbiguousTarget { target, distinct }),
                Some(TaskKind::Regression) => {
                    let note = format!(
                        "the {distinct} distinct numbers of '{target}' are taken as a quantity, so the task is a \
                         regression; --task classification takes them as classes"
                    );
                    return Ok(Self { note: Some(note), ..Self::regression(column, features)? });
                }
                Some(TaskKind::Classification) => {
                    note = (distinct > FEW_CLASSES).then(|| {
                        format!(
                            "the {distinct} numbers of '{target}' are taken as classes; if they are a quantity, \
                             pass --task regression"
                        )
                    });
                }
            }
        }
        let ranks = values.iter().map(|value| rising.partition_point(|other| other < value) as u32);
        let (codes, used) = renumber(ranks, distinct);
        let levels = used.iter().map(|&rank| rising[rank].to_string()).collect();
        let categories = Column { name: target, values: Values::Categorical { codes, levels } };
        Ok(Self { note, ..Self::of_classes(&categories, asked)? })
    }

    fn of_classes(column: &Column, asked: Asked) -> Result<Self> {
        let Values::Categorical { codes, levels } = &column.values else {
            unreachable!("`of` has turned a numeric target into categories")
        };
        let (target, limit) = (column.name.clone(), asked.max_classes);
        match levels.len() {
            1 => Err(Error::OneClass { target, class: levels[0].clone() }),
            classes if asked.task.is_none() && classes >= FEW_CLASSES && 20 * classes >= 19 * codes.len() => {
                Err(Error::Column {
                    column: target,
                    problem: format!(
                        "it has {classes} distinct values in {} rows, as an identifier does, so no class repeats \
                         enough to be learned; name another column with --target, or pass --task classification",
                        codes.len()
                    ),
                })
            }
            classes if classes > limit => Err(Error::TooManyClasses { target, classes, limit }),
            _ => Ok(Self { labels: codes.clone(), classes: levels.clone(), numbers: None, note: None }),
        }
    }

    fn regression(column: &Column, features: &[Column]) -> Result<Self> {
        let refusal = |problem: String| Error::Column { column: column.name.clone(), problem };
        let values = match &column.values {
            Values::Numeric(values) => values.clone(),
            Values::Categorical { codes, levels } => {
                let number = |level: &String| {
                    level.parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| {
                        refusal(format!(
                            "regression needs a number in each row, and it has '{level}'; name another column with \
                             --target, or pass --numeric {} to leave out the rows that have none",
                            quoted(&column.name)
                        ))
                    })
                };
                let numbers = levels.iter().map(number).collect::<Result<Vec<_>>>()?;
                codes.iter().map(|&code| numbers[code as usize]).collect()
            }
        };
        let (least, greatest) = extremes(values.iter().copied());
        if least == greatest {
            return Err(refusal(format!(
                "every row has {least}, so there is nothing to predict; check --target"
            )));
        }
        if greatest.max(-least) >= SAFE_SIZES.end || greatest - least < SAFE_SIZES.start {
            return Err(refusal(format!(
                "it runs from {least:e} to {greatest:e}, whose squares cannot be computed; give it in other units"
            )));
        }
        let (labels, classes) = strata(&values);
        Ok(Self { labels, classes, numbers: Some(Numbers::beside(values, features)), note: None })
    }
}

/// Each row's fifth of the values, and the fifths' names. Equal values go by their middle, so a fifth may be empty.
fn strata(values: &[f64]) -> (Vec<u32>, Vec<String>) {
    let fifth = |rank: f64| (STRATA as f64 * (rank + 0.5) / values.len() as f64) as u32;
    let fifths = Vec::from_iter(mean_ranks(values).into_iter().map(fifth));
    let name = |&stratum: &usize| {
        let own = values.iter().zip(&fifths).filter(|(_, own)| **own as usize == stratum);
        let (least, greatest) = extremes(own.map(|(&value, _)| value));
        format!("fifth {}: {} to {}", stratum + 1, significant(least), significant(greatest))
    };
    let (labels, used) = renumber(fifths.iter().copied(), STRATA);
    (labels, used.iter().map(name).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_share_a_stratum() {
        let (labels, names) = strata(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 7.5, 9.0]);
        assert_eq!(labels, [0, 0, 0, 0, 0, 0, 1, 1, 2, 2]);
        assert_eq!(names, ["fifth 2: 0 to 0", "fifth 4: 1 to 2", "fifth 5: 7.500 to 9"]);
    }
}
