//! `predict`: what are these rows?

use metakin_core::Matrix;
use metakin_core::table::Column;
use metakin_core::validation::Decision;
use metakin_read::Unused;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::escape::csv_cell;
use crate::input::{Input, Listener, Origin, pass_on};
use crate::model::Model;

/// Predicts each row of a table. A row's prediction depends on that row alone.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The model.
    pub model: Model,
    /// The rows. The model's schema decides what cells mean, so of the options only these count: those that tell the
    /// file's layout, further marks for "missing", and a decimal mark or an order of dates that replaces the model's.
    pub input: Input,
    /// Columns of the input to carry through, such as an identifier.
    pub keep: Vec<String>,
}

/// Predictions of consecutive rows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Predictions {
    /// The model's classes.
    pub classes: Vec<String>,
    /// The input's rows before these.
    pub rows_before: usize,
    /// For each row, the probability of each class.
    pub probabilities: Matrix,
    /// The columns that were carried through, as text.
    pub kept: Vec<Column>,
    decision: Decision,
}

impl Request {
    /// The request that carries no column through.
    pub fn new(model: Model, input: Input) -> Self {
        Self { model, input, keep: Vec::new() }
    }

    /// Hands `take` the predictions a batch at a time, in the input's order, so that memory does not grow with a
    /// file's rows. There is at least one batch.
    pub fn stream<E: From<Error>>(
        self,
        listener: Listener<'_>,
        mut take: impl FnMut(Predictions) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.input.check()?;
        let (model, applier, options) = (&self.model, self.model.applier(), &self.input.options);
        let mut predict = |rows: metakin_read::Rows| {
            let (classes, probabilities) = (model.classes().to_vec(), model.probabilities(&rows.features));
            take(Predictions {
                classes,
                rows_before: rows.rows_before,
                probabilities,
                kept: rows.kept,
                decision: model.decision(),
            })
        };
        let notes = match self.input.origin {
            Origin::File(path) => {
                metakin_read::stream(&path, applier, options, &self.keep, predict).map_err(Error::from)??
            }
            Origin::Memory { name, sheet } => {
                let mut unused = Unused::default();
                predict(
                    applier
                        .apply(sheet, options, &self.keep, &mut unused)
                        .map_err(|cause| Error::from(cause.of(&name)))?,
                )?;
                applier.notes(&unused)
            }
        };
        pass_on(&notes, listener);
        Ok(())
    }

    /// The predictions of all rows at once.
    pub fn run(self, listener: Listener<'_>) -> Result<Predictions> {
        let mut batches = Vec::new();
        self.stream(listener, |batch| {
            batches.push(batch);
            Ok::<(), Error>(())
        })?;
        let [first, _, ..] = &batches[..] else { return Ok(batches.remove(0)) };
        let values: Vec<f64> =
            batches.iter().flat_map(|batch| batch.probabilities.values()).copied().collect();
        let kept = |(index, column): (usize, &Column)| {
            let cells = batches.iter().map(|batch| &batch.kept[index]);
            Column::categorical(
                &column.name,
                cells.flat_map(|cells| (0..cells.n_rows()).map(|row| cells.text(row))),
            )
        };
        Ok(Predictions {
            classes: first.classes.clone(),
            rows_before: 0,
            decision: first.decision.clone(),
            probabilities: Matrix::new(values.len() / first.classes.len(), first.classes.len(), values),
            kept: first.kept.iter().enumerate().map(kept).collect(),
        })
    }
}

impl Predictions {
    /// For each row, the position of its class: by the model's threshold if it has one, and else the most probable.
    pub fn choices(&self) -> impl Iterator<Item = usize> {
        self.decision.decide(&self.probabilities).into_iter().map(|class| class as usize)
    }

    /// For each row, its class.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.choices().map(|class| &*self.classes[class])
    }

    /// The names of the command's columns. A kept column whose name is taken gets `input.` before it.
    pub fn columns(&self) -> Vec<String> {
        let own = self.classes.iter().map(|class| format!("probability.{class}"));
        let mut names = Vec::from_iter(["row".to_owned(), "prediction".to_owned()].into_iter().chain(own));
        for (index, column) in self.kept.iter().enumerate() {
            let mut name = column.name.clone();
            while names.contains(&name) {
                name.insert_str(0, "input.");
            }
            names.insert(1 + index, name);
        }
        names
    }

    /// Its rows as CSV, after the header if they are the input's first.
    pub fn csv(&self) -> Vec<u8> {
        let write = || {
            let (mut writer, mut number) = (csv::Writer::from_writer(Vec::new()), Vec::new());
            if self.rows_before == 0 {
                writer.write_record(self.columns().iter().map(|name| csv_cell(name)))?;
            }
            let classes = Vec::from_iter(self.classes.iter().map(|class| cell(class)));
            for (row, class) in self.choices().enumerate() {
                writer.write_field((self.rows_before + row + 1).to_string())?;
                for column in &self.kept {
                    writer.write_field(cell(&column.text(row).unwrap_or_default()))?;
                }
                writer.write_field(&classes[class])?;
                for probability in self.probabilities.row(row) {
                    number.clear();
                    serde_json::to_writer(&mut number, probability)?;
                    writer.write_field(&number)?;
                }
                writer.write_record(None::<&[u8]>)?;
            }
            Ok::<_, Box<dyn std::error::Error>>(writer.into_inner()?)
        };
        write().expect("records of equal length can be written to memory")
    }

    /// Its rows as the command's JSON has them.
    pub fn rows(&self) -> impl Iterator<Item = Map<String, Value>> {
        let names = self.columns();
        self.labels().enumerate().map(move |(row, label)| {
            let kept = self.kept.iter().map(|column| column.text(row).into());
            let probabilities = self.probabilities.row(row).iter().map(|&probability| probability.into());
            let cells = [(self.rows_before + row + 1).into()]
                .into_iter()
                .chain(kept)
                .chain([label.into()])
                .chain(probabilities);
            names.iter().cloned().zip(cells).collect()
        })
    }
}

/// A cell that no spreadsheet runs. A lone sign, which is a common label, is no formula and stays as it is.
fn cell(text: &str) -> String {
    if matches!(text, "+" | "-") { text.to_owned() } else { csv_cell(text) }
}
