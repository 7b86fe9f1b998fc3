use rand::RngExt;

use super::*;
use crate::base::Runtime;
use crate::base::random::{normal, permutation, stream};

/// The definition, one row at a time.
fn naive(x: &Matrix, labels: &[u32], row: usize) -> f64 {
    let distance =
        |other: usize| x.row(row).iter().zip(x.row(other)).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    let others: Vec<(f64, bool)> = (0..labels.len())
        .filter(|&other| other != row)
        .map(|other| (distance(other), labels[other] == labels[row]))
        .collect();
    let u = others.iter().filter(|other| other.1).count();
    if u == 0 {
        return 0.0;
    }
    let t = sorted(others.iter().map(|other| other.0))[u - 1];
    let tied = |d: f64| (d - t).abs() <= 1e-9 * t;
    let n_inside = others.iter().filter(|other| other.0 < t && !tied(other.0)).count();
    let share = (u - n_inside) as f64 / others.iter().filter(|other| tied(other.0)).count() as f64;
    let count = |d: f64| if tied(d) { share } else { f64::from(d < t) };
    let own: f64 = others.iter().filter(|other| other.1).map(|other| count(other.0) / (1.0 + other.0)).sum();
    own / others.iter().map(|other| 1.0 / (1.0 + other.0)).sum::<f64>()
}

fn cases() -> Vec<(&'static str, Matrix, Vec<u32>)> {
    let mut random = stream(1, "test", 0);
    let mut labels = |n_rows: usize, n_classes: u32| -> Vec<u32> {
        (0..n_rows)
            .map(|_| random.random_range(0..n_classes).min(random.random_range(0..n_classes)))
            .collect()
    };
    let mut random = stream(2, "test", 0);
    vec![
        ("overlapping", Matrix::from_fn(1500, 13, |_, _| normal(&mut random)), labels(1500, 4)),
        (
            "grid",
            Matrix::from_fn(1600, 2, |row, column| [row / 40, row % 40][column] as f64 / 39.0),
            labels(1600, 2),
        ),
        (
            "thirds",
            Matrix::from_fn(1200, 4, |_, _| f64::from(random.random_range(0..4)) / 3.0),
            labels(1200, 3),
        ),
        ("indicators", Matrix::from_fn(1100, 9, |_, _| f64::from(random.random_bool(0.3))), labels(1100, 3)),
        ("identical", Matrix::zeros(1100, 2), labels(1100, 2)),
        ("far from zero", Matrix::from_fn(300, 3, |_, _| 1e9 + random.random::<f64>()), labels(300, 2)),
        ("large units", Matrix::from_fn(1100, 3, |_, _| 1e12 * normal(&mut random)), labels(1100, 2)),
        ("tiny units", Matrix::from_fn(200, 3, |_, _| 1e-25 * normal(&mut random)), labels(200, 2)),
        (
            "two tight clusters",
            Matrix::from_fn(1200, 5, |row, _| (row % 2) as f64 + 1e-7 * normal(&mut random)),
            labels(1200, 3),
        ),
        ("tiny classes", Matrix::from_fn(1100, 70, |_, _| random.random()), labels(1100, 400)),
    ]
}

#[test]
fn a_hand_worked_case() {
    // Row 1 has one place, for which rows 0 (its class) and 2 (not) tie at distance 1. Row 3 is at distance 3.
    let betas = beta(&Matrix::new(4, 1, vec![0.0, 1.0, 2.0, 4.0]), &[0, 0, 1, 2]);
    let expected = [0.5 / (0.5 + 1.0 / 3.0 + 0.2), 0.25 / 1.25, 0.0, 0.0];
    assert!(betas.iter().zip(expected).all(|(beta, expected)| (beta - expected).abs() < 1e-7), "{betas:?}");
}

#[test]
fn every_simd_level_follows_the_definition() {
    for (name, x, labels) in cases() {
        let expected: Vec<f64> = (0..labels.len()).map(|row| naive(&x, &labels, row)).collect();
        crate::base::runtime::at_every_simd_level(|| {
            for (row, (beta, expected)) in beta(&x, &labels).iter().zip(&expected).enumerate() {
                assert!((beta - expected).abs() < 2e-6, "{name}, row {row}: {beta} for {expected}");
            }
        });
    }
}

#[test]
fn a_grid_is_taken_only_where_it_keeps_the_values() {
    let (n_rows, mut random) = (MIN_GRID_SHAPE.0, stream(4, "test", 0));
    let labels = Vec::from_iter((0..n_rows).map(|_| random.random_range(0..3)));
    let plain =
        Matrix::from_fn(n_rows, 15, |row, _| 0.1 * normal(&mut random) + 0.03 * f64::from(labels[row]));
    let copies = Matrix::from_fn(n_rows, 15, |row, column| plain.row(row % 40)[column]);
    let outlier =
        Matrix::from_fn(n_rows, 15, |row, column| if row == 7 { 5.0 } else { plain.row(row)[column] });
    for (x, has_grid) in [(plain, Some(true)), (copies, None), (outlier, Some(false))] {
        let rows = Rows::of_classes(&x, &labels);
        assert!(has_grid.is_none_or(|has_grid| rows.on_grid().is_some() == has_grid));
        let betas = rows.betas();
        for row in (0..n_rows).step_by(67) {
            assert!((betas[row] - naive(&x, &labels, row)).abs() < 2e-6, "row {row}");
        }
    }
}

#[test]
fn every_simd_level_gives_the_distances_on_a_grid() {
    let mut random = stream(5, "test", 0);
    let steps = Matrix::from_fn(70, 5, |row, column| match (row, column) {
        (0, 0) => OnGrid::REACH,
        (1, 0) => -OnGrid::REACH,
        (0 | 1, _) => 0.0,
        _ => f64::from(random.random_range(-14_000..14_000)),
    });
    let panel = Panel::on_grid(steps.rows(), &[0.0; 5], 1.0);
    crate::base::runtime::at_every_simd_level(|| {
        let keep = WholeRow::new(70, |_, squares: &mut [f32], _: &mut ()| squares.to_vec());
        for (a, squares) in Pairs::between(&panel, &panel).reduce::<OnGrid, _>(&keep).iter().enumerate() {
            for (b, &squared) in squares.iter().enumerate() {
                let plain = squared_distance(steps.row(a), steps.row(b));
                assert_eq!(squared, (2.0 * (plain / 2.0).floor()) as f32);
            }
        }
    });
}

#[test]
fn order_names_and_threads_change_nothing() {
    for (name, x, labels) in cases() {
        let on = |threads| Runtime::new(threads).run(|| beta(&x, &labels)).unwrap();
        let betas = on(1);
        assert_eq!(betas, on(3), "{name}");

        let mut random = stream(3, "test", 0);
        let (rows, columns) = (permutation(x.n_rows(), &mut random), permutation(x.n_columns(), &mut random));
        let shuffled =
            Matrix::from_fn(rows.len(), columns.len(), |row, column| x.row(rows[row])[columns[column]]);
        let renamed: Vec<u32> = rows.iter().map(|&row| 500 - labels[row]).collect();
        for (beta, &row) in beta(&shuffled, &renamed).iter().zip(&rows) {
            assert!((beta - betas[row]).abs() < 2e-6, "{name}, row {row}");
        }
    }
}

#[test]
fn bins_are_closed_on_the_left_and_at_one() {
    assert_eq!(frequencies(&[0.0, 0.249, 0.25, 1.0], 4), [0.5, 0.25, 0.0, 0.25]);
}
