//! Kernel ridge regression with Matérn's kernel, (1 + r) exp(−r), which learns how much each column matters.
//!
//! After a fit, each column is stretched by how steeply the fit changes along it, and the fit is done anew
//! (Radhakrishnan et al., 2024, in their diagonal form). Where the rows are many, only some are centres
//! (Nyström's method). With `basis=means`, no row is a centre.

use super::centres::{self, BASIS, uses_means};
use super::settings::{Allowed, Draw, ROBUST_ENCODING, Setting};
use super::{Boundary, Fitted, Hyperparameters, Learner, PLAIN, TARGET, TableSize, Training};
use crate::base::random::{permutation, stream};
use crate::data::Encoding;
use crate::numeric::Matrix;
use crate::numeric::distance::Panel;
use crate::numeric::linalg::{
    add_scaled, centred, column_products, column_squares, product, solve_penalised,
};
use crate::predictors::Shape;
use crate::predictors::kernel::{MaternSum, each_row, kernel_row, stretched};

const PENALTY: Setting = Setting {
    name: "penalty",
    allowed: Allowed::Real(1e-4, 1e4),
    default: Some(0.1),
    draw: Draw::Between(0.003, 1.0),
};
const GAMMA: Setting = Setting {
    name: "gamma",
    allowed: Allowed::Real(1e-2, 1e2),
    default: Some(1.0),
    draw: Draw::Between(0.4, 3.0),
};
const ROUNDS: Setting = Setting {
    name: "rounds",
    allowed: Allowed::Whole(0.0, 20.0),
    default: Some(1.0),
    draw: Draw::Among(&[0.0, 1.0, 1.0, 2.0, 3.0]),
};
const CENTRES: Setting = Setting {
    name: "centres",
    allowed: Allowed::Whole(10.0, 1e4),
    default: Some(400.0),
    draw: Draw::Among(&[200.0, 400.0, 800.0]),
};

/// Up to this many times as many rows as `centres` are all centres, since that is no more work.
const ALL_UP_TO: f64 = 2.5;

/// On means, there is at most one centre for so many rows.
const ROWS_A_CENTRE: f64 = 1.5;

/// The kernel is computed for so many rows at a time.
const BATCH: usize = 1024;

/// Makes up for the kernel's rounding to `f32`.
const JITTER: f64 = 1e-4;

pub(super) const KERNEL_RIDGE: Learner = Learner {
    id: "kernel_ridge",
    encoding: Encoding::Robust,
    boundary: Boundary::Smooth,
    settings: Hyperparameters::of(&[PENALTY, GAMMA, ROUNDS, CENTRES, ROBUST_ENCODING, TARGET, BASIS]),
    regress: Some(fit),
    cost: |shape, settings, _| cost(shape, settings),
    nearest: Some(|settings, shape| {
        format!(
            "sklearn.kernel_ridge.KernelRidge({:?}, kernel=sklearn.gaussian_process.kernels.Matern({:.3}))",
            settings.real(&PENALTY),
            (6.0 * shape.features).sqrt() / settings.real(&GAMMA)
        )
    }),
    ..PLAIN
};

fn n_centres(n_rows: f64, settings: Hyperparameters) -> f64 {
    match settings.real(&CENTRES) {
        most if uses_means(settings) => (n_rows / ROWS_A_CENTRE).ceil().min(most),
        most if n_rows <= ALL_UP_TO * most => n_rows,
        most => most,
    }
}

fn cost(TableSize { rows, width, .. }: TableSize, settings: Hyperparameters) -> f64 {
    const KERNEL_OF_A_PAIR: f64 = 4.0;
    const DISTANCE_IN_A_COLUMN: f64 = 0.06;
    const A_PRODUCT: f64 = 0.04;
    const FACTORING: f64 = 0.012;
    let centres = n_centres(rows, settings);
    let products = if centres < rows { A_PRODUCT * centres } else { 0.0 };
    let fit = rows * centres * (KERNEL_OF_A_PAIR + DISTANCE_IN_A_COLUMN * width + products)
        + FACTORING * centres.powi(3);
    (1.0 + 1.3 * settings.real(&ROUNDS)) * fit
}

