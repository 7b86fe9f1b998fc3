//! Tables built by literal and matched exhaustively, and the tasks that come of them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use metakin_core::table::{Column, Dropped, MISSING, Table, Values};
use metakin_core::{Error, Imputation, Matrix, Preparation, Prepared, Runtime, Scale, Task};

fn table() -> Table {
    let kinds =
        Values::Categorical { codes: vec![0, 0, 0, 1, 1, MISSING], levels: vec!["a".into(), "b".into()] };
    metakin_core::Table {
        columns: vec![
            Column { name: "kind".to_owned(), values: kinds },
            Column { name: "length".to_owned(), values: Values::Numeric(vec![1.0, 1.5, 2.0, 4.5, 5.0, 3.0]) },
            Column::numeric("constant", vec![7.0; 6]),
        ],
        target: Some(0),
        lines: vec![2, 3, 4, 5, 6, 7],
        dropped: vec![Dropped { name: "remark".to_owned(), reason: "free text".to_owned() }],
        notes: vec!["made by hand".to_owned()],
    }
}

#[test]
fn a_table_is_taken_apart_without_wildcards() {
    let Table { columns, target, lines, dropped, notes } = table();
    let sizes = columns.iter().map(|Column { name, values }| match values {
        Values::Numeric(numbers) => (name.as_str(), numbers.len()),
        Values::Categorical { codes, levels } => (name.as_str(), codes.len() * levels.len()),
    });
    assert_eq!(sizes.collect::<Vec<_>>(), [("kind", 12), ("length", 6), ("constant", 6)]);
    let Dropped { name, reason } = &dropped[0];
    assert_eq!(
        (target, lines.len(), notes.len(), &**name, &**reason),
        (Some(0), 6, 1, "remark", "free text")
    );
}

#[test]
fn a_column_describes_its_cells() {
    let column = Column::categorical("kind", [Some("a"), Some("a"), Some("a"), Some("b"), Some("b"), None]);
    assert_eq!(column, table().columns[0]);
    let kind: &'static str = column.kind();
    assert_eq!(
        (kind, column.is_numeric(), column.n_rows(), column.n_missing()),
        ("categorical", false, 6, 1)
    );
    assert_eq!((column.is_missing(5), column.select(&[3]).text(0)), (true, Some("b".to_owned())));
    assert_eq!((Table::new(vec![column]).n_rows(), Table::default().n_rows()), (6, 0));
}

#[test]
fn a_table_is_prepared() -> metakin_core::Result<()> {
    let mut preparation = Preparation::default();
    preparation.imputation = Imputation::Mode;
    let Prepared { task, dropped, unlabelled_rows, .. } = preparation.apply(table())?;
    let labels: &[u32] = task.labels();
    assert_eq!((labels, unlabelled_rows), (&[0, 0, 0, 1, 1][..], 1));
    assert_eq!(dropped.iter().map(|column| &*column.name).collect::<Vec<_>>(), ["remark", "constant"]);
    assert_eq!((task.target(), task.classes()), (Some("kind"), &["a".to_owned(), "b".to_owned()][..]));
    assert_eq!((task.n_rows(), task.n_classes(), task.class_counts()), (5, 2, vec![3, 2]));
    assert_eq!((task.features().len(), task.imputation()), (1, Imputation::Mode));
    assert_eq!(task.matrix(Scale::MinMax)?.values(), [0.0, 0.125, 0.25, 0.875, 1.0]);
    assert_eq!(task.select(&[1, 4]).source_rows(), [1, 4]);
    assert_eq!(task.sample(4, 0).n_rows(), 4);

    preparation.max_classes = 1;
    assert!(matches!(preparation.apply(table()), Err(Error::TooManyClasses { classes: 2, limit: 1, .. })));
    Ok(())
}

#[test]
fn a_matrix_becomes_a_task() {
    let mut matrix = Matrix::zeros(2, 2);
    matrix.row_mut(1).copy_from_slice(&[2.0, 4.0]);
    assert_eq!(matrix, Matrix::from_fn(2, 2, |row, column| (2 * row * (column + 1)) as f64));
    assert_eq!(matrix.select_rows(&[1]), Matrix::new(1, 2, vec![2.0, 4.0]));
    assert_eq!((matrix.rows().len(), matrix.column(1).sum::<f64>(), matrix.row(0)), (2, 4.0, &[0.0; 2][..]));
    assert_eq!(Task::from_matrix(&matrix, &[0, 1]).matrix(Scale::None).unwrap(), matrix);
}

#[test]
fn a_runtime_runs_work_and_can_be_cancelled() {
    let task = crate::penguins();
    let work = || metakin_core::beta::beta(&task.matrix(Scale::MinMax).unwrap(), task.labels());
    let observed = Runtime::new(1).observed_by(|_stage: &str, _done: u64, _total: u64| ());
    assert_eq!(observed.run(work), Ok(work()));
    assert_eq!(
        Runtime::new(1).cancelled_by(Arc::new(AtomicBool::new(true))).run(work),
        Err(Error::Cancelled)
    );
}
