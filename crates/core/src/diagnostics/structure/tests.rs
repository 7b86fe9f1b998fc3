//! Tables whose rows depend on each other in one way each, and plain ones.

use rand::RngExt;

use super::*;
use crate::base::random::{Stream, normal, stream};
use crate::data::Preparation;
use crate::data::table::Table;

const ROWS: usize = 900;

fn numbers(name: &str, value: impl FnMut(usize) -> f64) -> Column {
    Column::numeric(name, (0..ROWS).map(value).collect())
}

fn noise(random: &mut Stream) -> Vec<f64> {
    (0..ROWS).map(|_| normal(random)).collect()
}

fn classes(label: impl Fn(usize) -> bool) -> Column {
    Column::categorical("y", (0..ROWS).map(|row| Some(label(row).to_string())))
}

/// The last column is the target.
fn found_with(columns: Vec<Column>, preparation: Preparation) -> Structure {
    let task = preparation.apply(Table::new(columns)).unwrap().task;
    Structure::find(&task, Measure::of(task.kind())[0], 0)
}

fn found(columns: Vec<Column>) -> Structure {
    found_with(columns, Preparation::default())
}

/// Six visits by each of 150 people: two measurements, the column that `tell` makes of the person, and the label.
fn visits(tell: impl Fn(usize) -> f64) -> Vec<Column> {
    let (random, person) = (&mut stream(0, "test", 0), |row: usize| row * 7 % 150);
    let [a, b, hidden] = [(); 3].map(|()| noise(random));
    let mut measured = |name, own: &[f64]| numbers(name, |row| own[person(row)] + 0.02 * normal(random));
    let label = classes(|row| a[person(row)] + 2.0 * hidden[person(row)] > 0.0);
    vec![measured("a", &a), measured("b", &b), numbers("c", |row| tell(person(row))), label]
}

#[test]
fn groups_are_found_whatever_their_column_is_called_unless_they_are_given_or_denied() {
    let columns = visits(|person| 1000.0 + person as f64);
    let structure = found(columns.clone());
    assert_eq!((&structure.groups[..], structure.has_label), (&["c".to_owned()][..], true));
    assert!(structure.warnings.len() == 1 && structure.warnings[0].contains("--group-by 'c'"));
    let given = Preparation { group_by: Some("c".to_owned()), ..Preparation::default() };
    let denied = Preparation { independent_rows: true, ..Preparation::default() };
    assert!([given, denied].into_iter().all(|own| !found_with(columns.clone(), own).is_found()));
}

#[test]
fn a_measurement_that_repeats_at_each_visit_tells_the_groups_and_stays_a_feature() {
    let weights = noise(&mut stream(1, "test", 0));
    let structure = found(visits(|person| 3400.0 + 500.0 * weights[person]));
    assert_eq!((&structure.groups[..], structure.has_label), (&["c".to_owned()][..], false));
}

#[test]
fn a_counter_that_was_dropped_is_still_found_as_the_time() {
    let random = &mut stream(0, "test", 0);
    let spells = noise(random);
    let drifting =
        numbers("level", |row| (row as f64 / 200.0).sin() + row as f64 / 100.0 + 0.02 * normal(random));
    let structure =
        found(vec![numbers("n", |row| row as f64), drifting, classes(|row| spells[row / 15] > 0.0)]);
    assert!(structure.time.as_deref() == Some("n") && structure.warnings[0].contains("--order-by 'n'"));
}

#[test]
fn a_sorted_quantity_is_no_time_and_a_coarse_one_gives_no_groups() {
    let random = &mut stream(0, "test", 0);
    let longitude = numbers("longitude", |row| -120.0 + row as f64 / 97.0);
    let minutes = numbers("minutes", |_| random.random_range(40..100).into());
    let price =
        numbers("y", |row| (row as f64 / 40.0).sin() * 50.0 + 3.0 * minutes.cell(row) + normal(random));
    assert!(!found(vec![longitude, minutes, price]).is_found());
}

#[test]
fn shops_over_time_are_series_and_no_groups() {
    let random = &mut stream(0, "test", 0);
    let levels = noise(random);
    let shop = Column::categorical("outlet", (0..ROWS).map(|row| Some(format!("s{}", row % 20))));
    let sales = numbers("y", |row| 5.0 * levels[row % 20] + normal(random));
    let structure = found(vec![shop, numbers("week", |row| (row / 20) as f64), sales]);
    assert_eq!(structure.dependence.series.unwrap().columns, ["outlet"]);
    assert!(structure.groups.is_empty() && structure.time.as_deref() == Some("week"));
    assert!(!structure.warnings[0].contains("--group-by"));
}
