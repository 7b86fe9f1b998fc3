//! Rows that depend on each other, and the folds that respect that.

use std::cmp::Reverse;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::given_folds::GivenFolds;
use super::strata::{Split, stratified_folds};
use super::table::renumber;
use crate::base::random::stream;
use crate::numeric::statistics::counts;

/// Rows in time order are cut into this many stretches, whose errors are taken to be independent.
const STRETCHES: usize = 40;

/// Single rows keep the folds that they were dealt if there are at least this many for each fold.
const SINGLES_A_FOLD: usize = 10;

/// How rows depend on each other. Each list has a number for each row, and the numbers have no gaps.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dependence {
    /// Rows of one group share a number.
    pub groups: Option<Vec<u32>>,
    /// Copies of one row share a number.
    pub copies: Option<Vec<u32>>,
    /// Later rows have greater numbers.
    pub times: Option<Vec<u32>>,
    /// Only rows in an order have series.
    pub series: Option<Series>,
    /// The user's own folds, which take the place of those that the rest would give.
    pub folds: Option<GivenFolds>,
}

/// Groups that recur through time, such as shops. New rows are later rows of the same ones, so folds do not part them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Series {
    /// The column that names them, or the two that do so together.
    pub columns: Vec<String>,
    /// Rows of one series share a number.
    pub ids: Vec<u32>,
}

impl Dependence {
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let sets = |ids: &Vec<u32>| renumber(rows.iter().map(|&row| ids[row]), ids.len()).0;
        Self {
            groups: self.groups.as_ref().map(sets),
            folds: self.folds.as_ref().map(|folds| folds.select(rows)),
            copies: self.copies.as_ref().map(sets).filter(|copies| n_sets(copies) < rows.len()),
            times: (self.times.as_ref()).map(|times| ranks(rows.iter().map(|&row| f64::from(times[row])))),
            series: (self.series.as_ref())
                .map(|own| Series { columns: own.columns.clone(), ids: sets(&own.ids) }),
        }
    }

    /// Whether there are groups, an order or the user's own folds.
    pub(crate) fn is_given(&self) -> bool {
        self.groups.is_some() || self.times.is_some() || self.folds.is_some()
    }

    /// Whether the folds leave some rows out of most fits, as those of an order do with the latest.
    pub(crate) fn leaves_rows_out(&self) -> bool {
        self.folds.as_ref().map_or(self.times.is_some(), |folds| !folds.is_partition())
    }

    /// For each of these many rows, a number below that count. Rows with different numbers are taken to be independent.
    pub(crate) fn clusters(&self, n_rows: usize) -> Vec<u32> {
        match (&self.groups, &self.times, &self.copies) {
            (Some(ids), ..) | (None, None, Some(ids)) => ids.clone(),
            (None, Some(times), _) => {
                let stretch = |before: usize| (before * STRETCHES.min(n_rows) / n_rows) as u32;
                rows_before(times).into_iter().map(stretch).collect()
            }
            (None, None, None) => (0..n_rows as u32).collect(),
        }
    }

    /// The split of one fold in one repeat. With few groups or few distinct times, either side may be empty.
    ///
    /// Folds are stratified, and hold whole groups and all copies of a row. With an order, they are stretches of the
    /// later half, the latest first, and each is predicted from all rows before it. With both, each fold has the later
    /// rows of some groups, and is predicted from the earlier rows of the others.
    pub(crate) fn split(&self, labels: &[u32], n_folds: usize, seed: u64, index: usize) -> Split {
        let (fold, repeat) = (index % n_folds, index / n_folds);
        if let Some(given) = &self.folds {
            return given.split(fold);
        }
        let dealt = |sets: Option<&Vec<u32>>| {
            let n_classes = n_sets(labels);
            let mut folds = stratified_folds(labels, n_classes, n_folds, seed, repeat);
            if let Some(sets) = sets {
                keep_together(&mut folds, sets, labels, n_folds, &mut stream(seed, "groups", repeat));
            }
            Split::holding_out(fold, &folds)
        };
        let mut split = match (&self.groups, &self.times) {
            (groups, None) => dealt(groups.as_ref().or(self.copies.as_ref())),
            (None, Some(times)) => {
                let folds = stretches(times, n_folds);
                let rows = |wanted: &dyn Fn(usize) -> bool| {
                    (0..labels.len()).filter(|&row| wanted(folds[row])).collect()
                };
                Split { train: rows(&|own| own > fold), test: rows(&|own| own == fold) }
            }
            (Some(groups), Some(times)) => {
                let (mut split, halves) = (dealt(Some(groups)), stretches(times, 1));
                split.train.retain(|&row| halves[row] == 1);
                split.test.retain(|&row| halves[row] == 0);
                split
            }
        };
        if let Some(copies) = self.copies.as_ref().filter(|_| self.is_given()) {
            let tested = counts(split.test.iter().map(|&row| copies[row]), labels.len());
            split.train.retain(|&row| tested[copies[row] as usize] == 0);
        }
        split
    }

    /// The rows that one of several bags learns from, and those by which it stops. Groups and the user's folds are held
    /// out whole, and rows in an order by stretches from all over the period.
    pub(crate) fn bag(&self, labels: &[u32], n_parts: usize, seed: u64, index: usize) -> Split {
        if let Some(given) = self.folds.as_ref().filter(|given| given.is_partition()) {
            return given.split(index % given.len());
        }
        let groups = (self.groups.is_some() || self.times.is_some()).then(|| self.clusters(labels.len()));
        Self { groups, copies: self.copies.clone(), ..Self::default() }.split(labels, n_parts, seed, index)
    }

    /// About a tenth of the rows, on which a learner can be validated while it learns from all the others.
    ///
    /// With an order they are stretches from within the period, since the newest rows matter most to learn from. Where
    /// times are too few for that, there are none.
    pub(crate) fn hold_out_tenth(&self, labels: &[u32], seed: u64) -> Split {
        if let Some(given) = &self.folds {
            // One of the user's folds serves, unless that would cost too many rows or the latest ones.
            let is_small = |split: &Split| split.is_usable() && 2 * split.test.len() <= split.train.len();
            let small = (0..given.len())
                .map(|fold| given.split(fold))
                .find(is_small)
                .filter(|_| given.is_partition());
            return small
                .unwrap_or_else(|| Self { folds: None, ..self.clone() }.hold_out_tenth(labels, seed));
        }
        if self.groups.is_some() || self.times.is_none() {
            return Self { times: None, ..self.clone() }.split(labels, 10, seed, 0);
        }
        let stretches = self.clusters(labels.len());
        let sizes = counts(stretches.iter().copied(), n_sets(&stretches));
        let is_held_out = |stretch: usize| {
            stretch % 10 == 4 && stretch + 1 < sizes.len() && 10 * sizes[stretch] <= labels.len()
        };
        let (test, train) = (0..labels.len()).partition(|&row| is_held_out(stretches[row] as usize));
        Split { train, test }
    }
}

