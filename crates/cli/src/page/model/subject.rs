//! How the page of a model names its target, and names and colours its classes.

use std::cmp::Reverse;

use metakin_api::explain::Answer;

use crate::page::chart::{Axis, COLOURS, Series};

/// The colour of what is about no one class.
pub(super) const NEUTRAL: &str = "neutral";

pub(super) struct Subject<'a> {
    answer: &'a Answer,
    pub target: &'a str,
    /// The classes that have a colour, in the colours' order: that of interest, and then the largest.
    coloured: Vec<&'a String>,
}

fn with_unit(name: &str, unit: Option<&str>) -> String {
    unit.map_or(name.to_owned(), |unit| format!("{name} ({unit})"))
}

impl<'a> Subject<'a> {
    pub(super) fn of(answer: &'a Answer) -> Self {
        let rows = answer.explanation.confusion.iter().flatten().map(|row| row.iter().sum::<usize>());
        let mut classes = Vec::from_iter(answer.classes.iter().zip(rows));
        classes.sort_by_key(|&(class, rows)| (Some(class) != answer.positive.as_ref(), Reverse(rows)));
        let coloured = classes.into_iter().map(|own| own.0).take(COLOURS).collect();
        Self { answer, target: answer.model.target.as_deref().unwrap_or("the target"), coloured }
    }

    pub(super) fn has_colour(&self, class: &str) -> bool {
        self.coloured.iter().any(|own| *own == class)
    }

    /// The colour of a class; without one, that of a regression or of all classes together.
    pub(super) fn colour(&self, class: Option<&String>) -> String {
        match class {
            Some(class) => {
                format!("c{}", self.coloured.iter().position(|own| *own == class).unwrap_or(COLOURS))
            }
            None if self.coloured.is_empty() => "c0".to_owned(),
            None => NEUTRAL.to_owned(),
        }
    }

    /// A class with its column, as in `died = yes`.
    pub(super) fn named(&self, class: &str) -> String {
        format!("{} = {class}", self.target)
    }

    /// The same within a sentence.
    pub(super) fn quoted(&self, class: &str) -> String {
        format!("“{}”", self.named(class))
    }

    pub(super) fn series(&self, class: Option<&String>, points: Vec<[f64; 2]>) -> Series {
        Series { name: class.map(|class| self.named(class)), colour: self.colour(class), points }
    }

    /// The unit of a regression's errors, if that is known.
    pub(super) fn unit(&self) -> Option<&'a str> {
        self.answer.model.unit.as_deref().or(self.answer.model.predicts_dates.then_some("days"))
    }

    /// The target of a regression, with the unit of its errors.
    pub(super) fn quantity(&self) -> String {
        with_unit(self.target, self.unit())
    }

    /// An axis of a regression's target that holds these values. `which` is such as `predicted`.
    pub(super) fn axis(&self, which: &str, values: impl IntoIterator<Item = f64>) -> Axis {
        match self.answer.model.predicts_dates {
            true => Axis::around(format!("{which} {}", self.target), values).of_dates(),
            false => Axis::around(format!("{which} {}", self.quantity()), values),
        }
    }

    /// An axis of one of the model's columns that holds these values.
    pub(super) fn column_axis(&self, name: &str, values: impl IntoIterator<Item = f64>) -> Axis {
        let column = self.answer.model.columns.iter().find(|own| own.name == name);
        let axis = Axis::around(with_unit(name, column.and_then(|own| own.unit.as_deref())), values);
        if column.is_some_and(|own| own.read_as.starts_with("dates")) { axis.of_dates() } else { axis }
    }
}
