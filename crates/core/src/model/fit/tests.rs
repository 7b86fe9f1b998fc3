//! A fit against a known truth, the holdout, and the blends for two kinds of row.

use super::*;
use crate::base::random::{normal, stream};
use crate::data::Preparation;
use crate::data::table::{MISSING, Table};
use crate::learners::Learner;
use crate::numeric::Matrix;

#[test]
fn a_holdout_parts_no_group_and_takes_no_rare_class_away() {
    let labels = Vec::from_iter((0..3000).map(|row| if row < 200 { 2 + row / 10 } else { row % 2 }));
    let mut task = Task::from_matrix(&Matrix::zeros(3000, 1), &labels);
    task.dependence.groups = Some((0..3000).map(|row| row / 10).collect());
    let split = holdout::split(&task, 0).unwrap();
    assert!((250..=300).contains(&split.test.len()) && split.train.len() + split.test.len() == 3000);
    assert!(
        split.test.chunks(10).all(|group| group[0] >= 200 && group[0] % 10 == 0 && group[9] == group[0] + 9)
    );
    task.dependence.times = Some((0..3000).collect());
    assert_eq!(holdout::split(&task, 0), None);
}

#[test]
fn known_patients_get_the_blend_of_independent_rows_and_unseen_ones_another() {
    let random = &mut stream(0, "test", 0);
    let outcomes = Vec::from_iter((0..100).map(|_| normal(random) > 0.0));
    let table = Table::new(vec![
        Column::categorical("patient", (0..600).map(|row| Some(format!("p{}", row % 100)))),
        Column::numeric("noise", (0..600).map(|_| normal(random)).collect()),
        Column::categorical("y", (0..600).map(|row| Some(outcomes[row % 100].to_string()))),
    ]);
    let [found, independent] = [false, true].map(|independent_rows| {
        let task =
            Preparation { independent_rows, ..Preparation::default() }.apply(table.clone()).unwrap().task;
        Fitting::default().fit(task, &[Learner::named("boosting").unwrap()]).unwrap()
    });
    let Expectation { estimate_for, expected_score, like_training_rows, .. } = found.expectation;
    assert!(estimate_for == NewRows::UnseenGroups && expected_score < 0.62);
    assert_eq!(like_training_rows.unwrap().expected_score, independent.expectation.expected_score);

    let codes = Values::Categorical { codes: vec![3, MISSING, 7], levels: Vec::new() };
    let rows = [Column::new("", codes), Column::numeric("", vec![0.1; 3])];
    let [found, independent] = [found, independent].map(|fit| fit.blend.outputs(&[&rows[0], &rows[1]]));
    assert_eq!([0, 2].map(|row| found.row(row)), [0, 2].map(|row| independent.row(row)));
    assert!(found.row(0).iter().any(|&own| own > 0.9) && found.row(1).iter().all(|&own| own < 0.7));
}

#[test]
fn a_fit_of_a_line_with_a_step_beats_each_learner_alone_and_knows_its_error() {
    let random = &mut stream(0, "test", 0);
    let mut draw = |rows: usize| {
        let x = [(); 4].map(|()| Vec::from_iter((0..rows).map(|_| normal(random))));
        let truth = |row: usize| x[0][row] + x[1][row] + x[2][row] + 2.0 * f64::from(x[3][row] > 0.0);
        let y = Vec::from_iter((0..rows).map(|row| truth(row) + 0.5 * normal(random)));
        (
            Vec::from_iter(
                ["a", "b", "c", "d"].into_iter().zip(x).map(|(name, own)| Column::numeric(name, own)),
            ),
            y,
        )
    };
    let ((columns, y), (new, due)) = (draw(400), draw(4000));
    let table = Table::new([columns, vec![Column::numeric("y", y)]].concat());
    let fit = |ids: &[&str]| {
        let order = Vec::from_iter(ids.iter().map(|id| Learner::named(id).unwrap()));
        let fitting = Fitting { measure: Measure::Rmse, ..Fitting::default() };
        let fit = fitting.fit(Preparation::default().apply(table.clone()).unwrap().task, &order).unwrap();
        let found = fit.blend.outputs(&Vec::from_iter(&new));
        let squares = found.values().iter().zip(&due).map(|(found, due)| (found - due).powi(2));
        ((squares.sum::<f64>() / 4000.0).sqrt(), fit.expectation.expected_score)
    };
    let (error, expected) = fit(&["ridge", "extra_trees"]);
    assert!(error > 0.5 && error < fit(&["ridge"]).0.min(fit(&["extra_trees"]).0), "{error}");
    assert!((expected / error - 1.0).abs() < 0.1, "{expected} against {error}");
}

#[test]
fn replacing_one_column_gives_the_outputs_of_the_whole_changed_table() {
    use crate::base::random::permutation;
    use crate::data::table::UNSEEN;

    let random = &mut stream(0, "test", 0);
    let outcomes = Vec::from_iter((0..60).map(|_| normal(random)));
    let mut columns = vec![
        Column::categorical("patient", (0..300).map(|row| Some(format!("p{}", row % 60)))),
        Column::categorical("ward", (0..300).map(|row| Some(format!("w{}", row % 7)))),
    ];
    columns.extend(
        (0..34).map(|own| Column::numeric(format!("x{own}"), (0..300).map(|_| normal(random)).collect())),
    );
    let label = |row: usize| Some((2.0 * outcomes[row % 60] + columns[2].cell(row) > 0.0).to_string());
    let target = Column::categorical("y", (0..300).map(label));
    let task = Preparation::default().apply(Table::new([columns, vec![target]].concat())).unwrap().task;
    let mut new = Vec::from_iter(task.features().iter().map(|own| own.pick(&Vec::from_iter(0..40))));
    let learners =
        ["boosting:inputs=generated:trees=30", "logistic_regression"].map(|id| Learner::named(id).unwrap());
    let blend = Fitting::default().fit(task, &learners).unwrap().blend;
    assert!(blend.for_familiar_rows().is_some());

    // Unseen patients go to the other blend, and an unseen ward or a missing number gets stand-ins.
    for (position, rows) in [(0, 0..15), (1, 12..18)] {
        let Values::Categorical { codes, .. } = &mut new[position].values else { unreachable!() };
        codes[rows].fill(UNSEEN);
    }
    new[2] = new[2]
        .with_cells(new[2].cells().enumerate().map(|(row, own)| if row % 9 == 0 { f64::NAN } else { own }));
    let shuffled = Vec::from_iter((0..new.len()).map(|own| (own, new[own].pick(&permutation(40, random)))));
    let (is_used, before) = (blend.uses(new.len()), blend.outputs(&Vec::from_iter(&new)));
    for ((position, cells), found) in shuffled.iter().zip(blend.outputs_after(&new, &shuffled)) {
        let mut all = Vec::from_iter(&new);
        all[*position] = cells;
        let due = blend.outputs(&all);
        assert!(
            found.values().iter().zip(due.values()).all(|(a, b)| (a - b).abs() < 1e-5),
            "column {position}"
        );
        assert!(is_used[*position] || due == before, "column {position}");
    }
}
