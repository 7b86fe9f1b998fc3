//! Properties of the dissimilarity, within the bounds of the shipped knowledge base.

use std::sync::LazyLock;

use metakin_core::base::random::{Stream, normal, permutation, stream};
use metakin_core::data::table::{Column, Table};
use metakin_core::data::{Preparation, Scale, Task};
use metakin_core::measures::Measure;
use metakin_core::meta::compare::{Comparison, compare};
use metakin_core::meta::dissimilarity::{DESCRIPTORS, Matching, describe_columns};
use metakin_core::meta::experience::{
    Case, DISSIMILARITY_PARTS, Dissimilarity, Experience, Known, Part, Profile,
};
use metakin_core::meta::selectors::goodness::{Bound, Distance, DistanceGoodness};
use metakin_core::meta::selectors::{Selector, Tuning};
use metakin_core::numeric::Matrix;
use metakin_core::validation::{Scores, TTest};
use metakin_knowledge::KnowledgeBase;
use rand::RngExt;

static SHIPPED: LazyLock<Experience> =
    LazyLock::new(|| KnowledgeBase::shipped().unwrap().experience(None).unwrap());

fn task_of(mut columns: Vec<Column>) -> Task {
    columns.push(Column::categorical("class", (0..columns[0].n_rows()).map(|row| Some(["a", "b"][row % 2]))));
    Preparation::default().apply(Table::new(columns)).unwrap().task
}

fn random_columns(random: &mut Stream) -> Vec<Column> {
    let n_rows = random.random_range(100..200);
    let column = |index: usize| {
        let (shift, power, categorical) =
            (2.0 * random.random::<f64>(), random.random_range(1..4), random.random_bool(0.3));
        let values: Vec<f64> =
            (0..n_rows).map(|row| (normal(random) + shift * f64::from(row % 2)).powi(power)).collect();
        match categorical {
            true => Column::categorical(
                format!("x{index}"),
                values.iter().map(|value| Some(format!("{:.0}", value.cbrt()))),
            ),
            false => Column::numeric(format!("x{index}"), values),
        }
    };
    (0..n_rows as usize % 7 + 1).map(column).collect()
}

fn compared(a: &Task, b: &Task, matching: Matching) -> Comparison {
    compare(a, b, &SHIPPED, matching, 0).unwrap()
}

fn cases_of<'a>(experience: &'a Experience, parts: &[Part]) -> Vec<Case<'a>> {
    experience.cases(parts, Measure::Accuracy, TTest::Corrected).unwrap().0
}

#[test]
fn it_is_symmetric_and_blind_to_the_order_and_names_of_columns() {
    for seed in 0..25 {
        let mut random = stream(0, "test", seed);
        let (columns, b) = (random_columns(&mut random), task_of(random_columns(&mut random)));
        let renamed =
            |index: usize| Column { name: format!("was {}", columns[index].name), ..columns[index].clone() };
        let shuffled = task_of(permutation(columns.len(), &mut random).into_iter().map(renamed).collect());
        let a = task_of(columns);
        for &matching in Matching::ALL {
            let found = compared(&a, &b, matching);
            assert!(
                found.dissimilarity > 0.0
                    && found.dissimilarity >= compared(&a, &b, Matching::Optimal).dissimilarity - 1e-12
            );
            assert_eq!(found.dissimilarity, compared(&b, &a, matching).dissimilarity);
            assert_eq!(found.dissimilarity, compared(&shuffled, &b, matching).dissimilarity);
            let costs = found.target_cost + found.pairs.iter().map(|pair| pair.cost).sum::<f64>();
            assert!((found.general_term + costs - found.dissimilarity).abs() < 1e-12);

            let with_copy = compared(&a, &shuffled, matching);
            assert_eq!(with_copy.dissimilarity, 0.0);
            assert!(
                with_copy.pairs.into_iter().all(|pair| pair.b == pair.a.map(|name| format!("was {name}")))
            );
        }
    }
}

fn known(family: &str, profile: Profile, scores: [f64; 2]) -> Known {
    let outcomes = scores.map(|score| Ok(Scores::new(1).with(Measure::Accuracy, vec![score]))).to_vec();
    Known { family: family.to_owned(), profile, outcomes, ..Known::default() }
}

/// The paper's point. One table has a telling skewed column and a useless even one; the other has them crosswise.
#[test]
fn tables_with_equal_averages_are_told_apart() {
    let column = |name: &str, telling: bool, power: i32| {
        let rank = |row: usize| if telling { row / 2 + 64 * (row % 2) } else { row };
        Column::numeric(name, (0..128).map(|row| (rank(row) as f64 + 0.5).powi(power)).collect())
    };
    let a = task_of(vec![column("p", true, 4), column("q", false, 1)]);
    let b = task_of(vec![column("p", true, 1), column("q", false, 4)]);
    let mut experience = SHIPPED.clone();
    experience.tasks.extend([&a, &b].map(|task| Known {
        profile: SHIPPED.profile(task, DISSIMILARITY_PARTS, 0).unwrap(),
        ..SHIPPED.tasks[0].clone()
    }));
    let cases = cases_of(&experience, DISSIMILARITY_PARTS);
    let last: Vec<&Case<'_>> = cases.iter().rev().take(12).collect();
    let between = |distance: Distance| distance.matrix(&last, Matching::Optimal).row(0)[1];
    assert!(between(Distance::Euclidean) < 1e-9 && between(Distance::Manhattan) < 1e-9);
    assert!(between(Distance::Dissimilarity) > 0.01, "{}", between(Distance::Dissimilarity));
}

