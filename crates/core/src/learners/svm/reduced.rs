//! The machine on centres, which holds no training rows: a reduced SVM (Lee and Mangasarian, 2001).
//!
//! Each pair of classes rests on the centres of both. Its loss is the squared hinge, which Newton's method minimises in
//! a few steps (Keerthi, Chapelle and DeCoste, 2006).

use super::C;
use crate::base::random::{permutation, stream};
use crate::base::runtime::checkpoint;
use crate::learners::{Fitted, Hyperparameters, TableSize, Training, centres};
use crate::numeric::Matrix;
use crate::numeric::distance::{Pairs, Panel, WholeRow};
use crate::numeric::linalg::{add_scaled, column_products, dot, solve_penalised};
use crate::numeric::simd::{SquaredEuclidean, decay};
use crate::predictors::Shape;
use crate::predictors::kernel::{Machine, SupportVectors};

/// A class has one centre for so many rows. Each of two classes has at most the second number, and of more, fewer.
const ROWS_A_CENTRE: f64 = 2.0;
const MAX_CENTRES: f64 = 150.0;

/// A class lends each of its machines at most this many rows.
const MAX_ROWS: usize = 15_000;

const MAX_STEPS: usize = 8;

/// Newton's method ends once a step moves no more than this share of the rows across the margin.
const SETTLED: f64 = 0.01;

/// Makes up for the kernel's rounding to `f32`.
const JITTER: f64 = 1e-4;

fn n_centres(class_rows: f64, n_classes: f64) -> f64 {
    (class_rows / ROWS_A_CENTRE).min(MAX_CENTRES * (2.0 / n_classes).sqrt()).ceil()
}

pub(super) fn cost(TableSize { rows, width, classes, .. }: TableSize) -> f64 {
    const KERNEL_OF_A_PAIR: f64 = 8.0;
    const DISTANCE_IN_A_COLUMN: f64 = 0.06;
    const A_PRODUCT: f64 = 0.07;
    const FACTORING: f64 = 0.07;
    const DIVIDING_A_CELL: f64 = 25.0;
    let centres = 2.0 * n_centres(rows / classes, classes);
    let of_pair = 2.0 * (rows / classes).min(MAX_ROWS as f64);
    let machine = of_pair * centres * (KERNEL_OF_A_PAIR + DISTANCE_IN_A_COLUMN * width + A_PRODUCT * centres)
        + FACTORING * centres.powi(3);
    classes * (classes - 1.0) / 2.0 * machine + DIVIDING_A_CELL * rows * width
}

pub(super) fn fit(training: &Training, settings: Hyperparameters, gamma: f32, seed: u64) -> Fitted {
    let (x, n_classes, random) = (&training.x, training.n_classes(), &mut stream(seed, "centres", 0));
    let (mut all, mut places, mut by_class) =
        (Matrix::zeros(0, x.n_columns()), Vec::new(), training.rows_by_class());
    for rows in &mut by_class {
        if rows.len() > MAX_ROWS {
            *rows = permutation(rows.len(), random)[..MAX_ROWS].iter().map(|&place| rows[place]).collect();
        }
        let own = centres::basis(x, rows, n_centres(rows.len() as f64, n_classes as f64) as usize, random);
        places.push(Vec::from_iter(all.n_rows()..all.n_rows() + own.n_rows()));
        all.append(&own);
    }
    let mut machines = Vec::new();
    for classes in (0..n_classes).flat_map(|first| (first + 1..n_classes).map(move |second| [first, second]))
    {
        let [rows, places] = [&by_class, &places].map(|of| classes.map(|class| &of[class][..]).concat());
        let centres = all.select_rows(&places);
        let of_row = |&row: &usize| {
            let class = training.labels()[row] as usize;
            let weight =
                training.weight(row) * training.class_counts[class] as f64 / by_class[class].len() as f64;
            (if class == classes[0] { 1.0 } else { -1.0 }, weight * settings.real(&C))
        };
        let [of_rows, among] =
            [&x.select_rows(&rows), &centres].map(|points| kernel(points, &centres, gamma));
        let mut coefficients = solve(&of_rows, &among, &Vec::from_iter(rows.iter().map(of_row)))
            .ok_or("its equations have no solution")?;
        let intercept = coefficients.pop().unwrap_or(0.0) as f32;
        let terms = places.iter().zip(coefficients).map(|(&place, own)| (place as u32, own as f32)).collect();
        machines.push(Machine { classes, terms, intercept });
    }
    Ok(Shape::from(SupportVectors { support: Panel::of(&all), gamma, machines, n_classes }))
}

