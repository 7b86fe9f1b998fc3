//! What every entry of the catalogue must do, and values worked by hand.

use std::collections::HashSet;

use metakin_core::base::Runtime;
use metakin_core::base::random::{normal, stream};
use metakin_core::data::table::{Column, Table};
use metakin_core::data::{Preparation, Scale, Task, TaskKind};
use metakin_core::meta::features::{CONVENTIONAL, Description, Query, Summary, catalogue, imbalance};
use metakin_core::numeric::Matrix;
use rand::RngExt;

fn query(ids: &[&str]) -> Query {
    let mut query = Query::default();
    query.features = ids.iter().map(|&id| id.to_owned()).collect();
    query
}

fn everything() -> Query {
    let mut query = query(&catalogue().iter().map(|entry| &*entry.id).collect::<Vec<_>>());
    query.summaries = vec![Summary::Min, Summary::Mean, Summary::Max];
    query
}

/// Awkward tasks, whose classes have these names.
fn tasks(names: [&str; 3]) -> Vec<(&'static str, Task)> {
    let mut random = stream(0, "test", 0);
    let mut build = |n_rows: usize, n_numeric: usize, n_categorical: usize, levels: u32, lone: bool| {
        let class = |row: usize| if lone && row == 7 { 2 } else { usize::from(row.is_multiple_of(3)) };
        let mut columns = Vec::new();
        for index in 0..n_numeric + n_categorical {
            let mut cell = |row| match levels {
                0 if row == 5 => f64::NAN,
                0 => normal(&mut random) + class(row) as f64,
                _ => f64::from(random.random_range(0..levels)),
            };
            let values: Vec<f64> = (0..n_rows).map(&mut cell).collect();
            columns.push(match index < n_numeric {
                true => Column::numeric(format!("x{index}"), values),
                false => Column::categorical(
                    format!("x{index}"),
                    values.iter().map(|value| Some(format!("{value:.0}"))),
                ),
            });
        }
        columns.push(Column::categorical("class", (0..n_rows).map(|row| Some(names[class(row)]))));
        Preparation::default().apply(Table::new(columns)).unwrap().task
    };
    vec![
        ("mixed", build(90, 4, 2, 0, false)),
        ("one column", build(40, 1, 0, 0, false)),
        ("all categories", build(60, 0, 4, 3, false)),
        ("wide", build(30, 600, 0, 0, false)),
        ("duplicates", build(80, 2, 0, 2, false)),
        ("a one-row class", build(40, 3, 0, 0, true)),
        ("three rows", build(3, 2, 0, 0, false)),
        ("identical rows", Task::from_matrix(&Matrix::zeros(12, 2), &[0, 1, 1].repeat(4))),
    ]
}

/// Awkward regressions.
fn regressions() -> Vec<(&'static str, Task)> {
    let mut random = stream(0, "test", 0);
    let mut build = |n_rows: usize, n_columns: usize, step: f64| {
        let mut column = |index| {
            let cell = |row: usize| ((normal(&mut random) + (row % 4) as f64) / step).round() * step;
            Column::numeric(format!("x{index}"), (0..n_rows).map(cell).collect())
        };
        let mut preparation = Preparation::default();
        preparation.task = Some(TaskKind::Regression);
        preparation.apply(Table::new((0..=n_columns).map(&mut column).collect())).unwrap().task
    };
    vec![
        ("a regression", build(90, 4, 0.01)),
        ("a regression with ties", build(80, 2, 2.0)),
        ("a wide regression", build(20, 60, 0.01)),
    ]
}

#[test]
fn every_entry_is_in_range_or_says_why_not() {
    let mut ever_defined = HashSet::new();
    for (name, task) in tasks(["a", "b", "c"]).into_iter().chain(regressions()) {
        let description = everything().describe(&task).unwrap();
        for (id, value) in &description.features {
            let entry = query(&[id]).entries(true).unwrap()[0];
            assert_eq!(value.is_none(), description.undefined.contains_key(id), "{id} on {name}");
            let Some(value) = *value else {
                assert!(
                    !description.undefined[id].contains("too large"),
                    "{id} on {name} has no reason of its own"
                );
                continue;
            };
            let within = entry.min.is_none_or(|min| value >= min - 1e-9)
                && entry.max.is_none_or(|max| value <= max + 1e-9);
            assert!(within, "{id} on {name}: {value}");
            ever_defined.insert(&entry.id);
        }
    }
    assert_eq!(ever_defined.len(), catalogue().len(), "each id is unique, and defined somewhere");
}

#[test]
fn class_names_and_threads_change_no_entry() {
    let describe = |task: &Task, threads| {
        Runtime::new(threads).run(|| everything().describe(task).unwrap().features).unwrap()
    };
    for ((name, task), (_, renamed)) in tasks(["a", "b", "c"]).into_iter().zip(tasks(["z", "y", "x"])) {
        assert_eq!(describe(&task, 1), describe(&renamed, 3), "{name}");
    }
}

#[test]
fn entries_that_need_no_target_do_not_read_it() {
    let x = Matrix::from_fn(30, 3, |row, column| ((row * 7 + column * 3) % 11) as f64 + 0.1 * row as f64);
    let ids: Vec<&str> =
        catalogue().iter().filter(|entry| !entry.needs_target).map(|entry| &*entry.id).collect();
    let describe = |labels: Vec<u32>| query(&ids).describe(&Task::from_matrix(&x, &labels)).unwrap().features;
    assert_eq!(describe([0, 1].repeat(15)), describe([0, 0, 1, 2, 1].repeat(6)));
}

