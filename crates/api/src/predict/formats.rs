//! Predictions as the content of a file, a batch at a time.

use std::path::Path;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, Date32Array, Float64Array, Int64Array, RecordBatch, StringArray, TimestampMillisecondArray,
};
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
        self.stream(listener, |batch| write(&writer.add(&batch)))?;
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
    fn add(&mut self, batch: &Predictions) -> Vec<u8> {
        match self.format {
            Format::Csv | Format::Tsv => {
                self.guarded = self.guarded.take().or_else(|| batch.first_formula());
                batch.delimited(if self.format == Format::Csv { b',' } else { b'\t' })
            }
            Format::Json | Format::JsonLines => batch.json(self.format).into_bytes(),
            Format::Parquet => {
                let rows = batch.record_batch(self.label_type);
                let writer = self.parquet.get_or_insert_with(|| {
                    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
                    ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties)).expect(IN_MEMORY)
                });
                writer.write(&rows).and_then(|()| writer.flush()).expect(IN_MEMORY);
                // The writer counts its bytes itself, so those so far can be taken from under it.
                std::mem::take(writer.inner_mut())
            }
        }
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
        write(&writer.add(self))?;
        write(&writer.finish(listener))
    }

    /// The numbers of a row, before any reasons: its probabilities, or its prediction and interval unless those are dates.
    fn figures(&self, row: usize) -> impl Iterator<Item = f64> {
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
            for row in 0..self.probabilities.n_rows() {
                writer.write_field(self.row_number(row).to_string())?;
                for column in &self.kept {
                    writer.write_field(csv_cell(&column.text(row).unwrap_or_default()))?;
                }
                choices.next().map_or(Ok(()), |class| writer.write_field(&classes[class]))?;
                self.dates(row).try_for_each(|date| writer.write_field(date))?;
                for figure in self.figures(row) {
                    number.clear();
                    serde_json::to_writer(&mut number, &figure)?;
                    writer.write_field(&number)?;
                }
                for (column, effect) in self.reasons_of(row) {
                    writer.write_field(csv_cell(column))?;
                    writer.write_field(serde_json::to_vec(&effect)?)?;
                }
                for value in self.contributions_of(row) {
                    writer.write_field(serde_json::to_vec(value)?)?;
                }
                writer.write_record(None::<&[u8]>)?;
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
            names.iter().cloned().zip(cells).collect()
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

    /// Its rows in typed columns. Classes that are all whole numbers, written plainly, are integers.
    fn record_batch(&self, label_type: LabelType) -> RecordBatch {
        let rows = || 0..self.probabilities.n_rows();
        let numbers = |cell: &dyn Fn(usize) -> Option<f64>| {
            Arc::new(Float64Array::from_iter(rows().map(cell))) as ArrayRef
        };
        let texts = |cell: &dyn Fn(usize) -> Option<String>| {
            Arc::new(StringArray::from_iter(rows().map(cell))) as ArrayRef
        };
        let integers = |cells: Vec<i64>| Arc::new(Int64Array::from(cells)) as ArrayRef;
        let mut columns = vec![integers(rows().map(|row| self.row_number(row) as i64).collect())];
        columns.extend(self.kept.iter().map(|column| texts(&|row| column.text(row))));
        let plain = |class: &String| class.parse::<i64>().ok().filter(|whole| whole.to_string() == *class);
        match self.classes.iter().map(plain).collect::<Option<Vec<i64>>>() {
            _ if self.has_times.is_some() => columns.extend((0..3).map(|end| {
                let seconds = rows().filter_map(|row| Some(self.moments(row)?[end]));
                match self.has_times {
                    Some(true) => {
                        Arc::new(TimestampMillisecondArray::from_iter_values(seconds.map(|own| 1000 * own)))
                            as ArrayRef
                    }
                    _ => Arc::new(Date32Array::from_iter_values(seconds.map(|own| (own / 86_400) as i32))),
                }
            })),
            _ if self.classes.is_empty() => {
                columns.extend((0..3).map(|figure| numbers(&|row| self.figures(row).nth(figure))));
            }
            Some(whole) if label_type == LabelType::Integer => {
                columns.push(integers(self.choices().map(|class| whole[class]).collect()));
            }
            _ => columns.push(Arc::new(StringArray::from_iter_values(Vec::from_iter(self.labels())))),
        }
        columns.extend(
            (0..self.classes.len()).map(|class| numbers(&|row| Some(self.probabilities.row(row)[class]))),
        );
        for rank in 0..self.named.1 {
            columns.push(texts(&|row| Some(self.reasons_of(row).nth(rank)?.0.to_owned())));
            columns.push(numbers(&|row| Some(self.reasons_of(row).nth(rank)?.1)));
        }
        columns.extend(
            (0..self.contribution_names().count())
                .map(|own| numbers(&|row| Some(self.contributions_of(row)[own]))),
        );
        let named = self.columns().into_iter().zip(columns).map(|(name, cells)| (name, cells, true));
        RecordBatch::try_from_iter_with_nullable(named).expect(IN_MEMORY)
    }
}
