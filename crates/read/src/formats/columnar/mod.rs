//! Parquet, and Arrow's own files, which are also called Feather.

mod arrays;

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::file::reader::ChunkReader;

use self::arrays::{append, declared};
use super::guarded;
use crate::batches::Batches;
use crate::error::{Cause, Result};
use crate::sample::{Reservoir, Sample};
use crate::{Cells, Declared, Limits, Options, Sheet};

pub(crate) fn is_parquet(head: &[u8]) -> bool {
    head.starts_with(b"PAR1") && head.get(4).is_none_or(|byte| !matches!(byte, b',' | b';' | b'\t' | b' '..))
}

pub(crate) fn is_arrow(head: &[u8]) -> bool {
    head.starts_with(b"ARROW1\0") || head.starts_with(&[0xff; 4])
}

pub(crate) fn read_parquet(
    source: impl ChunkReader + 'static,
    options: &Options,
    sink: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let mut table = Collector::new(options, sink);
    table.add_parquet(source, &[])?;
    Ok(table.finish("Parquet"))
}

pub(crate) fn read_arrow(bytes: &[u8], options: &Options, sink: Option<&mut Batches<'_>>) -> Result<Sheet> {
    let mut table = Collector::new(options, sink);
    guarded(|| {
        let batches: Box<dyn RecordBatchReader> = match bytes.starts_with(b"ARROW1") {
            true => Box::new(FileReader::try_new(Cursor::new(bytes), None).map_err(Cause::damaged)?),
            false => Box::new(StreamReader::try_new(bytes, None).map_err(Cause::damaged)?),
        };
        table.add(&batches.schema(), batches, &[])
    })?;
    Ok(table.finish("Arrow"))
}

/// Gathers the rows of one file or of several. Booleans and dictionaries are categories, dates and times are numbers, and
/// nested columns are set aside.
pub(super) struct Collector<'a, 'b> {
    columns: Vec<Cells>,
    n_rows: usize,
    limits: Limits,
    sample: Option<Sample>,
    reservoir: Reservoir,
    sink: Option<&'a mut Batches<'b>>,
}

impl<'a, 'b> Collector<'a, 'b> {
    pub(super) fn new(options: &Options, sink: Option<&'a mut Batches<'b>>) -> Self {
        let Options { limits, sample, .. } = options.clone().thinned();
        Self { columns: Vec::new(), n_rows: 0, limits, sample, reservoir: Reservoir::default(), sink }
    }

    /// Adds a file's rows, and further columns that have one cell in all of them.
    pub(super) fn add_parquet(
        &mut self,
        source: impl ChunkReader + 'static,
        constants: &[(String, String)],
    ) -> Result<()> {
        guarded(|| {
            let stored =
                ArrowReaderMetadata::load(&source, ArrowReaderOptions::new()).map_err(Cause::damaged)?;
            let (schema, n_rows) =
                (stored.schema(), stored.metadata().file_metadata().num_rows().max(0) as usize);
            self.limits.check(self.n_rows.saturating_add(n_rows), schema.fields().len())?;
            let fields = schema.fields().iter().zip(stored.parquet_schema().root_schema().get_fields());
            let fields = fields.map(|(field, own)| {
                readable(field, own.is_primitive() && own.get_physical_type() == Type::INT96)
            });
            let wanted =
                Arc::new(Schema::new_with_metadata(Vec::from_iter(fields), schema.metadata().clone()));
            let as_wanted = || {
                ArrowReaderMetadata::try_new(
                    stored.metadata().clone(),
                    ArrowReaderOptions::new().with_schema(wanted.clone()),
                )
            };
            let metadata =
                if wanted == *schema { stored.clone() } else { as_wanted().map_err(Cause::damaged)? };
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(source, metadata);
            let batches = builder
                .with_batch_size(16 + (1 << 19) / schema.fields().len().max(16))
                .build()
                .map_err(Cause::damaged)?;
            self.add(schema, batches, constants)
        })
    }

