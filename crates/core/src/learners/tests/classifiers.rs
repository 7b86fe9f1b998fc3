//! The contract that every classifier keeps, and hand-worked cases.

use crate::base::random::{normal, stream};
use crate::learners::*;
use crate::measures::{Measure, most_probable};
use crate::numeric::Matrix;

fn every_learner() -> impl Iterator<Item = &'static Learner> {
    let others = [
        "boosting:shape=leafwise:cuts=random:columns=0.5",
        "extra_trees:trees=20:min_leaf=3:features=0.7",
        "knn:k=9:votes=distance",
        "rbf_svm:c=4:gamma=0.5",
    ];
    portfolio::algorithms()
        .filter(|learner| learner.classify.is_some())
        .chain(others.map(|id| Learner::named(id).unwrap()))
}

/// Three classes around the corners of a triangle, beside a column of noise and a constant one.
fn blobs(n_rows: usize, seed: u64) -> (Matrix, Vec<u32>) {
    let mut random = stream(seed, "test", 0);
    let cell = |row: usize, column| match column {
        0 | 1 => f64::from(row % 3 == column) * 2.0 + 0.3 * normal(&mut random),
        2 => 0.3 * normal(&mut random),
        _ => 0.0,
    };
    (Matrix::from_fn(n_rows, 4, cell), (0..n_rows as u32).map(|row| row % 3).collect())
}

fn probabilities(id: &str, x: Matrix, labels: &[u32], queries: &Matrix) -> Matrix {
    let training = Training::new(x, labels, 1 + *labels.iter().max().unwrap() as usize);
    Learner::named(id).unwrap().fit(&training, 0).unwrap().outputs(queries)
}

#[test]
fn every_learner_separates_clear_classes_at_every_simd_level() {
    let ((x, labels), (queries, truth)) = (blobs(240, 0), blobs(90, 1));
    let training = Training::new(x, &labels, 3);
    crate::base::runtime::at_every_simd_level(|| {
        for learner in every_learner() {
            let accuracy =
                Measure::Accuracy.score(&truth, &learner.fit(&training, 0).unwrap().predict(&queries));
            assert!(accuracy > 0.95, "{}: {accuracy}", learner.id);
        }
    });
}

#[test]
fn every_learner_repeats_itself_and_predicts_each_row_alone() {
    let ((x, labels), (queries, _)) = (blobs(60, 0), blobs(40, 1));
    for id in every_learner().map(|learner| learner.id) {
        let all = probabilities(id, x.clone(), &labels, &queries);
        assert_eq!(all, probabilities(id, x.clone(), &labels, &queries), "{id}");
        let model = Learner::named(id).unwrap().fit(&Training::new(x.clone(), &labels, 3), 0).unwrap();
        assert_eq!(model.predict(&queries), most_probable(&all), "{id}");
        let alone = probabilities(id, x.clone(), &labels, &queries.select_rows(&[37]));
        assert!(alone.row(0).iter().zip(all.row(37)).all(|(a, b)| (a - b).abs() < 1e-5), "{id}");
    }
}

#[test]
fn every_learner_follows_wide_rows_while_their_columns_change() {
    let random = &mut stream(0, "test", 1);
    let mut widened = |x: Matrix| {
        Matrix::from_fn(x.n_rows(), 36, |row, column| x.row(row)[column % 4] / 2.0 + 0.6 * normal(random))
    };
    let ((x, labels), (queries, _)) = (blobs(90, 0), blobs(21, 1));
    let (training, mut queries) = (Training::new(widened(x), &labels, 3), widened(queries));
    queries.row_mut(5)[7] = 1e9;
    for learner in every_learner() {
        crate::predictors::follow::assert_follows(
            &learner.fit(&training, 0).unwrap(),
            queries.clone(),
            learner.id,
        );
    }
}

