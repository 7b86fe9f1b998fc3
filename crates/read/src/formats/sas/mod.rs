//! SAS's data sets. Their value labels are in a catalog beside them: `NAME.sas7bcat`, or else `formats.sas7bcat`.

mod dates;
mod transport;

use std::ops::ControlFlow;
use std::path::Path;

use sas7bdat::catalog::normalize_format_name;
use sas7bdat::{CellValue, ColumnMeta, Dataset, LogicalType, ValueKey, ValueLabel};

use super::labels::{self, ValueLabels};
use crate::batches::{Batches, is_for_format_1};
use crate::error::{Cause, Result};
use crate::{Cells, Declared, Options, Sheet};

const MAGIC: &[u8] = b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60";

pub(crate) fn recognises(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || transport::recognises(head)
}

pub(crate) fn read(
    bytes: Vec<u8>,
    path: &Path,
    options: &Options,
    batches: Option<&Batches<'_>>,
) -> Result<Sheet> {
    if transport::recognises(&bytes) {
        return transport::read(&bytes, options, batches);
    }
    super::guarded(|| {
        let mut dataset = Dataset::from_bytes(bytes).map_err(Cause::damaged)?;
        options.limits.check(dataset.metadata().row_count as usize, dataset.columns().len())?;
        let catalogs = [path.with_extension("sas7bcat"), path.with_file_name("formats.sas7bcat")];
        let catalog = catalogs.iter().find(|catalog| path.is_file() && catalog.is_file());
        if let Some(catalog) = catalog {
            dataset
                .attach_catalog(catalog)
                .map_err(|error| Cause::damaged(format!("{}: {error}", catalog.display())))?;
        }
        let scale = |own: &ColumnMeta| match own.logical_type {
            LogicalType::Date => Some(dates::DATES),
            LogicalType::DateTime => Some(dates::MOMENTS),
            LogicalType::Time => Some(dates::TIMES),
            _ => dates::scale(own.format.as_ref().filter(|_| !is_for_format_1(batches))?, false),
        };
        let scales = Vec::from_iter(dataset.columns().iter().map(scale));
        let column = |own: &ColumnMeta| {
            let declared = match own.logical_type {
                LogicalType::Integer | LogicalType::Float if scale(own).is_none() => Declared::Numeric,
                LogicalType::String | LogicalType::Bytes => Declared::Nothing,
                _ => Declared::Date,
            };
            labels::column(&own.name, declared, batches)
        };
        let mut columns = Vec::from_iter(dataset.columns().iter().map(column));
        let visited = dataset.visit_rows(|row| {
            metakin_core::base::runtime::checkpoint();
            for ((cells, cell), &scale) in columns.iter_mut().zip(row.iter()).zip(&scales) {
                push(cells, cell, scale);
            }
            Ok(ControlFlow::Continue(()))
        });
        visited.map_err(Cause::damaged)?;
        let labels = dataset.columns().iter().map(|own| {
            let set = own
                .format
                .as_ref()
                .and_then(|name| dataset.metadata().label_sets.get(&normalize_format_name(name)));
            ValueLabels::from_iter(set.into_iter().flat_map(|set| &set.labels).filter_map(entry))
        });
        let mut sheet = labels::sheet("SAS", columns.into_iter().zip(labels).collect(), options, batches);
        catalog.inspect(|catalog| sheet.guess("value labels", catalog.display().to_string(), "--numeric"));
        Ok(sheet)
    })
}

fn push(cells: &mut Cells, cell: &CellValue<'_>, scale: Option<(f64, f64)>) {
    let number = match *cell {
        CellValue::Str(text) => return cells.push_string(text),
        CellValue::Bytes(bytes) => return cells.push_string(&crate::text::decode(bytes.to_vec()).0),
        CellValue::Null => f64::NAN,
        CellValue::Int32(own) => own.into(),
        CellValue::Int64(own) => own as f64,
        CellValue::Float64(own) => own,
        CellValue::Date(own) => own.days_since_sas_epoch.into(),
        CellValue::DateTime(own) => own.seconds_since_sas_epoch as f64,
        CellValue::Time(own) => own.seconds_since_midnight.into(),
    };
    cells.push_number(scale.map_or(number, |(units, zero)| number / units + zero));
}

fn entry(ValueLabel { key, label }: &ValueLabel) -> Option<(String, String)> {
    let code = match key {
        ValueKey::Numeric(own) => (own + 0.0).to_string(),
        ValueKey::Integer(own) => own.to_string(),
        ValueKey::String(own) => own.trim().to_owned(),
        ValueKey::Tagged(_) => return None,
    };
    Some((code, label.clone()))
}