/// For each point: its kernel with each centre, and then a 1 for the intercept.
fn kernel(points: &Matrix, centres: &Matrix, gamma: f32) -> Matrix {
    let of_row = WholeRow::new(centres.n_rows(), |_, values: &mut [f32], (): &mut ()| {
        decay(values, gamma);
        Vec::from_iter(values.iter().map(|&value| f64::from(value)).chain([1.0]))
    });
    let rows =
        Pairs::between(&Panel::of(points), &Panel::<f32>::of(centres)).reduce::<SquaredEuclidean, _>(&of_row);
    Matrix::new(points.n_rows(), centres.n_rows() + 1, rows.concat())
}

/// The coefficients, with the intercept last, that minimise the machine's squared norm plus the rows' squared hinge
/// losses. Each row has a sign and a cost.
fn solve(kernel: &Matrix, among: &Matrix, rows: &[(f64, f64)]) -> Option<Vec<f64>> {
    let width = kernel.n_columns();
    let penalty =
        Matrix::from_fn(width, width, |a, b| if a.max(b) + 1 < width { among.row(a)[b] } else { 0.0 });
    let jitter = JITTER * (1.0 + 1e-6 * rows.iter().map(|row| row.1).sum::<f64>());
    let objective = |coefficients: &[f64], margins: &[f64]| {
        let norm: f64 = penalty.rows().zip(coefficients).map(|(row, own)| own * dot(row, coefficients)).sum();
        let losses =
            rows.iter().zip(margins).map(|((_, cost), margin)| cost * (1.0 - margin).max(0.0).powi(2));
        norm + jitter * dot(coefficients, coefficients) + losses.sum::<f64>()
    };
    let (mut coefficients, mut margins) = (vec![0.0; width], vec![0.0; rows.len()]);
    let (mut system, mut sums, mut is_inside) = (penalty.clone(), vec![0.0; width], vec![false; rows.len()]);
    for step in 0..MAX_STEPS {
        checkpoint();
        // The system holds the rows inside the margin, so only those that crossed it are added or taken out.
        let crossed = Vec::from_iter((0..rows.len()).filter(|&row| is_inside[row] != (margins[row] < 1.0)));
        if step > 0 && crossed.len() as f64 <= SETTLED * rows.len() as f64 {
            break;
        }
        for batch in crossed.chunks(1024) {
            let (plain, mut weighted) = (kernel.select_rows(batch), kernel.select_rows(batch));
            for (place, &row) in batch.iter().enumerate() {
                let (sign, cost) = (rows[row].0, if is_inside[row] { -rows[row].1 } else { rows[row].1 });
                weighted.row_mut(place).iter_mut().for_each(|value| *value *= cost);
                add_scaled(&mut sums, sign, weighted.row(place));
                is_inside[row] ^= true;
            }
            add_scaled(system.values_mut(), 1.0, column_products(&weighted, &plain).values());
        }
        let mut next = solve_penalised(system.clone(), jitter, &sums)?;
        let mut reached =
            Vec::from_iter(kernel.rows().zip(rows).map(|(row, (sign, _))| sign * dot(row, &next)));
        let before = objective(&coefficients, &margins);
        for _ in 0..10 {
            if objective(&next, &reached) <= before {
                break;
            }
            for (new, old) in next.iter_mut().zip(&coefficients).chain(reached.iter_mut().zip(&margins)) {
                *new = new.midpoint(*old);
            }
        }
        (coefficients, margins) = (next, reached);
    }
    Some(coefficients)
}
