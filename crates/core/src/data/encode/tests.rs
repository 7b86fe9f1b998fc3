use rand::RngExt;

use super::*;
use crate::base::random::stream;
use crate::data::table::{Column, ColumnKind, Table};
use crate::data::{Preparation, Task};

fn task(imputation: Imputation) -> Task {
    let table = Table::new(vec![
        Column::numeric("size", vec![2.0, f64::NAN, 10.0, 3.0]),
        Column::categorical("colour", [Some("red"), Some("blue"), None, Some("blue")]),
        Column::numeric("whole", vec![5.0, 5.0, 7.0, 9.0]),
        Column::categorical("class", ["a", "b", "a", "b"].map(Some)),
    ]);
    Preparation { imputation, ..Preparation::default() }.apply(table).unwrap().task
}

#[test]
fn the_three_policies_for_missing_values() {
    let matrix = |imputation| task(imputation).matrix(Scale::MinMax).unwrap();
    assert_eq!(matrix(Imputation::Level).row(1), [0.375, 0.0, 1.0, 0.0, 0.0]);
    assert_eq!(matrix(Imputation::Level).row(2), [1.0, 0.0, 0.0, 1.0, 0.5]);
    assert_eq!(matrix(Imputation::Mode).row(2), [1.0, 0.0, 1.0, 0.5]);
    assert_eq!(matrix(Imputation::Drop).values(), [0.0, 0.0, 0.5, 1.0]);
}

#[test]
fn rows_outside_the_fit_leave_no_trace_in_it() {
    let task = task(Imputation::Level);
    let encoder = task.encoder([0, 3].into_iter(), Scaling::MinMax);
    assert_eq!(encoder.encode(task.features(), &[1, 2]).values(), [0.5, 0.0, 1.0, 0.0, 8.0, 0.0, 0.0, 0.5]);
}

/// Two classes at random, beside these columns.
fn with_labels(mut columns: Vec<Column>, labels: &[bool]) -> Task {
    columns.push(Column::categorical("class", labels.iter().map(|label| Some(label.to_string()))));
    let keep =
        columns.iter().filter(|column| column.name == "code").map(|column| column.name.clone()).collect();

    Preparation { keep, accepts_text_alone: true, ..Preparation::default() }
        .apply(Table::new(columns))
        .unwrap()
        .task
}

fn coin_flips(n: usize) -> Vec<bool> {
    let mut random = stream(0, "test", 0);
    (0..n).map(|_| random.random()).collect()
}

fn fitted(task: &Task, n_rows: usize, encoding: Encoding) -> (Encoder, Vec<Vec<f64>>) {
    Encoder::fit_rich(&task.source(&Vec::from_iter(0..n_rows)), encoding, &Default::default(), |values, _| {
        values.to_vec()
    })
}

/// How often a column's sign tells the label, or its opposite.
fn agreement(values: impl Iterator<Item = f64>, labels: &[bool]) -> f64 {
    let same = values.zip(labels).filter(|(value, label)| (*value > 0.0) == **label).count();
    same.max(labels.len() - same) as f64 / labels.len() as f64
}

#[test]
fn target_statistics_tell_a_row_nothing_of_its_own_label_or_its_groups() {
    let (of_pairs, codes) = (coin_flips(1000), (0..2000).map(|row| Some((row / 2).to_string())));
    let labels = Vec::from_iter((0..2000).map(|row| of_pairs[row / 2]));
    let mut task = with_labels(vec![Column::categorical("code", codes)], &labels);
    let told = |task: &Task| agreement(fitted(task, 2000, Encoding::Native).1[1].iter().copied(), &labels);
    assert!(told(&task) > 0.85, "the other row of a pair mostly lies in another inner fold");
    task.dependence.groups = Some((0..2000).map(|row| row / 2).collect());
    assert!(told(&task) < 0.55);
}

#[test]
fn a_level_gets_its_smoothed_log_odds_and_an_unseen_one_gets_none() {
    let cells = (0..81).map(|row| Some(format!("level {}", row / 10)));
    let labels = Vec::from_iter((0..81).map(|row| row / 10 % 2 == 1));
    let task = with_labels(vec![Column::categorical("code", cells)], &labels);
    let encoded = fitted(&task, 80, Encoding::Native).0.encode(task.inputs(), &[10, 80]);
    // Levels are pure, so they get the least smoothing, of one row: (10 + 0.5) against 0.5.
    assert!((encoded.row(0)[1] - 21f64.ln()).abs() < 1e-5, "{encoded:?}");
    assert!(encoded.row(1)[0].is_nan() && encoded.row(1)[1..] == [0.0, 0.0]);
}

#[test]
fn a_date_gives_its_month_day_weekday_and_hour() {
    // 29 February 2024 was a Thursday, and 31 December 1969 a Wednesday.
    let days = Column::numeric("day", vec![19_782.75, -1.0, 3.5, 400.0]).of_kind(ColumnKind::Date);
    let task = with_labels(vec![days], &[true, false, true, false]);
    let encoded = fitted(&task, 4, Encoding::Native).0.encode(task.inputs(), &[0, 1]);
    assert_eq!(encoded.values(), [19_782.75, 1.0, 28.0, 3.0, 18.0, -1.0, 11.0, 30.0, 2.0, 0.0]);
}

#[test]
fn robust_numbers_are_bounded_and_missing_values_are_flagged() {
    let task =
        with_labels(vec![Column::numeric("x", vec![1.0, 2.0, 3.0, 4.0, 1e12, f64::NAN])], &coin_flips(6));
    let columns = fitted(&task, 6, Encoding::Robust).1;
    assert!(columns[0][2] == 0.0 && columns[0][3] > 0.4 && (columns[0][4] - 3.0).abs() < 1e-6, "{columns:?}");
    assert_eq!((columns[0][5], &columns[1][..]), (0.0, &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0][..]));
}

#[test]
fn text_scores_find_the_telling_word_and_no_label_in_noise() {
    let (labels, mut random) = (coin_flips(600), stream(1, "test", 0));
    for (cues, due) in [(["Splendid!", "awful,"], 0.95..=1.0), (["so", "so"], 0.5..=0.6)] {
        let sentence = |&label: &bool| {
            let words = Vec::from_iter((0..6).map(|_| format!("w{}", random.random_range(0..300))));
            Some(format!("{} {}", words.join(" "), cues[usize::from(label)]))
        };
        let task = with_labels(vec![Column::categorical("review", labels.iter().map(sentence))], &labels);
        let (encoder, columns) = fitted(&task, 400, Encoding::Native);
        let new = encoder.encode(task.inputs(), &Vec::from_iter(400..600));
        assert!(due.contains(&agreement(columns[0].iter().copied(), &labels[..400])), "{cues:?}");
        assert!(due.contains(&agreement(new.column(0), &labels[400..])), "{cues:?}");
    }
}
