//! What is asked of a task's model beyond a good score: a loss of its own, an exposure, monotone columns and a threshold.
//!
//! With an exposure, learners learn the *rate*, which is the target for one unit of it. Under a deviance of power p, that
//! equals an offset of the exposure's logarithm if each row weighs its exposure to the power 2 − p.

use serde::{Deserialize, Serialize};

use super::{Task, TaskKind};
use crate::base::{Error, Result};
use crate::data::Loss;
use crate::numeric::statistics::mean;

/// How the threshold for the class of interest is set.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cutoff {
    /// At this probability.
    Threshold(f64),
    /// As high as it can be while this share of the class's rows passes.
    Recall(f64),
    /// As low as it can be while this share of the rows that pass are of the class.
    Precision(f64),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Aim {
    /// The loss that learners train on, unless that is their usual one.
    pub loss: Option<Loss>,
    /// Each row's exposure, which is above 0.
    pub exposures: Option<Vec<f64>>,
    /// The factor by which the loss makes each row weigh more or less for a learner. Their mean is about 1.
    pub(super) emphasis: Option<Vec<f64>>,
    /// The features that the model must be monotone in, each with 1 for rising or −1 for falling.
    pub directions: Vec<(String, i8)>,
    pub cutoff: Option<Cutoff>,
}

impl Aim {
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let pick =
            |all: &Option<Vec<f64>>| all.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect());
        Self {
            exposures: pick(&self.exposures),
            emphasis: pick(&self.emphasis),
            directions: self.directions.clone(),
            ..*self
        }
    }

    /// 1 or −1 if the model must rise or fall with the column of this name, and else 0.
    pub(crate) fn direction(&self, name: &str) -> i8 {
        self.directions.iter().find(|own| own.0 == name).map_or(0, |own| own.1)
    }

    /// Whether it rules out some learners, or changes what they train on.
    pub(crate) fn restricts_learners(&self) -> bool {
        self.loss.is_some() || !self.directions.is_empty()
    }
}

impl Task {
    /// Has learners train on a loss of regression, which users know by this name.
    pub(crate) fn train_on(&mut self, loss: Loss, name: &str) -> Result<()> {
        let numbers = self.numbers().unwrap_or_default();
        let objection = |(row, &number): (usize, &f64)| Some((row, loss.objection(number)?));
        if let Some((row, needed)) = numbers.iter().enumerate().find_map(objection) {
            return Err(Error::Column {
                column: self.target().unwrap_or_default().to_owned(),
                problem: format!(
                    "--measure {name} needs {needed}, and row {} has {}",
                    self.source_rows[row] + 1,
                    numbers[row]
                ),
            });
        }
        let factors: Option<Vec<f64>> = match (loss, &self.aim.exposures) {
            (Loss::Percentage, _) => Some(numbers.iter().map(|number| number.abs().recip()).collect()),
            (Loss::Deviance(power), Some(all)) => Some(all.iter().map(|own| own.powf(2.0 - power)).collect()),
            _ => None,
        };
        self.aim.loss = Some(loss);
        self.aim.emphasis = factors.map(|factors| {
            let mean = mean(&factors);
            factors.iter().map(|factor| (factor / mean).max(super::MIN_WEIGHT)).collect()
        });
        Ok(())
    }

    /// Has the model be monotone in the features of these names, which rise or fall.
    pub(super) fn constrain(&mut self, rising: &[String], falling: &[String]) -> Result<()> {
        for (names, flag, direction) in [(rising, "--increasing", 1), (falling, "--decreasing", -1)] {
            for name in names {
                let refuse = |problem: String| Err(Error::Column { column: name.clone(), problem });
                let Some(column) = self.columns.iter().find(|column| column.name == *name) else {
                    return refuse(format!("{flag} needs a feature, and the model does not use this column"));
                };
                if !column.is_numeric() {
                    let first = (0..self.n_rows()).find_map(|row| column.text(row)).unwrap_or_default();
                    return refuse(format!(
                        "{flag} needs numbers or dates, and it has categories without an order, such as '{first}'; \
                         number them, and pass --numeric"
                    ));
                }
                if self.aim.direction(name) == -direction {
                    return refuse("it is given to both --increasing and --decreasing".to_owned());
                }
                if self.n_classes() > 2 {
                    return Err(Error::Setting(format!(
                        "{flag} needs a number or two classes to predict, and the target has {} classes",
                        self.n_classes()
                    )));
                }
                if self.aim.direction(name) == 0 {
                    self.aim.directions.push((name.clone(), direction));
                }
            }
        }
        Ok(())
    }

    /// Has the class of interest be decided by a threshold.
    pub(crate) fn decide_by(&mut self, cutoff: Cutoff) -> Result<()> {
        let problem = match self.kind() {
            TaskKind::Regression => "a threshold decides between classes, and the task is a regression",
            _ if self.positive().is_none() => {
                "a threshold is for one class against the others, and there are more than two; name one with --positive"
            }
            _ => {
                self.aim.cutoff = Some(cutoff);
                return Ok(());
            }
        };
        Err(Error::Setting(problem.to_owned()))
    }

    /// Each column that the model must be monotone in, with whether it rises.
    pub fn monotone_columns(&self) -> impl Iterator<Item = (&str, bool)> {
        self.aim.directions.iter().map(|(name, direction)| (&**name, *direction > 0))
    }

    pub(crate) fn exposure(&self, row: usize) -> f64 {
        self.aim.exposures.as_ref().map_or(1.0, |all| all[row])
    }

    /// A row's weight for a learner, in which its loss has a part.
    pub(crate) fn learning_weight(&self, row: usize) -> f64 {
        self.weight(row) * self.aim.emphasis.as_ref().map_or(1.0, |all| all[row])
    }

    /// Those of these rows, unless all are equal.
    pub(crate) fn learning_weights(&self, rows: &[usize]) -> Option<Vec<f64>> {
        (self.weights.is_some() || self.aim.emphasis.is_some())
            .then(|| rows.iter().map(|&row| self.learning_weight(row)).collect())
    }
}
