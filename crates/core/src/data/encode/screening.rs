//! The columns that rich encodings keep of a table that has far more columns than rows, as gene data has.

use rayon::prelude::*;

use super::inner::Inner;
use super::statistics::MAX_CLASSES;
use crate::data::table::{Column, Values};
use crate::numeric::linalg::dot;
use crate::numeric::statistics::{descending_order, mean_ranks};

/// So many columns are kept, or so many for each row if that is more. A table needs the third multiple of those.
const KEPT: f64 = 300.0;
const KEPT_FOR_A_ROW: f64 = 1.25;
const WORTH_SCREENING: f64 = 4.0;

/// How many of its features a table of this size keeps.
pub(crate) fn n_kept(n_rows: f64, n_features: f64) -> f64 {
    let kept = KEPT.max(KEPT_FOR_A_ROW * n_rows);
    if n_features > WORTH_SCREENING * kept { kept } else { n_features }
}

/// For each column, whether it is kept, by the labels of these rows alone. Text always is.
pub(super) fn kept<'a>(columns: &[&Column], rows: &[usize], inner: impl FnOnce() -> &'a Inner) -> Vec<bool> {
    let n_features = columns.partition_point(|column| !column.is_text());
    let count = n_kept(rows.len() as f64, n_features as f64) as usize;
    let mut kept = vec![true; columns.len()];
    if count < n_features {
        let inner = inner();
        let centred = |(output, &prior): (usize, &f64)| {
            let deviation = inner.variance(prior).sqrt();
            Vec::from_iter(
                (0..rows.len())
                    .map(|place| inner.weights[place] * (inner.target(place, output) - prior) / deviation),
            )
        };
        let targets = Vec::from_iter(inner.priors(MAX_CLASSES).iter().enumerate().map(centred));
        let scores: Vec<f64> =
            columns[..n_features].par_iter().map(|column| score(column, rows, &targets)).collect();
        descending_order(&scores)[count..].iter().for_each(|&position| kept[position] = false);
    }
    kept
}

/// How far a column's tie to the standardised targets exceeds chance, on the scale of a χ² of one degree of freedom.
fn score(column: &Column, rows: &[usize], targets: &[Vec<f64>]) -> f64 {
    if let Values::Categorical { codes, levels } = &column.values {
        let of_target = |targets: &Vec<f64>| {
            let mut sums = vec![(0.0, 0.0); levels.len() + 1];
            for (&row, target) in rows.iter().zip(targets) {
                let own = &mut sums[levels.len().min(codes[row] as usize)];
                *own = (own.0 + target, own.1 + 1.0);
            }
            sums.retain(|own| own.1 > 0.0);
            let freedom = (sums.len() as f64 - 1.0).max(1.0);
            (sums.iter().map(|(sum, count)| sum * sum / count).sum::<f64>() - freedom) / freedom.sqrt()
        };
        return targets.iter().map(of_target).sum();
    }
    // A rise in the ranks counts in full, and a bend half. Missing values rank lowest.
    let ranks = mean_ranks(&Vec::from_iter(rows.iter().map(|&row| column.cell(row).max(f64::MIN))));
    let centred = |values: Vec<f64>| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        Vec::from_iter(values.iter().map(|value| value - mean))
    };
    let rise = centred(ranks);
    let bend = centred(rise.iter().map(|rank| rank * rank).collect());
    let excess =
        |values: &[f64], targets: &[f64]| dot(values, targets).powi(2) / (dot(values, values) + 1e-9) - 1.0;
    targets.iter().map(|targets| excess(&rise, targets) + 0.5 * excess(&bend, targets)).sum()
}
