//! What it costs to keep a model, and to ask it.

use std::hint::black_box;
use std::time::Instant;

use metakin_core::data::table::{Column, Values};
use metakin_read::{Cells, Declared, Feature, Options, Rule, Sheet, Unused};
use serde::Serialize;

use super::{DEFAULT_LEVEL, Model};

/// A row is timed so often, and the median counts.
const TIMINGS: usize = 31;

/// A model's size and speed.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// The bytes of its file.
    pub bytes: usize,
    /// The seconds that it takes on this machine to read and predict one typical row, once it is loaded.
    pub seconds_for_a_row: f64,
}

impl Model {
    /// Measures its size and speed.
    pub fn cost(&self) -> Cost {
        let typical = self.background();
        let row = Vec::from_iter(typical.iter().map(|column| column.pick(&[0][..column.n_rows().min(1)])));
        let sheet = Sheet::new(self.schema().features.iter().zip(&row).map(as_cells).collect());
        let seconds = |_| {
            let start = Instant::now();
            drop(black_box(self.applier.apply(
                sheet.clone(),
                &Options::default(),
                &[],
                &mut Unused::default(),
            )));
            black_box(self.outputs(&row, DEFAULT_LEVEL));
            start.elapsed().as_secs_f64()
        };
        Cost {
            bytes: self.to_bytes().len(),
            seconds_for_a_row: *Vec::from_iter((0..TIMINGS).map(seconds))
                .select_nth_unstable_by(TIMINGS / 2, f64::total_cmp)
                .1,
        }
    }
}

/// A column as a typed table would give it.
fn as_cells((feature, column): (&Feature, &Column)) -> Cells {
    let declared = match feature.rule {
        Rule::Dates { .. } => Declared::Date,
        Rule::Durations { .. } => Declared::Duration,
        _ => Declared::Numeric,
    };
    match &column.values {
        Values::Numeric(values) => Cells::from_numbers(&feature.name, declared, values.clone()),
        Values::Categorical { codes, .. } => {
            let mut cells = Cells::new(&feature.name, Declared::Nominal);
            codes
                .iter()
                .for_each(|&code| cells.push_string(feature.levels.get(code as usize).map_or("", |own| own)));
            cells
        }
    }
}
