//! What the target's cells are: classes, or numbers.

mod guess;
mod outliers;
mod witnesses;

use guess::{FEW_CLASSES, Tally};
use serde::{Deserialize, Serialize};

use crate::base::shell::quoted;
use crate::base::{Error, Result};
use crate::data::strata::Strata;
use crate::data::table::{Column, Values, renumber};
use crate::named;
use crate::numeric::statistics::extremes;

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

/// Beyond these sizes, squared errors overflow or vanish.
const SAFE_SIZES: std::ops::Range<f64> = 1e-100..1e100;

/// What a task predicts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Target {
    /// Nothing, since the table has no such column.
    Absent,
    /// One of the classes, which are the task's strata. One of them may be of interest.
    Classes { positive: Option<u32> },
    /// A number. Learners get the values clipped to `inliers`, the least and the greatest that are no outliers.
    Numbers { values: Vec<f64>, inliers: (f64, f64) },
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

/// A column's target, with the strata of its rows and what the user should know of how it was understood.
pub(super) struct Understood {
    pub target: Target,
    pub strata: Strata,
    pub note: Option<String>,
}

impl Target {
    /// Numbers of which a far one is no outlier if these features explain it.
    pub(super) fn numbers(values: Vec<f64>, features: &[Column]) -> Self {
        Self::Numbers { inliers: outliers::span_without_outliers(&values, features), values }
    }
}

impl Understood {
    /// The target of a table that has none.
    pub(super) fn absent(n_rows: usize) -> Self {
        Self { target: Target::Absent, strata: Strata::new(vec![0; n_rows], vec![String::new()]), note: None }
    }

    /// The target that a column without missing values holds. The features have the same rows.
    pub(super) fn of(column: &Column, features: &[Column], asked: Asked) -> Result<Self> {
        let (target, rows) = (column.name.clone(), column.n_rows());
        if asked.task == Some(TaskKind::Regression) {
            if asked.needs_classes {
                let problem = "the measure is one of classification, and the task is a regression; choose one of \
                               regression, such as rmse, mae or r2, or change --task";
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
        let categories = Column::new(target, Values::Categorical { codes, levels });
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
            _ => Ok(Self {
                target: Target::Classes { positive: None },
                strata: Strata::new(codes.clone(), levels.clone()),
                note: None,
            }),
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
        Ok(Self {
            strata: Strata::by_quantiles(&values),
            target: Target::numbers(values, features),
            note: None,
        })
    }
}
