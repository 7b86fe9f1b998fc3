//! The columns that may tell which rows come from one source, such as a patient.

use rayon::prelude::*;

use super::pairs::{Pairs, agreement, distance, mean_over, some};
use super::{all_columns, n_distinct, names};
use crate::base::random::{permutation, stream};
use crate::data::dependence::{joined, n_sets};
use crate::data::table::{Column, Values};
use crate::data::{Task, groups_of};
use crate::numeric::statistics::{extremes, mean};

/// Groups are sought on a sample of this many cells. A column that is named like a source gets the second number.
const CELLS: usize = 400_000;
const ROWS_IF_NAMED: usize = 100_000;

/// Under the name of a source, groups are at least so many, and none has more than this share of the rows.
const NAMED: (usize, f64) = (8, 0.3);

/// The fewest groups, and the greatest share of one, under any other name.
const UNNAMED: (usize, f64) = (20, 0.1);

/// Without such a name, at least this share of the rows has a value that another row has too.
const MIN_REPEATED: f64 = 0.6;

/// Without such a name, the rows of a group disagree on the label by this share less than others do.
const STRONG_AGREEMENT: f64 = 0.3;

/// Equal numbers whose rows agree by this share more than those of the next number do are labels, and no quantity.
const DECISIVE_AGREEMENT: f64 = 0.85;

/// Other columns mark a group if they are on average this much nearer within it.
const MARKED: f64 = 0.25;

/// Like things, such as variants of one car, share measurements too. So numbers that may be a quantity need more: the
/// shares by which labels and other columns are nearer within their groups must sum to this.
const MARKED_QUANTITY: f64 = 1.35;

/// This many columns are looked into for marks, and the second number for companions.
const MAX_CANDIDATES: usize = 8;
const MAX_SEEDS: usize = 3;

/// A way to divide the rows into groups.
pub(super) struct Groups<'a> {
    /// The columns whose cells are the same within a group: one, unless the identifier was dropped.
    pub columns: Vec<&'a Column>,
    /// Each row's group.
    pub ids: Vec<u32>,
    /// Whether the column only labels the groups, and so says nothing of an unseen one.
    pub is_label: bool,
}

/// The likeliest groups first. Rows of a group have their label in common too, and either the column's name, the order
/// of the rows or the other columns say that they are of one source.
pub(super) fn candidates(task: &Task, seed: u64) -> Vec<Groups<'_>> {
    let is_time = |column @ Column { name, .. }: &Column| {
        column.is_date()
            || (!names::is_source(name) && (names::is_moment(name) || names::has_unit_of_time(name)))
    };
    let columns = Vec::from_iter(all_columns(task).filter(|column| !is_time(column)));
    let mut rows = permutation(task.n_rows(), &mut stream(seed, "groups", 0));
    if let Some(copies) = &task.dependence.copies {
        let mut is_seen = vec![false; copies.len()];
        rows.retain(|&row| !std::mem::replace(&mut is_seen[copies[row] as usize], true));
    }
    let sample = |size: usize| &rows[..size.min(rows.len())];
    let usual = sample((CELLS / columns.len().max(1)).max(500));
    let paired: Vec<(&Column, Pairs)> = (columns.into_par_iter())
        .filter_map(|column| {
            let rows = if names::is_source(&column.name) { sample(ROWS_IF_NAMED) } else { usual };
            Some((column, Pairs::of(column, rows).filter(|pairs| are_many(pairs, NAMED))?))
        })
        .collect();
    // In a sample, a value seldom meets its repeats.
    let min_repeated = MIN_REPEATED * usual.len() as f64 / rows.len() as f64;

    let judge = |(column, pairs): &(&Column, Pairs)| {
        let is_named = names::is_source(&column.name) && is_whole(column);
        // A column with about one value for each class restates the label, which is a leak.
        let are_groups = are_many(pairs, UNNAMED) && pairs.n_groups >= 2 * task.strata().count();
        (is_named || (are_groups && pairs.repeated >= min_repeated)).then_some(())?;
        let is_evident = is_named || is_in_runs(column);
        let agreement = agreement(task, &pairs.within, pairs.control(column.is_numeric() && !is_evident))?;
        (is_named || agreement >= STRONG_AGREEMENT).then_some((is_named, is_evident, agreement))
    };
    let mut found = Vec::from_iter(paired.iter().filter_map(|own| Some((judge(own)?, own))));
    found.sort_by(|(a, _), (b, _)| (b.0, b.1).cmp(&(a.0, a.1)).then(b.2.total_cmp(&a.2)));
    found.truncate(MAX_CANDIDATES);
    found.retain(|&((_, is_evident, agreement), (column, pairs))| {
        let least =
            if column.is_numeric() && !fills_its_span(column) { MARKED_QUANTITY - agreement } else { MARKED };
        is_evident
            || (column.is_numeric() && agreement >= DECISIVE_AGREEMENT)
            || nearness(task, column, pairs) >= least
    });
    let single = found.into_iter().map(|((_, is_evident, _), &(column, _))| Groups {
        columns: vec![column],
        ids: groups_of(column),
        is_label: is_evident || !column.is_numeric() || fills_its_span(column),
    });
    let mut groups = Vec::from_iter(single);
    if !groups.iter().any(|groups| groups.is_label) {
        groups.splice(..0, of_companions(task, &paired, usual, min_repeated));
    }
    groups
}

