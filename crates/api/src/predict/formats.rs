//! Predictions as the content of a file, a batch at a time.

use std::path::Path;

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use serde_json::{Map, Value};

use super::{Predictions, Request};
use crate::error::{Error, Result};
use crate::escape::{csv_cell, is_formula, json_controls};
use crate::input::Listener;
use crate::model::{LabelType, Model};

const IN_MEMORY: &str = "rows of one layout can be written to memory";

/// A format in which predictions are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text with commas.
    Csv,
    /// Text with tabs.
    Tsv,
    /// One object, whose `predictions` list the rows.
    Json,
    /// An object on each line.
    JsonLines,
    /// Parquet.
    Parquet,
}

impl Format {
    /// The format that a file's name stands for; `None` if it names none.
    ///
    /// # Errors
    /// If the name is that of a table in a format which cannot be written.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(Some(match &*extension {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "parquet" | "pq" => Self::Parquet,
            "txt" | "dat" | "data" => return Ok(None),
            _ if metakin_read::has_table_extension(path) => {
                let advice = "predictions are written as .csv, .tsv, .json, .jsonl or .parquet";
                return Err(Error::invalid("output", path.display(), advice));
            }
            _ => return Ok(None),
        }))
    }
}

impl Request {
    /// Hands `write` the predictions in this format, piece by piece, so that memory does not grow with a file's rows.
    pub fn write<E: From<Error>>(
        self,
        format: Format,
        listener: Listener<'_>,
        write: &mut dyn FnMut(&[u8]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut writer = Writer::new(format, &self.model);
        self.stream(listener, |batch| write(&writer.add(&batch)?))?;
        write(&writer.finish(listener))
    }
}

/// A file of predictions in the making.
struct Writer {
    format: Format,
    label_type: LabelType,
    parquet: Option<ArrowWriter<Vec<u8>>>,
    /// The first cell that a spreadsheet would have run.
    guarded: Option<String>,
}

impl Writer {
    fn new(format: Format, model: &Model) -> Self {
        Self { format, label_type: model.label_type(), parquet: None, guarded: None }
    }

    /// The file's next bytes.
    fn add(&mut self, batch: &Predictions) -> Result<Vec<u8>> {
        Ok(match self.format {
            Format::Csv | Format::Tsv => {
                self.guarded = self.guarded.take().or_else(|| batch.first_formula());
                batch.delimited(if self.format == Format::Csv { b',' } else { b'\t' })
            }
            Format::Json | Format::JsonLines => batch.json(self.format).into_bytes(),
            Format::Parquet => {
                let rows = batch.record_batch(self.label_type)?;
                let writer = self.parquet.get_or_insert_with(|| {
                    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
                    ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties)).expect(IN_MEMORY)
                });
                writer.write(&rows).and_then(|()| writer.flush()).expect(IN_MEMORY);
                // The writer counts its bytes itself, so those so far can be taken from under it.
                std::mem::take(writer.inner_mut())
            }
        })
    }

    /// The file's last bytes.
    fn finish(self, listener: Listener<'_>) -> Vec<u8> {
        if let Some(text) = self.guarded {
            listener(&format!(
                "cells such as '{text}' get an apostrophe before them, so that no spreadsheet runs them; JSON and \
                 Parquet have them exactly"
            ));
        }
        match self.parquet {
            Some(writer) => writer.into_inner().expect(IN_MEMORY),
            None if self.format == Format::Json => b"\n]}\n".to_vec(),
            None => Vec::new(),
        }
    }
}

impl Predictions {
    /// Hands `write` a whole file of these rows.
    pub(crate) fn write(
        &self,
        format: Format,
        model: &Model,
        listener: Listener<'_>,
        write: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut writer = Writer::new(format, model);
        write(&writer.add(self)?)?;
        write(&writer.finish(listener))
    }

    /// The numbers of a row, before any reasons: its probabilities, or its prediction and interval unless those are dates.
    pub(super) fn figures(&self, row: usize) -> impl Iterator<Item = f64> {
        let ranged = self
            .numbers
            .get(row)
            .filter(|_| self.has_times.is_none())
            .into_iter()
            .flat_map(|own| [own.prediction, own.low, own.high]);
        self.probabilities.row(row).iter().copied().chain(ranged)
    }