#[test]
fn pruning_finds_the_true_nearest_tables() {
    let cases = cases_of(&SHIPPED, DISSIMILARITY_PARTS);
    let narrow: Vec<&Case<'_>> =
        cases.iter().filter(|case| case.known.profile[&Part::General][2] < 100.0).collect();
    let fitted = Dissimilarity::fit(&narrow, Matching::Optimal);
    for table in fitted.known().iter().step_by(9) {
        let mut all: Vec<(usize, f64)> =
            fitted.known().iter().map(|other| fitted.between(table, other, usize::MAX)).enumerate().collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        assert_eq!(fitted.nearest(table, 7, usize::MAX), all[..7]);
    }
}

#[test]
fn descriptors_of_a_hand_worked_column() {
    // With classes a, b, a, b, …: "x" holds a, a, a, b and "y" holds a, b, b, b.
    let task = task_of(vec![Column::categorical("c", ["x", "x", "x", "y", "x", "y", "y", "y"].map(Some))]);
    let values = describe_columns(&task, Scale::MinMax).unwrap()[1];
    let value = |name: &str| values[DESCRIPTORS.iter().position(|entry| entry.0 == name).unwrap()];
    let gain = 1.0 + 0.75 * 0.75f64.log2() + 0.25 * 0.25f64.log2();
    for (name, due) in [
        ("entropy", 1.0),
        ("information_gain", gain),
        ("stump_error", 0.25),
        ("bayes_kappa", 0.5),
        ("tree_auc", 0.75),
    ] {
        assert!((value(name) - due).abs() < 1e-12, "{name}");
    }
    assert!(value("mean").is_nan());
}

#[test]
fn the_papers_table_1() {
    let published = [
        (0.0235, [0.871, 0.921, 0.501, 0.551, 0.251, 0.301, 0.001, 0.051]),
        (0.015, [0.945, 0.995, 0.755, 0.805, 0.570, 0.620, 0.060, 0.110]),
        (0.014, [0.952, 1.002, 0.783, 0.833, 0.613, 0.663, 0.086, 0.136]),
    ];
    for (gamma, row) in published {
        let ours: Vec<f64> =
            Bound::table(gamma).iter().flat_map(|bound| [bound.delta, bound.error_bound]).collect();
        assert!((0..8).all(|index| (ours[index] - row[index]).abs() <= 5e-4), "{ours:?}");
    }
    assert!(Bound::table(-0.5).is_empty());
}

#[test]
fn goodness_on_a_line() {
    // The first learner is appropriate at 0, 1 and 5, and not at 3 and 9.
    let places = [0.0f64, 1.0, 5.0, 3.0, 9.0];
    let tasks = (0..5)
        .map(|task| known(&task.to_string(), Profile::new(), if task < 3 { [0.9, 0.1] } else { [0.1, 0.9] }));
    let experience = Experience { tasks: tasks.collect(), ..Experience::default() };
    let (cases, distances) =
        (cases_of(&experience, &[]), Matrix::from_fn(5, 5, |a, b| (places[a] - places[b]).abs()));
    let found =
        DistanceGoodness::of("line", &distances, &Vec::from_iter(&cases), &["first".to_owned()]).overall;
    let probabilities = [3.0 / 4.0, 3.0 / 4.0, 0.5 / 4.0, 0.0, 2.0 / 3.0];
    assert!((found.mean_probability.unwrap() - probabilities.iter().sum::<f64>() / 5.0).abs() < 1e-12);
    assert!(found.gamma == Some(-1.0) && found.bounds.is_empty());
}

#[test]
fn each_selector_on_it_learns_a_rule_that_it_can_see() {
    // The second learner wins just where a table has more than two classes.
    let wins = |profile: &Profile| usize::from(profile[&Part::General][3] > 2.0);
    let narrow = SHIPPED.tasks.iter().filter(|task| task.profile[&Part::General][2] < 30.0);
    let tasks = narrow
        .map(|task| known(&task.name, task.profile.clone(), [[0.9, 0.1], [0.1, 0.9]][wins(&task.profile)]));
    let experience = Experience { tasks: tasks.collect(), ..Experience::default() };
    let cases = cases_of(&experience, DISSIMILARITY_PARTS);
    let (training, tests): (Vec<_>, Vec<_>) =
        (cases.iter().step_by(2).collect(), cases.iter().skip(1).step_by(2).collect());
    for selector in [Selector::Dissimilarity, Selector::PairVote, Selector::DBoost] {
        let adviser = selector.fit(&training, Tuning::default());
        let right = tests
            .iter()
            .filter(|case| adviser.advise(&case.known.profile).ranking()[0] == case.best())
            .count();
        assert!(right as f64 > 0.8 * tests.len() as f64, "{selector}: {right} of {}", tests.len());
    }
}
