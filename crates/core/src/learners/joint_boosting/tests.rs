use rand::RngExt;

use crate::base::Runtime;
use crate::base::random::{normal, stream};
use crate::data::table::{Column, Table};
use crate::data::{Encoding, Preparation, Targets};
use crate::learners::{Learner, Training, TrainingJob, ValidationRows};
use crate::numeric::Matrix;
use crate::predictors::Predictor;

/// One tree by the greedy rule alone, with a full Newton step.
const EXACT: &str = "boosting:trees=1:rate=1:rows=1:columns=1:noise=0:min_leaf=1:l2=1:patience=0:bins=255";

fn fit(settings: &str, training: &Training) -> Predictor {
    Learner::named(&format!("{EXACT}:{settings}")).unwrap().fit(training, 0).unwrap()
}

/// The leaves that a plain search finds, for rows with these gradients by class, and this Hessian each.
fn naive_leaves(
    x: &Matrix,
    gradients: &Matrix,
    hessian: f64,
    n_splits: usize,
    is_symmetric: bool,
) -> Vec<Vec<usize>> {
    let split_score = |rows: &Vec<usize>| {
        let sum = |class: usize| rows.iter().map(|&row| gradients.row(row)[class]).sum::<f64>();
        (0..gradients.n_columns()).map(|class| sum(class).powi(2)).sum::<f64>()
            / (hessian * rows.len() as f64 + 1.0)
    };
    let mut leaves = vec![Vec::from_iter(0..x.n_rows())];
    for _ in 0..n_splits {
        let mut best = (f64::MIN, Vec::new());
        for (place, &threshold) in x.values().iter().enumerate() {
            for leaf in 0..if is_symmetric { 1 } else { leaves.len() } {
                let parts = leaves.iter().enumerate().flat_map(|(index, rows)| {
                    let is_left = |row: &&usize| x.row(**row)[place % x.n_columns()] <= threshold;
                    <[Vec<usize>; 2]>::from(
                        rows.iter().partition(|row| (is_symmetric || index == leaf) && is_left(row)),
                    )
                });
                let parts = Vec::from_iter(parts.filter(|rows| !rows.is_empty()));
                let total = parts.iter().map(split_score).sum();
                if total > best.0 {
                    best = (total, parts);
                }
            }
        }
        leaves = best.1;
    }
    leaves
}

#[test]
fn a_tree_is_that_of_a_plain_search() {
    for (n_classes, is_symmetric) in [2, 3, 4, 7].into_iter().flat_map(|n| [(n, true), (n, false)]) {
        let (mut random, labels) =
            (stream(n_classes as u64, "test", 0), Vec::from_iter((0..168).map(|row| row % n_classes as u32)));
        let x = Matrix::from_fn(168, 18, |row, column| {
            normal(&mut random)
                + f64::from(labels[row] as usize == column % n_classes) * (0.5 + column as f64 / 20.0)
        });
        let (prior, first) = (1.0 / n_classes as f64, usize::from(n_classes == 2));
        let gradients = Matrix::from_fn(168, n_classes - first, |row, class| {
            prior - f64::from(labels[row] as usize == class + first)
        });
        let model = fit(
            if is_symmetric { "leaves=4" } else { "leaves=3:shape=leafwise" },
            &Training::new(x.clone(), &labels, n_classes),
        );
        let (found, hessian) = (model.outputs(&x), prior * (1.0 - prior));
        for rows in naive_leaves(&x, &gradients, hessian, 2, is_symmetric) {
            let step = |class: usize| {
                -rows.iter().map(|&row| gradients.row(row)[class]).sum::<f64>()
                    / (hessian * rows.len() as f64 + 1.0)
            };
            let due = if n_classes == 2 { step(0) } else { step(1) - step(0) };
            for &row in &rows {
                assert!(
                    ((found.row(row)[1] / found.row(row)[0]).ln() - due).abs() < 1e-4,
                    "{n_classes}, {is_symmetric}"
                );
            }
        }
    }
}

#[test]
fn one_split_takes_missing_values_to_either_side_and_any_one_level() {
    let numbers = |row: usize| [1.0, 2.0, 3.0, f64::NAN][row % 4];
    let cases: [(Column, &[usize]); 4] = [
        (Column::numeric("x", (0..80).map(numbers).collect()), &[0, 3]),
        (Column::numeric("x", (0..80).map(numbers).collect()), &[2, 3]),
        (Column::numeric("x", (0..80).map(numbers).collect()), &[3]),
        (Column::categorical("x", (0..80).map(|row| Some(["a", "b", "c", "d"][row % 4]))), &[1]),
    ];
    for (column, chosen) in cases {
        let labels =
            Column::categorical("y", (0..80).map(|row| Some(chosen.contains(&(row % 4)).to_string())));
        let (task, rows) = (
            Preparation::default().apply(Table::new(vec![column, labels])).unwrap().task,
            Vec::from_iter(0..80),
        );
        let (encoder, training) = Training::of_rows(&task, &rows, Encoding::Native);
        assert_eq!(
            fit("leaves=2", &training).predict(&encoder.encode(task.features(), &rows)),
            task.labels(),
            "{chosen:?}"
        );
    }
}

#[test]
fn threads_share_one_fit_and_change_nothing() {
    let mut random = stream(0, "test", 0);
    let x = Matrix::from_fn(40_000, 3, |_, _| normal(&mut random));
    let labels =
        Vec::from_iter(x.rows().map(|row| u32::from(row[0] * row[1] + 0.3 * normal(&mut random) > 0.0)));
    let (training, queries) = (Training::new(x.clone(), &labels, 2), x.select_rows(&Vec::from_iter(0..200)));
    for id in ["boosting:trees=9", "boosting:trees=9:shape=leafwise:cuts=random:columns=0.5"] {
        let work = || Learner::named(id).unwrap().fit(&training, 0).unwrap().outputs(&queries);
        assert_eq!(Runtime::new(1).run(work).unwrap(), Runtime::new(3).run(work).unwrap());
    }
}

#[test]
fn it_stops_soon_on_noise_and_at_a_deadline() {
    let mut random = stream(0, "test", 0);
    let [x, new] = [(); 2].map(|()| Matrix::from_fn(500, 5, |_, _| normal(&mut random)));
    let mut share = |is_noise: bool, deadline| {
        let mut labels = |x: &Matrix| {
            Vec::from_iter(
                x.rows().map(|row| u32::from(if is_noise { random.random() } else { row[0] > row[1] })),
            )
        };
        let (training, validation) = (
            Training::new(x.clone(), &labels(&x), 2),
            ValidationRows { x: &new, targets: Targets::Labels(labels(&new)), weights: vec![1.0; 500] },
        );
        super::BOOSTING
            .fit_each(&[TrainingJob { training: &training, validation: Some(validation), seed: 0 }], deadline)
            .unwrap()
            .1
    };
    assert!(share(true, None) < 0.4 && share(false, None) > 0.8);
    assert!(share(false, Some(std::time::Instant::now())) < 0.1);
}
