//! The columns that look like a time, or like a group.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::base::random::{permutation, stream};
use crate::data::table::{Column, Values};
use crate::data::{Task, groups_of, is_id_like, words_of};
use crate::numeric::statistics::{extremes, mean};

/// A name with one of these words is that of a point in time, whatever the order of the rows.
const MOMENTS: [&str; 6] = ["date", "datetime", "timestamp", "epoch", "unixtime", "dt"];

/// A name with one of these may as well be that of a duration or of a place in a cycle.
const UNITS: [&str; 12] =
    ["time", "year", "quarter", "month", "week", "day", "hour", "minute", "period", "step", "t", "ts"];

/// A column rises with the rows if at most this share of its steps go the other way.
const STEPS_BACK: f64 = 0.02;

/// A column of fewer distinct values is no clock, and no group.
const MIN_TIMES: usize = 3;
const MIN_GROUPS: usize = 8;

/// Groups are sought on a sample of this many cells.
const CELLS: usize = 400_000;

/// Labels must agree within groups by this many standard errors more than otherwise, and by at least the second figure.
const AGREEMENT_ERRORS: f64 = 3.5;
const MIN_AGREEMENT: f64 = 0.03;

/// Other columns mark a group if they are on average this much nearer within it, or one is all but constant in it.
const MARKED_ON_AVERAGE: f64 = 0.25;
const MARKED_BY_ONE: f64 = 0.95;

/// A name with one of these words, or that of an identifier, is that of a source of rows.
const SOURCES: [&str; 20] = [
    "patient",
    "subject",
    "participant",
    "respondent",
    "person",
    "student",
    "speaker",
    "player",
    "animal",
    "user",
    "customer",
    "client",
    "account",
    "household",
    "device",
    "session",
    "hospital",
    "site",
    "store",
    "group",
];

/// Under any other name, groups must be this many, and none may have more than this share of the rows.
const MIN_UNNAMED_GROUPS: usize = 20;
const MAX_UNNAMED_SHARE: f64 = 0.1;

/// This many columns are looked into for marks.
const MAX_CANDIDATES: usize = 8;

fn all_columns(task: &Task) -> impl Iterator<Item = &Column> {
    task.features().iter().chain(&task.hints.spare)
}

/// The columns that may tell when a row arose, the likeliest first: dates, then columns that are named so, then others
/// that rise with the rows; and of each kind, the finest.
pub(super) fn times(task: &Task) -> Vec<(&Column, &[f64])> {
    let likeness = |column: &Column, values: &[f64]| {
        let words = words_of(&column.name);
        let is_named = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
        let runs_one_way = |steps_back: f64| {
            let most_back = (steps_back * values.len() as f64) as usize;
            let is_rare = |back: &fn(&f64, &f64) -> bool| {
                values.windows(2).filter(|pair| back(&pair[0], &pair[1])).nth(most_back).is_none()
            };
            [f64::gt, f64::lt].iter().any(is_rare)
        };
        let is_year =
            is_named(&["year"]) && matches!(extremes(values.iter().copied()), (1800.0.., ..=2200.0));
        // A duration or a place in a cycle has few values, or is not whole.
        let counts_on =
            || values.iter().all(|value| value.fract() == 0.0) && 2 * n_distinct(column) > values.len();
        if task.hints.dates.contains(&column.name) {
            Some(0)
        } else if is_named(&MOMENTS) || is_year || (is_named(&UNITS) && (runs_one_way(0.0) || counts_on())) {
            Some(1)
        } else {
            (runs_one_way(STEPS_BACK) && 2 * n_distinct(column) > values.len() && !is_sorted_by_class(task))
                .then_some(2)
        }
    };
    let mut found = Vec::new();
    for column in all_columns(task) {
        if let Values::Numeric(values) = &column.values
            && let Some(likeness) = likeness(column, values)
            && column.n_missing() == 0
            && n_distinct(column) >= MIN_TIMES
        {
            found.push(((likeness, Reverse(n_distinct(column))), column, &values[..]));
        }
    }
    found.sort_by_key(|found| found.0);
    found.into_iter().map(|(_, column, values)| (column, values)).collect()
}

fn n_distinct(column: &Column) -> usize {
    crate::data::dependence::n_sets(&groups_of(column))
}

/// Whether someone has put the rows in order of class, so that their order is not that of time.
fn is_sorted_by_class(task: &Task) -> bool {
    task.labels().chunk_by(|a, b| a == b).count() <= 4 * task.n_classes()
}