    fn add(
        &mut self,
        schema: &Schema,
        batches: impl RecordBatchReader,
        constants: &[(String, String)],
    ) -> Result<()> {
        let positions = self.place(schema, constants)?;
        for batch in batches {
            metakin_core::base::runtime::checkpoint();
            let batch = batch.map_err(Cause::damaged)?;
            self.n_rows += batch.num_rows();
            self.limits.check(self.n_rows, self.columns.len())?;
            for (&position, array) in
                positions.iter().zip(batch.columns()).filter(|(_, own)| declared(own.data_type()).is_some())
            {
                let cells = &mut self.columns[position];
                cells.make_room(array.len())?;
                append(cells, array).map_err(|error| Cause::Column {
                    column: cells.name.clone(),
                    problem: error.to_string(),
                })?;
            }
            for (&position, (_, cell)) in positions[batch.num_columns()..].iter().zip(constants) {
                (self.columns[position].len()..self.n_rows)
                    .for_each(|_| self.columns[position].push_text(cell, true));
            }
            for cells in self.columns.iter_mut().filter(|cells| cells.set_aside != Some(NESTED)) {
                (cells.len()..self.n_rows).for_each(|_| cells.push_missing());
            }
            if let Some(sample) =
                self.sample.filter(|own| Reservoir::is_due(own, self.n_rows, self.columns.len()))
            {
                self.n_rows = self.reservoir.thin(sample, &mut self.columns, &mut Vec::new(), self.n_rows);
            }
            if let Some(sink) =
                self.sink.as_mut().filter(|_| Batches::is_due(self.n_rows, self.columns.len()))
            {
                sink.send(Sheet::new(self.columns.iter_mut().map(|cells| cells.take(0)).collect()))?;
                self.n_rows = 0;
            }
        }
        Ok(())
    }

    /// The position of each field and constant among the columns, to which it is added if it is new.
    fn place(&mut self, schema: &Schema, constants: &[(String, String)]) -> Result<Vec<usize>> {
        let indices = pandas_indices(schema);
        let column = |field: &Field| {
            let declared = declared(field.data_type());
            let set_aside = declared
                .map_or(Some(NESTED), |_| indices.contains(field.name()).then_some("the data frame's index"));
            let mut cells = Cells { set_aside, ..Cells::new(field.name(), declared.unwrap_or_default()) };
            cells.stored_as = Some(field.data_type().clone());
            cells.written_numbers = (declared == Some(Declared::Nothing)).then(Default::default);
            cells
        };
        let of_constants =
            constants.iter().map(|(name, _)| Cells::new(name, Declared::Nothing).remembering_spellings());
        let mut new = Vec::from_iter(schema.fields().iter().map(|field| column(field)).chain(of_constants));
        self.sink.iter().for_each(|sink| sink.declare(&mut new));
        let is_first = self.columns.is_empty();
        let place = |(index, mut cells): (usize, Cells)| {
            let has_name = |own: &Cells| own.name == cells.name;
            // A file may hold the column that its folder is named after.
            let may_be_known = !is_first || index >= schema.fields().len();
            let known = || {
                self.columns
                    .get(index)
                    .is_some_and(has_name)
                    .then_some(index)
                    .or_else(|| self.columns.iter().position(has_name))
            };
            let Some(position) = may_be_known.then(known).flatten() else {
                if cells.set_aside != Some(NESTED) {
                    (0..self.n_rows).for_each(|_| cells.push_missing());
                }
                self.columns.push(cells);
                return Ok(self.columns.len() - 1);
            };
            // A file in which a column is empty may not know its type.
            let (own, is_untyped) = (
                &mut self.columns[position],
                schema.fields().get(index).is_none_or(|own| own.data_type().is_null()),
            );
            if own.words.is_empty() && own.values.iter().all(|value| value.is_nan()) && !is_untyped {
                (own.declared, own.stored_as) = (cells.declared, cells.stored_as.clone());
            }
            let is_number =
                |declared| matches!(declared, Declared::Numeric | Declared::Date | Declared::Duration);
            if own.declared != cells.declared
                && (is_number(own.declared) || is_number(cells.declared))
                && !is_untyped
            {
                return Err(Cause::Column {
                    column: cells.name,
                    problem: "its type differs between the files".to_owned(),
                });
            }
            Ok(position)
        };
        new.into_iter().enumerate().map(place).collect()
    }

    pub(super) fn finish(self, format: &str) -> Sheet {
        let mut sheet = Sheet { reservoir: Box::new(self.reservoir), ..Sheet::new(self.columns) };
        sheet.guess("format", format, "");
        sheet
    }
}

const NESTED: &str = "holds lists, records or bytes";

/// The type in which Parquet's reader gets a field right. It keeps dictionaries only of text, and INT96 in nanoseconds
/// overflows outside the years 1677 to 2262.
fn readable(field: &Field, is_int96: bool) -> Field {
    field.clone().with_data_type(match field.data_type() {
        _ if is_int96 => DataType::Timestamp(TimeUnit::Microsecond, None),
        DataType::Dictionary(_, values) if declared(values) != Some(Declared::Nothing) => (**values).clone(),
        other => other.clone(),
    })
}

/// The columns in which pandas has stored a frame's index.
fn pandas_indices(schema: &Schema) -> Vec<String> {
    let metadata =
        schema.metadata().get("pandas").and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
    let listed = metadata.iter().filter_map(|metadata| metadata["index_columns"].as_array()).flatten();
    listed.filter_map(|name| name.as_str().map(str::to_owned)).collect()
}
