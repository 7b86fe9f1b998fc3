//! The search for groups and for a time, which make a score on random folds too good for the rows that will come.
//!
//! Names, values and pairs of rows suggest a column. It counts once a quick model clearly scores less on folds that
//! respect it. Series, such as shops over time, need no such proof.

mod baseline;
mod fall;
mod groups;
mod names;
mod pairs;
mod series;
#[cfg(test)]
mod tests;
mod times;

pub(crate) use baseline::recent_baseline;

use crate::base::random::derive;
use crate::base::runtime::Progress;
use crate::base::shell::quoted;
use crate::data::dependence::{Dependence, n_sets, share_seen_before};
use crate::data::table::Column;
use crate::data::{Task, groups_of};
use crate::measures::Measure;
use fall::clear_fall;
use times::{Sign, Time};

/// In fewer rows, no difference can be told from chance.
const MIN_ROWS: usize = 50;

/// This many columns of each kind are tried.
const TRIED: usize = 2;

/// An order keeps groups apart if those of at most this share of the latest rows occur in the earlier half.
const KEPT_APART: f64 = 0.05;

/// Copies get a blend of their own only if they are this share of the rows.
const MANY_COPIES: f64 = 0.1;

/// What was found beyond the groups and the order that the user gave.
#[derive(Debug, Clone, Default)]
pub(crate) struct Structure {
    /// How the rows depend on each other, with all that was given or found.
    pub dependence: Dependence,
    /// The columns that tell the groups, if groups were found.
    pub groups: Vec<String>,
    /// Whether that is one column which only labels the groups, and so says nothing of an unseen one.
    pub has_label: bool,
    /// The column of the time, if one was found.
    pub time: Option<String>,
    /// For each finding: the column, the evidence and the flags.
    pub warnings: Vec<String>,
}

impl Structure {
    /// Searches a task, unless its rows are said to be independent.
    pub(crate) fn find(task: &Task, measure: Measure, seed: u64) -> Self {
        let mut found = Self { dependence: task.dependence.clone(), ..Self::default() };
        if task.has_independent_rows || task.n_rows() < MIN_ROWS || task.features().is_empty() {
            return found;
        }
        let (seed, _stage) = (derive(seed, "structure", 0), Progress::start("checking", 1));
        let times = if task.times().is_some() { Vec::new() } else { times::candidates(task) };
        let mut groups = Vec::new();
        if task.groups().is_none() {
            groups = groups::candidates(task, seed);
            found.add_series(task, &times, &groups, seed);
        }
        groups.truncate(TRIED);
        found.add_groups(task, groups, measure, seed);
        if found.dependence.times.is_none() {
            found.add_time(task, times, measure, seed);
        }
        found
    }

    /// Whether groups or a time were found.
    pub(crate) fn is_found(&self) -> bool {
        !self.groups.is_empty() || self.time.is_some()
    }

