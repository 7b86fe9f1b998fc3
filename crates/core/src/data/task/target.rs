//! What the target's cells are: classes, or numbers.

use serde::{Deserialize, Serialize};

use crate::base::digits::significant;
use crate::base::{Error, Result};
use crate::data::table::{Column, Values, renumber};
use crate::named;
use crate::numeric::statistics::{extremes, mean_ranks, sorted};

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

/// A numeric target of up to this many whole numbers holds classes, however few its rows. With more than the second
/// number of classes, it may well be a quantity.
const FEW_CLASSES: usize = 10;
const MANY_CLASSES: usize = 15;

/// The rows of a regression are put in this many strata by their target.
const STRATA: usize = 5;

/// Beyond these sizes, squared errors overflow or vanish.
const SAFE_SIZES: std::ops::Range<f64> = 1e-100..1e100;

/// A number is wild if it lies this many times the span of the middle nine tenths beyond them. That takes so many rows.
const WILD_SPANS: f64 = 50.0;
const MIN_ROWS_TO_TELL: usize = 20;

/// The target of a regression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Numbers {
    pub values: Vec<f64>,
    /// The least and the greatest that are not wild.
    pub tame: (f64, f64),
}

impl Numbers {
    pub(super) fn new(values: Vec<f64>) -> Self {
        let mut rising = sorted(values.iter().copied());
        // A value that most rows have, as zero may be, says nothing of how the others spread.
        let middle = rising[rising.len() / 2];
        if 2 * rising.iter().filter(|&&value| value == middle).count() > rising.len() {
            rising.dedup_by(|a, b| *a == middle && *b == middle);
        }
        let tail = rising.len() / 20;
        let (low, high) = (rising[tail], rising[rising.len() - 1 - tail]);
        let reach = if rising.len() < MIN_ROWS_TO_TELL || low == high {
            f64::INFINITY
        } else {
            WILD_SPANS * (high - low)
        };
        Self {
            values,
            tame: extremes(rising.into_iter().filter(|value| (low - reach..=high + reach).contains(value))),
        }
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

    /// The column has no gaps.
    pub(super) fn of(column: &Column, _features: &[Column], asked: Asked) -> Result<Self> {
        let (target, rows) = (column.name.clone(), column.n_rows());
        if asked.task == Some(TaskKind::Regression) {
            if asked.needs_classes {
                let problem = "the measure is one of classification, and the task is a regression; choose from \
                               rmse, mae, r2, or change --task";
                return Err(Error::Setting(problem.to_owned()));
            }
            return Self::of_numbers(column);
        }
        let Values::Numeric(values) = &column.values else { return Self::of_classes(column, asked) };
        let mut rising = sorted(values.iter().map(|value| value + 0.0));
        rising.dedup();
        let distinct = rising.len();
        let few_whole = distinct <= FEW_CLASSES && rising.iter().all(|value| value.fract() == 0.0);
        let is_guessed = asked.task.is_none();
        if is_guessed && 2 * distinct > rows && !few_whole {
            if asked.needs_classes {
                return Err(Error::ContinuousTarget { target, distinct, rows });
            }
            let note = format!(
                "'{target}' has {distinct} distinct numbers in {rows} rows, so the task is a regression; --task \
                 classification takes them as classes"
            );
            return Ok(Self { note: Some(note), ..Self::of_numbers(column)? });
        }
        let note = (is_guessed && !asked.names_class && distinct > MANY_CLASSES).then(|| {
            format!(
                "the {distinct} numbers of '{target}' are taken as classes; if they are a quantity, pass --task \
                 regression"
            )
        });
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

    fn of_numbers(column: &Column) -> Result<Self> {
        let refusal = |problem: String| Error::Column { column: column.name.clone(), problem };
        let values = match &column.values {
            Values::Numeric(values) => values.clone(),
            Values::Categorical { codes, levels } => {
                let number = |level: &String| {
                    level.parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| {
                        refusal(format!(
                            "regression needs a number in each row, and it has '{level}'; name another column with \
                             --target, or pass --numeric '{}' to leave out the rows that have none",
                            column.name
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
        Ok(Self { labels, classes, numbers: Some(Numbers::new(values)), note: None })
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

    #[test]
    fn only_values_far_beyond_the_rest_are_wild() {
        let with =
            |rest: &[f64]| Numbers::new((0..100).map(f64::from).chain(rest.iter().copied()).collect()).tame;
        assert_eq!(with(&[900.0, 1e9, -1e7]), (0.0, 900.0));
        assert_eq!(with(&[0.0; 5000]), (0.0, 99.0), "rare values among many zeros are not wild");
    }
}
