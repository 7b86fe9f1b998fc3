//! Scores of rows in which a few columns change at a time, at a cost that does not grow with the other columns.

use crate::numeric::Matrix;
use crate::numeric::linalg::add_scaled;

/// Rows of at most so many columns are scored anew, which is as fast.
pub(crate) const NARROW: usize = 32;

/// More sums for each row would take too much memory.
const MAX_SUMS: usize = 1 << 14;

/// Taking a cell beyond this size out of a sum would leave too few digits of the others.
const FAR: f64 = 1e3;

/// A squared distance below this is what rounding has left of zero.
const NO_DISTANCE: f64 = 1e-11;

/// A column that has changed.
pub(crate) struct Change {
    pub column: usize,
    /// The cells that it had.
    pub before: Vec<f64>,
}

/// Whether a follower goes on from the changed rows, or from those before the change.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Afterwards {
    Keep,
    Forget,
}

/// What a shape keeps of some rows, to score them quickly when they change.
pub(crate) trait Follow {
    /// The portable scores of `x`, which is the followed rows after these changes, but for rounding. `None` if the
    /// changes cannot move them.
    fn scores(&mut self, x: &Matrix, changes: &[Change], afterwards: Afterwards) -> Option<Matrix>;
}

/// A follower that keeps nothing.
pub(crate) struct Anew<F>(pub F);

impl<F: Fn(&Matrix) -> Option<Matrix>> Follow for Anew<F> {
    fn scores(&mut self, x: &Matrix, _: &[Change], _: Afterwards) -> Option<Matrix> {
        self.0(x)
    }
}

/// A follower of scores that are a function of some sums, to which each cell of a row adds on its own.
struct Sums<A, S> {
    start: Vec<f64>,
    add: A,
    scores: S,
    sums: Matrix,
}

/// Follows `x` by sums that begin at `start`. `add(sums, column, cell, sign)` adds a cell's terms, or with a sign of −1
/// takes them away. `None` if there are too many sums.
pub(crate) fn by_sums<'a>(
    x: &Matrix,
    start: Vec<f64>,
    add: impl Fn(&mut [f64], usize, f64, f64) + 'a,
    scores: impl Fn(Matrix) -> Matrix + 'a,
) -> Option<Box<dyn Follow + 'a>> {
    (1..=MAX_SUMS).contains(&start.len()).then_some(())?;
    let mut sums = Matrix::zeros(x.n_rows(), start.len());
    x.rows().enumerate().for_each(|(row, cells)| sum(sums.row_mut(row), &start, cells, &add));
    Some(Box::new(Sums { start, add, scores, sums }))
}

/// Follows `x` by its products with each row of `weights`, plus that row's intercept.
pub(crate) fn by_products<'a>(
    x: &Matrix,
    weights: &Matrix,
    intercepts: Vec<f64>,
    scores: impl Fn(Matrix) -> Matrix + 'a,
) -> Option<Box<dyn Follow + 'a>> {
    let by_column = transposed(weights);
    let add = move |sums: &mut [f64], column: usize, cell: f64, sign: f64| {
        if cell != 0.0 {
            add_scaled(sums, sign * cell, by_column.row(column));
        }
    };
    by_sums(x, intercepts, add, scores)
}

/// Follows `x` by its squared distances to the rows of `centres`, after each column is multiplied by `stretch(column)`.
/// `scores` gives one row's scores from its distances.
pub(crate) fn by_distances<'a>(
    x: &Matrix,
    centres: &Matrix,
    stretch: impl Fn(usize) -> f64 + 'a,
    scores: impl Fn(&mut [f64]) -> Vec<f64> + 'a,
) -> Option<Box<dyn Follow + 'a>> {
    let by_column = transposed(centres);
    let add = move |sums: &mut [f64], column: usize, cell: f64, sign: f64| {
        let cell = cell * stretch(column);
        sums.iter_mut().zip(by_column.row(column)).for_each(|(sum, own)| *sum += sign * (cell - own).powi(2));
    };
    let of_all = move |mut squares: Matrix| {
        squares.values_mut().iter_mut().for_each(|own| *own = if *own < NO_DISTANCE { 0.0 } else { *own });
        let all = Vec::from_iter((0..squares.n_rows()).flat_map(|row| scores(squares.row_mut(row))));
        Matrix::new(squares.n_rows(), all.len() / squares.n_rows().max(1), all)
    };
    by_sums(x, vec![0.0; centres.n_rows()], add, of_all)
}

fn transposed(matrix: &Matrix) -> Matrix {
    Matrix::from_fn(matrix.n_columns(), matrix.n_rows(), |column, row| matrix.row(row)[column])
}

fn sum(sums: &mut [f64], start: &[f64], cells: &[f64], add: &impl Fn(&mut [f64], usize, f64, f64)) {
    sums.copy_from_slice(start);
    cells.iter().enumerate().for_each(|(column, &cell)| add(sums, column, cell, 1.0));
}

impl<A: Fn(&mut [f64], usize, f64, f64), S: Fn(Matrix) -> Matrix> Follow for Sums<A, S> {
    fn scores(&mut self, x: &Matrix, changes: &[Change], afterwards: Afterwards) -> Option<Matrix> {
        let mut all = self.sums.clone();
        for (row, cells) in x.rows().enumerate() {
            let sums = all.row_mut(row);
            for Change { column, before } in changes.iter().filter(|own| own.before[row] != cells[own.column])
            {
                if before[row].abs() > FAR {
                    sum(sums, &self.start, cells, &self.add);
                    break;
                }
                (self.add)(sums, *column, before[row], -1.0);
                (self.add)(sums, *column, cells[*column], 1.0);
            }
        }
        if afterwards == Afterwards::Keep {
            self.sums.values_mut().copy_from_slice(all.values());
        }
        Some((self.scores)(all))
    }
}

/// Fails unless a predictor's follower gives the outputs of rows whose columns change in turn, one or two at a time.
#[cfg(test)]
pub(crate) fn assert_follows(predictor: &super::Predictor, mut x: Matrix, id: &str) {
    let (mut follower, n_rows, width) = (predictor.follow(&x), x.n_rows(), x.n_columns());
    let mut kept = predictor.portable_outputs(&x);
    for step in 0..3 * width {
        let (earlier, afterwards) =
            (x.clone(), if step % 3 == 0 { Afterwards::Forget } else { Afterwards::Keep });
        let changes = Vec::from_iter((step..=step + step % 2).map(|own| {
            let before = Vec::from_iter(earlier.column(own % width));
            (0..n_rows).for_each(|row| x.row_mut(row)[own % width] = before[(row + 1 + step % 4) % n_rows]);
            Change { column: own % width, before }
        }));
        let scores = follower.scores(&x, &changes, afterwards);
        let found = scores.map_or(kept.clone(), |scores| predictor.finish(n_rows, Some(scores)));
        for (found, due) in found.values().iter().zip(predictor.portable_outputs(&x).values()) {
            assert!((found - due).abs() < 1e-4 * due.abs().max(1.0), "{id}, step {step}: {found} for {due}");
        }
        match afterwards {
            Afterwards::Keep => kept = found,
            Afterwards::Forget => x = earlier,
        }
    }
}