/// A number for each distinct pair of numbers.
pub(crate) fn joined(first: &[u32], second: &[u32]) -> Vec<u32> {
    let mut pairs = indexmap::IndexSet::new();
    first.iter().zip(second).map(|pair| pairs.insert_full(pair).0 as u32).collect()
}

/// The share of the latest tenth of the rows whose set has a row in the earlier half.
pub(crate) fn share_seen_before(ids: &[u32], times: &[u32]) -> f64 {
    const TENTHS: usize = 5;
    let stretches = stretches(times, TENTHS);
    let of =
        |wanted: usize| ids.iter().zip(&stretches).filter(move |(_, own)| **own == wanted).map(|(&id, _)| id);
    let earlier = counts(of(TENTHS), n_sets(ids));
    of(0).filter(|&id| earlier[id as usize] > 0).count() as f64 / of(0).count() as f64
}

/// The number of distinct numbers in a list without gaps.
pub(crate) fn n_sets(ids: &[u32]) -> usize {
    ids.iter().max().map_or(0, |&top| top as usize + 1)
}

/// The rows of each set.
pub(super) fn members(ids: &[u32]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); n_sets(ids)];
    ids.iter().enumerate().for_each(|(row, &id)| members[id as usize].push(row));
    members
}

/// For each value, how many distinct ones are less.
pub(crate) fn ranks(values: impl Iterator<Item = f64> + Clone) -> Vec<u32> {
    let mut levels = crate::numeric::statistics::sorted(values.clone());
    levels.dedup();
    values.map(|value| levels.partition_point(|&level| level < value) as u32).collect()
}

/// For each row, how many rows are strictly earlier.
fn rows_before(times: &[u32]) -> Vec<usize> {
    let (mut before, mut total) = (counts(times.iter().copied(), n_sets(times)), 0);
    before.iter_mut().for_each(|count| total += std::mem::replace(count, total));
    times.iter().map(|&time| before[time as usize]).collect()
}

/// Each row's stretch of the later half, from 0 for the latest; `n_stretches` for the earlier half. Rows of one time go
/// by their middle. The first time is always in the earlier half, and the last in the later.
fn stretches(times: &[u32], n_stretches: usize) -> Vec<usize> {
    let (n_rows, sizes) = (times.len(), counts(times.iter().copied(), n_sets(times)));
    let stretch = |(&time, before): (&u32, usize)| match time as usize {
        0 => n_stretches,
        time if time + 1 == sizes.len() => 0,
        time => ((2 * (n_rows - before) - sizes[time]) * n_stretches / n_rows).min(n_stretches),
    };
    times.iter().zip(rows_before(times)).map(stretch).collect()
}

