//! A linear soft-margin SVM with hinge loss, C = 1 and a free intercept.
//!
//! It is solved by a primal-dual interior-point method with Mehrotra's correction, whose few steps each cost
//! rows × columns². Coordinate methods slow down badly where classes overlap, which is the case of interest.

use crate::numeric::Matrix;
use crate::numeric::linalg::{Cholesky, add_scaled, column_products, dot};

const MAX_STEPS: usize = 80;

/// The mean complementarity at which it stops.
const TOLERANCE: f64 = 1e-9;

/// The weights, then the intercept.
pub(super) struct Hyperplane(Vec<f64>);

/// One row's variables, or a change in them. The constraint is margin + `loss` − `slack` = 1.
#[derive(Clone, Copy)]
struct Variables {
    slack: f64,
    loss: f64,
    /// The multipliers of slack ≥ 0 and of loss ≥ 0, which sum to C.
    alpha: f64,
    nu: f64,
}

impl Variables {
    fn moved(self, change: Self, step: f64) -> Self {
        let [slack, loss, alpha, nu] =
            std::array::from_fn(|index| self.all()[index] + step * change.all()[index]);
        Self { slack, loss, alpha, nu }
    }

    fn all(self) -> [f64; 4] {
        [self.slack, self.loss, self.alpha, self.nu]
    }

    fn complementarity(self) -> [f64; 2] {
        [self.slack * self.alpha, self.loss * self.nu]
    }

    fn weight(self) -> f64 {
        1.0 / (self.loss / self.nu + self.slack / self.alpha)
    }
}

fn mean_complementarity(rows: impl ExactSizeIterator<Item = Variables>) -> f64 {
    let count = 2.0 * rows.len() as f64;
    rows.flat_map(Variables::complementarity).sum::<f64>() / count
}

/// The longest step, up to 1, that keeps every variable positive.
fn longest_step(rows: &[Variables], changes: &[Variables]) -> f64 {
    let pairs = rows.iter().zip(changes).flat_map(|(row, change)| row.all().into_iter().zip(change.all()));
    0.995 / pairs.map(|(value, change)| -change / value).fold(0.995, f64::max)
}

impl Hyperplane {
    /// `signs` holds 1 or −1 for each row.
    pub(super) fn fit(x: &Matrix, signs: &[f64]) -> Self {
        let width = x.n_columns() + 1;
        let signed = Matrix::from_fn(x.n_rows(), width, |row, column| {
            signs[row] * x.row(row).get(column).unwrap_or(&1.0)
        });
        let (mut plane, mut weighted) = (vec![0.0; width], signed.clone());
        let mut rows = vec![Variables { slack: 1.0, loss: 2.0, alpha: 0.5, nu: 0.5 }; x.n_rows()];
        for _ in 0..MAX_STEPS {
            let gap = mean_complementarity(rows.iter().copied());
            if gap < TOLERANCE {
                break;
            }
            for (index, row) in rows.iter().enumerate() {
                let weight = row.weight();
                weighted
                    .row_mut(index)
                    .iter_mut()
                    .zip(signed.row(index))
                    .for_each(|(cell, value)| *cell = weight * value);
            }
            let mut normal = column_products(&weighted, &signed);
            (0..width - 1).for_each(|column| normal.row_mut(column)[column] += 1.0);
            // The system grows singular only once the solution is as good as found.
            let Some(factor) = Cholesky::of(&normal) else { break };
            let newton =
                |targets: &dyn Fn(usize) -> [f64; 2]| newton_step(&signed, &plane, &rows, &factor, targets);
            let (_, predicted) = newton(&|_| [0.0; 2]);
            let step = longest_step(&rows, &predicted);
            let reached = mean_complementarity(
                rows.iter().zip(&predicted).map(|(row, &change)| row.moved(change, step)),
            );
            let centre = gap * (reached / gap).powi(3);
            let (plane_change, changes) =
                newton(&|row| predicted[row].complementarity().map(|product| centre - product));
            let step = longest_step(&rows, &changes);
            add_scaled(&mut plane, step, &plane_change);
            rows.iter_mut().zip(changes).for_each(|(row, change)| *row = row.moved(change, step));
        }
        Self(plane)
    }

    pub(super) fn value(&self, row: &[f64]) -> f64 {
        dot(&self.0[..row.len()], row) + self.0[row.len()]
    }
}

/// The change in the plane and in each row that aims the row's two complementarities at `targets(row)`.
/// The start is feasible, and every such change keeps it so.
fn newton_step(
    signed: &Matrix,
    plane: &[f64],
    rows: &[Variables],
    factor: &Cholesky,
    targets: &dyn Fn(usize) -> [f64; 2],
) -> (Vec<f64>, Vec<Variables>) {
    let shortfalls = |index: usize| {
        let (row, [for_slack, for_loss]) = (rows[index], targets(index));
        (for_slack / row.alpha - row.slack, for_loss / row.nu - row.loss)
    };
    let mut right: Vec<f64> = plane.iter().map(|weight| -weight).collect();
    right[plane.len() - 1] = 0.0;
    for (index, row) in rows.iter().enumerate() {
        let (slack, loss) = shortfalls(index);
        add_scaled(&mut right, row.alpha + row.weight() * (slack - loss), signed.row(index));
    }
    let plane_change = factor.solve(right);
    let change = |(index, row): (usize, &Variables)| {
        let (slack, loss) = shortfalls(index);
        let alpha = row.weight() * (slack - loss - dot(signed.row(index), &plane_change));
        Variables {
            slack: slack - row.slack / row.alpha * alpha,
            loss: loss + row.loss / row.nu * alpha,
            alpha,
            nu: -alpha,
        }
    };
    let changes = rows.iter().enumerate().map(change).collect();
    (plane_change, changes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_points_put_the_plane_between_them() {
        let plane = Hyperplane::fit(&Matrix::new(3, 1, vec![1.0, 5.0, 9.0]), &[-1.0, 1.0, 1.0]);
        assert!((plane.0[0] - 0.5).abs() < 1e-6 && (plane.0[1] + 1.5).abs() < 1e-6, "{:?}", plane.0);
    }
}
