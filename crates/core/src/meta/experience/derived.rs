//! Further tasks from one table: other columns as the target, subsets of its classes, rows and columns, and targets
//! that a learner generates, as in Chen et al. (section 4.3.1).

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::base::random::{Stream, permutation, stream};
use crate::data::table::{Column, ColumnKind, Table, Values};
use crate::data::{Preparation, Scale, Task, TaskKind};
use crate::learners::{Portfolio, Training};
use crate::numeric::statistics::{counts, quantile, sorted};

/// The rows of most derived tasks, and of a large one. A table that has fewer than the least gives none.
const ROWS: [f64; 2] = [300.0, 3000.0];
const LARGE_ROWS: [f64; 2] = [10_000.0, 20_000.0];

const MAX_COLUMNS: usize = 50;
const MAX_CLASSES: usize = 8;
const MIN_ROWS_A_CLASS: usize = 15;

/// Numbers with more distinct values than this are a quantity.
const FEW_VALUES: usize = 10;

/// The chances that a task is large if its table allows, that it keeps the table's target, that its target is generated,
/// and that a quantity or many classes are divided in two.
const LARGE: f64 = 0.15;
const SAME_TARGET: f64 = 0.3;
const GENERATED: f64 = 0.08;
const DIVIDED: f64 = 0.35;

/// So many draws may give no usable task before a table gives up.
const ATTEMPTS: usize = 10;

/// The task with this number among those that a table gives; `None` if it is too small or has no column to predict.
pub fn derived_task(task: &Task, seed: u64, number: usize) -> Option<Task> {
    let random = &mut stream(seed, "derived", number);
    let is_large = random.random_bool(LARGE) && task.n_rows() as f64 >= LARGE_ROWS[0];
    (0..ATTEMPTS).find_map(|_| draw(task, if is_large { LARGE_ROWS } else { ROWS }, random))
}

fn draw(task: &Task, [least, most]: [f64; 2], random: &mut Stream) -> Option<Task> {
    let mut features = task.features().to_vec();
    features.shuffle(random);
    let own = task.target_column()?;
    let keeps_target = random.random_bool(SAME_TARGET) || features.len() < 3;
    let mut target = if keeps_target { own } else { std::mem::replace(&mut features[0], own) };
    let n_kept = (random.random_range(0.6..1.2) * features.len() as f64).ceil() as usize;
    features.truncate(n_kept.min(MAX_COLUMNS));
    if random.random_bool(GENERATED) {
        target =
            generated(&task.retaining(|column| features.iter().take(6).any(|own| own == column))?, random)?;
    }
    let (target, kind) = as_target(&target, random)?;
    let mut rows = permutation(task.n_rows(), random);
    rows.retain(|&row| !target.is_missing(row));
    (rows.len() as f64 >= least).then_some(())?;
    rows.truncate((least * (most / least).powf(random.random())) as usize);
    let columns = features.iter().chain([&target]).map(|column| column.select(&rows)).collect();
    let preparation = Preparation { task: Some(kind), ..Preparation::default() };
    let derived = preparation.apply(Table::new(columns)).ok()?.task;
    let has_rows = || derived.class_counts().iter().all(|&count| count >= MIN_ROWS_A_CLASS);
    (kind == TaskKind::Regression || has_rows()).then_some(derived)
}

/// A column as a quantity, or as some of its classes. Rows of other classes have no value.
fn as_target(column: &Column, random: &mut Stream) -> Option<(Column, TaskKind)> {
    let is_divided = random.random_bool(DIVIDED);
    let classes = match &column.values {
        _ if !matches!(column.kind, ColumnKind::Number | ColumnKind::Category) => return None,
        Values::Categorical { .. } => column.clone(),
        Values::Numeric(values) => {
            let rising = sorted(values.iter().copied().filter(|value| !value.is_nan()));
            match (rising.chunk_by(|a, b| a == b).count() > FEW_VALUES, is_divided) {
                (true, false) => return Some((column.clone(), TaskKind::Regression)),
                (true, true) => {
                    let cut = quantile(&rising, random.random_range(0.5..0.95));
                    let side = |&value: &f64| {
                        (!value.is_nan()).then_some(if value > cut { "above" } else { "below" })
                    };
                    Column::categorical(&column.name, values.iter().map(side))
                }
                _ => Column::categorical(&column.name, (0..values.len()).map(|row| column.text(row))),
            }
        }
    };
    let Values::Categorical { codes, levels } = &classes.values else { return None };
    let sizes = counts(codes.iter().copied(), levels.len());
    let mut kept = permutation(levels.len(), random);
    kept.retain(|&level| sizes[level] >= MIN_ROWS_A_CLASS && 50 * sizes[level] >= codes.len());
    kept.truncate(if is_divided { usize::MAX } else { random.random_range(3..=MAX_CLASSES) });
    let class = |&code: &u32| {
        let place = kept.iter().position(|&level| level == code as usize)?;
        Some((if is_divided { place % 2 } else { place }).to_string())
    };
    Some((Column::categorical(&column.name, codes.iter().map(class)), TaskKind::Classification))
}

/// Two classes that one of the `paper` learners gives the rows, after it has fitted a few of them under random labels.
/// Some are then flipped.
fn generated(task: &Task, random: &mut Stream) -> Option<Column> {
    let x = task.matrix(Scale::default()).ok()?;
    let mut centres = permutation(task.n_rows(), random);
    centres.truncate(1 << random.random_range(3..8));
    let labels = Vec::from_iter(centres.iter().map(|_| random.random_range(0..2)));
    let learner = Portfolio::Paper.learners().choose(random)?;
    let predicted = learner.fit(&Training::new(x.select_rows(&centres), &labels, 2), 0).ok()?.predict(&x);
    let noise = random.random_range(0.0..0.2);
    let class = |&label: &u32| Some(if (label == 1) != random.random_bool(noise) { "yes" } else { "no" });
    Some(Column::categorical("generated", predicted.iter().map(class)))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::random::normal;
    use crate::numeric::Matrix;

    fn table(n_rows: usize) -> Task {
        let random = &mut stream(0, "test", 0);
        let x = Matrix::from_fn(n_rows, 6, |_, _| normal(random));
        Task::from_matrix(&x, &Vec::from_iter((0..n_rows as u32).map(|row| row % 12)))
    }

    #[test]
    fn derived_tasks_differ_in_target_kind_and_size_and_never_have_their_target_as_a_feature() {
        let source = table(4000);
        let tasks = Vec::from_iter((0..60).filter_map(|number| derived_task(&source, 0, number)));
        assert_eq!(tasks.len(), 60);
        for task in &tasks {
            assert!((300..=3000).contains(&task.n_rows()));
            assert!(task.features().iter().all(|column| Some(&*column.name) != task.target()));
        }
        let targets = BTreeSet::from_iter(tasks.iter().filter_map(Task::target));
        assert!(
            targets.len() > 5 && targets.contains("class") && targets.contains("generated"),
            "{targets:?}"
        );
        let outputs = BTreeSet::from_iter(tasks.iter().map(Task::n_outputs));
        assert!(outputs.contains(&1) && outputs.contains(&2) && (3..=8).contains(outputs.last().unwrap()));
        assert_eq!(derived_task(&source, 0, 7).as_ref(), Some(&tasks[7]));
    }

    #[test]
    fn a_small_table_gives_none() {
        assert!(derived_task(&table(299), 0, 0).is_none());
    }
}