/// Moves each set of rows, the larger ones first, to the fold that most lacks its classes.
fn keep_together(
    folds: &mut [u32],
    sets: &[u32],
    labels: &[u32],
    n_folds: usize,
    random: &mut crate::base::random::Stream,
) {
    let (totals, mut sets) = (counts(labels.iter().copied(), n_sets(labels)), members(sets));
    // Stretches of time have gaps where many rows share a time.
    sets.retain(|rows| !rows.is_empty());
    // For each fold, its share of each class, and its rows.
    let mut filled = vec![(vec![0.0; totals.len()], 0); n_folds];
    let add = |(shares, size): &mut (Vec<f64>, usize), row: usize| {
        shares[labels[row] as usize] += 1.0 / totals[labels[row] as usize] as f64;
        *size += 1;
    };
    if sets.iter().filter(|rows| rows.len() == 1).count() >= SINGLES_A_FOLD * n_folds {
        for single in sets.extract_if(.., |rows| rows.len() == 1) {
            add(&mut filled[folds[single[0]] as usize], single[0]);
        }
    }
    sets.shuffle(random);
    sets.sort_by_key(|rows| Reverse(rows.len().ilog2()));
    for rows in sets {
        let crowding = |fold: usize| {
            let (shares, size) = &filled[fold];
            (rows.iter().map(|&row| shares[labels[row] as usize]).sum::<f64>(), *size)
        };
        let crowdings: Vec<_> = (0..n_folds).map(crowding).collect();
        let fold =
            (1..n_folds).fold(0, |best, fold| if crowdings[fold] < crowdings[best] { fold } else { best });
        for row in rows {
            add(&mut filled[fold], row);
            folds[row] = fold as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::RngExt;

    use super::*;

    #[test]
    fn no_group_copy_or_later_row_is_learned_from_in_any_combination() {
        for case in 0..64 {
            let mut random = stream(case, "test", 0);
            let mut ids = |wanted: bool, n: u32| {
                wanted.then(|| {
                    ranks(Vec::from_iter((0..200).map(|_| random.random_range(0..n).into())).into_iter())
                })
            };
            let labels = ids(true, 3).unwrap();
            let dependence = Dependence {
                folds: None,
                groups: ids(case & 1 != 0, 30),
                copies: ids(case & 2 != 0, 900),
                times: ids(case & 4 != 0, 50),
                series: None,
            };
            let mut tested = Vec::new();
            for fold in 0..5 {
                let Split { train, test } = dependence.split(&labels, 5, case, fold);
                let of = |ids: &[u32], rows: &[usize]| BTreeSet::from_iter(rows.iter().map(|&row| ids[row]));
                for ids in [&dependence.groups, &dependence.copies].into_iter().flatten() {
                    assert!(of(ids, &train).is_disjoint(&of(ids, &test)), "{case}");
                }
                if let Some(times) = &dependence.times {
                    assert!(of(times, &train).last() < of(times, &test).first(), "{case}");
                }
                assert!(train.len() > 50 && test.len() > 5, "{case}: {} and {}", train.len(), test.len());
                tested.extend(test);
            }
            assert_eq!(BTreeSet::from_iter(&tested).len(), tested.len());
            let due = if dependence.times.is_some() { 90..=110 } else { 200..=200 };
            assert!(due.contains(&tested.len()), "{case}: {}", tested.len());
        }
    }

    #[test]
    fn groups_of_one_class_are_spread_evenly() {
        let groups = Vec::from_iter((0..200).map(|row| row / 4));
        let labels = Vec::from_iter(groups.iter().map(|&group| u32::from(group < 10)));
        let dependence = Dependence { groups: Some(groups), ..Dependence::default() };
        for index in 0..10 {
            let test = dependence.split(&labels, 5, 0, index).test;
            assert_eq!(counts(test.iter().map(|&row| labels[row]), 2), [32, 8]);
        }
        assert_ne!(dependence.split(&labels, 5, 0, 0), dependence.split(&labels, 5, 0, 5));
    }

    #[test]
    fn validation_rows_are_never_the_newest() {
        let held_out = |rows_a_time: u32| {
            let times = Some((0..4000).map(|row| row / rows_a_time).collect());
            Dependence { times, ..Dependence::default() }.hold_out_tenth(&[0; 4000], 0).test
        };
        assert_eq!(held_out(1), [400..500, 1400..1500, 2400..2500, 3400..3500].map(Vec::from_iter).concat());
        assert_eq!(held_out(1400), [0; 0]);
    }

    #[test]
    fn the_latest_stretch_comes_first_and_two_times_are_enough() {
        assert_eq!(stretches(&[0, 1, 2, 3, 4, 5, 6, 7], 2), [2, 2, 2, 2, 1, 1, 0, 0]);
        assert_eq!(stretches(&[0, 0, 0, 0, 0, 0, 0, 1], 5), [5, 5, 5, 5, 5, 5, 5, 0]);
        assert_eq!(stretches(&[1, 1, 1, 1, 1, 1, 1, 0], 5), [0, 0, 0, 0, 0, 0, 0, 5]);
    }
}
