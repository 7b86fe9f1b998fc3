//! A dense matrix stored row by row.

use serde::{Deserialize, Serialize};

/// Rows of equally many numbers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(usize, usize, Vec<f64>)", into = "(usize, usize, Vec<f64>)")]
pub struct Matrix {
    n_rows: usize,
    n_columns: usize,
    values: Vec<f64>,
}

impl TryFrom<(usize, usize, Vec<f64>)> for Matrix {
    type Error = &'static str;

    /// The matrix of these rows, columns and values, if the values fill it.
    fn try_from((n_rows, n_columns, values): (usize, usize, Vec<f64>)) -> Result<Self, Self::Error> {
        let fills = n_rows.checked_mul(n_columns) == Some(values.len());
        fills.then_some(Self { n_rows, n_columns, values }).ok_or("the values do not fill the matrix")
    }
}

impl From<Matrix> for (usize, usize, Vec<f64>) {
    fn from(matrix: Matrix) -> Self {
        (matrix.n_rows, matrix.n_columns, matrix.values)
    }
}

impl Matrix {
    /// A matrix of these values, row after row.
    ///
    /// # Panics
    /// If there are not `n_rows * n_columns` values.
    pub fn new(n_rows: usize, n_columns: usize, values: Vec<f64>) -> Self {
        assert_eq!(values.len(), n_rows * n_columns, "the values fill the matrix");
        Self { n_rows, n_columns, values }
    }

    /// A matrix of zeros.
    pub fn zeros(n_rows: usize, n_columns: usize) -> Self {
        Self::new(n_rows, n_columns, vec![0.0; n_rows * n_columns])
    }

    /// The matrix whose cell `(row, column)` is `cell(row, column)`, filled row by row.
    pub fn from_fn(n_rows: usize, n_columns: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(n_rows * n_columns);
        for row in 0..n_rows {
            values.extend((0..n_columns).map(|column| cell(row, column)));
        }
        Self::new(n_rows, n_columns, values)
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The number of columns.
    pub fn n_columns(&self) -> usize {
        self.n_columns
    }

    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.n_rows, self.n_columns)
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn append(&mut self, rows: &Self) {
        self.n_rows += rows.n_rows;
        self.values.extend(&rows.values);
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.n_columns..][..self.n_columns]
    }

    /// One row, to write to.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.n_columns..][..self.n_columns]
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.n_rows).map(|row| self.row(row))
    }

    /// The values of one column, in order.
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.rows().map(move |row| row[column])
    }

    /// A copy of these rows, in this order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * self.n_columns);
        rows.iter().for_each(|&row| values.extend_from_slice(self.row(row)));
        Self::new(rows.len(), self.n_columns, values)
    }
}
