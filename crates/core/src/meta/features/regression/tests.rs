use rand::RngExt;

use crate::base::random::stream;
use crate::data::Task;
use crate::meta::features::Query;
use crate::numeric::Matrix;
use crate::numeric::statistics::{descending_order, mean};

fn measure(id: &str, x: &[f64], y: &[f64]) -> f64 {
    let task =
        Task::from_matrix(&Matrix::new(x.len(), 1, x.to_vec()), &vec![0; x.len()]).with_numbers(y.to_vec());
    let query = Query { features: vec![format!("regression.{id}")], ..Query::default() };
    query.describe(&task).unwrap().features[0].unwrap()
}

#[test]
fn four_rows_worked_by_hand() {
    // Scaled, x is 0, 1/6, 1/2, 1 and y is 0, 1, 1/2, 1/2. Their ranks correlate by 1.5 / √(5 × 4.5).
    let (x, y) = ([0.0, 1.0, 3.0, 6.0], [10.0, 30.0, 20.0, 20.0]);
    let due = [
        ("c1", 1.5 / 22.5f64.sqrt()),
        ("s1", (1.0 + 0.5) / 4.0),
        ("s2", (0.5 + 0.5 + 5.0 / 6.0) / 4.0),
        ("s3", (1.0 + 1.0 + 0.25) / 4.0),
        ("l2", (0.5 - (1.0f64 / 12.0).powi(2) / (21.0 / 36.0)) / 4.0),
        ("t2", 4.0),
    ];
    for (id, value) in due {
        assert!((measure(id, &x, &y) - value).abs() < 1e-12, "{id}");
    }
}

/// The slope of the second on the first, and their correlation.
fn line(a: &[f64], b: &[f64]) -> (f64, f64) {
    let moment =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| (x - mean(a)) * (y - mean(b))).sum::<f64>();
    (moment(a, b) / moment(a, a), moment(a, b) / (moment(a, a) * moment(b, b)).sqrt())
}

#[test]
fn c3_skips_no_row_at_which_a_correlation_is_strong() {
    for seed in 0..60 {
        let (mut random, levels) = (stream(seed, "c3", 0), [2.0, 5.0, 1e9][seed as usize % 3]);
        let x = Vec::from_iter((0..120).map(|_| (random.random::<f64>().powi(2) * levels).floor() / levels));
        let noisy = x.iter().map(|x| x + random.random::<f64>() * (1 + seed % 4) as f64 / 2.0);
        let y = Vec::from_iter(noisy.map(|y| if seed % 2 == 0 { (y * 2.0).floor() } else { y }));
        let slope = line(&x, &y).0;
        let residuals =
            Vec::from_iter(x.iter().zip(&y).map(|(a, b)| (b - mean(&y) - slope * (a - mean(&x))).abs()));
        let order = descending_order(&residuals);
        let is_strong = |&n_gone: &usize| {
            let left = &order[n_gone..];
            let rank = |of: &[f64], row: usize| {
                left.iter().map(|&other| f64::from(of[row].total_cmp(&of[other]) as i8)).sum()
            };
            let [a, b]: [Vec<f64>; 2] = [&x, &y].map(|of| left.iter().map(|&row| rank(of, row)).collect());
            line(&a, &b).1.abs() > 0.9
        };
        assert_eq!(
            measure("c3", &x, &y),
            (0..119).find(is_strong).unwrap_or(120) as f64 / 120.0,
            "seed {seed}"
        );
    }
}
