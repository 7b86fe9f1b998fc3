//! Predictions in typed columns, for Parquet.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMillisecondArray,
};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::DataType;

use super::Predictions;
use crate::error::Result;
use crate::model::LabelType;

impl Predictions {
    /// Its rows in typed columns. Classes have their type, unless that would change how whole numbers are written.
    pub(super) fn record_batch(&self, label_type: LabelType) -> Result<RecordBatch> {
        let rows = || 0..self.probabilities.n_rows();
        let numbers = |cell: &dyn Fn(usize) -> Option<f64>| {
            Arc::new(Float64Array::from_iter(rows().map(cell))) as ArrayRef
        };
        let texts = |cell: &dyn Fn(usize) -> Option<String>| {
            Arc::new(StringArray::from_iter(rows().map(cell))) as ArrayRef
        };
        let integers = |cells: Vec<i64>| Arc::new(Int64Array::from(cells)) as ArrayRef;
        let mut columns = vec![integers(rows().map(|row| self.row_number(row) as i64).collect())];
        for (column, stored) in self.kept.iter().zip(&self.kept_types) {
            columns.push(as_stored(texts(&|row| column.text(row)), &column.name, stored.as_ref())?);
        }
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
            _ if label_type == LabelType::Boolean => columns.push(Arc::new(BooleanArray::from(
                Vec::from_iter(self.labels().map(|own| own.eq_ignore_ascii_case("true"))),
            ))),
            _ if label_type == LabelType::Number && self.has_distinct_numbers() => columns
                .push(Arc::new(Float64Array::from_iter(self.labels().map(|own| own.parse::<f64>().ok())))),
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
        let named =
            self.columns().into_iter().zip(self.select(columns)).map(|(name, cells)| (name, cells, true));
        Ok(RecordBatch::try_from_iter_with_nullable(named).expect("the columns are equally long"))
    }

    /// Whether the classes stay apart as numbers, which 2.1 and 2.10 do not.
    fn has_distinct_numbers(&self) -> bool {
        self.classes.windows(2).all(|pair| pair[0].parse::<f64>().ok() != pair[1].parse().ok())
    }
}

/// The text of a kept column in the type that its source had, if that is one of numbers, truth values or days.
fn as_stored(texts: ArrayRef, name: &str, stored: Option<&DataType>) -> Result<ArrayRef> {
    let is_restored = |own: &&DataType| {
        own.is_integer()
            || matches!(own, DataType::Float32 | DataType::Float64 | DataType::Boolean | DataType::Date32)
    };
    let Some(stored) = stored.filter(is_restored) else { return Ok(texts) };
    Ok(cast_with_options(&texts, stored, &CastOptions { safe: false, ..CastOptions::default() }).map_err(
        |error| metakin_core::base::Error::Column {
            column: name.to_owned(),
            problem: format!("its files give it different types ({error})"),
        },
    )?)
}
