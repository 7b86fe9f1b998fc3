//! `hardness`: which rows are hard, or mislabelled.

use std::sync::Arc;

use metakin_core::data::{Scale, Task};
use metakin_core::meta::beta::beta_of_task;
use metakin_core::meta::hardness::{neighbourhoods, suspects};
use metakin_core::numeric::statistics::mean;
use serde::Serialize;

pub use metakin_core::meta::beta::{DEFAULT_BINS, frequencies};
pub use metakin_core::meta::hardness::Neighbourhood;

use crate::error::Result;
use crate::input::{Input, Listener};
use crate::listed::ListedRow;
use crate::ranges;
use crate::summary::TaskSummary;
use crate::tabular::{Rows, Tabular, to_rows};

/// How many rows an answer singles out, unless the request says otherwise.
pub const DEFAULT_TOP: usize = 10;

/// Above this suspicion, another class is likelier than a row's own.
pub const DOUBTED_ABOVE: f64 = 0.5;

/// Computes each row's β, exactly at any size.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The table.
    pub input: Input,
    /// Whether to tell how likely each label is wrong, and suggest another.
    pub suspects: bool,
    /// Whether to give each row's kDN, N1, N2 and local set size.
    pub neighbourhood: bool,
    /// Whether numbers are scaled before distances are taken.
    pub scale: Scale,
    /// The bins of the histogram.
    pub bins: usize,
    /// How many rows [`Answer::worst`] lists.
    pub top: usize,
    /// The seed of every random choice.
    pub seed: u64,
}

/// Each labelled row's hardness.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The task.
    #[serde(flatten)]
    pub task: TaskSummary,
    /// The mean of β.
    pub mean_beta: f64,
    /// The share of rows in each of equal bins of β.
    pub frequencies: Vec<f64>,
    /// The labelled rows, in the table's order.
    pub rows: Vec<Row>,
    /// The most suspect rows if suspects were asked for, and else those of least β. They are not part of the JSON.
    #[serde(skip)]
    pub worst: Vec<ListedRow>,
}

/// One row's hardness.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Its position among the source's data rows, from 1.
    pub row: usize,
    /// Its label; empty for a regression.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub class: Arc<str>,
    /// Its number, for a regression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<f64>,
    /// 0 for a row among other classes, and near 1 for a row deep in its own.
    pub beta: f64,
    /// The doubt about its label, if suspects were asked for.
    #[serde(flatten)]
    pub suspect: Option<Suspect>,
    /// Its neighbourhood, if that was asked for.
    #[serde(flatten)]
    pub neighbourhood: Option<Neighbourhood>,
}

/// The doubt about a row's label.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// How likely the label is wrong, from 0 to 1.
    pub suspicion: f64,
    /// The likeliest class, which may be its own; empty for a regression.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub suggested: Arc<str>,
    /// The likeliest number, for a regression. In JSON it is `suggested` too.
    #[serde(rename = "suggested", skip_serializing_if = "Option::is_none")]
    pub suggested_target: Option<f64>,
}

impl Suspect {
    /// `classes` are the [`names`] of its task.
    pub(crate) fn of(verdict: &metakin_core::meta::hardness::Suspect, classes: &[Arc<str>]) -> Self {
        Self {
            suspicion: verdict.suspicion,
            suggested: name(classes, Some(verdict.suggested)),
            suggested_target: verdict.number,
        }
    }
}

/// The names of a task's classes, which rows can share.
pub(crate) fn names(task: &Task) -> Vec<Arc<str>> {
    task.classes().iter().map(|class| class.as_str().into()).collect()
}

/// The name of a class among these; an empty one in a regression, which has none.
pub(crate) fn name(classes: &[Arc<str>], label: Option<u32>) -> Arc<str> {
    label.and_then(|label| classes.get(label as usize)).cloned().unwrap_or_default()
}

impl Request {
    /// The request with the command's defaults.
    pub fn new(input: Input) -> Self {
        Self {
            input,
            suspects: false,
            neighbourhood: false,
            scale: Scale::default(),
            bins: DEFAULT_BINS,
            top: DEFAULT_TOP,
            seed: 0,
        }
    }

    /// Reads the table and measures its rows.
    pub fn run(self, listener: Listener<'_>) -> Result<Answer> {
        ranges::BINS.check(self.bins)?;
        let prepared = self.input.load(listener)?.prepared;
        let (task, x) = (&prepared.task, prepared.task.matrix(self.scale)?);
        let suspects = if self.suspects { suspects(task, self.seed)? } else { Vec::new() };
        let neighbourhoods = if self.neighbourhood { neighbourhoods(task)? } else { Vec::new() };
        let betas = beta_of_task(&x, task);
        let badness: Vec<f64> = match self.suspects {
            true => suspects.iter().map(|suspect| suspect.suspicion).collect(),
            false => betas.iter().map(|beta| -beta).collect(),
        };
        let classes = names(task);
        let row = |(index, &beta): (usize, &f64)| Row {
            row: task.source_rows()[index] + 1,
            class: name(&classes, task.labels().get(index).copied()),
            beta,
            target: task.numbers().map(|numbers| numbers[index]),
            suspect: suspects.get(index).map(|verdict| Suspect::of(verdict, &classes)),
            neighbourhood: neighbourhoods.get(index).copied(),
        };
        Ok(Answer {
            task: TaskSummary::of(task),
            mean_beta: mean(&betas),
            frequencies: frequencies(&betas, self.bins),
            rows: betas.iter().enumerate().map(row).collect(),
            worst: ListedRow::worst(&prepared, &x, &badness, self.top),
        })
    }
}

impl Tabular for Answer {
    fn rows(&self) -> Rows<'_> {
        to_rows(&self.rows)
    }
}
