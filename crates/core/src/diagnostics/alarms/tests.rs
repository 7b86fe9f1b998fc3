//! Tables that are made to mislead in one way each, and plain ones.

use rand::RngExt;

use super::*;
use crate::base::random::{Stream, normal, stream};
use crate::data::Preparation;
use crate::data::table::{Column, Table};

const ROWS: usize = 900;

/// Two columns that say something of the label, and the labels.
fn weak(random: &mut Stream) -> (Vec<Column>, Vec<bool>) {
    let [a, b] = [(); 2].map(|()| Vec::from_iter((0..ROWS).map(|_| normal(random))));
    let labels = (0..ROWS).map(|row| a[row] + b[row] + 2.0 * normal(random) > 0.0).collect();
    (vec![Column::numeric("a", a), Column::numeric("b", b)], labels)
}

fn numbers(name: &str, value: impl FnMut(usize) -> f64) -> Column {
    Column::numeric(name, (0..ROWS).map(value).collect())
}

fn alarms_of(mut columns: Vec<Column>, labels: &[bool], preparation: Preparation) -> Vec<String> {
    columns.push(Column::categorical("y", labels.iter().map(|label| Some(label.to_string()))));
    let task = preparation.apply(Table::new(columns)).unwrap().task;
    alarms(&task, &Structure::find(&task, Measure::Accuracy, 0), Measure::Accuracy, 0)
}

fn assert_one(alarms: &[String], words: &str) {
    assert!(alarms.len() == 1 && alarms[0].contains(words), "{alarms:?}");
}

#[test]
fn a_leak_is_named_by_its_values_or_its_missing_values_and_a_good_feature_with_a_rival_is_not() {
    let random = &mut stream(0, "test", 0);
    let (columns, labels) = weak(random);
    let with =
        |more: Vec<Column>| alarms_of([columns.clone(), more].concat(), &labels, Preparation::default());
    let mut apart = |name, by: f64| numbers(name, |row| by * f64::from(labels[row]) + normal(random));
    let (nearly_perfect, rivals) = (
        apart("amount", 4.0),
        [("best", 3.4), ("second", 2.5), ("third", 2.5)].map(|(name, by)| apart(name, by)),
    );
    assert_one(&with(vec![nearly_perfect]), "--ignore 'amount'");
    assert_eq!(with(rivals.to_vec()), [""; 0]);
    let fee = numbers("fee", |row| if labels[row] || row % 20 == 0 { f64::NAN } else { normal(random) });
    assert_one(&with(vec![fee]), "whether it has a value");
}

#[test]
fn at_most_one_in_twenty_plain_tables_or_their_copies_raises_one() {
    let of_seed = |seed| {
        let random = &mut stream(seed, "test", 0);
        let (mut columns, labels) = weak(random);
        columns.push(numbers("customer_id", |_| random.random_range(0..200).into()));
        columns.push(numbers("date", |_| random.random_range(18_000..19_000).into()));
        columns.push(Column::categorical(
            "town",
            (0..ROWS).map(|row| Some(format!("t{}", (row * row / 7 % 997).isqrt() * 2 + row % 2))),
        ));
        let rows = Vec::from_iter((0..ROWS).map(|row| if seed % 2 == 0 { row } else { row / 3 }));
        let columns = columns.iter().map(|column| column.select(&rows)).collect();
        let labels = Vec::from_iter(rows.iter().map(|&row| labels[row]));
        alarms_of(columns, &labels, Preparation::default())
    };
    let raised = Vec::from_iter((0..40).flat_map(of_seed));
    assert!(raised.len() <= 2, "{raised:?}");
}

#[test]
fn pooling_is_said_of_the_learners_that_pool() {
    let column = |name, n: usize| {
        Column::categorical(name, (0..ROWS).map(move |row| Some(format!("t{}", (row * n / 15).isqrt()))))
    };
    let task = Preparation::default()
        .apply(Table::new(vec![
            column("town", 60),
            Column::categorical("y", (0..ROWS).map(|row| Some(["a", "b"][row % 2]))),
        ]))
        .unwrap()
        .task;
    let of = |id| pooling(&task, [Learner::named(id).unwrap()]);
    assert_one(&of("lda"), "are pooled into one");
    assert_eq!(of("boosting"), [""; 0]);
}
