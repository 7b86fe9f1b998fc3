//! The contract that every regressor keeps.

use crate::base::random::{normal, stream};
use crate::data::Targets;
use crate::learners::*;
use crate::numeric::Matrix;
use crate::numeric::statistics::{deviation, mean};

fn every_learner() -> impl Iterator<Item = &'static Learner> {
    let others = ["boosting:target=log", "ridge:target=root", "knn:k=9:votes=distance"];
    portfolio::algorithms()
        .filter(|learner| learner.regress.is_some())
        .chain(others.map(|id| Learner::named(id).unwrap()))
}

/// Numbers that rise with the first column and fall with the second, beside a column of noise and a constant one.
fn slope(n_rows: usize, seed: u64) -> (Matrix, Vec<f64>) {
    let mut random = stream(seed, "test", 0);
    let x = Matrix::from_fn(n_rows, 4, |_, column| [1.0, 1.0, 0.3, 0.0][column] * normal(&mut random));
    let numbers = x.rows().map(|row| 50.0 + 4.0 * row[0] - 2.0 * row[1]).collect();
    (x, numbers)
}

fn training(x: &Matrix, numbers: &[f64]) -> Training {
    Training::of(x.clone(), Targets::Numbers(numbers.to_vec()), 0)
}

fn predictions(learner: &Learner, training: &Training, queries: &Matrix) -> Vec<f64> {
    learner.fit(training, 0).unwrap().outputs(queries).values().to_vec()
}

/// The root mean squared error, as a share of that of the truth's mean.
fn relative_error(predicted: &[f64], truth: &[f64]) -> f64 {
    let squares = Vec::from_iter(predicted.iter().zip(truth).map(|(own, truth)| (own - truth).powi(2)));
    mean(&squares).sqrt() / deviation(truth)
}

#[test]
fn every_learner_follows_a_clear_slope_at_every_simd_level() {
    let ((x, numbers), (queries, truth)) = (slope(300, 0), slope(100, 1));
    let training = training(&x, &numbers);
    crate::base::runtime::at_every_simd_level(|| {
        for learner in every_learner() {
            let error = relative_error(&predictions(learner, &training, &queries), &truth);
            assert!(error < 0.35, "{}: {error}", learner.id);
        }
    });
}

#[test]
fn every_learner_repeats_itself_and_predicts_each_row_alone() {
    let ((x, numbers), (queries, _)) = (slope(60, 0), slope(40, 1));
    for learner in every_learner() {
        let all = predictions(learner, &training(&x, &numbers), &queries);
        assert_eq!(all, predictions(learner, &training(&x, &numbers), &queries), "{}", learner.id);
        let alone = predictions(learner, &training(&x, &numbers), &queries.select_rows(&[37]));
        assert!((alone[0] - all[37]).abs() < 1e-3, "{}", learner.id);
    }
}

#[test]
fn every_learner_follows_wide_rows_while_their_columns_change() {
    let random = &mut stream(0, "test", 1);
    let mut widened = |x: Matrix| {
        Matrix::from_fn(x.n_rows(), 36, |row, column| x.row(row)[column % 4] / 2.0 + normal(random))
    };
    let ((x, numbers), (queries, _)) = (slope(90, 0), slope(21, 1));
    let (training, queries) = (training(&widened(x), &numbers), widened(queries));
    for learner in every_learner() {
        crate::predictors::follow::assert_follows(
            &learner.fit(&training, 0).unwrap(),
            queries.clone(),
            learner.id,
        );
    }
}

#[test]
fn every_learner_gives_finite_numbers_on_awkward_data() {
    let mut random = stream(0, "test", 0);
    let alternating = |n_rows: u32| Vec::from_iter((0..n_rows).map(|row| f64::from(row % 2)));
    let cases = [
        ("one number", slope(10, 0).0, vec![7.0; 10]),
        ("two rows", slope(2, 0).0, alternating(2)),
        ("identical rows", Matrix::zeros(50, 2), alternating(50)),
        ("one column", Matrix::from_fn(50, 1, |row, _| (row % 2) as f64), alternating(50)),
        ("wide", Matrix::from_fn(12, 300, |_, _| normal(&mut random)), alternating(12)),
    ];
    for (name, x, numbers) in cases {
        let queries = Matrix::from_fn(3, x.n_columns(), |row, column| [x.row(0)[column], 1e15, -0.5][row]);
        for learner in every_learner() {
            let found = predictions(learner, &training(&x, &numbers), &queries);
            let is_right =
                |own: &f64| if name == "one number" { (own - 7.0).abs() < 1e-9 } else { own.is_finite() };
            assert!(found.iter().all(is_right), "{}, {name}: {found:?}", learner.id);
        }
    }
}

/// Two thirds of the rows follow one rule, and the third that carries the weight follows the opposite.
#[test]
fn every_learner_follows_the_rows_that_carry_the_weight() {
    // On a grid, so that the leaves of a full tree have rows of both rules.
    let mut random = stream(0, "test", 0);
    let x = Matrix::from_fn(600, 2, |_, _| (2.0 * normal(&mut random)).round().clamp(-2.0, 1.0) + 0.5);
    let rule = |row: usize| 50.0 + if row.is_multiple_of(3) { 4.0 } else { -4.0 } * x.row(row)[0];
    let mut training = training(&x, &Vec::from_iter((0..600).map(rule)));
    for (weights, sign) in [(None, -1.0), (Some([60.0 / 22.0, 3.0 / 22.0, 3.0 / 22.0].repeat(200)), 1.0)] {
        training.weights = weights;
        for learner in every_learner() {
            let found = predictions(learner, &training, &x);
            let rise = mean(&Vec::from_iter(found.iter().zip(x.column(0)).map(|(own, x)| (own - 50.0) * x)));
            assert!(sign * rise > 0.3, "{}: {rise}", learner.id);
        }
    }
}

#[test]
fn every_learner_is_sound_only_for_its_own_columns_and_one_output() {
    let (x, numbers) = slope(60, 0);
    for learner in every_learner() {
        let predictor = learner.fit(&training(&x, &numbers), 0).unwrap();
        let verdicts =
            [(4, 1), (1, 1), (4, 2)].map(|(width, n_outputs)| predictor.is_sound(width, n_outputs));
        assert_eq!(verdicts, [true, false, false], "{}", learner.id);
    }
}
