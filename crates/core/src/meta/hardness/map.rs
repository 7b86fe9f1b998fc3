//! Rows on a plane, to be looked at.

use crate::numeric::Matrix;
use crate::numeric::linalg::{Axes, centred, row_products};
use crate::numeric::statistics::{quantile, sorted};

/// Each row's first two principal components, scaled to span 0 to 1, and the share of the variance that they hold.
///
/// The outermost hundredth on each side is drawn in to the edge, so that no outlier squeezes the rest into a dot.
pub fn map(x: &Matrix) -> (Vec<[f64; 2]>, f64) {
    // The axes of a few hundred rows are as good for a picture, and cheap however wide the table is.
    const AXIS_ROWS: usize = 500;
    let x = centred(x);
    let basis = x.select_rows(&Vec::from_iter((0..x.n_rows()).step_by(1 + x.n_rows() / AXIS_ROWS)));
    let Some(Axes { values, vectors }) = Axes::of(&basis, 1e-12) else {
        return (vec![[0.5; 2]; x.n_rows()], 0.0);
    };
    let components = row_products(&x, &vectors.select_rows(&Vec::from_iter(0..values.len().min(2))));
    let placed =
        [0, 1].map(|axis| -> Vec<f64> {
            if axis >= values.len() {
                return vec![0.5; x.n_rows()];
            }
            let rising = sorted(components.column(axis));
            let (low, high) = (quantile(&rising, 0.01), quantile(&rising, 0.99));
            components
                .column(axis)
                .map(|value| {
                    if low < high { (0.05 + 0.9 * (value - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 }
                })
                .collect()
        });
    let share = values.iter().take(2).sum::<f64>() / values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    (placed[0].iter().zip(&placed[1]).map(|(&a, &b)| [a, b]).collect(), share)
}