#[test]
fn every_learner_gives_probabilities_on_awkward_data() {
    let mut random = stream(0, "test", 0);
    let alternating = |n_rows: u32| (0..n_rows).map(|row| row % 2).collect::<Vec<_>>();
    let cases = [
        ("one class", blobs(10, 0).0, vec![1; 10]),
        ("one row a class", blobs(3, 0).0, vec![0, 1, 2]),
        ("a one-row class and an absent one", blobs(21, 0).0, [alternating(20), vec![3]].concat()),
        ("identical rows", Matrix::zeros(50, 2), alternating(50)),
        ("one column", Matrix::from_fn(50, 1, |row, _| (row % 2) as f64), alternating(50)),
        ("wide", Matrix::from_fn(12, 300, |_, _| normal(&mut random)), alternating(12)),
    ];
    for (name, x, labels) in cases {
        let queries = Matrix::from_fn(3, x.n_columns(), |row, column| [x.row(0)[column], 1e15, -0.5][row]);
        for id in every_learner().map(|learner| learner.id) {
            for row in probabilities(id, x.clone(), &labels, &queries).rows() {
                assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{id}, {name}: {row:?}");
                for (class, &probability) in row.iter().enumerate() {
                    assert!(
                        probability >= 0.0 && (labels.contains(&(class as u32)) || probability == 0.0),
                        "{id}, {name}"
                    );
                }
            }
        }
    }
}

/// Two thirds of the rows follow one rule, and the third that carries the weight follows the opposite.
#[test]
fn every_learner_follows_the_rows_that_carry_the_weight() {
    let mut random = stream(0, "test", 0);
    let x = Matrix::from_fn(600, 2, |_, _| (2.0 * normal(&mut random)).round().clamp(-2.0, 1.0) + 0.5);
    let side = |row: usize| u32::from(x.row(row)[0] > 0.0);
    let mut training =
        Training::new(x.clone(), &Vec::from_iter((0..600).map(|row| side(row) ^ u32::from(row % 3 > 0))), 2);
    let heavy_rule = Vec::from_iter((0..600).map(side));
    for (weights, due) in [(None, 0.0), (Some([60.0 / 22.0, 3.0 / 22.0, 3.0 / 22.0].repeat(200)), 1.0)] {
        training.weights = weights;
        for learner in every_learner() {
            let accuracy =
                Measure::Accuracy.score(&heavy_rule, &learner.fit(&training, 0).unwrap().predict(&x));
            // Five neighbours are too few to be sure of.
            assert!((accuracy - due).abs() < 0.4, "{}: {accuracy}", learner.id);
        }
    }
}

#[test]
fn every_learner_costs_more_on_more_rows_and_no_more_when_cut_down() {
    let shape = |rows| TableSize { rows, features: 10.0, numeric: 8.0, width: 20.0, classes: 3.0 };
    let ((x, labels), (queries, truth)) = (blobs(240, 0), blobs(90, 1));
    let training = Training::new(x, &labels, 3);
    for learner in every_learner() {
        let costs: Vec<f64> = TrialLevel::all().map(|effort| learner.cost(shape(500.0), effort)).collect();
        assert!(costs.is_sorted_by(|a, b| a >= b && *b > 0.0), "{}: {costs:?}", learner.id);
        assert!(learner.cost(shape(5000.0), TrialLevel::FULL) > 3.0 * costs[0], "{}", learner.id);
        let predicted = learner.fit_cut_down(&training, TrialLevel::LEAST, 1.0, 0).unwrap().predict(&queries);
        assert!(Measure::Accuracy.score(&truth, &predicted) > 0.95, "{}", learner.id);
    }
}

#[test]
fn every_learner_is_sound_only_for_its_own_columns_and_classes() {
    let (x, labels) = blobs(60, 0);
    let training = Training::new(x, &labels, 3);
    for learner in every_learner() {
        let predictor = learner.fit(&training, 0).unwrap();
        let verdicts =
            [(4, 3), (1, 3), (4, 2), (4, 1)].map(|(width, n_outputs)| predictor.is_sound(width, n_outputs));
        assert_eq!(verdicts, [true, false, false, false], "{}", learner.id);
    }
}

#[test]
fn the_svm_is_surer_the_farther_a_row_is_from_the_boundary() {
    let x = column(&[-1.5, -1.0, -0.5, 0.5, 1.0, 1.5]);
    let found = probabilities("rbf_svm", x, &[0, 0, 0, 1, 1, 1], &column(&[-1.0, -0.2, 0.2, 1.0]));
    assert!(found.column(1).is_sorted_by(|a, b| 0.0 < *a && a < b && *b < 1.0), "{found:?}");
    assert!((found.row(1)[0] - found.row(2)[1]).abs() < 1e-2);
}

