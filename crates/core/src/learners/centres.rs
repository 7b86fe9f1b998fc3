//! Centres that stand in for training rows, so that a learner of distances need not hold any row.
//!
//! Rows are divided into cells of at least five near ones, and only the cells' means are kept (microaggregation). No
//! row is in two cells, so the means cannot be solved for a row.

use rand::RngExt;

use super::settings::{Allowed, Draw, Setting};
use super::{Hyperparameters, Training};
use crate::base::random::{Stream, normal};
use crate::numeric::Matrix;
use crate::numeric::linalg::{add_scaled, dot};

/// The fewest rows of a cell.
pub(super) const MIN_ROWS: usize = 5;

/// What a learner of distances keeps: training rows, or means of them.
pub(super) const BASIS: Setting = Setting {
    name: "basis",
    allowed: Allowed::Choice(&["rows", "means"]),
    default: Some(0.0),
    draw: Draw::Never,
};

pub(super) fn uses_means(settings: Hyperparameters) -> bool {
    settings.whole(&BASIS) == 1
}

/// Divides these rows into cells of near ones, each with `size` rows or more. Fewer rows than that make no cell.
pub(super) fn cells(x: &Matrix, rows: &[usize], size: usize, random: &mut Stream) -> Vec<Vec<usize>> {
    let (mut open, mut cells) = (vec![rows.to_vec()], Vec::new());
    while let Some(rows) = open.pop() {
        let n_cells = rows.len() / size;
        if n_cells < 2 {
            cells.extend((n_cells == 1).then_some(rows));
            continue;
        }
        // The rows are cut across their principal axis, which two steps of the power method find well enough.
        let (centre, mut axis) =
            (mean_of(x, &rows), x.row(rows[random.random_range(0..rows.len())]).to_vec());
        add_scaled(&mut axis, -1.0, &centre);
        for _ in 0..2 {
            let (offset, mut next) = (dot(&axis, &centre), vec![0.0; axis.len()]);
            rows.iter().for_each(|&row| add_scaled(&mut next, dot(x.row(row), &axis) - offset, x.row(row)));
            let length = dot(&next, &next).sqrt();
            axis = next.iter().map(|value| if length.is_normal() { value / length } else { 0.0 }).collect();
        }
        let mut placed = Vec::from_iter(rows.iter().map(|&row| (dot(x.row(row), &axis), row)));
        placed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (first, second) = placed.split_at(rows.len() * (n_cells / 2) / n_cells);
        open.extend([first, second].map(|half| half.iter().map(|&(_, row)| row).collect()));
    }
    cells
}

fn mean_of(x: &Matrix, rows: &[usize]) -> Vec<f64> {
    let mut mean = vec![0.0; x.n_columns()];
    rows.iter().for_each(|&row| add_scaled(&mut mean, 1.0 / rows.len() as f64, x.row(row)));
    mean
}

/// The mean of each cell. Without cells it is the origin alone.
pub(super) fn means(x: &Matrix, cells: &[Vec<usize>]) -> Matrix {
    if cells.is_empty() {
        return Matrix::zeros(1, x.n_columns());
    }
    Matrix::new(cells.len(), x.n_columns(), cells.iter().flat_map(|rows| mean_of(x, rows)).collect())
}

/// At most `count` points on which a kernel can rest, for these rows. They are means of cells and, where those are too
/// few, random points that scatter about the means as the rows of all cells do.
pub(super) fn basis(x: &Matrix, rows: &[usize], count: usize, random: &mut Stream) -> Matrix {
    let cells = cells(x, rows, rows.len().div_ceil(count).max(MIN_ROWS), random);
    let (means, mut variances) = (means(x, &cells), vec![0.0; x.n_columns()]);
    for (cell, mean) in cells.iter().zip(means.rows()) {
        for values in cell.iter().map(|&row| x.row(row)) {
            for ((variance, value), mean) in variances.iter_mut().zip(values).zip(mean) {
                *variance += (value - mean).powi(2) / rows.len() as f64;
            }
        }
    }
    let n_points = if rows.len() >= count * MIN_ROWS || cells.is_empty() { means.n_rows() } else { count };
    Matrix::from_fn(n_points, x.n_columns(), |point, column| {
        let scatter = if point < means.n_rows() { 0.0 } else { variances[column].sqrt() * normal(random) };
        means.row(point % means.n_rows())[column] + scatter
    })
}

impl Training {
    /// The rows of each class.
    pub(super) fn rows_by_class(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.n_classes()];
        self.labels().iter().enumerate().for_each(|(row, &label)| rows[label as usize].push(row));
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::stream;

    #[test]
    fn each_row_is_in_one_cell_of_five_or_more() {
        for n_rows in [4, 5, 9, 10, 14, 15, 99, 503] {
            let random = &mut stream(0, "test", n_rows);
            let (x, rows) = (Matrix::from_fn(n_rows, 3, |_, _| normal(random)), Vec::from_iter(0..n_rows));
            let cells = cells(&x, &rows, MIN_ROWS, random);
            assert!(
                cells.len() == n_rows / MIN_ROWS && cells.iter().all(|cell| cell.len() >= MIN_ROWS),
                "{n_rows}"
            );
            let mut all = cells.concat();
            all.sort_unstable();
            assert!(all == rows || n_rows < MIN_ROWS);
            let points = basis(&x, &rows, n_rows / 2, random);
            assert!(points.rows().all(|point| x.rows().all(|row| row != point)));
        }
    }

    #[test]
    fn near_rows_share_a_cell() {
        let x = Matrix::from_fn(20, 2, |row, column| (row % 4 * 100 + row / 4 * column) as f64);
        let found = means(&x, &cells(&x, &Vec::from_iter(0..20), MIN_ROWS, &mut stream(0, "test", 0)));
        let mut found = Vec::from_iter(found.rows().map(|mean| [mean[0].round(), mean[1].round()]));
        found.sort_by(|a, b| a[0].total_cmp(&b[0]));
        assert_eq!(found, [[0.0, 2.0], [100.0, 102.0], [200.0, 202.0], [300.0, 302.0]]);
    }
}