fn kernel(x: &Matrix, centres: &Panel<f32>) -> Matrix {
    Matrix::new(x.n_rows(), centres.n_rows(), each_row(x, centres, kernel_row).concat())
}

fn fit(training: &Training, settings: Hyperparameters, seed: u64) -> Fitted {
    let (x, targets) = (&training.x, training.scaled_targets(settings));
    let (random, n_centres) =
        (&mut stream(seed, "centres", 0), n_centres(x.n_rows() as f64, settings) as usize);
    let rows = permutation(x.n_rows(), random);
    let all_rows = (n_centres == rows.len() && !uses_means(settings)).then_some(&rows[..]);
    let (variances, mut stretches) = (column_squares(&centred(x)), vec![1.0; x.n_columns()]);
    for round in 0.. {
        // Two rows are then typically `gamma` apart.
        let squared = 2.0 * stretches.iter().zip(&variances).map(|(own, sum)| own * own * sum).sum::<f64>()
            / x.n_rows() as f64;
        let unit = if squared > 1e-20 { settings.real(&GAMMA) / squared.sqrt() } else { 0.0 };
        stretches.iter_mut().for_each(|stretch| *stretch *= unit);
        let centres = match uses_means(settings) {
            true => centres::basis(&stretched(x.clone(), &stretches), &rows, n_centres, random),
            false => stretched(x.select_rows(&rows[..n_centres]), &stretches),
        };
        let mut machine =
            MaternSum { stretches, centres: Panel::of(&centres), coefficients: Vec::new(), is_wide: true };
        machine.coefficients = machine
            .solve(training, &targets, (all_rows, &centres), settings.real(&PENALTY))
            .ok_or("its equations have no solution")?;
        if round == settings.whole(&ROUNDS) {
            return Ok(Shape::from(machine));
        }
        stretches = machine.steepness(&centres);
    }
    unreachable!("the last round returns")
}

impl MaternSum {
    /// The coefficients of the centres. If those are all the training rows, `all_rows` gives their order.
    fn solve(
        &self,
        training: &Training,
        targets: &[f64],
        (all_rows, centres): (Option<&[usize]>, &Matrix),
        penalty: f64,
    ) -> Option<Vec<f64>> {
        let mut among = kernel(centres, &self.centres);
        if let Some(rows) = all_rows {
            rows.iter()
                .enumerate()
                .for_each(|(place, &row)| among.row_mut(place)[place] += penalty / training.weight(row));
            return solve_penalised(among, JITTER, &Vec::from_iter(rows.iter().map(|&row| targets[row])));
        }
        among.values_mut().iter_mut().for_each(|value| *value *= penalty);
        let mut sums = vec![0.0; centres.n_rows()];
        for batch in Vec::from_iter(0..training.n_rows()).chunks(BATCH) {
            let mut own = kernel(&stretched(training.x.select_rows(batch), &self.stretches), &self.centres);
            for (place, &row) in batch.iter().enumerate() {
                add_scaled(&mut sums, training.weight(row) * targets[row], own.row(place));
                let root = training.weight(row).sqrt();
                own.row_mut(place).iter_mut().for_each(|value| *value *= root);
            }
            add_scaled(among.values_mut(), 1.0, column_products(&own, &own).values());
        }
        solve_penalised(among, JITTER * (penalty + 1e-2), &sums)
    }

    /// For each column, the root mean square of the fit's slope along it, at the centres.
    fn steepness(&self, centres: &Matrix) -> Vec<f64> {
        let pulls = |_: &[f32], decayed: &[f32]| {
            Vec::from_iter(
                decayed
                    .iter()
                    .zip(&self.coefficients)
                    .map(|(&decayed, coefficient)| f64::from(decayed) * coefficient),
            )
        };
        let pulls =
            Matrix::new(centres.n_rows(), centres.n_rows(), each_row(centres, &self.centres, pulls).concat());
        let mut slopes = product(&pulls, centres);
        for (place, centre) in centres.rows().enumerate() {
            add_scaled(slopes.row_mut(place), -pulls.row(place).iter().sum::<f64>(), centre);
        }
        column_squares(&slopes)
            .iter()
            .zip(&self.stretches)
            .map(|(sum, stretch)| sum.sqrt() * stretch)
            .collect()
    }
}
