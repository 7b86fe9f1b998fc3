//! Matrix products and eigenvalues, on one thread. `faer` stays behind these few functions.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::{Llt, Solve};
use faer::{Accum, MatMut, MatRef, Par, Side};

use crate::numeric::Matrix;

fn view(matrix: &Matrix) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(matrix.values(), matrix.n_rows(), matrix.n_columns())
}

fn multiply(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Matrix {
    crate::base::runtime::checkpoint();
    let mut product = Matrix::zeros(a.nrows(), b.ncols());
    let out = MatMut::from_row_major_slice_mut(product.values_mut(), a.nrows(), b.ncols());
    matmul(out, Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

/// A B
pub(crate) fn product(a: &Matrix, b: &Matrix) -> Matrix {
    multiply(view(a), view(b))
}

/// A Bᵀ: each row of A dotted with each row of B.
pub(crate) fn row_products(a: &Matrix, b: &Matrix) -> Matrix {
    multiply(view(a), view(b).transpose())
}

/// The products of each row of `x` with each row of `weights`, plus the latter's intercept.
pub(crate) fn affine(x: &Matrix, weights: &Matrix, intercepts: &[f64]) -> Matrix {
    let mut sums = row_products(x, weights);
    (0..x.n_rows()).for_each(|row| add_scaled(sums.row_mut(row), 1.0, intercepts));
    sums
}

/// Aᵀ B: each column of A dotted with each column of B.
pub(crate) fn column_products(a: &Matrix, b: &Matrix) -> Matrix {
    multiply(view(a).transpose(), view(b))
}

/// Which product of two matrices is meant.
#[derive(Clone, Copy)]
pub(crate) enum Product {
    /// A B
    Plain,
    /// A Bᵀ
    OfRows,
    /// Aᵀ B
    OfColumns,
}

/// Sets `out` to a product of row-major `f32` matrices whose shared side has `depth` entries.
pub(crate) fn narrow_product(out: &mut [f32], a: &[f32], b: &[f32], depth: usize, product: Product) {
    let (n_rows, n_columns) = (a.len() / depth, b.len() / depth);
    let a = match product {
        Product::OfColumns => MatRef::from_column_major_slice(a, n_rows, depth),
        _ => MatRef::from_row_major_slice(a, n_rows, depth),
    };
    let b = match product {
        Product::OfRows => MatRef::from_column_major_slice(b, depth, n_columns),
        _ => MatRef::from_row_major_slice(b, depth, n_columns),
    };
    matmul(MatMut::from_row_major_slice_mut(out, n_rows, n_columns), Accum::Replace, a, b, 1.0, Par::Seq);
}

/// The smaller of XᵀX and XXᵀ, which have the same nonzero eigenvalues.
fn gram(x: &Matrix) -> Matrix {
    if x.n_columns() <= x.n_rows() { column_products(x, x) } else { row_products(x, x) }
}

/// The eigenvalues of XᵀX, falling. Those that a wide X must lack are left out. `None` if they do not converge.
pub(crate) fn spectrum(x: &Matrix) -> Option<Vec<f64>> {
    let rising = view(&gram(x)).self_adjoint_eigenvalues(Side::Lower).ok()?;
    Some(rising.into_iter().rev().map(|value| value.max(0.0)).collect())
}

/// The greatest eigenvalue of a symmetric matrix, and its unit eigenvector.
pub(crate) fn leading_eigenpair(symmetric: &Matrix) -> Option<(f64, Vec<f64>)> {
    let (eigen, last) = (view(symmetric).self_adjoint_eigen(Side::Lower).ok()?, symmetric.n_rows() - 1);
    Some((eigen.S().column_vector()[last], eigen.U().col(last).iter().copied().collect()))
}

/// A factored positive definite matrix.
pub(crate) struct Cholesky(Llt<f64>);

impl Cholesky {
    /// `None` if the matrix is not positive definite.
    pub(crate) fn of(symmetric: &Matrix) -> Option<Self> {
        view(symmetric).llt(Side::Lower).ok().map(Self)
    }

    pub(crate) fn solve(&self, mut right: Vec<f64>) -> Vec<f64> {
        let length = right.len();
        self.0.solve_in_place(MatMut::from_column_major_slice_mut(&mut right, length, 1));
        right
    }
}

/// The solution of (A + penalty I) w = b, for a symmetric A; `None` unless that sum is positive definite.
pub(crate) fn solve_penalised(mut symmetric: Matrix, penalty: f64, right: &[f64]) -> Option<Vec<f64>> {
    (0..symmetric.n_rows()).for_each(|index| symmetric.row_mut(index)[index] += penalty);
    Some(Cholesky::of(&symmetric)?.solve(right.to_vec()))
}

/// What least squares with an intercept leaves of `y`. Columns may depend on each other.
pub(crate) fn least_squares_residuals(x: &Matrix, y: &[f64]) -> Option<Vec<f64>> {
    let (mut x, y) = (centred(x), centred(&Matrix::new(y.len(), 1, y.to_vec())));
    let factors = inverse_norms(&x);
    scale_columns(&mut x, &factors);
    let weights = Axes::of(&x, 1e-11)?.solve(&column_products(&y, &x));
    Some(x.rows().zip(y.values()).map(|(row, y)| y - dot(row, weights.values())).collect())
}

/// The principal axes of some rows.
pub(crate) struct Axes {
    /// The eigenvalues of XᵀX, falling.
    pub values: Vec<f64>,
    /// For each, its unit eigenvector, as a row.
    pub vectors: Matrix,
}

impl Axes {
    /// The axes whose eigenvalues exceed `floor`. `None` if they do not converge.
    pub(crate) fn of(x: &Matrix, floor: f64) -> Option<Self> {
        let eigen = view(&gram(x)).self_adjoint_eigen(Side::Lower).ok()?;
        let (all, basis) = (eigen.S().column_vector(), eigen.U());
        let kept: Vec<usize> = (0..all.nrows()).rev().filter(|&index| all[index] > floor).collect();
        let values: Vec<f64> = kept.iter().map(|&index| all[index]).collect();
        let vectors = if x.n_columns() <= x.n_rows() {
            Matrix::from_fn(kept.len(), x.n_columns(), |axis, column| basis[(column, kept[axis])])
        } else {
            product(
                &Matrix::from_fn(kept.len(), x.n_rows(), |axis, row| {
                    basis[(row, kept[axis])] / values[axis].sqrt()
                }),
                x,
            )
        };
        Some(Self { values, vectors })
    }

    /// These rows in the coordinates of the axes, each divided by the root of its eigenvalue.
    pub(crate) fn whiten(&self, rows: &Matrix) -> Matrix {
        let mut whitened = row_products(rows, &self.vectors);
        self.shrink(&mut whitened);
        whitened
    }

    /// (XᵀX)⁺ applied to each of these rows.
    pub(crate) fn solve(&self, rows: &Matrix) -> Matrix {
        let mut whitened = self.whiten(rows);
        self.shrink(&mut whitened);
        product(&whitened, &self.vectors)
    }

    fn shrink(&self, coordinates: &mut Matrix) {
        coordinates
            .values_mut()
            .iter_mut()
            .zip(self.values.iter().cycle())
            .for_each(|(cell, value)| *cell /= value.sqrt());
    }
}

/// The mean of each column within each class, as a row for each class.
pub(crate) fn class_means(x: &Matrix, labels: &[u32], class_counts: &[usize]) -> Matrix {
    let mut means = Matrix::zeros(class_counts.len(), x.n_columns());
    for (row, &label) in x.rows().zip(labels) {
        means.row_mut(label as usize).iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    }
    for (class, &count) in class_counts.iter().enumerate() {
        means.row_mut(class).iter_mut().for_each(|sum| *sum /= count as f64);
    }
    means
}

/// Each row less the mean of its class.
pub(crate) fn within_classes(x: &Matrix, labels: &[u32], means: &Matrix) -> Matrix {
    let mut centred = x.clone();
    for (row, &label) in labels.iter().enumerate() {
        centred
            .row_mut(row)
            .iter_mut()
            .zip(means.row(label as usize))
            .for_each(|(value, mean)| *value -= mean);
    }
    centred
}

/// Each row less the mean of all. A constant column becomes exactly zero.
pub(crate) fn centred(x: &Matrix) -> Matrix {
    let one_class = vec![0; x.n_rows()];
    let mut centred = within_classes(x, &one_class, &x.select_rows(&[0]));
    let mean = class_means(&centred, &one_class, &[x.n_rows()]);
    (0..x.n_rows()).for_each(|row| add_scaled(centred.row_mut(row), -1.0, mean.values()));
    centred
}

/// For each column, the factor that gives it unit length; 0 for a column of zeros.
pub(crate) fn inverse_norms(x: &Matrix) -> Vec<f64> {
    column_squares(x).into_iter().map(|sum| if sum > 0.0 { sum.sqrt().recip() } else { 0.0 }).collect()
}

/// The sum of squares of each column.
pub(crate) fn column_squares(x: &Matrix) -> Vec<f64> {
    let mut sums = vec![0.0; x.n_columns()];
    x.rows().for_each(|row| sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * value));
    sums
}

/// Multiplies each column by its factor.
pub(crate) fn scale_columns(x: &mut Matrix, factors: &[f64]) {
    for row in 0..x.n_rows() {
        x.row_mut(row).iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
    }
}

/// The dot product, summed in eight lanes.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Adds `factor` times `addend` to `sum`.
#[inline]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, addend: &[f64]) {
    sum.iter_mut().zip(addend).for_each(|(sum, addend)| *sum += factor * addend);
}
