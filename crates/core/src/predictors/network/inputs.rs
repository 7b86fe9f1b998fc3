//! The rows that a network reads, each with a 1 added for the intercepts.

use crate::numeric::Matrix;
use crate::numeric::simd::{Finish, Terms, Units, combine, gather, scatter};

/// Below this share of values that are not zero, as with indicators, skipping the zeros is faster.
const SPARSE: f64 = 0.4;

pub(crate) enum Inputs {
    Dense { values: Vec<f32>, width: usize },
    Sparse(Vec<Vec<(u32, f32)>>),
}

/// Some of the rows. Both forms give the same sums.
pub(crate) enum Batch<'a> {
    Dense { values: Vec<f32>, width: usize },
    Sparse(Vec<Terms<'a>>),
}

fn with_one(row: &[f64]) -> impl Iterator<Item = f32> {
    row.iter().map(|&value| value as f32).chain([1.0])
}

impl Inputs {
    pub(crate) fn of(x: &Matrix) -> Self {
        let n_filled = x.values().iter().filter(|&&value| value != 0.0).count();
        if (n_filled as f64) < SPARSE * x.values().len() as f64 { Self::sparse(x) } else { Self::dense(x) }
    }

    fn dense(x: &Matrix) -> Self {
        Self::Dense { values: x.rows().flat_map(with_one).collect(), width: x.n_columns() + 1 }
    }

    fn sparse(x: &Matrix) -> Self {
        Self::Sparse(
            x.rows().map(|row| (0..).zip(with_one(row)).filter(|term| term.1 != 0.0).collect()).collect(),
        )
    }

    pub(crate) fn batch(&self, rows: &[usize]) -> Batch<'_> {
        match *self {
            Self::Dense { ref values, width } => {
                let mut chosen = Vec::with_capacity(rows.len() * width);
                rows.iter().for_each(|&row| chosen.extend_from_slice(&values[row * width..][..width]));
                Batch::Dense { values: chosen, width }
            }
            Self::Sparse(ref terms) => Batch::Sparse(rows.iter().map(|&row| &terms[row][..]).collect()),
        }
    }
}

impl Batch<'_> {
    /// Fills in each row's hidden units, from the weights of each column.
    pub(crate) fn activate(&self, hidden: &mut [Units], weights: &[Units]) {
        match self {
            Self::Dense { values, width } => combine(hidden, values, (*width, 1), weights, Finish::Rectify),
            Self::Sparse(terms) => gather(hidden, terms, weights),
        }
    }

    /// Fills in the gradient of each column's weights, from each row's errors of the hidden units.
    pub(crate) fn gradients(&self, gradients: &mut [Units], errors: &[Units]) {
        match self {
            Self::Dense { values, width } => combine(gradients, values, (1, *width), errors, Finish::Store),
            Self::Sparse(terms) => scatter(gradients, terms, errors),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whole numbers, so that every order of summing is exact.
    #[test]
    fn both_forms_match_plain_products() {
        let x = Matrix::from_fn(11, 6, |row, column| [0.0, 2.0, 0.0, -1.0, 0.0][(row * 3 + column) % 5]);
        let cell = |row: usize, column: usize| with_one(x.row(row)).nth(column).unwrap();
        let units = |index: usize| Units(std::array::from_fn(|unit| ((index * 5 + unit) % 9) as f32 - 4.0));
        let (rows, others) = ([9, 0, 4, 10, 3, 3, 7], Vec::from_iter((0..7).map(units)));
        crate::base::runtime::at_every_simd_level(|| {
            for inputs in [Inputs::dense(&x), Inputs::sparse(&x)] {
                let (mut hidden, mut gradients) = (others.clone(), others.clone());
                inputs.batch(&rows).activate(&mut hidden, &others);
                inputs.batch(&rows).gradients(&mut gradients, &others);
                for (i, unit) in (0..7).flat_map(|i| (0..=100).map(move |unit| (i, unit))) {
                    let forward: f32 = (0..7).map(|j| cell(rows[i], j) * others[j].0[unit]).sum();
                    let backward: f32 = (0..7).map(|j| cell(rows[j], i) * others[j].0[unit]).sum();
                    assert_eq!((hidden[i].0[unit], gradients[i].0[unit]), (forward.max(0.0), backward));
                }
            }
        });
    }
}