    /// A row's prediction and interval in ISO 8601, if they are dates.
    fn dates(&self, row: usize) -> impl Iterator<Item = String> {
        let has_times = self.has_times == Some(true);
        self.moments(row).into_iter().flatten().filter_map(move |seconds| {
            let text = metakin_read::date_as_text(seconds as f64 / 86_400.0)?;
            Some(if has_times && !text.contains('T') { text + "T00:00:00" } else { text })
        })
    }

    /// The first class or kept cell that a spreadsheet would run.
    fn first_formula(&self) -> Option<String> {
        let kept =
            self.kept.iter().flat_map(|column| (0..column.n_rows()).filter_map(|row| column.text(row)));
        let has_formula = self.classes.iter().any(|class| is_formula(class));
        let labels = has_formula.then(|| self.labels().map(str::to_owned)).into_iter().flatten();
        labels.chain(kept).find(|text| is_formula(text))
    }

    /// Its rows as CSV, after the header if they are the input's first.
    pub fn csv(&self) -> Vec<u8> {
        self.delimited(b',')
    }

    fn delimited(&self, delimiter: u8) -> Vec<u8> {
        let write = || {
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
            if self.rows_before == 0 {
                writer.write_record(self.columns().iter().map(|name| csv_cell(name)))?;
            }
            let classes = Vec::from_iter(self.classes.iter().map(|class| csv_cell(class)));
            let (mut choices, mut number) = (self.choices(), Vec::new());
            let mut fields = csv::ByteRecord::new();
            for row in 0..self.probabilities.n_rows() {
                fields.push_field(self.row_number(row).to_string().as_bytes());
                for column in &self.kept {
                    fields.push_field(csv_cell(&column.text(row).unwrap_or_default()).as_bytes());
                }
                choices.next().inspect(|&class| fields.push_field(classes[class].as_bytes()));
                self.dates(row).for_each(|date| fields.push_field(date.as_bytes()));
                for figure in self.figures(row) {
                    number.clear();
                    serde_json::to_writer(&mut number, &figure)?;
                    fields.push_field(&number);
                }
                for (column, effect) in self.reasons_of(row) {
                    fields.push_field(csv_cell(column).as_bytes());
                    fields.push_field(&serde_json::to_vec(&effect)?);
                }
                for value in self.contributions_of(row) {
                    fields.push_field(&serde_json::to_vec(value)?);
                }
                match &self.selected {
                    Some(positions) => writer.write_record(positions.iter().map(|&own| &fields[own]))?,
                    None => writer.write_byte_record(&fields)?,
                }
                fields.clear();
            }
            Ok::<_, Box<dyn std::error::Error>>(writer.into_inner()?)
        };
        write().expect(IN_MEMORY)
    }

    /// Its rows as the command's JSON has them.
    pub fn rows(&self) -> impl Iterator<Item = Map<String, Value>> {
        let (names, mut labels) = (self.columns(), self.labels());
        (0..self.probabilities.n_rows()).map(move |row| {
            let cells = [self.row_number(row).into()]
                .into_iter()
                .chain(self.kept.iter().map(|column| column.text(row).into()))
                .chain(labels.next().map(Value::from))
                .chain(self.dates(row).map(Value::from))
                .chain(self.figures(row).map(Value::from))
                .chain(self.reasons_of(row).flat_map(|(column, effect)| [column.into(), effect.into()]))
                .chain(self.contributions_of(row).iter().map(|&own| own.into()));
            names.iter().cloned().zip(self.select(cells.collect())).collect()
        })
    }

    /// Its part of a text in either JSON format.
    fn json(&self, format: Format) -> String {
        let is_list = format == Format::Json;
        let mut text = if is_list && self.rows_before == 0 { "{\"predictions\": [" } else { "" }.to_owned();
        for (row, number) in self.rows().map(Value::from).zip(self.rows_before..) {
            text += &match is_list {
                true => format!("{}\n  {row}", if number > 0 { "," } else { "" }),
                false => format!("{row}\n"),
            };
        }
        json_controls(&text)
    }
}