/// The columns that may name groups, the likeliest first. Rows that share a value have their label in common too, and
/// either the name, the order of the rows or the other columns say that they are of one source.
pub(super) fn groups(task: &Task, seed: u64) -> Vec<&Column> {
    let may_group = |column: &&Column| match &column.values {
        Values::Numeric(values) => values.iter().all(|value| value.is_nan() || value.fract() == 0.0),
        Values::Categorical { levels, .. } => levels.len() >= MIN_GROUPS,
    };
    let columns = Vec::from_iter(all_columns(task).filter(may_group));
    let mut rows = permutation(task.n_rows(), &mut stream(seed, "groups", 0));
    rows.truncate((CELLS / columns.len().max(1)).max(500));
    let judge = |column: &&Column| {
        let pairs = Pairs::of(column, &rows)?;
        let is_named = is_id_like(&column.name)
            || words_of(&column.name).iter().any(|word| SOURCES.contains(&word.as_str()));
        let are_many = pairs.n_groups >= MIN_UNNAMED_GROUPS
            && pairs.largest as f64 <= MAX_UNNAMED_SHARE * rows.len() as f64;
        let is_evident = (is_named || are_many).then(|| is_named || is_in_runs(column))?;
        let differ = |a: usize, b: usize| f64::from(task.labels()[a] != task.labels()[b]);
        // Equal quantities go with equal labels, but so do nearly equal ones.
        let otherwise = if column.is_numeric() && !is_evident { &pairs.adjacent } else { &pairs.apart };
        let [within, otherwise] = [&pairs.within, otherwise].map(|pairs| mean_over(pairs, differ));
        let error = (2.0 * otherwise * (1.0 - otherwise).max(0.1) / pairs.within.len() as f64).sqrt();
        let agrees = otherwise - within > (AGREEMENT_ERRORS * error).max(MIN_AGREEMENT * otherwise);
        agrees.then_some((1.0 - within / otherwise, is_evident, pairs))
    };
    let judged: Vec<_> = columns.par_iter().map(judge).collect();
    let mut found = Vec::from_iter(
        judged.into_iter().zip(columns).filter_map(|(judged, column)| Some((judged?, column))),
    );
    found.sort_by(|(a, _), (b, _)| b.1.cmp(&a.1).then(b.0.total_cmp(&a.0)));
    found.truncate(MAX_CANDIDATES);
    found.retain(|((_, is_evident, pairs), column)| *is_evident || is_marked(task, column, pairs));
    found.into_iter().map(|(_, column)| column).collect()
}

/// Whether the rows of each value stand together, as they do in a file of one record after another. Numbers must also
/// count up one by one, since a table may have been sorted by a quantity.
fn is_in_runs(column: &Column) -> bool {
    let n_rows = column.n_rows();
    let steps = (1..n_rows).map(|row| distance(column, row - 1, row)).filter(|&step| step != 0.0);
    let steps = Vec::from_iter(steps.take(n_rows / 2 + 1));
    steps.len() <= n_rows / 2 && mean(&steps) < 1.2 && steps.len() <= 2 * n_distinct(column)
}

fn is_marked(task: &Task, column: &Column, pairs: &Pairs) -> bool {
    const MAX_PAIRS: usize = 500;
    let nearness = |other: &Column| {
        let step = pairs.within.len().div_ceil(MAX_PAIRS);
        let of = |pairs: &[[usize; 2]]| {
            mean_over(&Vec::from_iter(pairs.iter().copied().step_by(step)), |a, b| distance(other, a, b))
        };
        Some(1.0 - of(&pairs.within) / of(if column.is_numeric() { &pairs.adjacent } else { &pairs.apart }))
            .filter(|nearness| nearness.is_finite())
    };
    let nearnesses =
        Vec::from_iter(task.features().iter().filter(|other| other.name != column.name).filter_map(nearness));
    mean(&nearnesses) >= MARKED_ON_AVERAGE || nearnesses.iter().any(|&nearness| nearness >= MARKED_BY_ONE)
}

/// NaN if either number is missing.
fn distance(column: &Column, a: usize, b: usize) -> f64 {
    match &column.values {
        Values::Numeric(values) => (values[a] - values[b]).abs(),
        Values::Categorical { codes, .. } => f64::from(codes[a] != codes[b]),
    }
}

fn mean_over(pairs: &[[usize; 2]], distance: impl Fn(usize, usize) -> f64) -> f64 {
    mean(&Vec::from_iter(pairs.iter().map(|&[a, b]| distance(a, b)).filter(|distance| !distance.is_nan())))
}

/// Pairs of rows: with one value of a column, with neighbouring values, and at random.
struct Pairs {
    n_groups: usize,
    /// The rows of the most frequent value.
    largest: usize,
    within: Vec<[usize; 2]>,
    adjacent: Vec<[usize; 2]>,
    apart: Vec<[usize; 2]>,
}

impl Pairs {
    /// `None` unless these rows, which are in random order, have many values, of which none has many of them.
    fn of(column: &Column, rows: &[usize]) -> Option<Self> {
        const MAX_SHARE: f64 = 0.3;
        let mut present = Vec::from_iter(rows.iter().copied().filter(|&row| !column.is_missing(row)));
        let shuffled = present.clone();
        match &column.values {
            Values::Numeric(values) => {
                let (least, greatest) = extremes(rows.iter().map(|&row| values[row]));
                (greatest - least + 1.0 >= MIN_GROUPS as f64).then_some(())?;
                present.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            }
            Values::Categorical { codes, .. } => present.sort_by_key(|&row| codes[row]),
        }
        let groups = Vec::from_iter(present.chunk_by(|&a, &b| distance(column, a, b) == 0.0));
        let largest = groups.iter().map(|group| group.len()).max()?;
        (groups.len() >= MIN_GROUPS && largest as f64 <= MAX_SHARE * rows.len() as f64).then_some(())?;
        let mut pairs = Self {
            n_groups: groups.len(),
            largest,
            within: Vec::new(),
            adjacent: Vec::new(),
            apart: Vec::new(),
        };
        for (index, group) in groups.iter().enumerate() {
            let next = groups[if index + 1 < groups.len() { index + 1 } else { index - 1 }];
            for (place, pair) in group.windows(2).enumerate() {
                pairs.within.push([pair[0], pair[1]]);
                pairs.adjacent.push([pair[0], next[place % next.len()]]);
                pairs.apart.push([pair[0], shuffled[pairs.apart.len()]]);
            }
        }
        (!pairs.within.is_empty()).then_some(pairs)
    }
}