fn are_many(pairs: &Pairs, (min_groups, max_share): (usize, f64)) -> bool {
    pairs.n_groups >= min_groups && pairs.largest <= max_share
}

/// Whether it holds categories or whole numbers.
pub(super) fn is_whole(column: &Column) -> bool {
    column.cells().all(|cell| cell.is_nan() || cell.fract() == 0.0)
}

/// Whether it has nearly each whole number between its extremes, as a numbering does.
fn fills_its_span(column: &Column) -> bool {
    let (least, greatest) = extremes(column.cells());
    is_whole(column) && n_distinct(column) as f64 > 0.95 * (greatest - least)
}

/// Whether the rows of each value stand together, as they do in a file of one record after another. Numbers must also
/// count up one by one, since a table may have been sorted by a quantity.
fn is_in_runs(column: &Column) -> bool {
    let n_rows = column.n_rows();
    let steps = (1..n_rows).map(|row| distance(column, row - 1, row)).filter(|&step| step != 0.0);
    let steps = Vec::from_iter(steps.take(n_rows / 2 + 1));
    steps.len() <= n_rows / 2
        && mean(&steps) < 1.2
        && is_whole(column)
        && steps.len() <= 2 * n_distinct(column)
}

/// The share by which the other columns are nearer within the column's groups than between them.
fn nearness(task: &Task, column: &Column, pairs: &Pairs) -> f64 {
    let sides = [some(&pairs.within), some(pairs.control(column.is_numeric()))];
    let nearness = |other: &Column| {
        let [within, otherwise] =
            sides.each_ref().map(|pairs| mean_over(pairs, |a, b| distance(other, a, b)));
        Some(1.0 - within / otherwise).filter(|nearness| nearness.is_finite())
    };
    mean(&Vec::from_iter(
        task.features().iter().filter(|other| other.name != column.name).filter_map(nearness),
    ))
}

/// Groups that no one column tells apart, but several together do, as a patient's age, height and weight do at each
/// visit. Where one of them is the same in two rows, the others are so far more often than where it is nearly the same.
fn of_companions<'a>(
    task: &Task,
    paired: &[(&'a Column, Pairs)],
    rows: &[usize],
    min_repeated: f64,
) -> Option<Groups<'a>> {
    const MAX_COLUMNS: usize = 200;
    let mut finest = Vec::from_iter(paired.iter().filter(|(_, pairs)| pairs.repeated >= min_repeated));
    finest.sort_by_key(|(_, pairs)| std::cmp::Reverse(pairs.n_groups));
    finest.truncate(MAX_COLUMNS);
    finest.iter().take(MAX_SEEDS).find_map(|&&(seed, ref pairs)| {
        let sides = [some(&pairs.within), some(pairs.control(seed.is_numeric()))];
        let is_companion = |other: &&Column| {
            let [within, otherwise] = sides
                .each_ref()
                .map(|pairs| mean_over(pairs, |a, b| f64::from(distance(other, a, b) == 0.0)));
            within > 2.0 * otherwise + 0.03
        };
        let others = finest.iter().map(|(other, _)| *other).filter(|other| other.name != seed.name);
        let columns = Vec::from_iter([seed].into_iter().chain(others.filter(is_companion)));
        (columns.len() > 1).then_some(())?;
        let ids = columns.iter().map(|column| groups_of(column)).reduce(|a, b| joined(&a, &b))?;
        (2 * n_sets(&ids) > 3 * n_distinct(seed)).then_some(())?;
        let codes = Values::Categorical { codes: ids.clone(), levels: Vec::new() };
        let own = Pairs::of(&Column::new("", codes), rows)?;
        let parted = Vec::from_iter(pairs.within.iter().copied().filter(|&[a, b]| ids[a] != ids[b]));
        (are_many(&own, UNNAMED)
            && own.repeated >= min_repeated
            && agreement(task, &own.within, &parted)? >= DECISIVE_AGREEMENT)
            .then_some(Groups { columns, ids, is_label: false })
    })
}
