//! Columns sorted once, so that no node of any tree compares numbers again.

use crate::numeric::Matrix;

/// One column of the training rows.
pub(crate) struct RankedColumn {
    /// The distinct values, rising.
    pub levels: Vec<f64>,
    /// For each row, the position of its value in `levels`.
    pub ranks: Vec<u32>,
    /// Each `(row, rank)`, by rising value.
    pub sorted: Vec<(u32, u32)>,
    /// For each row, its position in `sorted`.
    pub positions: Vec<u32>,
}

impl RankedColumn {
    pub(crate) fn of_each(x: &Matrix) -> Vec<Self> {
        (0..x.n_columns()).map(|column| Self::new(x.column(column))).collect()
    }

    pub(crate) fn new(values: impl Iterator<Item = f64>) -> Self {
        crate::base::runtime::checkpoint();
        let key = |value: f64| {
            let bits = (value + 0.0).to_bits() as i64;
            bits ^ (((bits >> 63) as u64) >> 1) as i64
        };
        let values: Vec<f64> = values.collect();
        let mut keyed: Vec<(i64, u32)> = values.iter().map(|&value| key(value)).zip(0..).collect();
        keyed.sort_unstable_by_key(|&(key, _)| key);
        let (mut ranks, mut positions) = (vec![0; values.len()], vec![0; values.len()]);
        let (mut levels, mut sorted) = (Vec::new(), Vec::with_capacity(values.len()));
        for (position, &(_, row)) in keyed.iter().enumerate() {
            if levels.last() != Some(&values[row as usize]) {
                levels.push(values[row as usize]);
            }
            let rank = levels.len() as u32 - 1;
            (ranks[row as usize], positions[row as usize]) = (rank, position as u32);
            sorted.push((row, rank));
        }
        Self { levels, ranks, sorted, positions }
    }

    /// A threshold that the value of rank `below` does not exceed and that of rank `above` does.
    pub(crate) fn midpoint(&self, below: u32, above: u32) -> f64 {
        let (low, high) = (self.levels[below as usize], self.levels[above as usize]);
        Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
    }
}
