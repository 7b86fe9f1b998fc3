//! The contributions of each column to single predictions, summed up over a sample of rows.

use serde::Serialize;

use super::{Explaining, Naming};
use crate::data::table::{Column, pick};
use crate::numeric::statistics::{mean, quantile, rank_correlation, sorted};

/// The sample has about this many cells, within these numbers of rows. Each cell costs 16 predictions or more.
const CELLS: usize = 4096;
const ROWS: (usize, usize) = (64, 256);

/// A column of numbers raises predictions at one end if its ranks and those of its contributions correlate by this
/// much.
const MIN_CORRELATION: f64 = 0.5;

/// A level needs so many rows to be named.
const MIN_ROWS: usize = 3;

/// What the columns contribute to the predictions of some rows.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Contributions {
    /// The class whose probability they add up to; `None` for a regression.
    pub class: Option<String>,
    /// The number of rows.
    pub rows: usize,
    /// Each column that contributes anything, the largest first.
    pub columns: Vec<Contribution>,
}

/// One column's Shapley values.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Contribution {
    /// Its name.
    pub column: String,
    /// The mean of their absolute values.
    pub size: f64,
    /// Their 5% quantile.
    pub low: f64,
    /// Their 95% quantile.
    pub high: f64,
    /// The cells that raise the prediction most, in words; `None` if they are of no one kind.
    pub raised_by: Option<String>,
}

impl Explaining<'_> {
    pub(super) fn contributions(&self, shuffled: &[usize]) -> Contributions {
        let rows = &shuffled[..(CELLS / self.columns.len()).clamp(ROWS.0, ROWS.1).min(shuffled.len())];
        let (columns, output) =
            (pick(self.columns, rows), self.explained.map_or(0, |own| self.class_order[own]));
        let all = self.blend.contributions(&Vec::from_iter(&columns), self.background, output);
        let of_column = |(position, column): (usize, &Column)| {
            let values = Vec::from_iter(all.column(1 + position));
            let (size, rising) =
                (mean(&Vec::from_iter(values.iter().map(|own| own.abs()))), sorted(values.iter().copied()));
            (size > 0.0).then(|| Contribution {
                column: column.name.clone(),
                size,
                low: quantile(&rising, 0.05),
                high: quantile(&rising, 0.95),
                raised_by: raised_by(column, self.namings[position], &values),
            })
        };
        let mut columns = Vec::from_iter(columns.iter().enumerate().filter_map(of_column));
        columns.sort_by(|a, b| b.size.total_cmp(&a.size));
        Contributions {
            class: self.explained.map(|own| self.classes[own].clone()),
            rows: rows.len(),
            columns,
        }
    }
}

fn raised_by(column: &Column, naming: Naming<'_>, contributions: &[f64]) -> Option<String> {
    let mut pairs =
        Vec::from_iter(column.cells().zip(contributions.iter().copied()).filter(|own| !own.0.is_nan()));
    let words = match naming {
        Naming::Text => return None,
        Naming::Numbers => ["low values", "high values"],
        Naming::Dates(_) => ["early dates", "late dates"],
        Naming::Levels(_) => {
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            let levels = pairs.chunk_by(|a, b| a.0 == b.0).filter(|rows| rows.len() >= MIN_ROWS);
            let means = levels.map(|rows| (rows[0].0, mean(&Vec::from_iter(rows.iter().map(|own| own.1)))));
            let (level, _) = means.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|own| own.1 > 0.0)?;
            return Some(format!("'{}'", naming.name(level)));
        }
    };
    let (cells, values): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
    let correlation = rank_correlation(&cells, &values);
    (correlation.is_finite() && correlation.abs() >= MIN_CORRELATION)
        .then(|| words[usize::from(correlation > 0.0)].to_owned())
}
