//! Whole numbers that name things, though their column's name does not say so.

use rayon::prelude::*;

use super::Task;
use crate::base::random::{permutation, stream};
use crate::data::table::{Column, ColumnKind, Values};
use crate::numeric::statistics::{deviation, mean};

/// The most rows that are looked at.
const SAMPLE: usize = 20_000;

/// Trees tell fewer values apart by themselves.
const MIN_VALUES: usize = 16;

/// Statistics of fewer rows that share their values are more noise than help.
const MIN_ROWS: usize = 200;

/// Rows of one value must differ less than rows of neighbouring values: by this share, and by so many standard errors.
const NEARER: f64 = 0.15;
const CLEARLY: f64 = 4.0;

impl Task {
    /// Gives the kind [`ColumnKind::Code`] to the features of whole numbers in which a row's target is much more like
    /// that of its own value than that of the next. Learners then get them as numbers and as categories.
    pub fn find_codes(&mut self) {
        let mut rows = permutation(self.n_rows(), &mut stream(0, "codes", 0));
        if let Some(copies) = &self.dependence.copies {
            let mut is_seen = vec![false; copies.len()];
            rows.retain(|&row| !std::mem::replace(&mut is_seen[copies[row] as usize], true));
        }
        rows.truncate(SAMPLE);
        let found: Vec<bool> =
            self.features().par_iter().map(|column| self.are_codes(column, &rows)).collect();
        for (column, _) in self.features_mut().zip(found).filter(|(_, is_found)| *is_found) {
            column.kind = ColumnKind::Code;
        }
    }

    fn are_codes(&self, column: &Column, rows: &[usize]) -> bool {
        let (ColumnKind::Number, Values::Numeric(values)) = (column.kind, &column.values) else {
            return false;
        };
        if !values.iter().all(|value| value.is_nan() || (value.fract() == 0.0 && value.abs() < 1e15)) {
            return false;
        }
        let present = rows.iter().filter(|&&row| !values[row].is_nan());
        let mut rising = Vec::from_iter(present.map(|&row| (values[row] as i64, row)));
        // The sort is stable, so the rows of one value stay in their random order.
        rising.sort_by_key(|own| own.0);
        let runs = Vec::from_iter(rising.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1));
        let strata = self.strata.of_rows();
        let apart = |a: &(i64, usize), b: &(i64, usize)| match self.numbers() {
            Some(_) => f64::from(strata[a.1].abs_diff(strata[b.1])),
            None => f64::from(strata[a.1] != strata[b.1]),
        };
        // For each value: how far its rows are from each other, and from those of the next value.
        let of_pair = |pair: &[&[(i64, usize)]]| {
            let within = |run: &[(i64, usize)]| {
                mean(&Vec::from_iter(run.windows(2).map(|own| apart(&own[0], &own[1]))))
            };
            let between = Vec::from_iter(pair[0].iter().zip(pair[1]).map(|(a, b)| apart(a, b)));
            (within(pair[0]).midpoint(within(pair[1])), mean(&between))
        };
        if runs.len() < MIN_VALUES || runs.iter().map(|run| run.len()).sum::<usize>() < MIN_ROWS {
            return false;
        }
        let (within, between): (Vec<f64>, Vec<f64>) = runs.windows(2).map(of_pair).unzip();
        let gains = Vec::from_iter(between.iter().zip(&within).map(|(between, within)| between - within));
        mean(&gains)
            > (NEARER * mean(&between)).max(CLEARLY * deviation(&gains) / (gains.len() as f64).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn numbers_of_shops_are_codes_and_a_quantity_is_none() {
        let random = &mut stream(0, "test", 0);
        let of_shops = Vec::from_iter((0..100).map(|_| random.random_range(0..2)));
        let numbers = Vec::from_iter((0..1000).map(|row| f64::from(row % 100)));
        let mut kind = |label: &dyn Fn(usize) -> u32| {
            let labels =
                Vec::from_iter((0..1000).map(|row| label(row % 100) ^ u32::from(random.random_bool(0.1))));
            let mut task = Task::from_columns(vec![Column::numeric("x", numbers.clone())], &labels);
            task.find_codes();
            task.features()[0].kind
        };
        assert_eq!(kind(&|shop| of_shops[shop]), ColumnKind::Code);
        assert_eq!(kind(&|size| u32::from(size > 40)), ColumnKind::Number);
        assert_eq!(kind(&|_| 0), ColumnKind::Number);
    }
}