    /// The task, with folds that respect what was found.
    pub(crate) fn applied<'a>(&self, task: &'a Task) -> std::borrow::Cow<'a, Task> {
        task.with_dependence(&self.dependence)
    }

    /// The columns that predict the label because rows depend on each other, and so are no leak.
    pub(crate) fn columns(&self) -> Vec<&str> {
        let series = self.dependence.series.iter().flat_map(|series| &series.columns);
        self.groups.iter().chain(&self.time).chain(series).map(String::as_str).collect()
    }

    fn add_series(&mut self, task: &Task, times: &[Time<'_>], groups: &[groups::Groups<'_>], seed: u64) {
        let is_likely =
            |column: &Column| groups.iter().any(|own| own.is_label && own.columns[0].name == column.name);
        if let Some(given) = task.times() {
            self.dependence.series = series::find(task, given, false, is_likely, seed);
            return;
        }
        let mut times = times.iter().filter(|time| time.sign != Sign::Counter).take(TRIED);
        let Some((time, series)) = times.find_map(|time| {
            Some((time, series::find(task, &time.ranks, time.sign == Sign::Unit, is_likely, seed)?))
        }) else {
            return;
        };
        let name = &time.column.name;
        self.warnings.push(format!(
            "The {} groups of {} recur through '{name}', so the estimate is for later rows of the same groups, as \
             with --order-by {}. {INDEPENDENT}",
            n_sets(&series.ids),
            listed(&series.columns),
            quoted(name)
        ));
        (self.dependence.times, self.dependence.series) = (Some(time.ranks.clone()), Some(series));
        self.time = Some(name.clone());
    }

    fn add_groups(&mut self, task: &Task, candidates: Vec<groups::Groups<'_>>, measure: Measure, seed: u64) {
        if self.dependence.series.is_some() {
            return;
        }
        for groups::Groups { columns, ids, is_label } in candidates {
            if task.times().is_some_and(|times| share_seen_before(&ids, times) <= KEPT_APART) {
                continue;
            }
            let (n_groups, names) =
                (n_sets(&ids), Vec::from_iter(columns.iter().map(|own| own.name.clone())));
            let dependence = Dependence { groups: Some(ids), ..self.dependence.clone() };
            let Some([known, unseen]) = clear_fall(task, &self.dependence, &dependence, measure, seed) else {
                continue;
            };
            let (subject, flag) = match &names[..] {
                [name] => (format!("Column '{name}' looks"), format!("--group-by {}", quoted(name))),
                _ => (
                    format!("Columns {} repeat together", listed(&names)),
                    "--group-by and their id".to_owned(),
                ),
            };
            self.warnings.push(format!(
                "{subject} like {n_groups} groups of rows: a quick model scores {known} on groups that it knows, but \
                 {unseen} on others. So the estimate is for unseen groups, as with {flag}. {INDEPENDENT}"
            ));
            (self.dependence, self.groups, self.has_label) = (dependence, names, is_label);
            return;
        }
    }

    fn add_time(&mut self, task: &Task, candidates: Vec<Time<'_>>, measure: Measure, seed: u64) {
        // The order of a file's rows may be that of its groups.
        let has_groups = self.dependence.groups.is_some();
        let is_tried =
            |time: &Time<'_>| time.sign < Sign::Unit || (time.sign == Sign::Counter && !has_groups);
        for Time { column: Column { name, .. }, ranks, .. } in
            candidates.into_iter().filter(is_tried).take(TRIED)
        {
            let dependence = Dependence { times: Some(ranks), ..self.dependence.clone() };
            let Some([shuffled, later]) = clear_fall(task, &self.dependence, &dependence, measure, seed)
            else {
                continue;
            };
            self.warnings.push(format!(
                "Column '{name}' looks like a time: a quick model scores {shuffled} on shuffled folds, but {later} on \
                 rows that are later than those it learned from. So the estimate is for later rows, as with \
                 --order-by {}. {INDEPENDENT}",
                quoted(name)
            ));
            (self.dependence, self.time) = (dependence, Some(name.clone()));
            return;
        }
    }
}

/// Whether many rows have copies, and a quick model scores clearly more on folds that part those.
pub(crate) fn repeats_are_easier(task: &Task, measure: Measure, seed: u64) -> bool {
    let are_many = |copies: &&Vec<u32>| (n_sets(copies) as f64) < (1.0 - MANY_COPIES) * copies.len() as f64;
    let Some(copies) = task.dependence.copies.as_ref().filter(are_many) else { return false };
    let as_groups = Dependence { groups: Some(copies.clone()), ..Dependence::default() };
    !task.dependence.is_given()
        && task.n_rows() >= MIN_ROWS
        && !task.features().is_empty()
        && clear_fall(task, &Dependence::default(), &as_groups, measure, derive(seed, "copies", 0)).is_some()
}

/// In a sample of a far larger table: the columns that may tell groups which are too small to repeat in it. They are
/// the `identifiers` that were dropped, and features that hold mostly distinct categories or ids.
pub(crate) fn possible_ids(sample: &Task, identifiers: &[String]) -> Vec<String> {
    let may_be = |column: &&Column| {
        let is_id = !column.is_numeric() || (names::is_source(&column.name) && groups::is_whole(column));
        is_id && 2 * n_distinct(column) > column.n_rows() - column.n_missing()
    };
    let names = sample.features().iter().filter(may_be).map(|column| &column.name).chain(identifiers);
    names.filter(|_| !sample.has_independent_rows && sample.groups().is_none()).cloned().collect()
}

const INDEPENDENT: &str = "If new rows will be like these, pass --independent-rows.";

fn listed(names: &[String]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("'{name}'"))).join(" and ")
}

/// The features, and the columns that were read but are none.
fn all_columns(task: &Task) -> impl Iterator<Item = &Column> {
    task.features().iter().chain(&task.spare)
}

fn n_distinct(column: &Column) -> usize {
    n_sets(&groups_of(column)) - column.n_missing()
}