fn column(values: &[f64]) -> Matrix {
    Matrix::new(values.len(), 1, values.to_vec())
}

fn assert_close(found: &[f64], expected: &[f64]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-7), "{found:?} for {expected:?}");
}

#[test]
fn all_neighbours_vote_by_inverse_distance() {
    let found = probabilities("weighted_knn", column(&[0.0, 3.0, 5.0]), &[0, 1, 1], &column(&[1.0, 3.0]));
    assert_close(found.values(), &[1.0 / 1.75, 0.75 / 1.75, 0.0, 1.0]);
}

#[test]
fn discretised_bayes_smooths_its_counts() {
    // Two intervals, cut at 2.5. In the first: (3+1)·(2+1)/(3+2) against (1+1)·(0+1)/(1+2).
    let found =
        probabilities("discretised_bayes", column(&[1.0, 2.0, 3.0, 4.0]), &[0, 0, 0, 1], &column(&[2.4]));
    assert_close(found.values(), &[18.0 / 23.0, 5.0 / 23.0]);
}

#[test]
fn the_tree_prefers_gain_ratio_to_gain() {
    // Of 10 + 10 rows, the first column splits off 8 + 2 (gain 0.278 bits, ratio 0.278), the second 4 + 0
    // (gain 0.236, ratio 0.328), and the third 6 + 4 (gain 0.029), which pulls the average below both.
    let left = |row: usize, column: usize| row % 10 < [[8, 2], [4, 0], [6, 4]][column][row / 10];
    let x = Matrix::from_fn(20, 3, |row, column| f64::from(!left(row, column)));
    let training = Training::new(x, &[[0; 10], [1; 10]].concat(), 2);
    let tree = tree::Grower::new(&training).grow(&mut tree::GainRatio::new(20));
    assert!(matches!(tree.nodes[0], crate::predictors::trees::Node::Split { column: 1, threshold: 0.5, .. }));
}

#[test]
fn boosting_that_is_cut_short_goes_on_only_if_it_diverges() {
    let (x, mut labels) = blobs(300, 0);
    labels[..60].fill(0);
    let training = Training::new(x, &labels, 3);
    let goes_on = |rate: f64| {
        let size = |rounds_if_diverging| {
            let boosting = per_class_boosting::Boosting {
                rounds: 5,
                rounds_if_diverging,
                rate,
                ..per_class_boosting::Boosting::DEFAULT
            };
            boosting.fit(&training, 0).unwrap().size()
        };
        size(10) > size(5)
    };
    assert_eq!([goes_on(0.1), goes_on(50.0)], [false, true]);
}

#[test]
fn every_tuned_learner_is_found_by_its_id() {
    let drawn = crate::learners::drawn_learners(crate::data::TaskKind::Classification);
    let lists = [Portfolio::Tuned.ids(), drawn.iter().map(|learner| learner.id).collect()];
    assert_eq!(lists.each_ref().map(|ids| std::collections::BTreeSet::from_iter(ids).len()), [29, 150]);
    let ids = lists.concat();
    assert!(ids.iter().all(|&id| Learner::named(id).is_ok_and(|found| found.id == id && found.is_rich())));
}

#[test]
fn no_leaf_of_a_forest_has_fewer_rows_than_asked() {
    let (x, mut labels) = blobs(300, 0);
    labels.rotate_left(1);
    labels[..150].reverse();
    let training = Training::new(x, &labels, 3);
    for forest in ["random_forest", "extra_trees"] {
        let leaves = |rows| {
            Learner::named(&format!("{forest}:trees=1:min_leaf={rows}"))
                .unwrap()
                .fit(&training, 0)
                .unwrap()
                .size()
        };
        assert!(leaves(1) > 30 && (2..=300 / 25).contains(&leaves(25)) && leaves(151) == 1, "{forest}");
    }
}

#[test]
fn near_neighbours_may_vote_by_inverse_distance() {
    let found =
        probabilities("knn:k=2:votes=distance", column(&[0.0, 3.0, 5.0]), &[0, 1, 1], &column(&[1.0]));
    assert_close(found.values(), &[2.0 / 3.0, 1.0 / 3.0]);
}