#[test]
fn the_conventional_preset_has_55_values() {
    let mut query = Query::default();
    query.groups = vec!["conventional".to_owned()];
    let description = query.describe(&tasks(["a", "b", "c"])[0].1).unwrap();
    assert!(description.features.keys().eq(CONVENTIONAL));
}

fn on_a_line(values: &[f64], labels: &[u32], ids: &[&str]) -> Description {
    let mut query = query(ids);
    query.scale = Scale::None;
    query.describe(&Task::from_matrix(&Matrix::new(values.len(), 1, values.to_vec()), labels)).unwrap()
}

fn assert_values(values: &[f64], labels: &[u32], due: &[(&str, f64)]) {
    for &(id, due) in due {
        let found = on_a_line(values, labels, &[id]).features[id].unwrap();
        assert!((found - due).abs() < 1e-6, "{id}: {found} for {due}");
    }
}

#[test]
fn duplicates_are_neighbours_like_any_other() {
    assert_values(
        &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0],
        &[0, 0, 0, 1, 1, 1],
        &[("n1", 1.0 / 3.0), ("n3", 0.0), ("n2", 0.0)],
    );
    assert_values(&[0.0, 0.0, 1.0, 3.0, 10.0, 12.0], &[0, 1, 0, 0, 1, 1], &[("n3", 2.0 / 6.0)]);
}

#[test]
fn n4_is_the_share_of_each_segment_that_another_class_claims() {
    // Half of class 0's segments run from 0 to 4, and the middle half of those is nearer to class 1 at 2.
    let values = [0.0, 4.0, 2.0].repeat(3000);
    let n4 = on_a_line(&values, &[0, 0, 1].repeat(3000), &["n4"]).features["n4"].unwrap();
    assert!((n4 - 2.0 / 3.0 * 0.25).abs() < 0.012, "{n4}");
}

#[test]
fn a_small_tree_and_its_predictions() {
    // One split leaves {0, 1, 2} pure, and a second parts {3, 4} from {5}.
    let (values, labels) = ([0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [0, 0, 0, 1, 1, 0]);
    let due = [
        ("leaves", 3.0),
        ("tree_width", 2.0),
        ("nodes_repeated.max", 2.0),
        ("leaves_branch.mean", 5.0 / 3.0),
    ];
    assert_values(&values, &labels, &due);

    // Clear classes are predicted without error, so (a, β) is the true β.
    let values: Vec<f64> = (0..20).map(|row| f64::from(row % 2 * 100 + row)).collect();
    let due = [
        ("landmark.lda.kappa", 1.0),
        ("landmark.decision_tree.size", 2.0),
        ("landmark.knn.beta_difference.max", 0.0),
    ];
    assert_values(&values, &[0, 1].repeat(10), &due);
}

#[test]
fn predictions_that_smooth_a_wrong_label_raise_its_beta() {
    let values: Vec<f64> = (0..40).map(|row| f64::from(row % 2 * 1000 + row)).collect();
    let mut labels = [0, 1].repeat(20);
    labels[20] = 1;
    let found =
        on_a_line(&values, &labels, &["landmark.knn.beta_difference.max", "landmark.knn.accuracy"]).features;
    assert!(found[0].unwrap() > 0.9 && found[1] == Some(39.0 / 40.0), "{found:?}");
}

#[test]
fn the_imbalance_of_the_papers_table_5() {
    assert!((imbalance(&[124, 528, 484, 5457, 47, 279, 842]) - 0.566184).abs() < 1e-6);
}

#[test]
fn a_constant_column_spoils_no_summary() {
    let x = Matrix::from_fn(20, 3, |row, column| [0.1, row as f64, (row * row) as f64][column]);
    let found = query(&["skewness.min", "cor.mean", "f1", "f2"])
        .describe(&Task::from_matrix(&x, &[0, 1].repeat(10)))
        .unwrap();
    assert!(found.undefined.is_empty() && found.features["skewness.min"].unwrap().abs() < 1e-12, "{found:?}");
}

#[test]
fn only_costly_entries_see_a_sample() {
    let mut query = query(&["nr_inst", "nodes_per_inst", "nodes"]);
    query.max_rows = 50;
    let found = query.describe(&tasks(["a", "b", "c"])[0].1).unwrap();
    assert_eq!((found.features[0], found.sampled_rows), (Some(90.0), Some(50)));
    assert_eq!(found.features[1], found.features[2].map(|nodes| nodes / 50.0));
}

#[test]
fn a_bootstrap_interval_has_the_width_that_theory_gives() {
    let mut random = stream(0, "test", 0);
    let mut query = query(&["mean.mean"]);
    (query.scale, query.bootstrap) = (Scale::None, 400);
    let task = Task::from_matrix(&Matrix::from_fn(400, 1, |_, _| normal(&mut random)), &[0, 1].repeat(200));
    let [low, high] = query.describe(&task).unwrap().intervals["mean.mean"];
    assert!(((high - low) / (2.0 * 1.96 / 20.0) - 1.0).abs() < 0.15, "{low} to {high}");
}
