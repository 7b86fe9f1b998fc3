//! The prediction of one record, as a service asks for it.

use metakin_read::{Cells, Declared, Rule, Sheet};

use super::{Predictions, Request};
use crate::error::Result;
use crate::input::{Input, Listener};
use crate::model::Model;

/// One cell of a record.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// No value.
    Missing,
    /// A number; NaN is a missing value.
    Number(f64),
    /// Text, which is read as the training rows' was: as a level, a number, a date or free text.
    Text(&'a str),
    /// A truth value.
    Boolean(bool),
}

impl Cell<'_> {
    fn into_cells(self, name: &str, has_levels: bool) -> Cells {
        let of_text = |text: &str, is_level: bool| {
            let mut cells = Cells::new(name, if is_level { Declared::Nominal } else { Declared::Nothing })
                .remembering_spellings();
            cells.push_string(text);
            cells
        };
        match self {
            Self::Missing => of_text("", has_levels),
            Self::Number(number) => Cells::from_numbers(name, Declared::Numeric, vec![number]),
            Self::Text(text) => of_text(text, has_levels),
            Self::Boolean(truth) => of_text(if truth { "true" } else { "false" }, true),
        }
    }
}

impl Model {
    /// Predicts one record of named cells, as a [`Request`] would as a row of a table. Threads may share a model.
    ///
    /// It is fastest if the record has just the model's columns, in the order of its [`schema`](Self::schema).
    ///
    /// ```
    /// use metakin_api::predict::Cell::{Missing, Number, Text};
    /// use metakin_api::{Input, fit};
    ///
    /// # std::env::set_current_dir("../..")?;
    /// let mut request = fit::Request::new(Input::file("examples/penguins.csv").with_target("species"));
    /// request.learner = Some("boosting".to_owned());
    /// let model = request.run(&|_| ())?.model;
    /// let record = [
    ///     ("island", Text("Biscoe")),
    ///     ("bill_length_mm", Number(47.5)),
    ///     ("bill_depth_mm", Number(15.0)),
    ///     ("flipper_length_mm", Number(218.0)),
    ///     ("body_mass_g", Number(5100.0)),
    ///     ("sex", Missing),
    ///     ("year", Number(2009.0)),
    /// ];
    /// assert_eq!(model.predict_record(record, &|_| ())?.labels().next(), Some("Gentoo"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn predict_record<'a>(
        &self,
        record: impl IntoIterator<Item = (&'a str, Cell<'a>)>,
        listener: Listener<'_>,
    ) -> Result<Predictions> {
        let features = &self.schema().features;
        let cells = |(position, (name, cell)): (usize, (&str, Cell<'_>))| {
            let feature =
                features.get(position).into_iter().chain(features).find(|feature| feature.name == name);
            cell.into_cells(
                name,
                feature.is_some_and(|own| matches!(own.rule, Rule::Categories { .. } | Rule::Text)),
            )
        };
        let sheet = Sheet::new(record.into_iter().enumerate().map(cells).collect());
        Request::new(self.clone(), Input::sheet("<data>", sheet)).run(listener)
    }
}
